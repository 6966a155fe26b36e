/* A forecast given by its quantiles: linear between them, with ties as atoms and exponential tails.
 * ?predictive_quantiles states the rules. */
#ifndef RECALIBRATE_QUANTILES_H
#define RECALIBRATE_QUANTILES_H

#include <stdbool.h>
#include <stddef.h>

/* Quantile j of `count` (at least 2) is value[j * stride], which never decreases in j, at the
 * level level[j], which increases strictly inside (0, 1). level_z is qnorm(level). */
typedef struct {
  const double *value, *level, *level_z;
  ptrdiff_t count, stride;
} quantile_row;

double quantiles_z(const quantile_row *row, double y, bool left);
double quantiles_quantile(const quantile_row *row, double z);
/* At an atom, the log of its probability. */
double quantiles_log_density(const quantile_row *row, double y);

#endif
