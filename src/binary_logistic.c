/* The logit link, and the logistic regressions behind Platt, temperature and beta scaling. */
#include "binary.h"
#include "interrupt.h"
#include "newton.h"

#include <math.h>

static inline double off_edge(double distance, double edge) {
  return larger(distance, edge + distance / 2);
}

static inline double damp(double z, double limit) {
  return fabs(z) > limit ? copysign(limit + log1p(fabs(z) - limit), z) : z;
}

static void link_batch(const Link *link, const double *p, int count, bool odds, double *z) {
  const Link at = *link;
  double in[LANES], out[LANES];
  load_lanes(in, p, count, 0.5);
  for (int i = 0; i < LANES; i++) out[i] = off_edge(in[i], at.edge[0]);
  if (odds) {
    for (int i = 0; i < LANES; i++) out[i] /= off_edge(1 - in[i], at.edge[1]);
  }
  log_lanes(out);
  for (int i = 0; i < LANES; i++) out[i] += in[i] * 0; /* keeps NaN */
  for (int i = 0; i < count; i++) z[i] = damp(out[i], at.limit);
}

static void link_lanes(const Link *link, const double *p, ptrdiff_t n, bool odds, double *z) {
  for (ptrdiff_t start = 0; start < n; start += LANES) {
    link_batch(link, p + start, lanes_left(n, start), odds, z + start);
    allow_interrupt(start / LANES);
  }
}

void link_logits(const Link *link, const double *p, ptrdiff_t n, double *z) {
  link_lanes(link, p, n, true, z);
}

void link_logs(const Link *link, const double *p, ptrdiff_t n, double *z) {
  link_lanes(link, p, n, false, z);
}

/* Halving first keeps the difference finite. */
static inline double standardise(const Logistic *model, int j, double feature) {
  return (feature / 2 - model->centre[j] / 2) * (2 / model->scale[j]);
}

void logistic_tails(const double *restrict logit, double *restrict odds, double *restrict loss) {
  for (int i = 0; i < LANES; i++) odds[i] = -fabs(logit[i]);
  exp_lanes(odds);
  if (!loss) return;
  for (int i = 0; i < LANES; i++) loss[i] = 1 + odds[i];
  log_lanes(loss);
  /* This puts back what rounding took from 1 + odds. */
  for (int i = 0; i < LANES; i++) loss[i] += (odds[i] - ((1 + odds[i]) - 1)) / (1 + odds[i]);
}

/* `loss` is the log loss of the likelier outcome at `z`. */
static inline void bend(const Logistic *model, double z, double loss, double *first,
                        double *second) {
  *first = standardise(model, 0, smaller(z, 0) - loss);
  *second = standardise(model, 1, larger(z, 0) + loss);
}

double logistic_logit(const Logistic *model, double z) {
  double f[2] = {standardise(model, 0, z), 0}, logit = model->theta[0];
  if (model->bent) bend(model, z, log1p(exp(-fabs(z))), f, f + 1);
  for (int j = 0; j < 2; j++) logit += model->theta[j + 1] * smaller(larger(f[j], -1e100), 1e100);
  return logit;
}

double inside_plogis(double logit) { return inside_unit(1 / (1 + exp(-logit))); }

/* Sums are kept by lane, and added up at the end. */
typedef struct {
  double gradient[3][LANES], hessian[6][LANES];
} LaneSums;

typedef struct {
  double f[2][LANES], weight[LANES], target[LANES];
} Batch;

static void load_batch(const Logistic *model, const Link *link, const Rows *rows,
                       const double *targets, ptrdiff_t start, int count, Batch *restrict batch) {
  const Logistic m = *model;
  const double base = targets[0], rise = targets[1] - targets[0];
  if (link) link_batch(link, rows->x + start, count, true, batch->f[0]);
  if (!link) load_lanes(batch->f[0], rows->x + start, count, 0);
  for (int i = count; i < LANES; i++) batch->f[0][i] = m.centre[0];
  load_weights(batch->weight, rows->weights, start, count);
  load_outcomes(batch->target, rows, start, count);
  for (int i = 0; i < LANES; i++) batch->target[i] = base + rise * batch->target[i];
  if (m.bent) {
    double odds[LANES], loss[LANES];
    logistic_tails(batch->f[0], odds, loss);
    for (int i = 0; i < LANES; i++) {
      bend(&m, batch->f[0][i], loss[i], batch->f[0] + i, batch->f[1] + i);
    }
    for (int i = count; i < LANES; i++) batch->f[0][i] = batch->f[1][i] = 0;
  } else {
    for (int i = 0; i < LANES; i++) batch->f[0][i] = standardise(&m, 0, batch->f[0][i]);
  }
}

