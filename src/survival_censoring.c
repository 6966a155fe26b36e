#include "survival.h"

static bool is_censored(const FollowUp *rows, ptrdiff_t row, const CensoringStratum *stratum) {
  if (rows->ended[row] || rows->time[row] > rows->horizon) return false;
  return rows->time[row] < rows->horizon || stratum->at_horizon <= stratum->beyond;
}

void censoring_weights(const FollowUp *rows, const int *strata, CensoringStratum *work,
                       double *censoring) {
  /* At first `censoring` holds the weight of the later rows of the stratum. */
  for (ptrdiff_t i = rows->n - 1; i >= 0; i--) {
    const ptrdiff_t row = rows->order[i] - 1;
    CensoringStratum *stratum = &work[strata ? strata[row] - 1 : 0];
    const double weight = follow_weight(rows, row);
    censoring[row] = stratum->at_risk;
    stratum->at_risk += weight;
    stratum->inverse = 1;
    if (rows->time[row] > rows->horizon) stratum->beyond += weight;
    if (rows->time[row] == rows->horizon && !rows->ended[row]) stratum->at_horizon += weight;
  }
  for (ptrdiff_t i = 0; i < rows->n; i++) {
    const ptrdiff_t row = rows->order[i] - 1;
    CensoringStratum *stratum = &work[strata ? strata[row] - 1 : 0];
    const bool censored = is_censored(rows, row, stratum);
    if (censored && censoring[row] > 0) {
      stratum->inverse *= 1 + follow_weight(rows, row) / censoring[row];
    }
    censoring[row] = censored ? 0 : stratum->inverse;
  }
}

/* A censored row stands for the mean of the later ones, and every row pays for those that were
 * censored while it was at risk. */
void censoring_pseudo_values(const FollowUp *rows, const double *censoring, const double *x,
                             double *at_risk, double *values) {
  double later_weight = 0, later_sum = 0, paid = 0;
  for (ptrdiff_t i = rows->n - 1; i >= 0; i--) {
    const ptrdiff_t row = rows->order[i] - 1;
    const double weight = follow_weight(rows, row);
    if (censoring[row] > 0) {
      values[row] = censoring[row] * x[row];
      later_sum += weight * values[row];
    } else {
      values[row] = later_weight > 0 ? later_sum / later_weight : 0;
    }
    at_risk[i] = later_weight += weight;
  }
  for (ptrdiff_t i = 0; i < rows->n; i++) {
    const ptrdiff_t row = rows->order[i] - 1;
    if (censoring[row] == 0) paid += values[row] * follow_weight(rows, row) / at_risk[i];
    values[row] -= paid;
  }
}
