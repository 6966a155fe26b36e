/* Recalibration through time. */
#include "ffi.h"
#include "interrupt.h"
#include "map_linear.h"
#include "online_anytime.h"
#include "online_classes.h"
#include "online_pits.h"
#include "online_regression.h"

#include <string.h>

static void *zeroed(size_t count, size_t size) {
  return memset(R_alloc(count + 1, (int)size), 0, (count + 1) * size);
}

static int largest(const int *values, R_xlen_t n) {
  int most = 0;
  for (R_xlen_t i = 0; i < n; i++) most = values[i] > most ? values[i] : most;
  return most;
}

/* `fields` is the list that online_schedule() makes. */
static schedule read_schedule(SEXP fields) {
  ffi_require(TYPEOF(fields) == VECSXP && XLENGTH(fields) == 8);
  const R_xlen_t n = Rf_xlength(VECTOR_ELT(fields, 0));
  const R_xlen_t absorbed = Rf_xlength(VECTOR_ELT(fields, 3));
  schedule plan = {.n = n,
                   .batches = Rf_xlength(VECTOR_ELT(fields, 4)),
                   .issue = ffi_indices(VECTOR_ELT(fields, 0), n, n),
                   .ready = ffi_integers(VECTOR_ELT(fields, 1), n),
                   .group = ffi_integers(VECTOR_ELT(fields, 2), n),
                   .absorb = ffi_indices(VECTOR_ELT(fields, 3), absorbed, n),
                   .batch_end = ffi_indices(VECTOR_ELT(fields, 4), ANY_LENGTH, absorbed),
                   .overlap = ffi_indices(VECTOR_ELT(fields, 5), n, n),
                   .series = ffi_indices(VECTOR_ELT(fields, 6), n, n),
                   .date_rows = ffi_indices(VECTOR_ELT(fields, 7), n, n)};
  ffi_require(absorbed <= n && largest(plan.ready, n) <= plan.batches);
  plan.series_count = largest(plan.series, n);
  int *slot = zeroed(n, sizeof(int));
  plan.slot_count = assign_slots(&plan, slot, zeroed(n, sizeof(int)));
  for (R_xlen_t i = 0; i < n; i++) ffi_require(slot[i] > 0);
  plan.slot = slot;
  return plan;
}

