#ifndef RECALIBRATE_EMOS_H
#define RECALIBRATE_EMOS_H

#include <stddef.h>

/* Three coefficients of the location, three of the log scale, then any more of the location. */
enum { EMOS_MIN_TERMS = 6, EMOS_MAX_TERMS = 32 };

/* `terms` has n rows, and a column for each of the `size` coefficients but the two intercepts. An
 * outcome is exact (lower == upper) or known to lie in an interval. `weights` may be NULL. */
typedef struct {
  const double *terms, *lower, *upper, *weights;
  ptrdiff_t n;
  int size;
} emos_rows;

/* Minus the weighted log likelihood of a regression with Student t errors. Adds its derivatives in
 * theta to `gradient` and `hessian`. */
double emos_loss(const emos_rows *rows, const double *theta, double df, double *gradient,
                 double *hessian);

#endif
