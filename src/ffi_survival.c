#include "ffi.h"

#include "censoring.h"
#include "concordance.h"
#include "hazards.h"

static double *add_matrix(SEXP list, R_xlen_t at, R_xlen_t rows, R_xlen_t columns) {
  return REAL(SET_VECTOR_ELT(list, at, ffi_zero_matrix(rows, columns)));
}

SEXP ffi_hazard_loss(SEXP beta, SEXP x, SEXP weights, SEXP strata, SEXP at, SEXP tie, SEXP left,
                     SEXP term_weights) {
  const ptrdiff_t n = Rf_length(strata), m = Rf_length(at), k = Rf_length(beta);
  const cox_rows rows = {.x = ffi_doubles(x, n * k),
                         .weights = ffi_doubles(weights, n),
                         .left = ffi_doubles(left, m),
                         .term_weights = ffi_doubles(term_weights, m),
                         .strata = ffi_integers(strata, n),
                         .at = ffi_indices(at, m, n),
                         .tie = ffi_integers(tie, m),
                         .n = n,
                         .failures = m,
                         .columns = (int)k};
  const char *names[] = {"value", "gradient", "hessian", "risk", "scores", "slopes", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  const cox_state state = {ffi_add_doubles(result, 0, 1), ffi_add_doubles(result, 1, k),
                           add_matrix(result, 2, k, k),   ffi_add_doubles(result, 3, n),
                           add_matrix(result, 4, n, k),   add_matrix(result, 5, n, k)};
  double *work = (double *)S_alloc(n + 6 * (k + 1), sizeof(double));
  hazard_loss(&rows, ffi_doubles(beta, k), work, &state);
  UNPROTECT(1);
  return result;
}

SEXP ffi_pseudo_values(SEXP x, SEXP order, SEXP strata, SEXP prior, SEXP weight, SEXP risk,
                       SEXP share, SEXP hazard, SEXP slopes, SEXP pulls) {
  const ptrdiff_t n = Rf_length(order), size = Rf_xlength(x);
  const int columns = Rf_isNull(slopes) ? 0 : Rf_ncols(slopes);
  ffi_require(n > 0 && size % n == 0 && Rf_isNull(slopes) == Rf_isNull(pulls));
  const censoring model = {.order = ffi_indices(order, n, n),
                           .strata = ffi_integers(strata, n),
                           .prior = ffi_doubles(prior, n),
                           .weight = ffi_doubles(weight, n),
                           .risk = ffi_doubles(risk, n),
                           .share = ffi_doubles(share, n),
                           .hazard = ffi_doubles(hazard, n),
                           .slopes = ffi_optional_doubles(slopes, n * columns),
                           .pulls = ffi_optional_doubles(pulls, n * columns),
                           .n = n,
                           .columns = columns};
  const double *values = ffi_doubles(x, size);
  double *work = (double *)R_alloc(2 * (size_t)n, sizeof(double));
  SEXP result = PROTECT(Rf_duplicate(x));
  for (ptrdiff_t start = 0; start < size; start += n) {
    pseudo_values(&model, values + start, work, REAL(result) + start);
  }
  UNPROTECT(1);
  return result;
}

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
