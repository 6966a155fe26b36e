/* Counting concordant pairs in n log n steps, with a Fenwick (1994) tree. */
#ifndef RECALIBRATE_CONCORDANCE_H
#define RECALIBRATE_CONCORDANCE_H

#include <stddef.h>

/* Ranks run from 1 to at most n, and `tree` holds n + 1 zeros. */
void earlier_lower(const int *ranks, const double *weights, ptrdiff_t n, double *tree,
                   double *sums);

#endif
