/* Kernels for a classifier with a column a class. Matrices are n by k and column-major, `y` counts
 * from 1, and `weights` is NULL for weights of 1. Scratch memory is from R_alloc(). */
#ifndef RECALIBRATE_SOFTMAX_H
#define RECALIBRATE_SOFTMAX_H

#include "binary.h"

typedef struct {
  const double *x;
  int n, k;
} Matrix;

/* Logits whose largest in each row is 0: from probabilities, or from scores if `link` is NULL. */
void relative_logits(const Matrix *x, const Link *link, double *logits);

/* The softmax of `slope` times relative logits, inside (0, 1); or its logarithm, at least -1e100.
 */
void softmax(const Matrix *logits, double slope, bool take_log, double *out);

/* The next two take any logits, and measure them from the largest in each row. */

/* Weighted means over rows: the true class's logit, the best other class's, and the row's mean.
 * `margins` gets each row's distance between the first two. */
void mean_logits(const Matrix *logits, const int *y, const double *weights, double *means,
                 double *margins);

enum { CUMULANTS = 5 };

/* Weighted means over rows of the first cumulants of t = slope * logits under softmax(t). Of every
 * `stride` batches of rows, one is read. */
void softmax_cumulants(const Matrix *logits, const double *weights, double slope, int stride,
                       double *cumulants);

/* New logits x S + bias, where S is k by k if `full`, and otherwise diagonal, given as k values. */
typedef struct {
  const double *bias, *slopes;
  bool full;
} Scaling;

void scaled_probabilities(const Matrix *x, const Scaling *scaling, double *out);

/* Returns the log loss, and adds its gradient to arrays shaped like the bias and the slopes. */
double scaled_loss(const Matrix *x, const Scaling *scaling, const int *y, const double *weights,
                   double *bias_gradient, double *slope_gradient);

#endif
