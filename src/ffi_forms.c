/* Evaluates forms at `x`, pair by pair with their `rows`. */
#include "family.h"
#include "ffi.h"
#include "idr.h"
#include "interrupt.h"
#include "quantiles.h"

#include <R_ext/Utils.h>
#include <float.h>
#include <math.h>

/* The order of `operations` in R/form.R. */
typedef enum { OP_Z = 1, OP_Z_LEFT, OP_QUANTILE, OP_LOG_DENSITY, OP_CDF, OP_CRPS } operation;

/* Scores of single components cost so little that a mixture's bookkeeping would double it. A CRPS
 * that its formula cannot give is NA. */
static void score_components(const family *kind, bool crps, const double *const *columns,
                             const int *row, const double *y, R_xlen_t n, double *out) {
  double (*const score)(double, const double *) = crps ? kind->crps : kind->log_density;
  const double least = crps ? 0 : -INFINITY, most = crps ? DBL_MAX : INFINITY;
  const double otherwise = crps ? NA_REAL : -INFINITY;
  const double *first = columns[0], *second = columns[1] ? columns[1] : first;
  const double *third = columns[2] ? columns[2] : first;
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    const double a[MAX_PARAMETERS] = {first[row[i] - 1], second[row[i] - 1], third[row[i] - 1]};
    const double value = isfinite(y[i]) ? score(y[i], a) : NAN;
    out[i] = value >= least && value <= most ? value : isnan(y[i]) ? y[i] : otherwise;
  }
}

SEXP ffi_family(SEXP op, SEXP name, SEXP parameters, SEXP mixing, SEXP rows, SEXP x) {
  ffi_require(TYPEOF(name) == STRSXP && XLENGTH(name) == 1 && TYPEOF(parameters) == VECSXP);
  const family *kind = find_family(CHAR(STRING_ELT(name, 0)));
  ffi_require(kind != NULL && XLENGTH(parameters) == kind->parameters);
  SEXP first = VECTOR_ELT(parameters, 0);
  ffi_doubles(first, ANY_LENGTH);
  const R_xlen_t size = XLENGTH(first), stride = Rf_nrows(first), n = Rf_xlength(rows);
  const double *columns[MAX_PARAMETERS] = {REAL_RO(first)};
  for (int j = 1; j < kind->parameters; j++)
    columns[j] = ffi_doubles(VECTOR_ELT(parameters, j), size);
  const double *weights = ffi_optional_doubles(mixing, size), *at = ffi_doubles(x, n);
  const int *row = ffi_indices(rows, n, stride);
  const int todo = (int)ffi_number(op);
  ffi_require(todo != OP_CRPS || (kind->crps && !weights));

  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  if (!weights && (todo == OP_CRPS || todo == OP_LOG_DENSITY)) {
    score_components(kind, todo == OP_CRPS, columns, row, at, n, out);
    UNPROTECT(1);
    return result;
  }
  mixture forecast = {kind, {NULL}, NULL, stride > 0 ? size / stride : 0, stride};
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(weights ? i | 0xFF0 : i);
    for (int j = 0; j < kind->parameters; j++) forecast.parameter[j] = columns[j] + row[i] - 1;
    if (weights) forecast.mixing = weights + row[i] - 1;
    out[i] = isnan(at[i])             ? at[i]
             : todo == OP_QUANTILE    ? mixture_quantile(&forecast, at[i])
             : todo == OP_LOG_DENSITY ? mixture_log_density(&forecast, at[i])
             : todo == OP_CDF         ? mixture_cdf(&forecast, at[i])
                                      : mixture_z(&forecast, at[i], todo == OP_Z_LEFT);
  }
  UNPROTECT(1);
  return result;
}

/* The first row of `form`, a list of values, levels, their z and the spare chance. Without the z,
 * the levels are a matrix like the values. */
static quantile_row read_quantiles(SEXP form) {
  ffi_require(TYPEOF(form) == VECSXP && XLENGTH(form) == 4);
  SEXP values = VECTOR_ELT(form, 0);
  ffi_require(Rf_isMatrix(values) && Rf_ncols(values) >= 2);
  const R_xlen_t stride = Rf_nrows(values), count = Rf_ncols(values);
  const double *level_z = ffi_optional_doubles(VECTOR_ELT(form, 2), count);
  const double *level = ffi_doubles(VECTOR_ELT(form, 1), level_z ? count : stride * count);
  const double *value = ffi_doubles(values, stride * count);
  return (quantile_row){value, level, level_z, count, stride, ffi_number(VECTOR_ELT(form, 3))};
}

