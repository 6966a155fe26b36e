/* The exponentiated CDF, R(u) = u^T, on the normal scale. Its inverse is the map for 1 / T. */
#ifndef RECALIBRATE_MAP_TEMPERATURE_H
#define RECALIBRATE_MAP_TEMPERATURE_H

#include "tally.h"

double temperature_forward(double z, double temperature);
/* log R'(u) = log T + (T - 1) log u. */
double temperature_log_ratio(double z, double temperature);

enum { TEMPERATURE_DEPTH = 48 };

/* The log T within +-limit that minimises the sum of (G(p^(1/T)) - p)^2 over p = 1/m, ..., 1, and
 * among ties the one nearest 0. `scratch` holds (TEMPERATURE_DEPTH + 3) m indices. */
double temperature_best_step(const tally *pits, ptrdiff_t m, double limit, ptrdiff_t *scratch);

#endif
