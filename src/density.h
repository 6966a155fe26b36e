/* A smooth density for a forecast that is known at a few quantiles. The curve of z against y is
 * smoothed along its own length, which leaves a normal as it is, and keeps a gap between two modes.
 * It stays increasing and keeps its ends, so its density integrates to the probability between
 * them. */
#ifndef RECALIBRATE_DENSITY_H
#define RECALIBRATE_DENSITY_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_CURVE_CELLS = 96 };

/* n points whose y and z both increase strictly, with u = pnorm(z). `length` is scratch. */
typedef struct {
  double *y, *z, *u, *length;
  ptrdiff_t n;
} curve_points;

/* A cubic B-spline in w = asinh((y - centre) / scale) and z, with cells + 4 control points. */
typedef struct {
  double w[MAX_CURVE_CELLS + 4], z[MAX_CURVE_CELLS + 4], centre, scale;
  int cells;
} smooth_curve;

/* Smooths at least 2 points as much as suits a sample of `size`. Overwrites their y. */
void fit_curve(curve_points *points, double size, smooth_curve *curve);
/* For y between the first and last of the points. */
double curve_log_density(const smooth_curve *curve, double y);

/* The noise in the slopes between n sorted quantiles at z, with the levels u: about 1 / m if they
 * come from m draws, and near 0 if they are exact. Infinite if they tie, or are too few to tell. */
double roughness(const double *value, const double *z, const double *u, ptrdiff_t n,
                 ptrdiff_t stride);

/* The end of the run of values equal to value[first], of n that lie `stride` apart. */
ptrdiff_t tie_end(const double *value, ptrdiff_t n, ptrdiff_t stride, ptrdiff_t first);

/* Finds the ties among n sorted quantiles at the levels u that are atoms, and not the work of
 * rounding or chance. Writes where each starts to `first`, which has room for n + 1, and returns
 * how many there are. */
ptrdiff_t find_atoms(const double *value, const double *u, ptrdiff_t n, ptrdiff_t stride,
                     ptrdiff_t *first);

/* Replaces each tie among n sorted quantiles at z by its middle, and joins those by lines, which go
 * on outwards with a slope of at least `least_slope`. */
void untie_quantiles(const double *value, const double *z, ptrdiff_t n, ptrdiff_t stride,
                     double least_slope, double *out);

#endif
