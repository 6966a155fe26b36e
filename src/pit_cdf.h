#ifndef RECALIBRATE_PIT_CDF_H
#define RECALIBRATE_PIT_CDF_H

#include <stdbool.h>
#include <stddef.h>

/* Row i's PIT is lower[i], or is spread evenly up to upper[i]. `upper` is NULL if no PIT is an
 * interval, and `weights` if all are 1. Values are probabilities, or z if `normal_scale`. */
typedef struct {
  const double *lower, *upper, *weights;
  ptrdiff_t n;
  bool normal_scale;
} pit_sample;

/* The weight at or below each of m increasing levels, in one pass with no sort. With `cluster`
 * (from 1 to `clusters`), `out` gets m values for each cluster. `out` starts as zeros, and so does
 * `scratch`, of 3 (m + 1) doubles a cluster. */
void pit_cdf(const pit_sample *pits, const double *level, ptrdiff_t m, const int *cluster,
             ptrdiff_t clusters, double *scratch, double *out);

#endif
