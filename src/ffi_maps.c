/* Fits and evaluates maps. */
#include "ffi.h"
#include "interrupt.h"
#include "map_isotonic.h"
#include "map_spline.h"
#include "map_temperature.h"

#include <math.h>

/* The order of `map_operations` in R/map.R. */
typedef enum { MAP_FORWARD = 1, MAP_INVERSE, MAP_LOG_RATIO } map_operation;

typedef double (*map_function)(const void *map, int op, double z);

static SEXP evaluate_map(map_function function, const void *map, SEXP op, SEXP z) {
  const double *at = ffi_doubles(z, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(z);
  const int todo = (int)ffi_number(op);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    out[i] = isnan(at[i]) ? at[i] : function(map, todo, at[i]);
  }
  UNPROTECT(1);
  return result;
}

static double temperature_at(const void *map, int op, double z) {
  const double temperature = *(const double *)map;
  return op == MAP_LOG_RATIO
             ? temperature_log_ratio(z, temperature)
             : temperature_forward(z, op == MAP_FORWARD ? temperature : 1 / temperature);
}

SEXP ffi_temperature_map(SEXP op, SEXP temperature, SEXP z) {
  return evaluate_map(temperature_at, ffi_doubles(temperature, 1), op, z);
}

SEXP ffi_temperature_best_step(SEXP values, SEXP cumulative, SEXP points, SEXP limit) {
  const R_xlen_t n = Rf_xlength(values);
  const tally pits = {ffi_doubles(values, n), ffi_doubles(cumulative, n), n};
  const double m = ffi_number(points);
  ffi_require(n > 0 && m >= 1 && m <= 1e6);
  ptrdiff_t *scratch = (ptrdiff_t *)R_alloc((TEMPERATURE_DEPTH + 3) * (size_t)m, sizeof(ptrdiff_t));
  return Rf_ScalarReal(temperature_best_step(&pits, (ptrdiff_t)m, ffi_number(limit), scratch));
}

static double isotonic_at(const void *map, int op, double z) {
  return op == MAP_FORWARD   ? isotonic_forward(map, z)
         : op == MAP_INVERSE ? isotonic_inverse(map, z)
                             : isotonic_log_ratio(map, z);
}

SEXP ffi_isotonic_map(SEXP op, SEXP knots, SEXP levels, SEXP z) {
  const R_xlen_t n = Rf_xlength(knots);
  const isotonic_map map = {ffi_doubles(knots, n), ffi_doubles(levels, n), n};
  ffi_require(n > 0);
  return evaluate_map(isotonic_at, &map, op, z);
}

SEXP ffi_interval_levels(SEXP lower, SEXP upper, SEXP weights, SEXP knots, SEXP cumulative) {
  const R_xlen_t count = Rf_xlength(lower), n = Rf_xlength(knots);
  const tally exact = {ffi_doubles(knots, n), ffi_doubles(cumulative, n), n};
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *scratch = (double *)R_alloc(2 * (n + 1), sizeof(double));
  interval_levels(ffi_doubles(lower, count), ffi_doubles(upper, count),
                  ffi_optional_doubles(weights, count), count, &exact, scratch, REAL(result));
  UNPROTECT(1);
  return result;
}

static spline_map read_spline(SEXP knots, SEXP theta) {
  const R_xlen_t n = Rf_xlength(knots);
  ffi_require(n >= 1 && n <= MAX_KNOTS);
  return make_spline(ffi_doubles(knots, n), ffi_doubles(theta, n + 1), (int)n);
}

static double spline_at(const void *map, int op, double z) {
  return op == MAP_FORWARD   ? spline_forward(map, z)
         : op == MAP_INVERSE ? spline_inverse(map, z)
                             : spline_log_ratio(map, z);
}

SEXP ffi_spline_map(SEXP op, SEXP knots, SEXP theta, SEXP z) {
  const spline_map map = read_spline(knots, theta);
  return evaluate_map(spline_at, &map, op, z);
}

SEXP ffi_spline_loss(SEXP knots, SEXP theta, SEXP lower, SEXP upper, SEXP weights) {
  const spline_map map = read_spline(knots, theta);
  const R_xlen_t count = Rf_xlength(lower);
  SEXP result = PROTECT(ffi_objective(map.n + 1));
  REAL(VECTOR_ELT(result, 0))
  [0] = spline_loss(&map, ffi_doubles(lower, count), ffi_doubles(upper, count),
                    ffi_optional_doubles(weights, count), count, REAL(VECTOR_ELT(result, 1)),
                    REAL(VECTOR_ELT(result, 2)));
  UNPROTECT(1);
  return result;
}
