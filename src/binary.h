/* Kernels for a binary classifier's predictions and outcomes. */
#ifndef RECALIBRATE_BINARY_H
#define RECALIBRATE_BINARY_H

#include "lanes.h"

#include <stdbool.h>
#include <stddef.h>

/* `x` is finite. The 0/1 outcomes are in `y`, or if that is NULL in `real_y`, so that neither type
 * needs a copy. `weights` is NULL for weights of 1. */
typedef struct {
  const double *x;
  const int *y;
  const double *real_y, *weights;
  ptrdiff_t n;
} Rows;

static inline int row_outcome(const Rows *rows, ptrdiff_t i) {
  return rows->y ? rows->y[i] & 1 : rows->real_y[i] > 0;
}

static inline double row_weight(const Rows *rows, ptrdiff_t i) {
  return rows->weights ? rows->weights[i] : 1;
}

static inline void load_outcomes(double *restrict lanes, const Rows *rows, ptrdiff_t start,
                                 int count) {
  if (!rows->y) {
    load_lanes(lanes, rows->real_y + start, count, 0);
  } else if (count == LANES) {
    for (int i = 0; i < LANES; i++) lanes[i] = rows->y[start + i];
  } else {
    for (int i = 0; i < LANES; i++) lanes[i] = i < count ? rows->y[start + i] : 0;
  }
}

/* The nearest probability that is neither 0 nor 1. */
static inline double inside_unit(double p) { return smaller(larger(p, 1e-300), 1 - 0x1p-53); }

/* Sums of weight times x are kept in this unit when they would overflow otherwise. */
#define HUGE_UNIT 0x1p-100

/* binary_tally.c */

typedef struct {
  double weight, mean, low, high;
} Cell;

/* The bin of p in [0, 1], from 0: bins are closed on the left, and the last on both sides. A p that
 * only rounding keeps below an edge, as 1 - 0.9 is below 0.1, counts as on it. */
static inline int width_bin(double p, int bins) {
  const int bin = (int)(smaller(larger(p, 0), 1) * bins * (1 + 0x1p-42));
  return bin < 0 ? 0 : bin < bins ? bin : bins - 1;
}

/* Fills cells[2 * bin + y]. `bin` counts from 1; if it is NULL, the bins cut [0, 1] evenly. */
void tally_rows(const Rows *rows, const int *bin, int bins, Cell *cells);

/* The same for one bin that holds every row. */
void tally_classes(const Rows *rows, Cell *cells);

/* Gives each row a bin, from 1, that rises with x and keeps ties together. `order` sorts x and
 * counts from 1. Bins hold equal shares of the weight, or if `fine_ends` shrink towards both ends,
 * and then hold one value each if there are enough of them. Returns the number used. */
int rank_bins(const Rows *rows, const int *order, int bins, bool fine_ends, int *bin);

/* The chance that an event's x is above a non-event's, with ties counting half. */
double area_under_roc(const Rows *rows, const int *order);

/* binary_nodes.c */

/* Two weighted points that stand for the rows of one outcome in a narrow bin: Gauss's quadrature,
 * which keeps their first four moments. For probabilities, `at` is the distance from 1 if `upper`,
 * and otherwise from 0. */
typedef struct {
  double at[2], weight[2];
  int y;
  bool upper;
} Nodes;

/* Bins cut [from, to] evenly; for `probabilities`, each halving of the distance from 0 or 1 has 64,
 * and a distance under 2^-63 counts as 0. Memory is from R_alloc(). */
const Nodes *quadrature_nodes(const Rows *rows, bool probabilities, double from, double to,
                              ptrdiff_t *count);

/* binary_isotonic.c */

typedef struct {
  double low, high, sum; /* of x */
  double weight[2];      /* of each outcome */
} Block;

/* The blocks of the isotonic regression of y on x, in memory from R_alloc(). `sum` is the weighted
 * sum of x times `unit`. There are at most INT_MAX rows. */
const Block *isotonic_blocks(const Rows *rows, double unit, ptrdiff_t *count);

/* binary_piecewise.c */

/* Joins the points (knots, values) with straight lines, flat beyond them. Knots strictly rise and
 * values do not fall. NaN passes through. */
void interpolate(const double *knots, const double *values, ptrdiff_t count, const double *x,
                 ptrdiff_t n, double *out);

/* The function whose slope joins the points (knots, slopes), and is constant beyond them. `values`
 * are its values at the knots. */
double quadratic_spline(const double *knots, const double *values, const double *slopes, int count,
                        double x);

/* binary_logistic.c */

/* How probabilities become logits. One within 2 * edge of 0 or 1 moves to edge + half its distance,
 * and logarithms beyond `limit` in size grow only logarithmically. Both keep the order. */
typedef struct {
  double edge[2], limit;
} Link;

static inline Link make_link(const double *parts) { return (Link){{parts[0], parts[1]}, parts[2]}; }

/* Both may work in place. NaN passes through. */
void link_logits(const Link *link, const double *p, ptrdiff_t n, double *z);
void link_logs(const Link *link, const double *p, ptrdiff_t n, double *z);

/* logit = theta[0] + theta[1] f[0] + theta[2] f[1], with f = (feature - centre) / scale. The
 * features are z and 0, or if `bent`, log(p) and -log(1 - p) for p = plogis(z). */
typedef struct {
  bool bent;
  double centre[2], scale[2], theta[3];
} Logistic;

typedef struct {
  double value, gradient[3], hessian[9];
} LogisticLoss;

/* The log loss is taken with outcome y replaced by targets[y]. `link` is NULL if x holds logits. */
typedef struct {
  const Link *link;
  Rows rows;
  const double *targets;
} LogisticRows;

/* `value` stays 0 unless `with_value`. */
LogisticLoss logistic_loss(const Logistic *model, const LogisticRows *data, bool with_value);
/* Minimises the loss over `count` of the coefficients, numbered from 1 in `free`. */
void fit_logistic(const LogisticRows *data, const int *free, int count, Logistic *model);
/* For LANES logits: the odds of the less likely outcome, and unless `loss` is NULL the log loss of
 * the likelier. */
void logistic_tails(const double *restrict logit, double *restrict odds, double *restrict loss);
double logistic_logit(const Logistic *model, double z);
/* plogis(), kept inside (0, 1). */
double inside_plogis(double logit);

/* binary_spline.c */

enum { MAX_SPLINE_KNOTS = 20 };

/* Bins of `size` rows at `u`, and a normal prior whose precision is `penalty`. The coefficients are
 * the logit at 0 and the log slope at each of `count` rising knots. */
typedef struct {
  const double *u, *size, *events;
  ptrdiff_t n;
  const double *knots, *prior, *penalty;
  int count;
} LogitSpline;

/* Moves `theta` to the posterior mode, and returns minus the log posterior there. Also gives the
 * `logits` at the knots and the likelihood's Fisher `information`. */
double fit_logit_spline(const LogitSpline *spline, double *theta, double *logits,
                        double *information);

/* binomial.c */

/* `draws` columns of binomial counts, the same for the same `stream`. `size` holds whole numbers.
 */
void draw_binomials(const double *size, const double *p, int n, int draws, int stream,
                    double *counts);

#endif
