/* The influence of each row on a mean under estimated censoring weights. */
#ifndef RECALIBRATE_CENSORING_H
#define RECALIBRATE_CENSORING_H

#include <stddef.h>

/* Rows are in order of stratum and time, and row i is order[i] of the data, counted from 1. `prior`
 * is the weight that it came with; its censoring `weight` is 0 if it was lost. At the first row of
 * each tie of lost rows, `share` is 1 over the risk set's sum and `hazard` the censoring's; they
 * are 0 elsewhere. A sum of the rows' values times `slopes` reaches each row through its `pulls`,
 * for each of the `columns` of the censoring's regression. */
typedef struct {
  const int *order, *strata;
  const double *prior, *weight, *risk, *share, *hazard, *slopes, *pulls;
  ptrdiff_t n;
  int columns;
} censoring;

/* `x` and `out` are in the data's order. `work` has room for 2 * n doubles. */
void pseudo_values(const censoring *model, const double *x, double *work, double *out);

#endif
