/* Pool adjacent violators: the non-decreasing fit that minimises sum w[i] (y[i] - fit[i])^2.
 *
 * `y` is already in order and may hold any finite doubles. `weights` is NULL for weights of 1, or
 * holds values of at least 0 with a positive, finite sum. A row of weight 0 joins the block before
 * it, or the first block. Time is linear in n. Outputs must not overlap the inputs. */
#ifndef RECALIBRATE_PAV_H
#define RECALIBRATE_PAV_H

#include <stddef.h>

typedef struct {
  double weight;
  ptrdiff_t end; /* one past the block's last row */
} PavBlock;

/* Returns the number of blocks, and puts their strictly increasing means at the start of `means`.
 * `means` and `blocks` have room for n. */
ptrdiff_t pav_blocks(const double *y, const double *weights, ptrdiff_t n, double *means,
                     PavBlock *blocks);

/* Writes each row's fitted value. `fitted` and `scratch` have room for n. */
void pav_fit(const double *y, const double *weights, ptrdiff_t n, double *fitted,
             PavBlock *scratch);

/* The weighted mean of two values, which neither overflows nor leaves the range between them.
 * The weights have a positive sum. */
static inline double pooled_mean(double a, double a_weight, double b, double b_weight) {
  const double total = a_weight + b_weight;
  const double mean = a * (a_weight / total) + b * (b_weight / total);
  const double low = a < b ? a : b, high = a > b ? a : b;
  const double above = mean > low ? mean : low;
  return above < high ? above : high;
}

#endif