static quantile_row move_to(quantile_row first, int row) {
  first.value += row - 1;
  if (!first.level_z) first.level += row - 1;
  return first;
}

SEXP ffi_quantiles(SEXP op, SEXP form, SEXP rows, SEXP x) {
  const quantile_row first = read_quantiles(form);
  const R_xlen_t n = Rf_xlength(rows);
  const double *at = ffi_doubles(x, n);
  const int *row = ffi_indices(rows, n, first.stride);
  const int todo = (int)ffi_number(op);

  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    const quantile_row forecast = move_to(first, row[i]);
    out[i] = todo == OP_QUANTILE      ? quantiles_quantile(&forecast, at[i])
             : todo == OP_LOG_DENSITY ? quantiles_log_density(&forecast, at[i])
                                      : quantiles_z(&forecast, at[i], todo == OP_Z_LEFT);
  }
  UNPROTECT(1);
  return result;
}

/* A matrix of each row's quantiles at every z. */
SEXP ffi_quantiles_grid(SEXP form, SEXP rows, SEXP z) {
  const quantile_row first = read_quantiles(form);
  const R_xlen_t n = Rf_xlength(rows), size = Rf_xlength(z);
  const double *at = ffi_doubles(z, size);
  const int *row = ffi_indices(rows, n, first.stride);
  ffi_require(n <= INT_MAX && size <= INT_MAX);

  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)n, (int)size));
  level_place *place = (level_place *)R_alloc(size + 1, sizeof(level_place));
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    const quantile_row forecast = move_to(first, row[i]);
    if (i == 0 || !first.level_z) {
      for (R_xlen_t j = 0; j < size; j++) place[j] = place_level(&forecast, at[j]);
    }
    quantiles_at(&forecast, place, size, REAL(result) + i, n);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_quantiles_area(SEXP form, SEXP rows, SEXP y, SEXP lower, SEXP upper, SEXP squared) {
  const quantile_row first = read_quantiles(form);
  const R_xlen_t n = Rf_xlength(rows);
  const double *at = ffi_doubles(y, n), *from = ffi_doubles(lower, n), *to = ffi_doubles(upper, n);
  const int *row = ffi_indices(rows, n, first.stride);
  const bool square = ffi_flag(squared);

  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    const quantile_row forecast = move_to(first, row[i]);
    out[i] = quantiles_area(&forecast, at[i], from[i], to[i], square);
  }
  UNPROTECT(1);
  return result;
}

/* `idr` is a list of the thresholds, starts, knots and chances. */
static idr_table read_idr(SEXP idr) {
  ffi_require(TYPEOF(idr) == VECSXP && XLENGTH(idr) == 4);
  const R_xlen_t count = Rf_xlength(VECTOR_ELT(idr, 0)), size = Rf_xlength(VECTOR_ELT(idr, 2));
  const idr_table table = {
      ffi_doubles(VECTOR_ELT(idr, 0), count), ffi_doubles(VECTOR_ELT(idr, 2), size),
      ffi_doubles(VECTOR_ELT(idr, 3), size), ffi_integers(VECTOR_ELT(idr, 1), count + 1), count};
  ffi_require(count > 0 && table.start[0] == 0 && table.start[count] == size);
  for (R_xlen_t t = 0; t < count; t++) ffi_require(table.start[t] < table.start[t + 1]);
  return table;
}

SEXP ffi_idr(SEXP op, SEXP idr, SEXP centres, SEXP x) {
  const idr_table table = read_idr(idr);
  const R_xlen_t n = Rf_xlength(x);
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

SEXP ffi_idr_area(SEXP idr, SEXP centres, SEXP y, SEXP lower, SEXP upper, SEXP squared) {
  const idr_table table = read_idr(idr);
  const R_xlen_t n = Rf_xlength(y);
  const double *centre = ffi_doubles(centres, n), *at = ffi_doubles(y, n);
  const double *from = ffi_doubles(lower, n), *to = ffi_doubles(upper, n);
  const bool square = ffi_flag(squared);

  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    out[i] = idr_area(&table, centre[i], at[i], from[i], to[i], square);
  }
  UNPROTECT(1);
  return result;
}

