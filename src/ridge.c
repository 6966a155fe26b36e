#include "ridge.h"
#include "vectors.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

/* Columns are collinear, so under a weak prior a pivot could be lost to rounding. */
static const double least_pivot_share = 1e-10;

/* Triangular matrices are lower, and but for the prior's root are stored row by row. */
static void add_prior(const ridge_prior *prior, double *matrix) {
  const ptrdiff_t n = prior->size;
  for (int j = 0; j < n; j++) {
    const double *column = prior->root + j * n;
    for (int i = j; i < n; i++) {
      if (column[i] == 0) continue;
      add_multiple(matrix + i * n + j, prior->precision[j] * column[i], column + j, i - j + 1);
    }
  }
}

/* Forward substitution, in place, for elements `from` to `to` - 1 of x. Earlier ones count as 0. */
static void substitute(const double *lower, ptrdiff_t n, int from, int to, double *x) {
  for (int i = from; i < to; i++) {
    const double *row = lower + i * n;
    x[i] = (x[i] - dot(row + from, x + from, i - from)) * (1 / row[i]);
  }
}

static void cholesky(double *matrix, ptrdiff_t n) {
  for (int i = 0; i < n; i++) {
    double *row = matrix + i * n;
    substitute(matrix, n, 0, i, row);
    row[i] = sqrt(fmax(row[i] - dot(row, row, i), least_pivot_share * row[i]));
  }
}

void solve_ridge(const ridge_prior *prior, const double *information, double *work, double *target,
                 double *variances) {
  const ptrdiff_t n = prior->size;
  double *lower = work, *column = work + n * n;
  memcpy(lower, information, (size_t)(n * n) * sizeof(double));
  for (int i = 0; i < n; i++) lower[i * n + i] *= 1 + least_pivot_share;
  add_prior(prior, lower);
  cholesky(lower, n);
  substitute(lower, n, 0, prior->size, target);
  for (int i = prior->size - 1; i >= 0; i--) {
    target[i] /= lower[i * n + i];
    add_multiple(target, -target[i], lower + i * n, i);
  }
  for (int j = 0; j < n; j++) {
    memcpy(column, prior->root + j * n, (size_t)n * sizeof(double));
    substitute(lower, n, j, prior->size, column);
    variances[j] = dot(column + j, column + j, prior->size - j);
  }
}
