#include "emos.h"
#include "interrupt.h"
#include "normal_scale.h"

/* One row's loss, with its derivatives in the location (in units of the scale) and the log scale.
 */
typedef struct {
  double loss, d[2], dd[2][2];
} row_loss;

typedef struct {
  double df, log_peak;
} student;

static double log_t_density(student t, double e) {
  return t.log_peak - (t.df + 1) / 2 * log1p(e * e / t.df);
}

/* Minus the derivative of the log density. */
static double t_score(student t, double e) { return (t.df + 1) * e / (t.df + e * e); }

static row_loss exact_loss(student t, double e, double log_scale) {
  const double score = t_score(t, e), spread = t.df + e * e;
  const double bend = (t.df + 1) / spread * (2 * t.df / spread - 1), both = score + e * bend;
  return (row_loss){
      log_scale - log_t_density(t, e), {-score, 1 - score * e}, {{bend, both}, {both, e * both}}};
}

static void add_end(row_loss *row, student t, double e, double sign) {
  if (isinf(e)) return;
  const double ratio = sign * exp(log_t_density(t, e) + row->loss), score = t_score(t, e);
  row->d[0] += ratio;
  row->d[1] += ratio * e;
  row->dd[0][0] += ratio * score;
  row->dd[0][1] += ratio * (score * e - 1);
  row->dd[1][1] += ratio * (score * e - 1) * e;
}

static row_loss interval_loss(student t, double lower, double upper) {
  const int mirror = lower > -upper;
  const double near = pt(mirror ? -lower : upper, t.df, 1, 1);
  const double far = pt(mirror ? -upper : lower, t.df, 1, 1);
  row_loss row = {.loss = -near - log1mexp(near - far)};
  add_end(&row, t, upper, 1);
  add_end(&row, t, lower, -1);
  row.dd[0][0] += row.d[0] * row.d[0];
  row.dd[0][1] += row.d[0] * row.d[1];
  row.dd[1][1] += row.d[1] * row.d[1];
  row.dd[1][0] = row.dd[0][1];
  return row;
}

double emos_loss(const emos_rows *rows, const double *theta, double df, double *gradient,
                 double *hessian) {
  const student t = {df, dt(0, df, 1)};
  const ptrdiff_t n = rows->n;
  const int size = rows->size;
  double loss = 0;
  for (ptrdiff_t i = 0; i < n; i++) {
    allow_interrupt(i);
    const double *term = rows->terms + i, weight = rows->weights ? rows->weights[i] : 1;
    double location = theta[0] + theta[1] * term[0] + theta[2] * term[n];
    for (int j = EMOS_MIN_TERMS; j < size; j++) location += theta[j] * term[(j - 2) * n];
    const double log_scale = theta[3] + theta[4] * term[2 * n] + theta[5] * term[3 * n];
    const double precision = exp(-log_scale);
    const double lower = (rows->lower[i] - location) * precision;
    const double upper = (rows->upper[i] - location) * precision;
    /* The tails of a very narrow interval would cancel; it is its density times its width. */
    const int narrow = upper - lower < 1e-4 * (1 + fmin(fabs(lower), fabs(upper)));
    const row_loss row =
        narrow ? exact_loss(t, (lower + upper) / 2, log_scale) : interval_loss(t, lower, upper);
    const double width = rows->upper[i] - rows->lower[i];
    loss += weight * (row.loss - (narrow && width > 0 ? log(width) : 0));
    double x[EMOS_MAX_TERMS];
    x[0] = precision;
    x[3] = 1;
    for (int j = 1; j < 3; j++) {
      x[j] = term[(j - 1) * n] * precision;
      x[j + 3] = term[(j + 1) * n];
    }
    for (int j = EMOS_MIN_TERMS; j < size; j++) x[j] = term[(j - 2) * n] * precision;
    for (int j = 0; j < size; j++) {
      const double scaled = weight * x[j];
      const int of_scale = j / 3 == 1;
      const double bend[2] = {scaled * row.dd[of_scale][0], scaled * row.dd[of_scale][1]};
      gradient[j] += scaled * row.d[of_scale];
      for (int k = 0; k <= j; k++) hessian[j * size + k] += x[k] * bend[k / 3 == 1];
    }
  }
  for (int j = 0; j < size; j++)
    for (int k = 0; k < j; k++) hessian[k * size + j] = hessian[j * size + k];
  return loss;
}
