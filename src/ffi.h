/* The boundary with R: helpers for the glue in ffi_*.c, and the entry points in routines.h.
 * Glue checks types and lengths, so that no R object can make a kernel read out of bounds. */
#ifndef RECALIBRATE_FFI_H
#define RECALIBRATE_FFI_H

#ifndef R_NO_REMAP
#define R_NO_REMAP
#endif
#include <Rinternals.h>
#include <stdbool.h>

#define ANY_LENGTH ((R_xlen_t)-1)

/* Raises a recalibrate_error unless `ok`. R code checks users' input, so this means damage. */
_Noreturn void ffi_abort_damaged(void);
static inline void ffi_require(bool ok) {
  if (!ok) ffi_abort_damaged();
}

const double *ffi_doubles(SEXP x, R_xlen_t length);
const int *ffi_integers(SEXP x, R_xlen_t length);
/* NULL for R's NULL, which stands for weights of 1. */
const double *ffi_optional_doubles(SEXP x, R_xlen_t length);
double ffi_number(SEXP x);
bool ffi_flag(SEXP x);
/* Indices counted from 1, each checked to be at most `limit`. */
const int *ffi_indices(SEXP x, R_xlen_t length, R_xlen_t limit);
/* Allocates element `at` of a protected list, filled with zeros. */
double *ffi_add_doubles(SEXP list, R_xlen_t at, R_xlen_t length);
SEXP ffi_zero_matrix(R_xlen_t rows, R_xlen_t columns);
/* The list that newton() takes, filled with zeros: `value`, `gradient` and `hessian`. */
SEXP ffi_objective(int size);

#include "routines.h"

#endif
