#include "ffi.h"

#include <string.h>

void ffi_abort_damaged(void) {
  SEXP name = PROTECT(Rf_mkString("recalibrate"));
  SEXP package = PROTECT(R_FindNamespace(name));
  SEXP call = PROTECT(Rf_lang1(Rf_install("abort_damaged")));
  Rf_eval(call, package);
  UNPROTECT(3);
  Rf_error("abort_damaged() returned");
}

static void require_vector(SEXP x, int type, R_xlen_t length) {
  ffi_require(TYPEOF(x) == type && (length == ANY_LENGTH || XLENGTH(x) == length));
}

const double *ffi_doubles(SEXP x, R_xlen_t length) {
  require_vector(x, REALSXP, length);
  return REAL_RO(x);
}

const int *ffi_integers(SEXP x, R_xlen_t length) {
  require_vector(x, INTSXP, length);
  return INTEGER_RO(x);
}

const double *ffi_optional_doubles(SEXP x, R_xlen_t length) {
  return Rf_isNull(x) ? NULL : ffi_doubles(x, length);
}

double ffi_number(SEXP x) {
  ffi_require((TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP) && XLENGTH(x) == 1);
  return Rf_asReal(x);
}

bool ffi_flag(SEXP x) {
  require_vector(x, LGLSXP, 1);
  return LOGICAL_ELT(x, 0) == TRUE;
}

const int *ffi_indices(SEXP x, R_xlen_t length, R_xlen_t limit) {
  const int *indices = ffi_integers(x, length);
  const R_xlen_t n = XLENGTH(x);
  bool inside = true;
  for (R_xlen_t i = 0; i < n; i++) inside &= indices[i] >= 1 && indices[i] <= limit;
  ffi_require(inside);
  return indices;
}

double *ffi_add_doubles(SEXP list, R_xlen_t at, R_xlen_t length) {
  double *values = REAL(SET_VECTOR_ELT(list, at, Rf_allocVector(REALSXP, length)));
  if (length > 0) memset(values, 0, (size_t)length * sizeof(double));
  return values;
}

SEXP ffi_zero_matrix(R_xlen_t rows, R_xlen_t columns) {
  SEXP result = Rf_allocMatrix(REALSXP, (int)rows, (int)columns);
  if (rows * columns > 0) memset(REAL(result), 0, (size_t)(rows * columns) * sizeof(double));
  return result;
}

SEXP ffi_objective(int size) {
  const char *names[] = {"value", "gradient", "hessian", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  ffi_add_doubles(result, 0, 1);
  ffi_add_doubles(result, 1, size);
  SET_VECTOR_ELT(result, 2, ffi_zero_matrix(size, size));
  UNPROTECT(1);
  return result;
}
