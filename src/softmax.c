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

void relative_logits(const Matrix *x, const Link *link, double *logits) {
  for (ptrdiff_t start = 0; start < x->n; start += LANES) {
    const int count = lanes_from(x, start);
    double top[LANES], column[LANES];
    fill_lanes(top, -INFINITY);
    for (ptrdiff_t j = 0; j < x->k; j++) {
      load_lanes(column, x->x + j * x->n + start, count, 0);
      for (int i = 0; i < LANES; i++) top[i] = larger(column[i], top[i]);
    }
    if (link) link_logs(link, top, count, top);
    for (ptrdiff_t j = 0; j < x->k; j++) {
      load_lanes(column, x->x + j * x->n + start, count, 0);
      if (link) link_logs(link, column, count, column);
      for (int i = 0; i < LANES; i++) column[i] = larger(column[i] - top[i], -1e308);
      memcpy(logits + j * x->n + start, column, (size_t)count * sizeof(double));
    }
  }
}

static void scaled_column(const Matrix *logits, ptrdiff_t j, ptrdiff_t start, int count,
                          double slope, double floor, double *lanes) {
  load_lanes(lanes, logits->x + j * logits->n + start, count, 0);
  for (int i = 0; i < LANES; i++) lanes[i] = larger(lanes[i] * slope, floor);
}

void softmax(const Matrix *logits, double slope, bool take_log, double *out) {
  for (ptrdiff_t start = 0; start < logits->n; start += LANES) {
    const int count = lanes_from(logits, start);
    double total[LANES] = {0}, column[LANES];
    for (ptrdiff_t j = 0; j < logits->k; j++) {
      double *to = out + j * logits->n + start;
      scaled_column(logits, j, start, count, slope, -1e100, column);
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

void mean_logits(const Matrix *logits, const int *y, const double *weights, double *means) {
  double total = 0;
  for (ptrdiff_t i = 0; i < logits->n; i++) total += weights ? weights[i] : 1;
  means[0] = means[1] = means[2] = 0;
  const double share = 1.0 / logits->k;
  for (ptrdiff_t start = 0; start < logits->n; start += LANES) {
    const int count = lanes_from(logits, start);
    double first[LANES], second[LANES], mean[LANES] = {0}, column[LANES];
    fill_lanes(first, -INFINITY);
    fill_lanes(second, -INFINITY);
    for (ptrdiff_t j = 0; j < logits->k; j++) {
      load_lanes(column, logits->x + j * logits->n + start, count, 0);
      for (int i = 0; i < LANES; i++) second[i] = larger(smaller(column[i], first[i]), second[i]);
      for (int i = 0; i < LANES; i++) {
        first[i] = larger(column[i], first[i]);
        mean[i] += column[i] * share;
      }
    }
    for (int i = 0; i < count; i++) {
      const double weight = (weights ? weights[start + i] : 1) / total;
      const double truth = logits->x[(ptrdiff_t)(y[start + i] - 1) * logits->n + start + i];
      means[0] += weight * truth;
      means[1] += weight * (truth == first[i] ? second[i] : first[i]);
      means[2] += weight * mean[i];
    }
  }
}

void softmax_cumulants(const Matrix *logits, const double *weights, double slope, double *sums) {
  sums[0] = sums[1] = sums[2] = 0;
  for (ptrdiff_t start = 0; start < logits->n; start += LANES) {
    const int count = lanes_from(logits, start);
    double moments[4][LANES] = {{0}}, t[LANES], mass[LANES];
    for (ptrdiff_t j = 0; j < logits->k; j++) {
      scaled_column(logits, j, start, count, slope, -700, t);
      memcpy(mass, t, sizeof mass);
      exp_lanes(mass);
      for (int i = 0; i < LANES; i++) {
        moments[0][i] += mass[i];
        moments[1][i] += mass[i] * t[i];
        moments[2][i] += mass[i] * t[i] * t[i];
        moments[3][i] += mass[i] * t[i] * t[i] * t[i];
      }
    }
    for (int i = 0; i < count; i++) {
      const double weight = weights ? weights[start + i] : 1, total = moments[0][i];
      const double mean = moments[1][i] / total, variance = moments[2][i] / total - mean * mean;
      sums[0] += weight * mean;
      sums[1] += weight * variance;
      sums[2] += weight * (moments[3][i] / total - mean * (3 * variance + mean * mean));
    }
  }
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
