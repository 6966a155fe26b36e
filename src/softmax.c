/* Rows are taken LANES at a time, so that each column is read in runs and stays in the cache. */
#define USE_FC_LEN_T
#include "softmax.h"

#include "interrupt.h"
#include "lanes.h"

#include <R_ext/BLAS.h>
#include <R_ext/Memory.h>
#include <math.h>

static int lanes_from(const Matrix *x, ptrdiff_t start) {
  allow_interrupt(start / LANES | 0xFC0); /* every 64th batch, as a batch holds many values */
  return lanes_left(x->n, start);
}

static void fill_lanes(double *lanes, double value) {
  for (int i = 0; i < LANES; i++) lanes[i] = value;
}

/* A batch of column j, in place unless it is short and must be `padded`. Processors cannot follow
 * so many columns, so the batch that lies `ahead` rows on is fetched, unless that is 0. */
static inline const double *column_lanes(const Matrix *x, ptrdiff_t j, ptrdiff_t start,
                                         ptrdiff_t ahead, double *padded) {
  const double *column = x->x + j * x->n + start;
  if (ahead > 0 && start + ahead + LANES <= x->n) {
    for (int i = 0; i < LANES; i += 8) PREFETCH(column + ahead + i);
  }
  if (start + LANES <= x->n) return column;
  load_lanes(padded, column, lanes_left(x->n, start), 0);
  return padded;
}

static void largest_in_rows(const Matrix *x, ptrdiff_t start, double *restrict top) {
  double padded[LANES];
  fill_lanes(top, -INFINITY);
  for (ptrdiff_t j = 0; j < x->k; j++) {
    const double *column = column_lanes(x, j, start, 0, padded);
    for (int i = 0; i < LANES; i++) top[i] = larger(column[i], top[i]);
  }
}

static inline double relative_logit(double logit, double top) {
  return larger(logit - top, -1e308);
}

void relative_logits(const Matrix *x, const Link *link, double *logits) {
  for (ptrdiff_t start = 0; start < x->n; start += LANES) {
    const int count = lanes_from(x, start);
    double top[LANES], column[LANES];
    largest_in_rows(x, start, top);
    if (link) link_logs(link, top, count, top);
    for (ptrdiff_t j = 0; j < x->k; j++) {
      load_lanes(column, x->x + j * x->n + start, count, 0);
      if (link) link_logs(link, column, count, column);
      for (int i = 0; i < LANES; i++) column[i] = relative_logit(column[i], top[i]);
      memcpy(logits + j * x->n + start, column, (size_t)count * sizeof(double));
    }
  }
}

void softmax(const Matrix *logits, double slope, bool take_log, double *out) {
  for (ptrdiff_t start = 0; start < logits->n; start += LANES) {
    const int count = lanes_from(logits, start);
    double total[LANES] = {0}, column[LANES];
    for (ptrdiff_t j = 0; j < logits->k; j++) {
      double *to = out + j * logits->n + start;
      load_lanes(column, logits->x + j * logits->n + start, count, 0);
      for (int i = 0; i < LANES; i++) column[i] = larger(column[i] * slope, -1e100);
      if (take_log) memcpy(to, column, (size_t)count * sizeof(double));
      exp_lanes(column);
      if (!take_log) memcpy(to, column, (size_t)count * sizeof(double));
      for (int i = 0; i < LANES; i++) total[i] += column[i];
    }
    if (take_log) log_lanes(total);
    for (ptrdiff_t j = 0; j < logits->k; j++) {
      double *to = out + j * logits->n + start;
      for (int i = 0; i < count; i++) {
        to[i] = take_log ? to[i] - total[i] : inside_unit(to[i] / total[i]);
      }
    }
  }
}

