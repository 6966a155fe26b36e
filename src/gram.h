/* t(x) %*% diag(weights) %*% x, which R's reference BLAS takes five times as long over. */
#ifndef RECALIBRATE_GRAM_H
#define RECALIBRATE_GRAM_H

#include <stddef.h>

/* How many doubles these need in `work`. */
ptrdiff_t gram_work(ptrdiff_t columns);

/* `x` has n rows, the weights are not negative, and `gram` starts as zeros. */
void weighted_gram(const double *x, const double *weights, ptrdiff_t n, ptrdiff_t columns,
                   double *work, double *gram);

/* The same for n `rows`, counted from 1, of an `x` that is stored row by row. It is added to the
 * upper triangle of `gram`, whose columns are `stride` apart. */
void add_row_squares(const double *x, ptrdiff_t columns, const int *rows, const double *weights,
                     ptrdiff_t n, double *work, double *gram, ptrdiff_t stride);

#endif