SEXP ffi_online_pits(SEXP fields, SEXP lower, SEXP upper, SEXP levels) {
  const schedule plan = read_schedule(fields);
  const char *names[] = {"shift", "stretch", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  const pit_task task = {.lower = ffi_doubles(lower, plan.n),
                         .upper = ffi_doubles(upper, plan.n),
                         .levels = ffi_doubles(levels, ANY_LENGTH),
                         .level_count = Rf_length(levels),
                         .shift = ffi_add_doubles(result, 0, plan.n),
                         .stretch = ffi_add_doubles(result, 1, plan.n),
                         .series = zeroed(plan.series_count, sizeof(pit_series)),
                         .records = zeroed(plan.slot_count, sizeof(pit_record))};
  follow_pits(&plan, &task);
  UNPROTECT(1);
  return result;
}

SEXP ffi_online_tracker(SEXP fields, SEXP lower, SEXP upper, SEXP levels) {
  const schedule plan = read_schedule(fields);
  ffi_require(Rf_length(levels) > 0 && Rf_length(levels) <= MAX_TRACKED);
  SEXP result = PROTECT(ffi_zero_matrix(plan.n, Rf_length(levels)));
  const tracker_task task = {.lower = ffi_doubles(lower, plan.n),
                             .upper = ffi_doubles(upper, plan.n),
                             .levels = ffi_doubles(levels, ANY_LENGTH),
                             .level_count = Rf_length(levels),
                             .knots = REAL(result)};
  track_levels(&plan, &task);
  UNPROTECT(1);
  return result;
}

SEXP ffi_online_regression(SEXP fields, SEXP centre, SEXP spread, SEXP lower, SEXP upper,
                           SEXP shape_knots) {
  const schedule plan = read_schedule(fields);
  const char *names[] = {"location", "scale", "unit", "shape", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SEXP shape = SET_VECTOR_ELT(result, 3, ffi_zero_matrix(plan.n, SHAPE_KNOTS));
  const regression_task task = {.centre = ffi_doubles(centre, plan.n),
                                .spread = ffi_doubles(spread, plan.n),
                                .lower = ffi_doubles(lower, plan.n),
                                .upper = ffi_doubles(upper, plan.n),
                                .knots = ffi_doubles(shape_knots, SHAPE_KNOTS),
                                .location = ffi_add_doubles(result, 0, plan.n),
                                .scale = ffi_add_doubles(result, 1, plan.n),
                                .unit = ffi_add_doubles(result, 2, plan.n),
                                .shape = REAL(shape),
                                .series = zeroed(plan.series_count, sizeof(regression_series)),
                                .records = zeroed(plan.slot_count, sizeof(regression_record))};
  follow_regression(&plan, &task);
  UNPROTECT(1);
  return result;
}

SEXP ffi_online_blend(SEXP fields, SEXP first, SEXP second, SEXP levels, SEXP lower, SEXP upper,
                      SEXP lowest, SEXP highest, SEXP unit) {
  const schedule plan = read_schedule(fields);
  const R_xlen_t cells = plan.n * Rf_length(levels);
  SEXP result = PROTECT(ffi_zero_matrix(plan.n, 2));
  const quantile_task task = {.parts = {ffi_doubles(first, cells), ffi_doubles(second, cells)},
                              .levels = ffi_doubles(levels, ANY_LENGTH),
                              .lower = ffi_doubles(lower, plan.n),
                              .upper = ffi_doubles(upper, plan.n),
                              .lowest = ffi_doubles(lowest, plan.n),
                              .highest = ffi_doubles(highest, plan.n),
                              .unit = ffi_doubles(unit, plan.n),
                              .level_count = Rf_length(levels),
                              .weights = REAL(result)};
  blend_quantiles(&plan, &task);
  UNPROTECT(1);
  return result;
}

SEXP ffi_online_classes(SEXP fields, SEXP logit, SEXP y) {
  const schedule plan = read_schedule(fields);
  const int classes = Rf_ncols(logit);
  SEXP result = PROTECT(ffi_zero_matrix(plan.n, classes));
  const class_task task = {
      .logit = ffi_doubles(logit, plan.n * classes),
      .y = ffi_indices(y, plan.n, classes),
      .classes = classes,
      .p = REAL(result),
      .records = zeroed((size_t)plan.slot_count * classes, MAX_EXPERTS * sizeof(double)),
      .pools = zeroed(1 + classes * (1 + (size_t)plan.series_count), sizeof(logistic_pool))};
  follow_classes(&plan, &task);
  UNPROTECT(1);
  return result;
}

SEXP ffi_anytime_p(SEXP e, SEXP issued, SEXP known) {
  const R_xlen_t batches = Rf_xlength(known);
  const int alternatives = Rf_ncols(e);
  ffi_require(alternatives <= MAX_ALTERNATIVES);
  return Rf_ScalarReal(anytime_p(ffi_doubles(e, batches * alternatives), batches, alternatives,
                                 ffi_doubles(issued, batches), ffi_doubles(known, batches)));
}

/* `from` and `to` are each a vector of knots, or a matrix with a row of them for each x. */
SEXP ffi_join_knots(SEXP from, SEXP to, SEXP x, SEXP slopes) {
  const R_xlen_t n = Rf_xlength(x), count = Rf_isMatrix(from) ? Rf_ncols(from) : Rf_xlength(from);
  const bool own_from = Rf_isMatrix(from), own_to = Rf_isMatrix(to), want_slopes = ffi_flag(slopes);
  const double *xs = ffi_doubles(from, own_from ? n * count : count);
  const double *ys = ffi_doubles(to, own_to ? n * count : count), *at = ffi_doubles(x, n);
  ffi_require(count > 0);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    double slope = 1;
    const double y = join_knots(own_from ? (knots){xs + i, n} : (knots){xs, 1},
                                own_to ? (knots){ys + i, n} : (knots){ys, 1}, count, at[i], &slope);
    out[i] = want_slopes ? slope : y;
  }
  UNPROTECT(1);
  return result;
}
