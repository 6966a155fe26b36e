#include "pit_cdf.h"
#include "interrupt.h"
#include "lanes.h"
#include "normal_scale.h"

#include <limits.h>
#include <stdbool.h>

/* The first level at or above u, or m. On an even grid the guess is right but for rounding. */
static inline ptrdiff_t first_level_from(double u, const double *level, ptrdiff_t m) {
  ptrdiff_t j = u > 0 && u < 1 ? (ptrdiff_t)(u * (double)m) : u > 0 ? m : 0;
  while (j > 0 && level[j - 1] >= u) j--;
  while (j < m && level[j] < u) j++;
  return j;
}

static bool is_even_grid(const double *level, ptrdiff_t m) {
  bool even = m < INT_MAX;
  for (ptrdiff_t j = 0; j < m; j++) even &= level[j] == (double)(j + 1) / (double)m;
  return even;
}

/* With g the whole part of u m, the first level at or above u is number g or g + 1, whatever the
 * rounding. So one comparison settles it, and no branch is needed. */
static void count_on_even_grid(const double *u, ptrdiff_t n, const double *level, ptrdiff_t m,
                               double *counts) {
  /* `first` is 1, held in a variable because compilers branch on constants. */
  const double size = (double)m, first = level[m - 1];
  for (ptrdiff_t start = 0; start < n; start += LANES) {
    const int count = lanes_left(n, start);
    double batch[LANES];
    int below[LANES];
    load_lanes(batch, u + start, count, 0);
    for (int i = 0; i < LANES; i++) below[i] = (int)larger(smaller(batch[i] * size, size), first);
    for (int i = 0; i < count; i++) counts[below[i] - (level[below[i] - 1] >= batch[i])]++;
    allow_interrupt(start / LANES);
  }
}

/* pnorm(qnorm(p)) may exceed p by rounding, and must still count as on the level p. */
static double probability(double z) { return pnorm(z, 0, 1, 1, 0) * (1 - 0x1p-48); }

/* From level j on, the weight below gains jump[j] + intercept[j] + slope[j] * level. */
typedef struct {
  double *jump, *intercept, *slope, *direct;
} increments;

static void add_interval(increments sums, const double *level, ptrdiff_t m, double lower,
                         double upper, double weight) {
  const ptrdiff_t from = first_level_from(lower, level, m), to = first_level_from(upper, level, m);
  const double slope = weight / (upper - lower);
  sums.jump[to] += weight;
  if (to - from == 1) {
    /* The interval may be so narrow that its slope would swamp the running sums. */
    sums.direct[from] += weight * ((level[from] - lower) / (upper - lower));
  } else if (to > from) {
    sums.slope[from] += slope;
    sums.slope[to] -= slope;
    sums.intercept[from] -= slope * lower;
    sums.intercept[to] += slope * lower;
  }
}

static increments increments_of(ptrdiff_t cluster, ptrdiff_t m, double *scratch, double *out) {
  double *jump = scratch + cluster * 3 * (m + 1);
  return (increments){jump, jump + m + 1, jump + 2 * (m + 1), out + cluster * m};
}

void pit_cdf(const pit_sample *pits, const double *level, ptrdiff_t m, const int *cluster,
             ptrdiff_t clusters, double *scratch, double *out) {
  if (!pits->upper && !pits->weights && !pits->normal_scale && !cluster && is_even_grid(level, m)) {
    count_on_even_grid(pits->lower, pits->n, level, m, scratch);
  } else {
    for (ptrdiff_t i = 0; i < pits->n; i++) {
      allow_interrupt(i);
      const increments sums = increments_of(cluster ? cluster[i] - 1 : 0, m, scratch, out);
      const double weight = pits->weights ? pits->weights[i] : 1;
      const double lower = pits->normal_scale ? probability(pits->lower[i]) : pits->lower[i];
      if (pits->upper && pits->upper[i] > pits->lower[i]) {
        const double upper = pits->normal_scale ? probability(pits->upper[i]) : pits->upper[i];
        add_interval(sums, level, m, lower, upper, weight);
      } else {
        sums.jump[first_level_from(lower, level, m)] += weight;
      }
    }
  }
  for (ptrdiff_t c = 0; c < clusters; c++) {
    const increments sums = increments_of(c, m, scratch, out);
    double jump = 0, intercept = 0, slope = 0;
    for (ptrdiff_t j = 0; j < m; j++) {
      jump += sums.jump[j];
      intercept += sums.intercept[j];
      slope += sums.slope[j];
      sums.direct[j] += jump + (intercept + slope * level[j]);
    }
  }
}
