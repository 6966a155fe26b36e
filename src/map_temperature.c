#include "map_temperature.h"
#include "normal_scale.h"

#include <R_ext/Utils.h>

double temperature_forward(double z, double temperature) {
  if (temperature == 1) return z;
  /* Out here log u is lost to underflow, but 1 - u^T is T (1 - u) to every digit. */
  if (z > 20) return -z_from_log(log(temperature) + log_cdf(-z));
  return z_from_log(temperature * log_cdf(z));
}

double temperature_log_ratio(double z, double temperature) {
  return temperature == 1 ? 0 : log(temperature) + (temperature - 1) * log_cdf(z);
}

/* The objective is a step function of t = log T, with a step wherever a PIT crosses a level. Each
 * level's count only grows with t, so its counts at an interval's ends bound the objective within.
 * Branch and bound discards most of the steps, and short intervals are swept one step at a time. */

enum { SWEEP_CROSSINGS = 128 };

typedef struct {
  const tally *pits;
  ptrdiff_t m, *sweep_counts;
  double best_t, best_value;
} search;

/* A value of t, and for each level the number of distinct PITs at or below it there. */
typedef struct {
  double t;
  const ptrdiff_t *count;
} probe;

static double level_of(const search *s, ptrdiff_t j) { return (double)(j + 1) / (double)s->m; }

static double gap_at(const search *s, ptrdiff_t j, ptrdiff_t count) {
  return weight_of_first(s->pits, count) / weight_of_first(s->pits, s->pits->n) - level_of(s, j);
}

/* The least that the objective can be, given the counts at two ends. */
static double lower_bound(const search *s, const ptrdiff_t *from, const ptrdiff_t *to) {
  double sum = 0;
  for (ptrdiff_t j = 0; j < s->m; j++) {
    const double least = gap_at(s, j, from[j]), most = gap_at(s, j, to[j]);
    const double gap = least > 0 ? least : most < 0 ? most : 0;
    sum += gap * gap;
  }
  return sum;
}

static double tie_margin(const search *s) { return 1e-13 * s->best_value + 1e-28; }

static void consider(search *s, double t, const ptrdiff_t *count) {
  const double value = lower_bound(s, count, count), gain = s->best_value - value;
  if (gain > tie_margin(s) || (gain >= -tie_margin(s) && fabs(t) < fabs(s->best_t))) {
    s->best_t = t;
    s->best_value = value;
  }
}

/* `from` and `to` bracket the counts, or are NULL. */
static probe make_probe(search *s, double t, const ptrdiff_t *from, const ptrdiff_t *to,
                        ptrdiff_t *count) {
  const double exponent = exp(-t);
  for (ptrdiff_t j = 0; j < s->m; j++) {
    const ptrdiff_t first = from ? from[j] : 0, n = (to ? to[j] : s->pits->n) - first;
    count[j] = first;
    if (n == 0) continue;
    const double p = level_of(s, j);
    const double z = t == 0 ? qnorm(p, 0, 1, 1, 0) : z_from_log(exponent * log(p));
    count[j] += count_below(s->pits->value + first, n, 1, z, 1);
  }
  consider(s, t, count);
  return (probe){t, count};
}

/* Tries the step's point nearest T = 1, far enough inside that rounding cannot leave the step. */
static void consider_step(search *s, double from, double to) {
  if (to - from < 1e-12) return;
  const double margin = fmin((to - from) / 2, 1e-7);
  consider(s, from >= 0 ? from + margin : to - margin, s->sweep_counts);
}

static void sweep(search *s, probe from, probe to) {
  double when[SWEEP_CROSSINGS];
  int level[SWEEP_CROSSINGS], crossings = 0;
  for (ptrdiff_t j = 0; j < s->m; j++) {
    s->sweep_counts[j] = from.count[j];
    for (ptrdiff_t i = from.count[j]; i < to.count[j]; i++) {
      const double t = log(log(level_of(s, j)) / log_cdf(s->pits->value[i]));
      when[crossings] = fmin(fmax(t, from.t), to.t);
      level[crossings++] = (int)j;
    }
  }
  rsort_with_index(when, level, crossings);
  double start = from.t;
  for (int k = 0; k < crossings; k++) {
    consider_step(s, start, when[k]);
    s->sweep_counts[level[k]]++;
    start = when[k];
  }
  consider_step(s, start, to.t);
}

/* NOLINTNEXTLINE(misc-no-recursion): TEMPERATURE_DEPTH bounds it. */
static void explore(search *s, probe from, probe to, int depth, ptrdiff_t *scratch) {
  if (lower_bound(s, from.count, to.count) > s->best_value + tie_margin(s)) return;
  R_CheckUserInterrupt();
  ptrdiff_t crossings = 0;
  for (ptrdiff_t j = 0; j < s->m; j++) crossings += to.count[j] - from.count[j];
  if (crossings <= SWEEP_CROSSINGS) {
    sweep(s, from, to);
  } else if (depth < TEMPERATURE_DEPTH) {
    const probe middle = make_probe(s, (from.t + to.t) / 2, from.count, to.count, scratch);
    const int left_first =
        lower_bound(s, from.count, middle.count) <= lower_bound(s, middle.count, to.count);
    if (left_first) explore(s, from, middle, depth + 1, scratch + s->m);
    explore(s, middle, to, depth + 1, scratch + s->m);
    if (!left_first) explore(s, from, middle, depth + 1, scratch + s->m);
  }
}

double temperature_best_step(const tally *pits, ptrdiff_t m, double limit, ptrdiff_t *scratch) {
  search s = {pits, m, scratch, 0, 2 * (double)m};
  ptrdiff_t *at_one = scratch + m, *at_end = scratch + 2 * m;
  /* A coarse look first, so that the search starts with a good bound. */
  for (int k = -16; k <= 16; k++) make_probe(&s, k / 8.0, NULL, NULL, at_end);
  const probe one = make_probe(&s, 0, NULL, NULL, at_one);
  explore(&s, make_probe(&s, -limit, NULL, at_one, at_end), one, 0, scratch + 3 * m);
  explore(&s, one, make_probe(&s, limit, at_one, NULL, at_end), 0, scratch + 3 * m);
  return s.best_t;
}
