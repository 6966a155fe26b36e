/* A forecast given by its quantiles: linear between them, with ties as atoms and exponential tails.
 * ?predictive_quantiles states the rules. */
#ifndef RECALIBRATE_QUANTILES_H
#define RECALIBRATE_QUANTILES_H

#include <stdbool.h>
#include <stddef.h>

/* Quantile j of `count` (at least 2) is value[j * stride], which never decreases in j, at the
 * level level[j], which increases strictly inside (0, 1). level_z is qnorm(level). If it is NULL,
 * the levels are the row's own, and lie `stride` apart too. For counts, `spare` is the most chance
 * that a steep tail keeps for the counts beyond its quantile; otherwise it is 0. */
typedef struct {
  const double *value, *level, *level_z;
  ptrdiff_t count, stride;
  double spare;
} quantile_row;

/* Where z lies among the levels: `share` of the way to level `next` from the one before. Outside
 * the levels, `log_tail` is the log probability beyond z. */
typedef struct {
  ptrdiff_t next;
  double z, share, log_tail;
} level_place;

double quantiles_z(const quantile_row *row, double y, bool left);
double quantiles_quantile(const quantile_row *row, double z);
/* The exact slope of the distribution function; at an atom, its probability. */
double quantiles_log_density(const quantile_row *row, double y);

level_place place_level(const quantile_row *row, double z);
/* The quantiles at n places, written `stride` apart. */
void quantiles_at(const quantile_row *row, const level_place *place, ptrdiff_t n, double *out,
                  ptrdiff_t stride);

/* With `squared`, the integral of (F - 1{x >= y})^2 over x in [lower, upper], which holds y.
 * Without, that of 1{x >= y} - F. `spare` must be 0. */
double quantiles_area(const quantile_row *row, double y, double lower, double upper, bool squared);

/* Turns the positive weights of n sorted draws into their levels, in place. */
void weights_to_levels(const double *value, double *weight, ptrdiff_t n);

#endif
