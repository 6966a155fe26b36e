/* Evaluates forms at `x`, pair by pair with their `rows`. */
#include "family.h"
#include "ffi.h"
#include "idr.h"
#include "interrupt.h"
#include "quantiles.h"

#include <R_ext/Utils.h>
#include <math.h>

/* The order of `operations` in R/predictive-forms.R. */
typedef enum { OP_Z = 1, OP_Z_LEFT, OP_QUANTILE, OP_LOG_DENSITY } operation;

SEXP ffi_family(SEXP op, SEXP name, SEXP parameters, SEXP mixing, SEXP rows, SEXP x) {
  ffi_require(TYPEOF(name) == STRSXP && XLENGTH(name) == 1 && TYPEOF(parameters) == VECSXP);
  const family *kind = find_family(CHAR(STRING_ELT(name, 0)));
  ffi_require(kind != NULL && XLENGTH(parameters) == kind->parameters);
  SEXP first = VECTOR_ELT(parameters, 0);
  ffi_doubles(first, ANY_LENGTH);
  const R_xlen_t size = XLENGTH(first), stride = Rf_nrows(first), n = Rf_xlength(rows);
  const double *columns[MAX_PARAMETERS] = {NULL};
  for (int j = 0; j < kind->parameters; j++)
    columns[j] = ffi_doubles(VECTOR_ELT(parameters, j), size);
  const double *weights = ffi_optional_doubles(mixing, size), *at = ffi_doubles(x, n);
  const int *row = ffi_indices(rows, n, stride);
  const int todo = (int)ffi_number(op);

  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  mixture forecast = {kind, {NULL}, NULL, stride > 0 ? size / stride : 0, stride};
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(weights ? i | 0xFF0 : i);
    for (int j = 0; j < kind->parameters; j++) forecast.parameter[j] = columns[j] + row[i] - 1;
    if (weights) forecast.mixing = weights + row[i] - 1;
    out[i] = isnan(at[i])             ? at[i]
             : todo == OP_QUANTILE    ? mixture_quantile(&forecast, at[i])
             : todo == OP_LOG_DENSITY ? mixture_log_density(&forecast, at[i])
                                      : mixture_z(&forecast, at[i], todo == OP_Z_LEFT);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_quantiles(SEXP op, SEXP values, SEXP levels, SEXP levels_z, SEXP rows, SEXP x) {
  ffi_require(Rf_isMatrix(values) && Rf_ncols(values) >= 2);
  const R_xlen_t stride = Rf_nrows(values), count = Rf_ncols(values), n = Rf_xlength(rows);
  const double *matrix = ffi_doubles(values, stride * count), *at = ffi_doubles(x, n);
  const int *row = ffi_indices(rows, n, stride);
  const int todo = (int)ffi_number(op);
  quantile_row forecast = {NULL, ffi_doubles(levels, count), ffi_doubles(levels_z, count), count,
                           stride};

  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    forecast.value = matrix + row[i] - 1;
    out[i] = todo == OP_QUANTILE      ? quantiles_quantile(&forecast, at[i])
             : todo == OP_LOG_DENSITY ? quantiles_log_density(&forecast, at[i])
                                      : quantiles_z(&forecast, at[i], todo == OP_Z_LEFT);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_idr(SEXP op, SEXP thresholds, SEXP starts, SEXP knots, SEXP chances, SEXP centres,
             SEXP x) {
  const R_xlen_t count = Rf_xlength(thresholds), size = Rf_xlength(knots), n = Rf_xlength(x);
  const idr_table table = {ffi_doubles(thresholds, count), ffi_doubles(knots, size),
                           ffi_doubles(chances, size), ffi_integers(starts, count + 1), count};
  ffi_require(count > 0 && table.start[0] == 0 && table.start[count] == size);
  for (R_xlen_t t = 0; t < count; t++) ffi_require(table.start[t] < table.start[t + 1]);
  const double *centre = ffi_doubles(centres, n), *at = ffi_doubles(x, n);
  const int todo = (int)ffi_number(op);

  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    out[i] = todo == OP_QUANTILE ? idr_quantile(&table, centre[i], at[i])
                                 : idr_z(&table, centre[i], at[i], todo == OP_Z_LEFT);
  }
  UNPROTECT(1);
  return result;
}

/* A list: the matrix with each row sorted, and the number of rows that were not. */
SEXP ffi_sort_rows(SEXP values) {
  ffi_require(Rf_isMatrix(values));
  const int n = Rf_nrows(values), m = Rf_ncols(values);
  const double *in = ffi_doubles(values, (R_xlen_t)n * m);
  const char *names[] = {"values", "unsorted", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *out = REAL(SET_VECTOR_ELT(result, 0, Rf_allocMatrix(REALSXP, n, m)));
  double *unsorted = ffi_add_doubles(result, 1, 1), *row = (double *)R_alloc(m, sizeof(double));
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    bool sorted = true;
    for (R_xlen_t j = 0; j < m; j++) {
      row[j] = in[i + j * n];
      ffi_require(!isnan(row[j]));
      sorted = sorted && (j == 0 || row[j - 1] <= row[j]);
    }
    if (!sorted) R_qsort(row, 1, m);
    *unsorted += !sorted;
    for (R_xlen_t j = 0; j < m; j++) out[i + j * n] = row[j];
  }
  UNPROTECT(1);
  return result;
}

/* A forecast vector's codes, less its offset: NA, or a place among its `size` stored rows. NULL if
 * a code belongs to another vector. */
SEXP ffi_decode_positions(SEXP codes, SEXP offset, SEXP size) {
  const double *code = ffi_doubles(codes, ANY_LENGTH);
  const double base = ffi_number(offset), limit = fmin(ffi_number(size), INT_MAX);
  const R_xlen_t n = XLENGTH(codes);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, n));
  int *out = INTEGER(result);
  bool own = true;
  for (R_xlen_t i = 0; i < n; i++) {
    const double position = code[i] - base;
    const bool inside = position >= 1 && position <= limit;
    out[i] = inside ? (int)position : NA_INTEGER;
    own &= inside || isnan(code[i]);
  }
  UNPROTECT(1);
  return own ? result : R_NilValue;
}
