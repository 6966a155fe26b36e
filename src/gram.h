/* t(x) %*% diag(weights) %*% x, which R's reference BLAS takes five times as long over. */
#ifndef RECALIBRATE_GRAM_H
#define RECALIBRATE_GRAM_H

#include <stddef.h>

/* How many doubles weighted_gram() needs in `work`. */
ptrdiff_t gram_work(ptrdiff_t columns);

/* `x` has n rows, the weights are not negative, and `gram` starts as zeros. */
void weighted_gram(const double *x, const double *weights, ptrdiff_t n, ptrdiff_t columns,
                   double *work, double *gram);

#endif
