/* A map that is linear in u between (0, 0), the knots, and (1, 1). */
#ifndef RECALIBRATE_MAP_ISOTONIC_H
#define RECALIBRATE_MAP_ISOTONIC_H

#include <stddef.h>

/* n >= 1 finite knots on the normal scale, and their levels inside (0, 1); both increase. */
typedef struct {
  const double *knot, *level;
  ptrdiff_t n;
} isotonic_map;

double isotonic_forward(const isotonic_map *map, double z);
double isotonic_inverse(const isotonic_map *map, double z);
double isotonic_log_ratio(const isotonic_map *map, double z);

/* Spreads `count` weighted intervals, evenly in u, over the n + 1 cells that n knots cut. Every
 * finite end must be a knot. `scratch` holds 2 (n + 1) doubles. */
void spread_intervals(const double *lower, const double *upper, const double *weights,
                      ptrdiff_t count, const double *knot, ptrdiff_t n, double *scratch,
                      double *cell_weight);

#endif