/* A list: the matrix of draws with each row sorted, and their levels under positive `weights`. */
SEXP ffi_weigh_rows(SEXP values, SEXP weights) {
  ffi_require(Rf_isMatrix(values) && Rf_ncols(values) >= 2);
  const int n = Rf_nrows(values), m = Rf_ncols(values);
  const double *in = ffi_doubles(values, (R_xlen_t)n * m);
  const double *weight = ffi_doubles(weights, (R_xlen_t)n * m);
  const char *names[] = {"values", "levels", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *out = REAL(SET_VECTOR_ELT(result, 0, Rf_allocMatrix(REALSXP, n, m)));
  double *levels = REAL(SET_VECTOR_ELT(result, 1, Rf_allocMatrix(REALSXP, n, m)));
  double *row = (double *)R_alloc(m, sizeof(double)), *level = (double *)R_alloc(m, sizeof(double));
  int *column = (int *)R_alloc(m, sizeof(int));
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    for (R_xlen_t j = 0; j < m; j++) {
      row[j] = in[i + j * n];
      column[j] = (int)j;
      ffi_require(!isnan(row[j]));
    }
    R_qsort_I(row, column, 1, m);
    for (R_xlen_t j = 0; j < m; j++) level[j] = weight[i + (R_xlen_t)column[j] * n];
    weights_to_levels(row, level, m);
    for (R_xlen_t j = 0; j < m; j++) {
      out[i + j * n] = row[j];
      levels[i + j * n] = level[j];
    }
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

/* The weighted mean of a list of vectors, kept within their range. Each weight is recycled. */
SEXP ffi_mean_quantiles(SEXP quantiles, SEXP weights) {
  const R_xlen_t parts = Rf_xlength(quantiles);
  ffi_require(TYPEOF(quantiles) == VECSXP && TYPEOF(weights) == VECSXP && parts > 0 &&
              XLENGTH(weights) == parts);
  const R_xlen_t n = Rf_xlength(VECTOR_ELT(quantiles, 0)),
                 size = Rf_xlength(VECTOR_ELT(weights, 0));
  ffi_require(size > 0 || n == 0);
  const double **y = (const double **)R_alloc(2 * parts, sizeof(double *)), **weight = y + parts;
  for (R_xlen_t k = 0; k < parts; k++) {
    y[k] = ffi_doubles(VECTOR_ELT(quantiles, k), n);
    weight[k] = ffi_doubles(VECTOR_ELT(weights, k), size);
  }
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0, row = 0; i < n; i++, row = row + 1 < size ? row + 1 : 0) {
    double mean = 0, low = INFINITY, high = -INFINITY;
    for (R_xlen_t k = 0; k < parts; k++) {
      if (weight[k][row] == 0) continue;
      mean += weight[k][row] * y[k][i];
      low = y[k][i] < low ? y[k][i] : low;
      high = y[k][i] > high ? y[k][i] : high;
    }
    out[i] = low == -INFINITY && high == INFINITY ? 0
             : mean < low                         ? low
             : mean > high                        ? high
                                                  : mean;
  }
  UNPROTECT(1);
  return result;
}

/* A matrix with each row held within its bounds. */
SEXP ffi_clamp_rows(SEXP values, SEXP lower, SEXP upper) {
  ffi_require(Rf_isMatrix(values));
  const int n = Rf_nrows(values), m = Rf_ncols(values);
  const double *in = ffi_doubles(values, (R_xlen_t)n * m);
  const double *from = ffi_doubles(lower, n), *to = ffi_doubles(upper, n);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, n, m));
  double *out = REAL(result);
  for (int j = 0; j < m; j++) {
    for (int i = 0; i < n; i++, in++) *out++ = *in < from[i] ? from[i] : *in > to[i] ? to[i] : *in;
  }
  UNPROTECT(1);
  return result;
}

/* sinh(x) between each row's knees, and its tangent beyond them. `x` may have many columns. */
SEXP ffi_sinh_between(SEXP x, SEXP lower, SEXP upper) {
  const R_xlen_t n = Rf_xlength(lower), size = Rf_xlength(x);
  ffi_require(n > 0 ? size % n == 0 : size == 0);
  const double *low = ffi_doubles(lower, n), *high = ffi_doubles(upper, n);
  ffi_doubles(x, size);
  SEXP result = PROTECT(Rf_duplicate(x));
  double *v = REAL(result);
  for (R_xlen_t start = 0; start < size; start += n) {
    for (R_xlen_t i = 0; i < n; i++, v++) {
      const double held = *v < low[i] ? low[i] : *v > high[i] ? high[i] : *v;
      /* exp() is several times quicker, and as exact away from 0. */
      const double rise = exp(held) / 2, fall = 0.25 / rise;
      *v = (fabs(held) < 1 ? sinh(held) : rise - fall) + (rise + fall) * (*v - held);
    }
  }
  UNPROTECT(1);
  return result;
}
