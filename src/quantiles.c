#include "quantiles.h"
#include "normal_scale.h"

static double value_at(const quantile_row *row, ptrdiff_t j) { return row->value[j * row->stride]; }

static ptrdiff_t level_stride(const quantile_row *row) { return row->level_z ? 1 : row->stride; }

static double level_at(const quantile_row *row, ptrdiff_t j) {
  return row->level[j * level_stride(row)];
}

static double z_at(const quantile_row *row, ptrdiff_t j) {
  return row->level_z ? row->level_z[j] : qnorm(level_at(row, j), 0, 1, 1, 0);
}

static bool is_point(const quantile_row *row) {
  return row->spare == 0 && !(value_at(row, 0) < value_at(row, row->count - 1));
}

/* The least scale of a count's tail: each further count is about a quarter as likely. */
static const double count_scale = 0.75;

/* Beyond `edge` lies the probability exp(log_mass - |y - edge| / scale). Where that would rule out
 * the next counts, at least exp(log_spare) lies beyond the count at the edge. */
typedef struct {
  double edge, log_mass, scale, log_spare;
} tail;

/* The scale comes from the quartile to the outer quantile, since the outermost segment alone is too
 * noisy, and is at least a quarter of the row's slope against the logit of the level. */
static tail find_tail(const quantile_row *row, bool upper) {
  const ptrdiff_t last = row->count - 1, outer = upper ? last : 0;
  const double quartile = upper ? 0.75 + 1e-9 : 0.25 - 1e-9;
  ptrdiff_t inner = count_below(row->level, row->count, level_stride(row), quartile, 0) - upper;
  inner = inner < !upper ? !upper : inner;
  inner = inner > last - upper ? last - upper : inner;
  const double log_mass = upper ? log1p(-level_at(row, outer)) : log(level_at(row, outer));
  const double log_inner = upper ? log1p(-level_at(row, inner)) : log(level_at(row, inner));
  const double local = fabs(value_at(row, outer) - value_at(row, inner)) / (log_inner - log_mass);
  const double logits =
      qlogis(level_at(row, last), 0, 1, 1, 0) - qlogis(level_at(row, 0), 0, 1, 1, 0);
  const double overall = (value_at(row, last) - value_at(row, 0)) / logits;
  const double scale = fmax(fmax(local, overall / 4), 0x1p-1074);
  const bool steep = row->spare > 0 && scale < count_scale;
  return (tail){value_at(row, outer), log_mass, scale,
                steep ? fmin(log_mass, log(row->spare)) : -INFINITY};
}

static double log_beyond(tail end, double y) {
  const double distance = fabs(y - end.edge);
  return fmax(end.log_mass - distance / end.scale,
              end.log_spare - fmax(distance - 0.5, 0) / count_scale);
}

static double distance_beyond(tail end, double log_tail) {
  const double distance = end.scale * fmax(end.log_mass - log_tail, 0);
  if (!(log_tail < end.log_spare)) return distance;
  return fmax(distance, 0.5 + count_scale * (end.log_spare - log_tail));
}

double quantiles_z(const quantile_row *row, double y, bool left) {
  const ptrdiff_t below = count_below(row->value, row->count, row->stride, y, !left);
  if (isinf(y) || is_point(row)) return below == 0 ? -INFINITY : INFINITY;
  if (below > 0 && y == value_at(row, below - 1)) return z_at(row, below - 1);
  if (below < row->count && y == value_at(row, below)) return z_at(row, below);
  if (below == 0) return z_from_log(log_beyond(find_tail(row, false), y));
  if (below == row->count) return -z_from_log(log_beyond(find_tail(row, true), y));
  const double from = value_at(row, below - 1), share = (y - from) / (value_at(row, below) - from);
  const double start = level_at(row, below - 1), p = start + share * (level_at(row, below) - start);
  return fmin(fmax(qnorm(p, 0, 1, 1, 0), z_at(row, below - 1)), z_at(row, below));
}

level_place place_level(const quantile_row *row, double z) {
  const double p = pnorm(z, 0, 1, 1, 0);
  const ptrdiff_t next = row->level_z ? count_below(row->level_z, row->count, 1, z - 1e-14, 0)
                                      : count_below(row->level, row->count, row->stride, p, 0);
  /* Levels that differ from a given one only by rounding get its quantile exactly. */
  if (next < row->count && row->level_z && row->level_z[next] <= z + 1e-14)
    return (level_place){next, z, 1, 0};
  if (next == 0 || next == row->count) return (level_place){next, z, 0, log_cdf(next ? -z : z)};
  const double start = level_at(row, next - 1);
  return (level_place){next, z, fmax((p - start) / (level_at(row, next) - start), 0), 0};
}

void quantiles_at(const quantile_row *row, const level_place *place, ptrdiff_t n, double *out,
                  ptrdiff_t stride) {
  tail ends[2] = {{0, 0, 0, 0}, {0, 0, 0, 0}};
  const bool point = is_point(row);
  for (ptrdiff_t i = 0; i < n; i++, out += stride) {
    const ptrdiff_t next = place[i].next;
    if (isinf(place[i].z)) {
      *out = place[i].z;
    } else if (point || place[i].share == 1) {
      *out = value_at(row, point ? 0 : next);
    } else if (next == 0 || next == row->count) {
      tail *end = &ends[next > 0];
      if (end->scale == 0) *end = find_tail(row, next > 0);
      const double distance = distance_beyond(*end, place[i].log_tail);
      *out = next > 0 ? end->edge + distance : end->edge - distance;
    } else {
      const double from = value_at(row, next - 1), to = value_at(row, next);
      const double y = from + place[i].share * (to - from);
      *out = y < to ? y : to;
    }
  }
}