ALSO_WIDE void mean_logits(const Matrix *logits, const int *y, const double *weights, double *means,
                           double *margins) {
  double total = 0;
  for (ptrdiff_t i = 0; i < logits->n; i++) total += weights ? weights[i] : 1;
  means[0] = means[1] = means[2] = 0;
  const double share = 1.0 / logits->k;
  for (ptrdiff_t start = 0; start < logits->n; start += LANES) {
    const int count = lanes_from(logits, start);
    double first[LANES], second[LANES], origin[LANES], half_mean[LANES] = {0}, padded[LANES];
    fill_lanes(first, -INFINITY);
    fill_lanes(second, -INFINITY);
    /* Measuring from the first column keeps the digits, and halving keeps the sum finite. */
    load_lanes(origin, logits->x + start, count, 0);
    for (int i = 0; i < LANES; i++) origin[i] /= 2;
    for (ptrdiff_t j = 0; j < logits->k; j++) {
      const double *column = column_lanes(logits, j, start, LANES, padded);
      for (int i = 0; i < LANES; i++) {
        const double logit = column[i], before = first[i];
        second[i] = larger(smaller(logit, before), second[i]);
        first[i] = larger(before, logit);
        half_mean[i] += (logit / 2 - origin[i]) * share;
      }
    }
    for (int i = 0; i < count; i++) {
      const double weight = (weights ? weights[start + i] : 1) / total;
      const ptrdiff_t at = (ptrdiff_t)(y[start + i] - 1) * logits->n + start + i;
      const double truth = relative_logit(logits->x[at], first[i]);
      const double rival = truth == 0 ? relative_logit(second[i], first[i]) : 0;
      means[0] += weight * truth;
      means[1] += weight * rival;
      means[2] += weight * larger(2 * (half_mean[i] - (first[i] / 2 - origin[i])), -1e308);
      margins[start + i] = fabs(truth - rival);
    }
  }
}

ALSO_WIDE void softmax_cumulants(const Matrix *logits, const double *weights, double slope,
                                 int stride, double *cumulants) {
  const ptrdiff_t step = (ptrdiff_t)stride * LANES;
  double total = 0;
  for (int r = 0; r < CUMULANTS; r++) cumulants[r] = 0;
  for (ptrdiff_t start = 0; start < logits->n; start += step) {
    const int count = lanes_from(logits, start);
    double sums[CUMULANTS + 1][LANES] = {{0}}, top[LANES], t[LANES], mass[LANES], padded[LANES];
    largest_in_rows(logits, start, top);
    for (ptrdiff_t j = 0; j < logits->k; j++) {
      const double *column = column_lanes(logits, j, start, step, padded);
      for (int i = 0; i < LANES; i++) t[i] = larger((column[i] - top[i]) * slope, -700);
      memcpy(mass, t, sizeof mass);
      exp_lanes(mass);
      for (int i = 0; i < LANES; i++) {
        double term = mass[i];
        sums[0][i] += term;
        sums[1][i] += term *= t[i];
        sums[2][i] += term *= t[i];
        sums[3][i] += term *= t[i];
        sums[4][i] += term *= t[i];
        sums[5][i] += term * t[i];
      }
    }
    for (int i = 0; i < count; i++) {
      const double weight = weights ? weights[start + i] : 1, share = 1 / sums[0][i];
      const double m1 = sums[1][i] * share, m2 = sums[2][i] * share, m3 = sums[3][i] * share;
      const double m4 = sums[4][i] * share, m5 = sums[5][i] * share;
      const double k2 = m2 - m1 * m1, k3 = m3 - m1 * m2 - 2 * k2 * m1;
      const double k4 = m4 - m1 * m3 - 3 * k2 * m2 - 3 * k3 * m1;
      const double k5 = m5 - m1 * m4 - 4 * k2 * m3 - 6 * k3 * m2 - 4 * k4 * m1;
      const double own[CUMULANTS] = {m1, k2, k3, k4, k5};
      for (int r = 0; r < CUMULANTS; r++) cumulants[r] += weight * own[r];
      total += weight;
    }
  }
  for (int r = 0; r < CUMULANTS; r++) cumulants[r] /= total;
}

