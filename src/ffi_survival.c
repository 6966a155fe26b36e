#include "ffi.h"

#include "concordance.h"

/* Each column's running sums, which start again wherever `runs` changes. */
SEXP ffi_running_sums(SEXP x, SEXP runs, SEXP backwards) {
  const int *ids = ffi_integers(runs, ANY_LENGTH);
  const double *values = ffi_doubles(x, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(runs), size = XLENGTH(x), step = ffi_flag(backwards) ? -1 : 1;
  ffi_require(n > 0 && size % n == 0);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, size));
  Rf_setAttrib(result, R_DimSymbol, Rf_getAttrib(x, R_DimSymbol));
  double *sums = REAL(result);
  for (R_xlen_t start = 0; start < size; start += n) {
    double sum = 0;
    for (R_xlen_t k = 0, row = step > 0 ? 0 : n - 1; k < n; k++, row += step) {
      if (k > 0 && ids[row] != ids[row - step]) sum = 0;
      sums[start + row] = sum += values[start + row];
    }
  }
  UNPROTECT(1);
  return result;
}

/* For each entry, the weight of the earlier ones with a lower rank, and half of those that tie. */
SEXP ffi_earlier_lower(SEXP rank, SEXP weights) {
  const double *added = ffi_doubles(weights, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(weights);
  const int *ranks = ffi_indices(rank, n, n);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  SEXP scratch = PROTECT(Rf_allocVector(VECSXP, 1));
  earlier_lower(ranks, added, n, ffi_add_doubles(scratch, 0, n + 1), REAL(result));
  UNPROTECT(2);
  return result;
}
