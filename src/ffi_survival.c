#include "ffi.h"
#include "survival.h"

#include <string.h>

/* `follow` is the list from follow_up(): order, ended, time, weights and horizon come first. */
static FollowUp read_follow_up(SEXP follow) {
  ffi_require(TYPEOF(follow) == VECSXP && XLENGTH(follow) >= 5);
  const double *time = ffi_doubles(VECTOR_ELT(follow, 2), ANY_LENGTH);
  const R_xlen_t n = XLENGTH(VECTOR_ELT(follow, 2));
  return (FollowUp){.order = ffi_indices(VECTOR_ELT(follow, 0), n, n),
                    .ended = ffi_integers(VECTOR_ELT(follow, 1), n),
                    .time = time,
                    .weights = ffi_optional_doubles(VECTOR_ELT(follow, 3), n),
                    .horizon = ffi_number(VECTOR_ELT(follow, 4)),
                    .n = n};
}

SEXP ffi_censoring_weights(SEXP follow, SEXP strata, SEXP count) {
  const FollowUp rows = read_follow_up(follow);
  const double size = ffi_number(count);
  ffi_require(size >= 1 && size <= (double)rows.n);
  const int *ids = Rf_isNull(strata) ? NULL : ffi_indices(strata, rows.n, (R_xlen_t)size);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, rows.n));
  CensoringStratum *work = (CensoringStratum *)R_alloc((size_t)size, sizeof(CensoringStratum));
  memset(work, 0, (size_t)size * sizeof(CensoringStratum));
  censoring_weights(&rows, ids, work, REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_pseudo_values(SEXP follow, SEXP censoring, SEXP x) {
  const FollowUp rows = read_follow_up(follow);
  const double *weights = ffi_doubles(censoring, rows.n), *values = ffi_doubles(x, rows.n);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, rows.n));
  double *work = (double *)R_alloc((size_t)rows.n, sizeof(double));
  censoring_pseudo_values(&rows, weights, values, work, REAL(result));
  UNPROTECT(1);
  return result;
}

/* A list of the `objective` for newton() and, if asked, the `baseline` and `residuals`. */
SEXP ffi_hazard_loss(SEXP follow, SEXP censoring, SEXP event, SEXP x, SEXP beta, SEXP counted,
                     SEXP with_residuals) {
  const FollowUp rows = read_follow_up(follow);
  const double *coefficients = ffi_doubles(beta, ANY_LENGTH);
  ffi_require(XLENGTH(beta) >= 1 && XLENGTH(beta) <= HAZARD_COLUMNS);
  const HazardRows data = {.rows = rows,
                           .event = ffi_integers(event, rows.n),
                           .censoring = ffi_doubles(censoring, rows.n),
                           .x = ffi_doubles(x, rows.n * XLENGTH(beta)),
                           .columns = (int)XLENGTH(beta),
                           .counted = ffi_flag(counted)};
  const char *names[] = {"objective", "baseline", "residuals", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SEXP objective = SET_VECTOR_ELT(result, 0, ffi_objective(data.columns));
  double *baseline = ffi_add_doubles(result, 1, HAZARD_COLUMNS + 2);
  double *risk = (double *)R_alloc((size_t)rows.n, sizeof(double));
  HazardTime *times = NULL;
  ptrdiff_t count = 0;
  if (ffi_flag(with_residuals)) {
    for (R_xlen_t i = 0; i < rows.n; i++) count += data.event[rows.order[i] - 1] != 0;
    times = (HazardTime *)R_alloc((size_t)count + 1, sizeof(HazardTime));
  }
  const double value = hazard_loss(&data, coefficients, REAL(VECTOR_ELT(objective, 1)),
                                   REAL(VECTOR_ELT(objective, 2)), baseline, risk, times, &count);
  REAL(VECTOR_ELT(objective, 0))[0] = value;
  if (times) {
    SEXP residuals = Rf_allocMatrix(REALSXP, (int)rows.n, data.columns + 1);
    hazard_residuals(&data, risk, times, count, REAL(SET_VECTOR_ELT(result, 2, residuals)));
  }
  UNPROTECT(1);
  return result;
}
