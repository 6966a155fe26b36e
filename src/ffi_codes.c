/* The elements of a forecast vector, and keys that tell forecasts apart. R/form-vector.R has
 * the reasons. Saved vectors hold these codes, so they must never change. */
#include "ffi.h"
#include "lanes.h"
#include "random.h"

#include <R_ext/Arith.h>
#include <limits.h>
#include <math.h>

/* With 31 bits of position, a code has at most the 15 digits that dput() keeps. */
enum { CHECK_BITS = 18 };

static uint64_t read_seal(SEXP seal) {
  const double value = ffi_number(seal);
  ffi_require(value >= 0 && value < 0x1p48);
  return (uint64_t)value;
}

static inline double encode(int64_t position, uint64_t seal) {
  const uint64_t check = mix_bits((seal << 16) ^ (uint64_t)position) >> (64 - CHECK_BITS);
  return (double)(position << CHECK_BITS | (int64_t)check);
}

/* The position that a code stands for: NA if it is missing, and 0 if it is not this vector's. */
static int decode(Rcomplex code, uint64_t seal, double size) {
  if (code.r != R_PosInf) return R_IsNA(code.r) ? NA_INTEGER : 0;
  const double position = code.i / (1 << CHECK_BITS);
  if (!(position >= 1 && position < size + 1)) return 0;
  return code.i == encode((int64_t)position, seal) ? (int)position : 0;
}

/* In format 1 a code is a double: the position plus an offset. */
static int decode_format_1(double code, uint64_t seal, double size) {
  if (isnan(code)) return NA_INTEGER;
  const double position = code - (double)((seal & 0x1FFFFF) << 31);
  return position >= 1 && position <= size && position == (int)position ? (int)position : 0;
}

SEXP ffi_encode_positions(SEXP positions, SEXP seal) {
  const int *position = ffi_integers(positions, ANY_LENGTH);
  const uint64_t key = read_seal(seal);
  const R_xlen_t n = XLENGTH(positions);
  SEXP result = PROTECT(Rf_allocVector(CPLXSXP, n));
  Rcomplex *code = COMPLEX(result);
  for (R_xlen_t i = 0; i < n; i++) {
    const bool missing = position[i] < 1;
    code[i].r = missing ? NA_REAL : R_PosInf;
    code[i].i = missing ? NA_REAL : encode(position[i], key);
  }
  UNPROTECT(1);
  return result;
}

/* Are these the codes of the first n rows, in order? That is usual, and quicker to confirm. */
static bool are_in_order(const Rcomplex *code, R_xlen_t n, uint64_t seal) {
  R_xlen_t i = 0;
  while (i < n && to_bits(code[i].r) == to_bits(INFINITY) &&
         to_bits(code[i].i) == to_bits(encode(i + 1, seal))) {
    i++;
  }
  return i == n;
}

/* For each code, NA or a place among the `size` stored rows; or TRUE if those are 1, 2, ... NULL if
 * any is not this vector's. */
SEXP ffi_code_positions(SEXP codes, SEXP seal, SEXP size) {
  const Rcomplex *code = TYPEOF(codes) == CPLXSXP ? COMPLEX_RO(codes) : NULL;
  const double *old = code ? NULL : ffi_doubles(codes, ANY_LENGTH);
  const uint64_t key = read_seal(seal);
  const double limit = fmin(ffi_number(size), INT_MAX);
  const R_xlen_t n = XLENGTH(codes);
  if (code && (double)n <= limit && are_in_order(code, n, key)) return Rf_ScalarLogical(true);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, n));
  int *out = INTEGER(result);
  bool own = true;
  for (R_xlen_t i = 0; i < n; i++) {
    out[i] = code ? decode(code[i], key, limit) : decode_format_1(old[i], key, limit);
    own &= out[i] != 0;
  }
  UNPROTECT(1);
  return own ? result : R_NilValue;
}

static uint64_t value_bits(double x) {
  if (isnan(x)) return UINT64_MAX;
  if (x == 0) return 0;
  return to_bits(x);
}

/* Two hashes of different make, so that they do not collide together. */
static void absorb_word(uint64_t hash[2], uint64_t word) {
  hash[0] = mix_bits(hash[0] ^ word);
  hash[1] = mix_bits(hash[1] + word + hash[0]);
}

/* A hash of 106 bits, as a complex number, for each row of the matrix `values`. Every bit of the
 * row and of the bytes `shared` counts. */
SEXP ffi_hash_rows(SEXP values, SEXP shared) {
  const double *value = ffi_doubles(values, ANY_LENGTH);
  ffi_require(Rf_isMatrix(values) && TYPEOF(shared) == RAWSXP);
  const R_xlen_t n = Rf_nrows(values), columns = Rf_ncols(values);
  uint64_t start[2] = {1, 2};
  for (R_xlen_t i = 0; i < XLENGTH(shared); i++) absorb_word(start, RAW(shared)[i]);
  SEXP result = PROTECT(Rf_allocVector(CPLXSXP, n));
  Rcomplex *key = COMPLEX(result);
  for (R_xlen_t i = 0; i < n; i++) {
    uint64_t hash[2] = {start[0], start[1]};
    for (R_xlen_t j = 0; j < columns; j++) absorb_word(hash, value_bits(value[i + j * n]));
    key[i].r = (double)(hash[0] >> 11);
    key[i].i = (double)(hash[1] >> 11);
  }
  UNPROTECT(1);
  return result;
}
