/* Whether PITs still agree with the normal scores kept beside them. */
#include "ffi.h"

#include <Rmath.h>
#include <math.h>

/* Quicker than pnorm(), and as exact as this check needs. */
static double normal_cdf(double z) { return 0.5 * erfc(-z * M_SQRT1_2); }

SEXP ffi_scores_match(SEXP values, SEXP scores, SEXP uppers) {
  const double *u = ffi_doubles(values, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(values);
  const double *z = ffi_doubles(scores, n), *upper = ffi_optional_doubles(uppers, n);
  for (R_xlen_t i = 0; i < n; i++) {
    const double from = normal_cdf(z[i]);
    const double expected = upper ? (from + normal_cdf(upper[i])) / 2 : from;
    /* Saving as text may change the last digits, which count for more in the far tail. */
    const double allowed = u[i] * (1e-9 * (1 - u[i]) + 1e-14) + 1e-300;
    if (!isnan(u[i]) && !(fabs(u[i] - expected) <= allowed)) return Rf_ScalarLogical(false);
  }
  return Rf_ScalarLogical(true);
}
