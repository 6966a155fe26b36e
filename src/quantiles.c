#include "quantiles.h"
#include "normal_scale.h"

static double value_at(const quantile_row *row, ptrdiff_t j) { return row->value[j * row->stride]; }

static bool has_spread(const quantile_row *row) {
  return value_at(row, 0) < value_at(row, row->count - 1);
}

/* Beyond `edge` lies the probability exp(log_mass - |y - edge| / scale). */
typedef struct {
  double edge, log_mass, scale;
} tail;

/* The scale comes from the quartile to the outer quantile, since the outermost segment alone is too
 * noisy, and is at least a quarter of the row's slope against the logit of the level. */
static tail find_tail(const quantile_row *row, bool upper) {
  const ptrdiff_t last = row->count - 1, outer = upper ? last : 0;
  const double *level = row->level;
  ptrdiff_t inner = count_below(level, row->count, 1, upper ? 0.75 + 1e-9 : 0.25 - 1e-9, 0) - upper;
  inner = inner < !upper ? !upper : inner;
  inner = inner > last - upper ? last - upper : inner;
  const double log_mass = upper ? log1p(-level[outer]) : log(level[outer]);
  const double log_inner = upper ? log1p(-level[inner]) : log(level[inner]);
  const double local = fabs(value_at(row, outer) - value_at(row, inner)) / (log_inner - log_mass);
  const double logits = qlogis(level[last], 0, 1, 1, 0) - qlogis(level[0], 0, 1, 1, 0);
  const double overall = (value_at(row, last) - value_at(row, 0)) / logits;
  return (tail){value_at(row, outer), log_mass, fmax(fmax(local, overall / 4), 0x1p-1074)};
}

static double log_beyond(tail end, double y) {
  return end.log_mass - fabs(y - end.edge) / end.scale;
}

double quantiles_z(const quantile_row *row, double y, bool left) {
  const ptrdiff_t below = count_below(row->value, row->count, row->stride, y, !left);
  if (isinf(y) || !has_spread(row)) return below == 0 ? -INFINITY : INFINITY;
  if (below > 0 && y == value_at(row, below - 1)) return row->level_z[below - 1];
  if (below < row->count && y == value_at(row, below)) return row->level_z[below];
  if (below == 0) return z_from_log(log_beyond(find_tail(row, false), y));
  if (below == row->count) return -z_from_log(log_beyond(find_tail(row, true), y));
  const double from = value_at(row, below - 1), share = (y - from) / (value_at(row, below) - from);
  const double p = row->level[below - 1] + share * (row->level[below] - row->level[below - 1]);
  return fmin(fmax(qnorm(p, 0, 1, 1, 0), row->level_z[below - 1]), row->level_z[below]);
}

double quantiles_quantile(const quantile_row *row, double z) {
  if (isinf(z)) return z;
  if (!has_spread(row)) return value_at(row, 0);
  /* Levels that differ from a given one only by rounding get its quantile exactly. */
  const ptrdiff_t next = count_below(row->level_z, row->count, 1, z - 1e-14, 0);
  if (next < row->count && row->level_z[next] <= z + 1e-14) return value_at(row, next);
  if (next == 0 || next == row->count) {
    const tail end = find_tail(row, next > 0);
    const double distance = end.scale * fmax(end.log_mass - log_cdf(next > 0 ? -z : z), 0);
    return next > 0 ? end.edge + distance : end.edge - distance;
  }
  const double from = value_at(row, next - 1), to = value_at(row, next), *level = row->level;
  const double share = (pnorm(z, 0, 1, 1, 0) - level[next - 1]) / (level[next] - level[next - 1]);
  return fmin(from + fmax(share, 0) * (to - from), to);
}

double quantiles_log_density(const quantile_row *row, double y) {
  if (!has_spread(row)) return y == value_at(row, 0) ? 0 : -INFINITY;
  const ptrdiff_t below = count_below(row->value, row->count, row->stride, y, 0);
  const ptrdiff_t through = count_below(row->value, row->count, row->stride, y, 1);
  if (through - below > 1) return log(row->level[through - 1] - row->level[below]);
  if (through == 0 || through == row->count) {
    const tail end = find_tail(row, through > 0);
    return log_beyond(end, y) - log(end.scale);
  }
  return log(row->level[through] - row->level[through - 1]) -
         log(value_at(row, through) - value_at(row, through - 1));
}
