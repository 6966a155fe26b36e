#include "concordance.h"

static double sum_through(const double *tree, ptrdiff_t rank) {
  double sum = 0;
  for (; rank > 0; rank -= rank & -rank) sum += tree[rank];
  return sum;
}

void earlier_lower(const int *ranks, const double *weights, ptrdiff_t n, double *tree,
                   double *sums) {
  for (ptrdiff_t i = 0; i < n; i++) {
    sums[i] = (sum_through(tree, ranks[i] - 1) + sum_through(tree, ranks[i])) / 2;
    for (ptrdiff_t rank = ranks[i]; rank <= n; rank += rank & -rank) tree[rank] += weights[i];
  }
}
