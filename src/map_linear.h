/* The piecewise linear function through some rising knots, with slope 1 beyond them. */
#ifndef RECALIBRATE_MAP_LINEAR_H
#define RECALIBRATE_MAP_LINEAR_H

#include "normal_scale.h"

typedef struct {
  const double *value;
  ptrdiff_t stride;
} knots;

/* At x, the function through the `count` points (from, to), and its `slope` unless that is NULL. */
static inline double join_knots(knots from, knots to, ptrdiff_t count, double x, double *slope) {
  const ptrdiff_t next = count_below(from.value, count, from.stride, x, 1);
  const ptrdiff_t last = next > 0 ? next - 1 : 0;
  const double x0 = from.value[last * from.stride], y0 = to.value[last * to.stride];
  double rise = 1, most = INFINITY;
  if (next > 0 && next < count) {
    most = to.value[next * to.stride];
    rise = (most - y0) / (from.value[next * from.stride] - x0);
  }
  if (slope) *slope = rise;
  return fmin(y0 + (x - x0) * rise, most);
}

#endif
