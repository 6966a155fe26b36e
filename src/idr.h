/* Isotonic distributional regression (Henzi, Ziegel and Gneiting 2021): for each threshold, the
 * chance of an outcome above it, as a non-decreasing function of the forecast's centre. */
#ifndef RECALIBRATE_IDR_H
#define RECALIBRATE_IDR_H

#include <stdbool.h>
#include <stddef.h>

/* Threshold t owns the knots from start[t] up to start[t + 1], at least one: the ends of its PAV
 * blocks. Between knots the chance is linear, and outside them constant. */
typedef struct {
  const double *threshold, *centre, *chance_above;
  const int *start;
  ptrdiff_t count;
} idr_table;

double idr_z(const idr_table *table, double centre, double y, bool left);
double idr_quantile(const idr_table *table, double centre, double z);
/* As quantiles_area(). */
double idr_area(const idr_table *table, double centre, double y, double lower, double upper,
                bool squared);

#endif
