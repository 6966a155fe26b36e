/* A map that is linear in u between (0, 0), the knots, and (1, 1). */
#ifndef RECALIBRATE_MAP_ISOTONIC_H
#define RECALIBRATE_MAP_ISOTONIC_H

#include "tally.h"

/* n >= 1 finite knots on the normal scale, and their levels inside (0, 1); both increase. */
typedef struct {
  const double *knot, *level;
  ptrdiff_t n;
} isotonic_map;

double isotonic_forward(const isotonic_map *map, double z);
double isotonic_inverse(const isotonic_map *map, double z);
double isotonic_log_ratio(const isotonic_map *map, double z);

/* The levels at n knots, given `count` intervals, each spread evenly in u, and the tally of `exact`
 * PITs on those knots. Every finite end must be a knot. `weights` may be NULL, and `scratch` holds
 * 2 (n + 1) doubles. */
void interval_levels(const double *lower, const double *upper, const double *weights,
                     ptrdiff_t count, const tally *exact, double *scratch, double *level);

#endif
