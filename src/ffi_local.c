/* A local repair's regression: products with its matrix, and its steps. */
#include "basis.h"
#include "ffi.h"
#include "gram.h"
#include "ridge.h"

#include <string.h>

static basis read_places(SEXP places, SEXP sizes) {
  ffi_require(Rf_isMatrix(places));
  basis x = {.place = ffi_doubles(places, ANY_LENGTH), .n = Rf_nrows(places), .sparse = 1};
  x.terms = Rf_ncols(places);
  x.size = ffi_integers(sizes, x.terms);
  for (int j = 0; j < x.terms; j++) {
    ffi_require(x.size[j] >= 2);
    x.sparse += x.size[j];
  }
  return x;
}

/* `parts` is a list of the places, the sizes and the bumps. */
static basis read_basis(SEXP parts) {
  ffi_require(TYPEOF(parts) == VECSXP && XLENGTH(parts) == 3);
  basis x = read_places(VECTOR_ELT(parts, 0), VECTOR_ELT(parts, 1));
  x.bumps = Rf_nrows(VECTOR_ELT(parts, 2));
  x.bump = ffi_doubles(VECTOR_ELT(parts, 2), x.bumps * x.n);
  ffi_require(x.sparse + x.bumps <= INT_MAX);
  return x;
}

static basis_rows read_rows(SEXP rows, const basis *x) {
  return (basis_rows){ffi_indices(rows, Rf_length(rows), x->n), Rf_length(rows)};
}

static basis_cell *allocate_cells(const basis *x) {
  return (basis_cell *)R_alloc(1 + 2 * (size_t)x->terms, sizeof(basis_cell));
}

SEXP ffi_basis_product(SEXP parts, SEXP rows, SEXP coefficients) {
  const basis x = read_basis(parts);
  const basis_rows some = read_rows(rows, &x);
  const R_xlen_t columns = x.sparse + x.bumps, outputs = Rf_ncols(coefficients);
  const double *coefficient = ffi_doubles(coefficients, columns * outputs);
  basis_cell *cells = allocate_cells(&x);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)some.count, (int)outputs));
  for (R_xlen_t j = 0; j < outputs; j++) {
    basis_product(&x, some, coefficient + j * columns, cells, REAL(result) + j * some.count);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_basis_sums(SEXP parts, SEXP rows, SEXP weights) {
  const basis x = read_basis(parts);
  const basis_rows some = read_rows(rows, &x);
  SEXP result = PROTECT(ffi_zero_matrix(x.sparse + x.bumps, 1));
  basis_sums(&x, some, ffi_doubles(weights, some.count), allocate_cells(&x), REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_basis_gram(SEXP parts, SEXP rows, SEXP weights) {
  const basis x = read_basis(parts);
  const basis_rows some = read_rows(rows, &x);
  double *work = (double *)R_alloc(gram_work(x.bumps) + 1, sizeof(double));
  SEXP result = PROTECT(ffi_zero_matrix(x.sparse + x.bumps, x.sparse + x.bumps));
  basis_gram(&x, some, ffi_doubles(weights, some.count), allocate_cells(&x), work, REAL(result));
  UNPROTECT(1);
  return result;
}

/* A matrix with a row for each of `centres`, and a column for each of `places`. */
SEXP ffi_centre_distances(SEXP places, SEXP sizes, SEXP steps, SEXP centres, SEXP norms) {
  const basis x = read_places(places, sizes);
  const double *step = ffi_doubles(steps, x.terms);
  const int count = Rf_length(norms);
  R_xlen_t columns = 0;
  for (int j = 0; j < x.terms; j++) columns += step[j] > 0 ? 1 : x.size[j];
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, count, (int)x.n));
  centre_distances(&x, step, ffi_doubles(centres, count * columns), ffi_doubles(norms, count),
                   count, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_solve_ridge(SEXP information, SEXP target, SEXP root, SEXP precision) {
  const int size = Rf_length(target);
  const R_xlen_t cells = (R_xlen_t)size * size;
  const ridge_prior prior = {ffi_doubles(root, cells), ffi_doubles(precision, size), size};
  ffi_require(size > 0);
  const char *names[] = {"beta", "variances", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *beta = ffi_add_doubles(result, 0, size), *variances = ffi_add_doubles(result, 1, size);
  memcpy(beta, ffi_doubles(target, size), (size_t)size * sizeof(double));
  solve_ridge(&prior, ffi_doubles(information, cells),
              (double *)R_alloc(cells + size, sizeof(double)), beta, variances);
  UNPROTECT(1);
  return result;
}
