#include "censoring.h"

/* Writes the weighted values about their stratum's mean, which it returns. */
static double centre_stratum(const censoring *m, const double *x, ptrdiff_t start, ptrdiff_t end,
                             double *values) {
  double sum = 0, total = 0;
  for (ptrdiff_t i = start; i < end; i++) {
    values[i] = m->weight[i] > 0 ? x[m->order[i] - 1] : 0;
    sum += m->prior[i] * m->weight[i] * values[i];
    total += m->prior[i];
  }
  for (ptrdiff_t i = start; i < end; i++) values[i] = m->weight[i] * (values[i] - sum / total);
  return sum / total;
}

/* A lost row stands for those who stayed, and each of those pays for the rows that it outlasted. */
static void settle_stratum(const censoring *m, const double *values, double mean, ptrdiff_t start,
                           ptrdiff_t end, double *settled) {
  double later = 0, gain = 0, owed = 0, paid = 0;
  for (ptrdiff_t i = end - 1; i >= start; i--) {
    settled[i] = later += m->prior[i] * m->risk[i] * values[i];
  }
  for (ptrdiff_t i = start; i < end; i++) {
    if (m->share[i] > 0) {
      gain = settled[i] * m->share[i];
      paid += owed = gain * m->hazard[i];
    }
    const double own = m->weight[i] > 0 ? values[i] : gain + m->risk[i] * owed;
    settled[i] = mean + own - m->risk[i] * paid;
  }
}

void pseudo_values(const censoring *model, const double *x, double *work, double *out) {
  const ptrdiff_t n = model->n;
  double *values = work, *settled = work + n;
  for (ptrdiff_t start = 0, end = 0; start < n; start = end) {
    while (end < n && model->strata[end] == model->strata[start]) end++;
    const double mean = centre_stratum(model, x, start, end, values);
    settle_stratum(model, values, mean, start, end, settled);
  }
  for (int c = 0; c < model->columns; c++) {
    double sum = 0;
    for (ptrdiff_t i = 0; i < n; i++) sum += model->slopes[c * n + i] * model->prior[i] * values[i];
    for (ptrdiff_t i = 0; i < n; i++) settled[i] += model->pulls[c * n + i] * sum;
  }
  for (ptrdiff_t i = 0; i < n; i++) out[model->order[i] - 1] = settled[i];
}
