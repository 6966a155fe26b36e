/* The pinball loss of blends of quantiles. */
#ifndef RECALIBRATE_BLEND_LOSS_H
#define RECALIBRATE_BLEND_LOSS_H

#include <stdbool.h>
#include <stddef.h>

/* One row's quantiles: `parts` runs of one at each of the `levels`, which count by `importance`. */
typedef struct {
  const double *quantile, *level, *importance;
  int parts, levels;
} row_quantiles;

/* The loss at y of the mean of the parts' quantiles with the given weights, rounded if `counts`. */
double blend_loss(const row_quantiles *row, const double *weight, double y, bool counts);

#endif
