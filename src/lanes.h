/* exp() and log() of a fixed number of values. These loops have no calls or branches, so compilers
 * vectorise them at their default settings. Both are accurate to a few units in the last place. */
#ifndef RECALIBRATE_LANES_H
#define RECALIBRATE_LANES_H

#include <stddef.h>
#include <string.h>

enum { LANES = 128 };

/* In place, for x <= 0. Values under -700 count as -700. */
void exp_lanes(double *x);
/* In place, for 0 < x < 1e290. */
void log_lanes(double *x);

static inline void load_lanes(double *lanes, const double *x, int count, double padding) {
  memcpy(lanes, x, (size_t)count * sizeof(double));
  for (int i = count; i < LANES; i++) lanes[i] = padding;
}

/* `weights` is NULL for weights of 1. Spare lanes weigh nothing. */
static inline void load_weights(double *lanes, const double *weights, ptrdiff_t start, int count) {
  for (int i = 0; i < LANES; i++) lanes[i] = 1;
  if (weights) memcpy(lanes, weights + start, (size_t)count * sizeof(double));
  for (int i = count; i < LANES; i++) lanes[i] = 0;
}

static inline double sum_lanes(const double *lanes) {
  double sum = 0;
  for (int i = 0; i < LANES; i++) sum += lanes[i];
  return sum;
}

#endif
