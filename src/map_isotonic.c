#include "map_isotonic.h"
#include "interrupt.h"
#include "normal_scale.h"

typedef struct {
  double from, to, level_from, level_to;
} cell;

static cell cell_at(const isotonic_map *map, ptrdiff_t j) {
  const int first = j == 0, last = j == map->n;
  return (cell){first ? -INFINITY : map->knot[j - 1], last ? INFINITY : map->knot[j],
                first ? 0 : map->level[j - 1], last ? 1 : map->level[j]};
}

double isotonic_forward(const isotonic_map *map, double z) {
  if (isinf(z)) return z;
  const cell c = cell_at(map, count_below(map->knot, map->n, 1, z, 1));
  /* The outer cells rescale a tail, which takes logs. */
  if (c.from == -INFINITY) return z_from_log(log(c.level_to) + log_cdf(z) - log_cdf(c.to));
  if (c.to == INFINITY) return -z_from_log(log1p(-c.level_from) + log_cdf(-z) - log_cdf(-c.from));
  const double share = fmin(exp(log_between(c.from, z) - log_between(c.from, c.to)), 1);
  return qnorm(c.level_from + share * (c.level_to - c.level_from), 0, 1, 1, 0);
}

double isotonic_inverse(const isotonic_map *map, double z) {
  if (isinf(z)) return z;
  const double p = pnorm(z, 0, 1, 1, 0);
  const cell c = cell_at(map, count_below(map->level, map->n, 1, p, 1));
  if (c.from == -INFINITY) {
    return fmin(z_from_log(fmin(log_cdf(z) - log(c.level_to), 0) + log_cdf(c.to)), c.to);
  }
  if (c.to == INFINITY) {
    const double log_share = fmin(log_cdf(-z) - log1p(-c.level_from), 0);
    return log_share > -1e-14 ? c.from : fmax(-z_from_log(log_share + log_cdf(-c.from)), c.from);
  }
  /* Between far knots, a rounding error in p would move the result a long way off a knot. */
  if (p - c.level_from < 1e-15 * p) return c.from;
  if (c.level_to - p < 1e-15 * p) return c.to;
  const double rise = c.level_to - c.level_from;
  return z_within(c.from, c.to, log((p - c.level_from) / rise), log((c.level_to - p) / rise));
}

double isotonic_log_ratio(const isotonic_map *map, double z) {
  const cell c = cell_at(map, count_below(map->knot, map->n, 1, z, 1));
  return log(c.level_to - c.level_from) - log_between(c.from, c.to);
}

/* The intervals' densities span hundreds of orders of magnitude, so a running sum that adds and
 * subtracts them would fail. A segment tree of log densities only ever adds. */
static void spread_intervals(const double *lower, const double *upper, const double *weights,
                             ptrdiff_t count, const double *knot, ptrdiff_t n, double *tree) {
  const ptrdiff_t cells = n + 1;
  for (ptrdiff_t node = 0; node < 2 * cells; node++) tree[node] = -INFINITY;
  for (ptrdiff_t i = 0; i < count; i++) {
    allow_interrupt(i);
    const double density = (weights ? log(weights[i]) : 0) - log_between(lower[i], upper[i]);
    ptrdiff_t from = cells + count_below(knot, n, 1, lower[i], 1);
    ptrdiff_t to = cells + count_below(knot, n, 1, upper[i], 0) + 1;
    for (; from < to; from = (from + 1) / 2, to /= 2) {
      if (from % 2) tree[from] = log_sum(tree[from], density);
      if (to % 2) tree[to - 1] = log_sum(tree[to - 1], density);
    }
  }
  for (ptrdiff_t node = 2; node < 2 * cells; node++) {
    allow_interrupt(node);
    tree[node] = log_sum(tree[node], tree[node / 2]);
  }
}

void interval_levels(const double *lower, const double *upper, const double *weights,
                     ptrdiff_t count, const tally *exact, double *scratch, double *level) {
  const double *knot = exact->value;
  const ptrdiff_t n = exact->n, cells = n + 1;
  spread_intervals(lower, upper, weights, count, knot, n, scratch);
  double total = 0;
  for (ptrdiff_t j = 0; j < cells; j++) {
    allow_interrupt(j);
    const double width = log_between(j == 0 ? -INFINITY : knot[j - 1], j == n ? INFINITY : knot[j]);
    /* An exact PIT is shared between the cells on either side of it. */
    const double beside = weight_of_first(exact, j < n ? j + 1 : n) - weight_of_first(exact, j - 1);
    const double weight = exp(scratch[cells + j] + width) + beside / 2;
    /* Half a row goes to each end, as in i / (n + 1), and to any gap, so no density is zero. */
    total += weight + (weight == 0 || j == 0 || j == n ? 0.5 : 0);
    if (j < n) level[j] = total;
  }
  for (ptrdiff_t j = 0; j < n; j++) level[j] /= total;
}
