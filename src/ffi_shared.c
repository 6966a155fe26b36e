#include "ffi.h"
#include "lanes.h"
#include "random.h"

#include <R_ext/Utils.h>

#include <math.h>

SEXP ffi_scan_numbers(SEXP x) {
  const double *values = ffi_doubles(x, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(x);
  /* Separate lanes keep each comparison from waiting for the one before. */
  enum { WIDTH = 16 };
  double low[WIDTH], high[WIDTH];
  for (int lane = 0; lane < WIDTH; lane++) high[lane] = -(low[lane] = INFINITY);
  R_xlen_t i = 0;
  for (; i + WIDTH <= n; i += WIDTH) {
    for (int lane = 0; lane < WIDTH; lane++) {
      low[lane] = smaller(values[i + lane], low[lane]);
      high[lane] = larger(values[i + lane], high[lane]);
    }
  }
  for (int lane = 0; lane < WIDTH; lane++) {
    const double value = i + lane < n ? values[i + lane] : NAN;
    low[0] = smaller(value, smaller(low[lane], low[0]));
    high[0] = larger(value, larger(high[lane], high[0]));
  }
  const char *names[] = {"min", "max", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  *ffi_add_doubles(result, 0, 1) = low[0];
  *ffi_add_doubles(result, 1, 1) = high[0];
  UNPROTECT(1);
  return result;
}

/* rowsum() for groups that are numbered already, which need no table as long as the rows. */
SEXP ffi_group_sums(SEXP x, SEXP groups, SEXP count) {
  const R_xlen_t n = Rf_xlength(groups);
  const int size = *ffi_integers(count, 1), columns = Rf_ncols(x);
  const double *values = ffi_doubles(x, n * columns);
  const int *group = ffi_indices(groups, n, size);
  SEXP result = PROTECT(ffi_zero_matrix(size, columns));
  double *sums = REAL(result);
  for (int j = 0; j < columns; j++, sums += size, values += n) {
    for (R_xlen_t i = 0; i < n; i++) sums[group[i] - 1] += values[i];
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_private_uniform(SEXP n, SEXP stream) {
  const double count = ffi_number(n), seed = ffi_number(stream);
  ffi_require(count >= 0 && count <= 0x1p40 && seed >= 0 && seed <= 0x1p40);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, (R_xlen_t)count));
  double *values = REAL(result);
  uint64_t state = random_state((uint64_t)seed);
  for (R_xlen_t i = 0; i < (R_xlen_t)count; i++) values[i] = random_uniform(&state);
  UNPROTECT(1);
  return result;
}

/* The least value in each row with half of the row's weight at or below it. NA has no weight. */
SEXP ffi_row_medians(SEXP x, SEXP weights) {
  ffi_require(Rf_isMatrix(x));
  const R_xlen_t n = Rf_nrows(x);
  const int columns = Rf_ncols(x);
  const double *values = ffi_doubles(x, ANY_LENGTH);
  const double *weight = ffi_optional_doubles(weights, XLENGTH(x));
  double *sorted = (double *)R_alloc(columns, sizeof(double));
  int *places = (int *)R_alloc(columns, sizeof(int));
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  for (R_xlen_t i = 0; i < n; i++) {
    int count = 0;
    double rest = 0;
    for (int k = 0; k < columns; k++) {
      if (ISNAN(values[i + k * n])) continue;
      sorted[count] = values[i + k * n];
      places[count++] = k;
      rest += (weight ? weight[i + k * n] : 1) / 2;
    }
    rsort_with_index(sorted, places, count);
    int at = 0;
    for (rest *= 1 - 1e-12; at < count - 1; at++) {
      rest -= weight ? weight[i + places[at] * n] : 1;
      if (rest <= 0) break;
    }
    REAL(result)[i] = count ? sorted[at] : NA_REAL;
  }
  UNPROTECT(1);
  return result;
}
