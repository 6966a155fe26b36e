/* Searches for many roots at once, with one call of an R function a step. */
#include "ffi.h"
#include "roots.h"

enum { MAX_ROOT_STEPS = 200 };

/* Narrows the `count` brackets that `open` lists, by `fn(at, guesses)`. */
static void step_brackets(SEXP fn, bracket *roots, const int *open, int count, int step) {
  SEXP at = PROTECT(Rf_allocVector(INTSXP, count));
  SEXP guesses = PROTECT(Rf_allocVector(REALSXP, count));
  int *index = INTEGER(at);
  double *guess = REAL(guesses);
  for (int i = 0; i < count; i++) {
    index[i] = open[i] + 1;
    guess[i] = next_guess(roots + open[i], step);
  }
  SEXP call = PROTECT(Rf_lang3(fn, at, guesses));
  const double *value = ffi_doubles(PROTECT(Rf_eval(call, R_BaseEnv)), count);
  for (int i = 0; i < count; i++) narrow_bracket(roots + open[i], guess[i], value[i]);
  UNPROTECT(4);
}

SEXP ffi_find_roots(SEXP fn, SEXP lows, SEXP highs, SEXP low_values, SEXP high_values,
                    SEXP tolerances, SEXP interpolate) {
  const int n = Rf_length(lows);
  const double *low = ffi_doubles(lows, n), *f_low = ffi_doubles(low_values, n);
  const double *high = ffi_doubles(highs, n), *f_high = ffi_doubles(high_values, n);
  const double *tolerance = ffi_doubles(tolerances, n);
  const bool between = ffi_flag(interpolate);
  bracket *roots = (bracket *)R_alloc((size_t)n + 1, sizeof(bracket));
  int *open = (int *)R_alloc((size_t)n + 1, sizeof(int));
  for (int i = 0; i < n; i++) {
    roots[i] = start_bracket(low[i], high[i], f_low[i], f_high[i], tolerance[i]);
    open[i] = i;
  }
  for (int step = 1, count = n; step <= MAX_ROOT_STEPS && count > 0; step++) {
    const int before = count;
    count = 0;
    for (int i = 0; i < before; i++) {
      if (is_open(roots + open[i])) open[count++] = open[i];
    }
    if (count > 0) step_brackets(fn, roots, open, count, step);
  }
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (int i = 0; i < n; i++) out[i] = between ? interpolate_root(roots + i) : roots[i].end[0];
  UNPROTECT(1);
  return result;
}
