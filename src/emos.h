#ifndef RECALIBRATE_EMOS_H
#define RECALIBRATE_EMOS_H

#include <stddef.h>

/* Three coefficients of the location, then three of the log scale. */
enum { EMOS_TERMS = 6 };

/* `terms` is n by 4: the two covariates of the location, then the two of the log scale. An outcome
 * is exact (lower == upper) or known to lie in an interval. `weights` may be NULL. */
typedef struct {
  const double *terms, *lower, *upper, *weights;
  ptrdiff_t n;
} emos_rows;

/* Minus the weighted log likelihood of a regression with Student t errors. Adds its derivatives in
 * theta to `gradient` and `hessian`. */
double emos_loss(const emos_rows *rows, const double *theta, double df, double *gradient,
                 double *hessian);

#endif
