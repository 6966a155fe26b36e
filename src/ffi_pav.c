#include "ffi.h"
#include "pav.h"

SEXP ffi_pav(SEXP y, SEXP weights) {
  const double *values = ffi_doubles(y, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(y);
  const double *w = ffi_optional_doubles(weights, n);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  pav_fit(values, w, n, REAL(result), (PavBlock *)R_alloc((size_t)n, sizeof(PavBlock)));
  UNPROTECT(1);
  return result;
}

/* `order` sorts `x`. Rows with equal x are pooled before the fit. */
SEXP ffi_pav_along(SEXP y, SEXP weights, SEXP x, SEXP order) {
  const double *values = ffi_doubles(y, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(y);
  const double *w = ffi_optional_doubles(weights, n), *keys = ffi_doubles(x, n);
  const int *rows = ffi_indices(order, n, n);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *means = REAL(result); /* of tied rows at first, and of blocks in the end */
  double *totals = (double *)R_alloc((size_t)n, sizeof(double));
  bool *starts = (bool *)R_alloc((size_t)n, sizeof(bool));
  R_xlen_t last = -1;
  for (R_xlen_t i = 0; i < n; i++) {
    const int row = rows[i] - 1;
    const double weight = w ? w[row] : 1;
    starts[i] = i == 0 || keys[row] != keys[rows[i - 1] - 1];
    if (starts[i]) {
      means[++last] = values[row];
      totals[last] = weight;
    } else if (weight > 0) {
      means[last] = pooled_mean(means[last], totals[last], values[row], weight);
      totals[last] += weight;
    }
  }
  const size_t distinct = (size_t)(last + 1);
  double *fitted = (double *)R_alloc(distinct, sizeof(double));
  pav_fit(means, totals, last + 1, fitted, (PavBlock *)R_alloc(distinct, sizeof(PavBlock)));
  last = -1;
  for (R_xlen_t i = 0; i < n; i++) {
    last += starts[i];
    means[rows[i] - 1] = fitted[last];
  }
  UNPROTECT(1);
  return result;
}
