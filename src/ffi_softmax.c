#include "ffi.h"
#include "softmax.h"

static Matrix read_matrix(SEXP x) {
  ffi_require(Rf_isMatrix(x) && Rf_ncols(x) > 1);
  return (Matrix){ffi_doubles(x, ANY_LENGTH), Rf_nrows(x), Rf_ncols(x)};
}

static Scaling read_scaling(SEXP bias, SEXP slopes, int k) {
  const bool full = Rf_xlength(slopes) > k;
  return (Scaling){ffi_doubles(bias, k), ffi_doubles(slopes, full ? (R_xlen_t)k * k : k), full};
}

/* rowSums() without its long doubles, which are several times slower. */
SEXP ffi_row_sums(SEXP x) {
  const Matrix m = read_matrix(x);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, m.n));
  double *sums = REAL(result);
  for (int i = 0; i < m.n; i++) sums[i] = 0;
  for (R_xlen_t j = 0; j < m.k; j++) {
    for (int i = 0; i < m.n; i++) sums[i] += m.x[j * m.n + i];
  }
  UNPROTECT(1);
  return result;
}

/* Each row's largest value and its column. Of equal values, the first in `columns` wins. */
SEXP ffi_top_label(SEXP x, SEXP columns) {
  const Matrix m = read_matrix(x);
  const int *order = ffi_indices(columns, m.k, m.k);
  const char *names[] = {"value", "column", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *value = ffi_add_doubles(result, 0, m.n);
  int *column = INTEGER(SET_VECTOR_ELT(result, 1, Rf_allocVector(INTSXP, m.n)));
  for (int j = 0; j < m.k; j++) {
    const double *values = m.x + (R_xlen_t)(order[j] - 1) * m.n;
    for (int i = 0; i < m.n; i++) {
      if (j > 0 && values[i] <= value[i]) continue;
      value[i] = values[i];
      column[i] = order[j];
    }
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_relative_logits(SEXP link, SEXP x) {
  const Matrix m = read_matrix(x);
  const double *parts = ffi_optional_doubles(link, 3);
  const Link given = parts ? make_link(parts) : (Link){0};
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, m.n, m.k));
  relative_logits(&m, parts ? &given : NULL, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_softmax(SEXP logits, SEXP slope, SEXP take_log) {
  const Matrix m = read_matrix(logits);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, m.n, m.k));
  softmax(&m, ffi_number(slope), ffi_flag(take_log), REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_mean_logits(SEXP logits, SEXP y, SEXP weights) {
  const Matrix m = read_matrix(logits);
  const char *names[] = {"means", "margins", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *means = ffi_add_doubles(result, 0, 3), *margins = ffi_add_doubles(result, 1, m.n);
  mean_logits(&m, ffi_indices(y, m.n, m.k), ffi_optional_doubles(weights, m.n), means, margins);
  UNPROTECT(1);
  return result;
}

SEXP ffi_softmax_cumulants(SEXP logits, SEXP weights, SEXP slope, SEXP stride) {
  const Matrix m = read_matrix(logits);
  const int step = *ffi_indices(stride, 1, 1 << 20);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, CUMULANTS));
  softmax_cumulants(&m, ffi_optional_doubles(weights, m.n), ffi_number(slope), step, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_scaled_probabilities(SEXP x, SEXP bias, SEXP slopes) {
  const Matrix m = read_matrix(x);
  const Scaling scaling = read_scaling(bias, slopes, m.k);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, m.n, m.k));
  scaled_probabilities(&m, &scaling, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_scaled_loss(SEXP x, SEXP bias, SEXP slopes, SEXP y, SEXP weights) {
  const Matrix m = read_matrix(x);
  const Scaling scaling = read_scaling(bias, slopes, m.k);
  const char *names[] = {"value", "bias", "slopes", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *value = ffi_add_doubles(result, 0, 1), *bias_gradient = ffi_add_doubles(result, 1, m.k);
  double *slope_gradient = ffi_add_doubles(result, 2, XLENGTH(slopes));
  *value = scaled_loss(&m, &scaling, ffi_indices(y, m.n, m.k), ffi_optional_doubles(weights, m.n),
                       bias_gradient, slope_gradient);
  UNPROTECT(1);
  return result;
}