static double add_batch(const Logistic *model, const Batch *restrict batch, bool with_value,
                        LaneSums *restrict sums) {
  const Logistic m = *model;
  const double *f = batch->f[0], *g = batch->f[1];
  double logit[LANES], tail[LANES], loss[LANES], residual[LANES], variance[LANES], value = 0;
  for (int i = 0; i < LANES; i++) logit[i] = m.theta[0] + m.theta[1] * f[i] + m.theta[2] * g[i];
  logistic_tails(logit, tail, with_value ? loss : NULL);
  for (int i = 0; i < LANES; i++) {
    /* Working from the smaller of p and 1 - p keeps rare outcomes exact. */
    const double sign = copysign(1, logit[i]), big = 1 / (1 + tail[i]), small = tail[i] * big;
    residual[i] = batch->weight[i] * ((1 + sign) / 2 - batch->target[i] - sign * small);
    variance[i] = batch->weight[i] * small * big;
    sums->gradient[0][i] += residual[i];
    sums->gradient[1][i] += residual[i] * f[i];
    sums->hessian[0][i] += variance[i];
    sums->hessian[1][i] += variance[i] * f[i];
    sums->hessian[2][i] += variance[i] * f[i] * f[i];
  }
  for (int i = 0; m.bent && i < LANES; i++) {
    sums->gradient[2][i] += residual[i] * g[i];
    sums->hessian[3][i] += variance[i] * g[i];
    sums->hessian[4][i] += variance[i] * g[i] * f[i];
    sums->hessian[5][i] += variance[i] * g[i] * g[i];
  }
  for (int i = 0; with_value && i < LANES; i++) {
    if (batch->weight[i] == 0) continue;
    value += batch->weight[i] * (loss[i] + ((logit[i] > 0) - batch->target[i]) * logit[i]);
  }
  return value;
}

LogisticLoss logistic_loss(const Logistic *model, const LogisticRows *data, bool with_value) {
  const Rows *rows = &data->rows;
  LogisticLoss loss = {0};
  LaneSums sums = {0};
  Batch batch = {0};
  for (ptrdiff_t start = 0; start < rows->n; start += LANES) {
    const int count = lanes_left(rows->n, start);
    load_batch(model, data->link, rows, data->targets, start, count, &batch);
    loss.value += add_batch(model, &batch, with_value, &sums);
    allow_interrupt(start / LANES);
  }
  static const int packed[9] = {0, 1, 3, 1, 2, 4, 3, 4, 5};
  for (int j = 0; j < 3; j++) loss.gradient[j] = sum_lanes(sums.gradient[j]);
  for (int j = 0; j < 9; j++) loss.hessian[j] = sum_lanes(sums.hessian[packed[j]]);
  return loss;
}

typedef struct {
  const LogisticRows *data;
  const int *free;
  int count;
  Logistic *model;
} LogisticFit;

static double evaluate(void *context, const double *theta, double *gradient, double *hessian) {
  const LogisticFit *fit = context;
  for (int j = 0; j < fit->count; j++) fit->model->theta[fit->free[j] - 1] = theta[j];
  const LogisticLoss loss = logistic_loss(fit->model, fit->data, true);
  for (int j = 0; j < fit->count; j++) {
    gradient[j] = loss.gradient[fit->free[j] - 1];
    for (int k = 0; k < fit->count; k++) {
      hessian[j * fit->count + k] = loss.hessian[3 * (fit->free[j] - 1) + fit->free[k] - 1];
    }
  }
  return loss.value;
}

void fit_logistic(const LogisticRows *data, const int *free, int count, Logistic *model) {
  double theta[3];
  for (int j = 0; j < count; j++) theta[j] = model->theta[free[j] - 1];
  newton(&(Objective){count, evaluate, &(LogisticFit){data, free, count, model}}, 1e-10, 100,
         theta);
}
