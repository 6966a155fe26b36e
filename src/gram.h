/* t(x) %*% diag(weights) %*% x, which R's reference BLAS takes five times as long over. */
#ifndef RECALIBRATE_GRAM_H
#define RECALIBRATE_GRAM_H

#include <stddef.h>

/* How many doubles add_row_squares() needs in `work`. */
ptrdiff_t gram_work(ptrdiff_t columns);

/* For n `rows`, counted from 1, of an `x` that is stored row by row, and weights that are not
 * negative. It is added to the upper triangle of `gram`, whose columns are `stride` apart. */
void add_row_squares(const double *x, ptrdiff_t columns, const int *rows, const double *weights,
                     ptrdiff_t n, double *work, double *gram, ptrdiff_t stride);

#endif
