/* The penalised likelihood of a monotone spline for the logit. */
#include "binary.h"
#include "newton.h"

#include <R_ext/Memory.h>
#include <math.h>

/* The logit is linear in the intercept and the knots' slopes. Past a knot it is the logit at that
 * knot, plus `near` times its slope and `far` times the next one. */
typedef struct {
  int knot;
  double near, far;
} Place;

static Place place_on(const LogitSpline *spline, int from, double u) {
  const double *knots = spline->knots;
  int k = u < knots[from] ? 0 : from;
  while (k + 1 < spline->count && u >= knots[k + 1]) k++;
  const double step = u - knots[k];
  const bool inside = step > 0 && k + 1 < spline->count;
  const double far = inside ? step * step / (knots[k + 1] - knots[k]) / 2 : 0;
  return (Place){k, step - far, far};
}

/* Arrays by coefficient have a spare last one, for the slope after the last knot. */
enum { WIDTH = MAX_SPLINE_KNOTS + 2 };

typedef struct {
  const LogitSpline *spline;
  const Place *places;
  double at_knots[MAX_SPLINE_KNOTS][WIDTH]; /* each knot's logit, by coefficient */
  double *logits, *information;
} Fit;

/* The intercept is the logit at 0. */
static void integrate_slopes(Fit *fit) {
  const LogitSpline *spline = fit->spline;
  for (int k = 1; k < spline->count; k++) {
    const double half = (spline->knots[k] - spline->knots[k - 1]) / 2;
    memcpy(fit->at_knots[k], fit->at_knots[k - 1], sizeof fit->at_knots[k]);
    fit->at_knots[k][k] += half;
    fit->at_knots[k][k + 1] += half;
  }
  const Place origin = place_on(spline, 0, 0);
  double offset[WIDTH];
  memcpy(offset, fit->at_knots[origin.knot], sizeof offset);
  offset[0] = -1;
  offset[origin.knot + 1] += origin.near;
  offset[origin.knot + 2] += origin.far;
  for (int k = 0; k < spline->count; k++) {
    for (int j = 0; j < WIDTH; j++) fit->at_knots[k][j] -= offset[j];
  }
}

/* The derivatives of a piece's loss, by its logit and its two slopes. */
typedef struct {
  double gradient[3], hessian[3][3];
} Piece;

static double add_bins(const Fit *fit, const double *slopes, ptrdiff_t start, Piece *pieces) {
  const Place *places = fit->places + start;
  const double *size = fit->spline->size + start, *events = fit->spline->events + start;
  const int count = lanes_left(fit->spline->n, start);
  double logit[LANES] = {0}, tail[LANES], excess[LANES], value = 0;
  for (int i = 0; i < count; i++) {
    const int k = places[i].knot;
    logit[i] = fit->logits[k] + places[i].near * slopes[k] + places[i].far * slopes[k + 1];
  }
  logistic_tails(logit, tail, excess);
  for (int i = 0; i < count; i++) {
    /* Working from the smaller of p and 1 - p keeps rare outcomes exact. */
    const double big = 1 / (1 + tail[i]), expected = size[i] * tail[i] * big;
    const double unlikely = logit[i] > 0 ? size[i] - events[i] : events[i];
    const double residual = logit[i] > 0 ? unlikely - expected : expected - unlikely;
    const double f[3] = {1, places[i].near, places[i].far};
    Piece *piece = pieces + places[i].knot;
    value += size[i] * excess[i] + unlikely * fabs(logit[i]);
    for (int a = 0; a < 3; a++) {
      piece->gradient[a] += residual * f[a];
      for (int b = 0; b < 3; b++) piece->hessian[a][b] += expected * big * f[a] * f[b];
    }
  }
  return value;
}

static void add_piece(const Piece *piece, const double *at_knot, int k, int size, double *gradient,
                      double hessian[WIDTH][WIDTH]) {
  for (int i = 0; i < size; i++) {
    gradient[i] += at_knot[i] * piece->gradient[0];
    for (int j = 0; j < size; j++) hessian[i][j] += at_knot[i] * at_knot[j] * piece->hessian[0][0];
    for (int a = 1; a < 3; a++) {
      hessian[i][k + a] += at_knot[i] * piece->hessian[0][a];
      hessian[k + a][i] += at_knot[i] * piece->hessian[0][a];
    }
  }
  for (int a = 1; a < 3; a++) {
    gradient[k + a] += piece->gradient[a];
    for (int b = 1; b < 3; b++) hessian[k + a][k + b] += piece->hessian[a][b];
  }
}

static double evaluate(void *context, const double *theta, double *gradient, double *hessian) {
  const Fit *fit = context;
  const LogitSpline *spline = fit->spline;
  const int size = spline->count + 1;
  double chain[WIDTH] = {1}, score[WIDTH] = {0}, curvature[WIDTH][WIDTH] = {{0}}, value = 0;
  for (int j = 1; j < size; j++) chain[j] = exp(theta[j]);
  for (int k = 0; k < spline->count; k++) {
    fit->logits[k] = theta[0];
    for (int j = 1; j < size; j++) fit->logits[k] += fit->at_knots[k][j] * chain[j];
  }
  Piece pieces[MAX_SPLINE_KNOTS] = {0};
  for (ptrdiff_t i = 0; i < spline->n; i += LANES) value += add_bins(fit, chain + 1, i, pieces);
  for (int k = 0; k < spline->count; k++) {
    add_piece(pieces + k, fit->at_knots[k], k, size, score, curvature);
  }
  for (int i = 0; i < size; i++) {
    double pull = 0;
    for (int j = 0; j < size; j++) {
      const int cell = i * size + j;
      pull += spline->penalty[cell] * (theta[j] - spline->prior[j]);
      fit->information[cell] = curvature[i][j] * chain[i] * chain[j];
      hessian[cell] = fit->information[cell] + spline->penalty[cell];
    }
    if (i > 0) hessian[i * size + i] += score[i] * chain[i];
    gradient[i] = score[i] * chain[i] + pull;
    value += pull * (theta[i] - spline->prior[i]) / 2;
  }
  return value;
}

double fit_logit_spline(const LogitSpline *spline, double *theta, double *logits,
                        double *information) {
  Place *places = (Place *)R_alloc((size_t)spline->n, sizeof(Place));
  for (ptrdiff_t i = 0; i < spline->n; i++) {
    places[i] = place_on(spline, i > 0 ? places[i - 1].knot : 0, spline->u[i]);
  }
  Fit fit = {spline, places, {{0}}, NULL, NULL};
  fit.logits = logits;
  fit.information = information;
  integrate_slopes(&fit);
  return newton(&(Objective){spline->count + 1, evaluate, &fit}, 1e-7, 40, theta);
}
