/* A map h on the normal scale whose log slope is linear between knots and constant outside them.
 * It is strictly increasing with a continuous slope, and it and its inverse have closed forms.
 * With one knot it is affine. */
#ifndef RECALIBRATE_MAP_SPLINE_H
#define RECALIBRATE_MAP_SPLINE_H

#include <stddef.h>

enum { MAX_KNOTS = 64 };

/* h(knot[j]) = value[j] and log h'(knot[j]) = log_slope[j], at n increasing knots. */
typedef struct {
  const double *knot, *log_slope;
  double value[MAX_KNOTS];
  int n;
} spline_map;

/* theta holds h at knot n / 2, then the n log slopes. 1 <= n <= MAX_KNOTS. */
spline_map make_spline(const double *knot, const double *theta, int n);

double spline_forward(const spline_map *map, double z);
double spline_inverse(const spline_map *map, double z);
/* log(phi(h) h' / phi(z)): how the map changes the log density. */
double spline_log_ratio(const spline_map *map, double z);

/* Minus the weighted log likelihood of z that are exact (lower == upper) or known to lie in an
 * interval, up to a constant. Adds its derivatives in theta to `gradient` (n + 1 values) and
 * `hessian` (their square). `weights` may be NULL. */
double spline_loss(const spline_map *map, const double *lower, const double *upper,
                   const double *weights, ptrdiff_t count, double *gradient, double *hessian);

#endif