/* The new logits of `count` rows, less each row's largest. `batch` is LANES by k. */
static void scale_batch(const Matrix *x, const Scaling *scaling, ptrdiff_t start, int count,
                        double *batch) {
  if (scaling->full) {
    const int lanes = LANES;
    const double one = 1, zero = 0;
    /* clang-format off */
    F77_CALL(dgemm)("N", "N", &count, &x->k, &x->k, &one, x->x + start, &x->n, scaling->slopes,
                    &x->k, &zero, batch, &lanes FCONE FCONE);
    /* clang-format on */
  }
  double top[LANES], column[LANES];
  fill_lanes(top, -INFINITY);
  for (ptrdiff_t j = 0; j < x->k; j++) {
    const double bias = scaling->bias[j], slope = scaling->full ? 1 : scaling->slopes[j];
    load_lanes(column, scaling->full ? batch + j * LANES : x->x + j * x->n + start, count, 0);
    for (int i = 0; i < LANES; i++) {
      column[i] = column[i] * slope + bias;
      top[i] = larger(column[i], top[i]);
    }
    memcpy(batch + j * LANES, column, sizeof column);
  }
  for (ptrdiff_t j = 0; j < x->k; j++) {
    for (int i = 0; i < LANES; i++) batch[j * LANES + i] -= top[i];
  }
}

static void exp_batch(double *restrict batch, int k, double *restrict total) {
  fill_lanes(total, 0);
  for (ptrdiff_t j = 0; j < k; j++) {
    exp_lanes(batch + j * LANES);
    for (int i = 0; i < LANES; i++) total[i] += batch[j * LANES + i];
  }
}

void scaled_probabilities(const Matrix *x, const Scaling *scaling, double *out) {
  double *batch = (double *)R_alloc((size_t)x->k * LANES, sizeof(double)), total[LANES];
  for (ptrdiff_t start = 0; start < x->n; start += LANES) {
    const int count = lanes_from(x, start);
    scale_batch(x, scaling, start, count, batch);
    exp_batch(batch, x->k, total);
    for (ptrdiff_t j = 0; j < x->k; j++) {
      double *to = out + j * x->n + start;
      for (int i = 0; i < count; i++) to[i] = inside_unit(batch[j * LANES + i] / total[i]);
    }
  }
}

static void add_slope_gradient(const Matrix *x, bool full, ptrdiff_t start, int count,
                               const double *residuals, double *gradient) {
  const int lanes = LANES, step = 1;
  const double one = 1;
  /* clang-format off */
  if (full) {
    F77_CALL(dgemm)("T", "N", &x->k, &x->k, &count, &one, x->x + start, &x->n, residuals, &lanes,
                    &one, gradient, &x->k FCONE FCONE);
  }
  for (ptrdiff_t j = 0; !full && j < x->k; j++) {
    gradient[j] += F77_CALL(ddot)(&count, x->x + j * x->n + start, &step, residuals + j * LANES,
                                  &step);
  }
  /* clang-format on */
}

double scaled_loss(const Matrix *x, const Scaling *scaling, const int *y, const double *weights,
                   double *bias_gradient, double *slope_gradient) {
  double *batch = (double *)R_alloc((size_t)x->k * LANES, sizeof(double)), loss = 0;
  for (ptrdiff_t start = 0; start < x->n; start += LANES) {
    const int count = lanes_from(x, start);
    double weight[LANES], total[LANES], truth[LANES], factor[LANES];
    load_weights(weight, weights, start, count);
    scale_batch(x, scaling, start, count, batch);
    for (int i = 0; i < count; i++) truth[i] = batch[(ptrdiff_t)(y[start + i] - 1) * LANES + i];
    exp_batch(batch, x->k, total);
    for (int i = 0; i < LANES; i++) factor[i] = weight[i] / total[i];
    for (ptrdiff_t j = 0; j < x->k; j++) {
      for (int i = 0; i < LANES; i++) batch[j * LANES + i] *= factor[i];
    }
    log_lanes(total);
    for (int i = 0; i < count; i++) {
      batch[(ptrdiff_t)(y[start + i] - 1) * LANES + i] -= weight[i];
      loss += weight[i] * (total[i] - truth[i]);
    }
    for (ptrdiff_t j = 0; j < x->k; j++) bias_gradient[j] += sum_lanes(batch + j * LANES);
    add_slope_gradient(x, scaling->full, start, count, batch, slope_gradient);
  }
  return loss;
}
