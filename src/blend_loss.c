#include "blend_loss.h"

#include <math.h>

double blend_loss(const row_quantiles *row, const double *weight, double y, bool counts) {
  double loss = 0;
  for (int t = 0; t < row->levels; t++) {
    double quantile = 0;
    for (int k = 0; k < row->parts; k++) quantile += weight[k] * row->quantile[k * row->levels + t];
    const double miss = y - (counts ? ceil(quantile - 0.5) : quantile);
    loss += row->importance[t] * (row->level[t] * miss + (fabs(miss) - miss) / 2);
  }
  return loss;
}
