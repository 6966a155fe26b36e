#include "ffi.h"
#include "newton.h"

#include <math.h>
#include <string.h>

/* `result` is a protected list of the point and the objective's list there. */
typedef struct {
  SEXP function, result;
} Closure;

static SEXP list_element(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  ffi_require(TYPEOF(list) == VECSXP);
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  ffi_abort_damaged();
}

static void copy_doubles(const double *from, R_xlen_t n, double *to) {
  for (R_xlen_t i = 0; i < n; i++) to[i] = from[i];
}

static double call_closure(void *context, const double *theta, double *gradient, double *hessian) {
  const Closure *closure = context;
  SEXP point = SET_VECTOR_ELT(closure->result, 0, Rf_duplicate(VECTOR_ELT(closure->result, 0)));
  const R_xlen_t n = XLENGTH(point);
  copy_doubles(theta, n, REAL(point));
  SEXP call = PROTECT(Rf_lang2(closure->function, point));
  SEXP state = SET_VECTOR_ELT(closure->result, 1, Rf_eval(call, R_BaseEnv));
  UNPROTECT(1);
  const double value = Rf_asReal(list_element(state, "value"));
  if (!isfinite(value)) return value;
  copy_doubles(ffi_doubles(list_element(state, "gradient"), n), n, gradient);
  copy_doubles(ffi_doubles(list_element(state, "hessian"), n * n), n * n, hessian);
  return value;
}

static int read_size(R_xlen_t size) {
  ffi_require(size < 10000);
  return (int)size;
}

SEXP ffi_newton(SEXP theta, SEXP function, SEXP tolerance, SEXP max_steps) {
  const int size = read_size(Rf_xlength(theta));
  double *point = (double *)R_alloc((size_t)size + 1, sizeof(double));
  copy_doubles(ffi_doubles(theta, size), size, point);
  Closure closure = {function, PROTECT(Rf_allocVector(VECSXP, 2))};
  SET_VECTOR_ELT(closure.result, 0, theta);
  const Objective objective = {size, call_closure, &closure};
  newton(&objective, ffi_number(tolerance), *ffi_integers(max_steps, 1), point);
  UNPROTECT(1);
  return closure.result;
}

SEXP ffi_descent_steps(SEXP gradients, SEXP hessian) {
  const int size = read_size(Rf_nrows(gradients)), count = Rf_ncols(gradients);
  ffi_doubles(gradients, (R_xlen_t)size * count);
  double *work = (double *)R_alloc(descent_work(size), sizeof(double));
  SEXP result = PROTECT(Rf_duplicate(gradients));
  descent_steps(ffi_doubles(hessian, (R_xlen_t)size * size), size, count, work, REAL(result));
  UNPROTECT(1);
  return result;
}
