/* A hash of nested lists. Saved fits and forecasts hold its value, so it must never change. */
#include "ffi.h"
#include "random.h"

#include <R_ext/Utils.h>
#include <string.h>

static uint64_t absorb(uint64_t hash, uint64_t word) {
  return ((hash << 5 | hash >> 59) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
}

/* Rounds to 20 bits of fraction, so that the digits lost in saving as text don't count. */
static uint64_t number_word(double x) {
  if (ISNAN(x)) return UINT64_MAX;
  if (x == 0) return 0;
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return (bits + UINT64_C(0x7A5B3C4D)) >> 32;
}

/* Text beyond ASCII has no fixed bytes across encodings, so it all hashes alike. */
static uint64_t text_word(SEXP text) {
  if (text == NA_STRING) return UINT64_MAX;
  uint64_t word = 1;
  for (const char *at = CHAR(text); *at; at++) {
    if ((unsigned char)*at > 127) return 0;
    word = absorb(word, (unsigned char)*at);
  }
  return word;
}

/* NOLINTNEXTLINE(misc-no-recursion): lists nest, and R_CheckStack() bounds the depth. */
static uint64_t absorb_object(uint64_t hash, SEXP x) {
  R_CheckStack();
  const int type = TYPEOF(x);
  hash = absorb(hash, (uint64_t)type + 1);
  if (!Rf_isVector(x)) return hash;
  const R_xlen_t n = XLENGTH(x);
  hash = absorb(hash, (uint64_t)n);
  if (type == REALSXP) {
    const double *values = REAL_RO(x);
    for (R_xlen_t i = 0; i < n; i++) hash = absorb(hash, number_word(values[i]));
  } else if (type == INTSXP || type == LGLSXP) {
    const int *values = type == INTSXP ? INTEGER_RO(x) : LOGICAL_RO(x);
    for (R_xlen_t i = 0; i < n; i++) hash = absorb(hash, (uint32_t)values[i]);
  } else if (type == STRSXP) {
    for (R_xlen_t i = 0; i < n; i++) hash = absorb(hash, text_word(STRING_ELT(x, i)));
  } else if (type == VECSXP) {
    for (R_xlen_t i = 0; i < n; i++) hash = absorb_object(hash, VECTOR_ELT(x, i));
  }
  const SEXP attributes[] = {R_NamesSymbol, R_DimSymbol, R_ClassSymbol, R_LevelsSymbol};
  for (int i = 0; i < 4; i++) {
    hash = absorb_object(hash, PROTECT(Rf_getAttrib(x, attributes[i])));
    UNPROTECT(1);
  }
  return hash;
}

SEXP ffi_fingerprint(SEXP x) {
  return Rf_ScalarReal((double)(mix_bits(absorb_object(0, x)) >> 16));
}