double quantiles_quantile(const quantile_row *row, double z) {
  const level_place place = place_level(row, z);
  double y = 0;
  quantiles_at(row, &place, 1, &y, 1);
  return y;
}

double quantiles_log_density(const quantile_row *row, double y) {
  if (is_point(row)) return y == value_at(row, 0) ? 0 : -INFINITY;
  const ptrdiff_t below = count_below(row->value, row->count, row->stride, y, 0);
  const ptrdiff_t through = count_below(row->value, row->count, row->stride, y, 1);
  if (through - below > 1) return log(level_at(row, through - 1) - level_at(row, below));
  if (through == 0 || through == row->count) {
    const tail end = find_tail(row, through > 0);
    return log_beyond(end, y) - log(end.scale);
  }
  return log(level_at(row, through) - level_at(row, through - 1)) -
         log(value_at(row, through) - value_at(row, through - 1));
}

/* The integral of the tail's probability, or its square, between two distances from the edge. */
static double tail_area(tail end, double near, double far, bool squared) {
  if (!(near < far)) return 0;
  const double power = squared ? 2 : 1;
  return end.scale / power * exp(power * (end.log_mass - near / end.scale)) *
         -expm1(power * (near - far) / end.scale);
}

/* quantiles_area() within one tail, in distances outwards from its edge, with the upper's sign. */
static double outer_area(tail end, double y, double near, double far, bool squared) {
  near = fmax(near, 0);
  if (!(near < far)) return 0;
  y = fmin(fmax(y, near), far);
  const double beyond = tail_area(end, y, far, squared), before = tail_area(end, near, y, false);
  if (!squared) return beyond + before - (y - near);
  return beyond + (y - near) - 2 * before + tail_area(end, near, y, true);
}

/* The mean of a line from a to b, or of its square. */
static double line_mean(double a, double b, bool squared) {
  return squared ? (a * a + a * b + b * b) / 3 : (a + b) / 2;
}

/* The part of the area in [from, to], within the segment that ends at quantile j. */
static double segment_area(const quantile_row *row, ptrdiff_t j, double from, double to,
                           double step, bool squared) {
  if (!(from < to)) return 0;
  const double start = value_at(row, j - 1), width = value_at(row, j) - start;
  const double gap = step - level_at(row, j - 1), rise = level_at(row, j) - level_at(row, j - 1);
  return (to - from) * line_mean(gap - rise * ((from - start) / width),
                                 gap - rise * ((to - start) / width), squared);
}

double quantiles_area(const quantile_row *row, double y, double lower, double upper, bool squared) {
  if (is_point(row)) {
    const double gap = fmin(fmax(value_at(row, 0), lower), upper) - y;
    return squared ? fabs(gap) : gap;
  }
  const tail low = find_tail(row, false), high = find_tail(row, true);
  double area = outer_area(high, y - high.edge, lower - high.edge, upper - high.edge, squared);
  area += (squared ? 1 : -1) *
          outer_area(low, low.edge - y, low.edge - upper, low.edge - lower, squared);
  for (ptrdiff_t j = 1; j < row->count; j++) {
    const double from = value_at(row, j - 1), to = value_at(row, j);
    if (from >= lower && to <= upper && (to <= y || from >= y)) {
      const double step = from >= y;
      area +=
          (to - from) * line_mean(step - level_at(row, j - 1), step - level_at(row, j), squared);
    } else if (to > lower && from < upper) {
      area += segment_area(row, j, fmax(from, lower), fmin(to, y), 0, squared) +
              segment_area(row, j, fmax(from, y), fmin(to, upper), 1, squared);
    }
  }
  return area;
}

/* The mean of n weights, each counted in proportion to itself. */
static double typical_weight(const double *weight, ptrdiff_t n) {
  double sum = 0, squares = 0;
  for (ptrdiff_t j = 0; j < n; j++) {
    sum += weight[j];
    squares += weight[j] * weight[j];
  }
  return squares / sum;
}

/* The outcome is one more draw, as in weighted conformal prediction. Its weight is unknown, so each
 * tail gets half of what is typical among the outer draws. */
void weights_to_levels(const double *value, double *weight, ptrdiff_t n) {
  /* Tied draws share their weight, so that their order does not matter. */
  double total = 0;
  for (ptrdiff_t first = 0, end = 0; first < n; first = end) {
    double sum = 0;
    for (; end < n && value[end] == value[first]; end++) sum += weight[end];
    for (ptrdiff_t j = first; j < end; j++) weight[j] = sum / (double)(end - first);
    total += sum;
  }
  /* The floor keeps the levels distinct as doubles. */
  for (ptrdiff_t j = 0; j < n; j++) weight[j] = fmax(weight[j] / total, 1e-12);
  const ptrdiff_t outer = (n + 3) / 4;
  const double last = typical_weight(weight + n - outer, outer) / 2;
  double passed = typical_weight(weight, outer) / 2;
  for (ptrdiff_t j = 0; j < n; j++) {
    const double own = weight[j];
    weight[j] = passed + own / 2;
    passed += own;
  }
  for (ptrdiff_t j = 0; j < n; j++) weight[j] /= passed + last;
}
