/* Summaries of PITs. */
#include "ffi.h"
#include "interrupt.h"
#include "lanes.h"
#include "normal_scale.h"
#include "pit_cdf.h"

SEXP ffi_pit_cdf(SEXP lower, SEXP upper, SEXP weights, SEXP normal_scale, SEXP levels, SEXP cluster,
                 SEXP clusters) {
  const R_xlen_t n = Rf_xlength(lower), m = Rf_xlength(levels);
  const pit_sample pits = {ffi_doubles(lower, n), ffi_optional_doubles(upper, n),
                           ffi_optional_doubles(weights, n), n, ffi_flag(normal_scale)};
  const R_xlen_t count = (R_xlen_t)ffi_number(clusters);
  ffi_require(count >= 1 && m >= 1);
  const int *ids = Rf_isNull(cluster) ? NULL : ffi_indices(cluster, n, count);
  SEXP parts = PROTECT(Rf_allocVector(VECSXP, 2));
  double *scratch = ffi_add_doubles(parts, 0, 3 * (m + 1) * count);
  pit_cdf(&pits, ffi_doubles(levels, m), m, ids, count, scratch,
          ffi_add_doubles(parts, 1, m * count));
  UNPROTECT(1);
  return VECTOR_ELT(parts, 1);
}

typedef double (*interval_function)(double lower, double upper);

static SEXP evaluate_intervals(interval_function function, SEXP lower, SEXP upper) {
  const R_xlen_t n = Rf_xlength(lower);
  const double *from = ffi_doubles(lower, n), *to = ffi_doubles(upper, n);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    out[i] = function(from[i], to[i]);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_log_between(SEXP lower, SEXP upper) {
  return evaluate_intervals(log_between, lower, upper);
}

/* `share` has one value, or one for each interval. */
SEXP ffi_z_within(SEXP lower, SEXP upper, SEXP share) {
  const R_xlen_t n = Rf_xlength(lower), step = Rf_xlength(share) != 1;
  const double *from = ffi_doubles(lower, n), *to = ffi_doubles(upper, n);
  const double *part = ffi_doubles(share, step ? n : 1);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    const double p = part[i * step];
    out[i] = from[i] < to[i] ? z_within(from[i], to[i], log(p), log1p(-p)) : from[i];
  }
  UNPROTECT(1);
  return result;
}

static double z_from_first(double log_p, double unused) {
  (void)unused;
  return z_from_log(log_p);
}

SEXP ffi_z_from_log(SEXP log_p) { return evaluate_intervals(z_from_first, log_p, log_p); }

typedef struct {
  double lower, upper;
} span;

/* An end this far out counts as infinite. */
static const double farthest = 1e100;

static void stretch(span *range, double z) {
  if (fabs(z) < farthest) *range = (span){smaller(range->lower, z), larger(range->upper, z)};
}

static span censor(double lower, double upper, span caps) {
  if (isfinite(lower) && upper - lower < 1e-6 * (1 + fabs(lower))) upper = lower;
  if (upper <= -farthest) return (span){-INFINITY, caps.lower};
  if (lower >= farthest) return (span){caps.upper, INFINITY};
  return (span){lower <= -farthest ? -INFINITY : lower, upper >= farthest ? INFINITY : upper};
}

/* See censor_pits(). A censored PIT starts no nearer than `edge`. `z` is copied only if it must
 * change, and the result's `upper` is NULL if every PIT is a point. */
SEXP ffi_censor_pits(SEXP z, SEXP upper, SEXP edge) {
  const R_xlen_t n = Rf_xlength(z);
  const double *from = ffi_doubles(z, n), *to = Rf_isNull(upper) ? from : ffi_doubles(upper, n);
  span caps = {-ffi_number(edge), ffi_number(edge)}, range = {INFINITY, -INFINITY};
  for (R_xlen_t i = 0; i < n; i++) {
    stretch(&caps, from[i]);
    stretch(&caps, to[i]);
  }
  bool moved = false, spread = false;
  for (R_xlen_t i = 0; i < n; i++) {
    const span pit = censor(from[i], to[i], caps);
    moved |= pit.lower != from[i];
    spread |= pit.lower != pit.upper;
    stretch(&range, pit.lower);
    stretch(&range, pit.upper);
  }
  const char *names[] = {"z", "upper", "range", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  SET_VECTOR_ELT(result, 0, z);
  double *starts = moved ? ffi_add_doubles(result, 0, n) : NULL;
  double *ends = spread ? ffi_add_doubles(result, 1, n) : NULL;
  for (R_xlen_t i = 0; (moved || spread) && i < n; i++) {
    const span pit = censor(from[i], to[i], caps);
    if (starts) starts[i] = pit.lower;
    if (ends) ends[i] = pit.upper;
  }
  double *limits = ffi_add_doubles(result, 2, 2);
  limits[0] = range.lower;
  limits[1] = range.upper;
  UNPROTECT(1);
  return result;
}

/* The distinct values, which `order` sorts, with the weight at or below each. With `midway`, each
 * value's mean rank over (total + 1) instead. */
SEXP ffi_tally(SEXP values, SEXP weights, SEXP order, SEXP midway) {
  const R_xlen_t n = Rf_xlength(values);
  const double *value = ffi_doubles(values, n), *weight = ffi_optional_doubles(weights, n);
  const int *index = ffi_indices(order, n, n);
  const char *names[] = {"value", "cumulative", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  /* Counting first spares a copy of each result. */
  R_xlen_t distinct = n > 0;
  for (R_xlen_t i = 1; i < n; i++) distinct += value[index[i] - 1] != value[index[i - 1] - 1];
  double *sorted = ffi_add_doubles(result, 0, distinct);
  double *cumulative = ffi_add_doubles(result, 1, distinct), total = 0;
  for (R_xlen_t i = 0, j = 0; i < n; i++) {
    allow_interrupt(i);
    j += i > 0 && value[index[i] - 1] != value[index[i - 1] - 1];
    total += weight ? weight[index[i] - 1] : 1;
    sorted[j] = value[index[i] - 1];
    cumulative[j] = total;
  }
  if (ffi_flag(midway)) {
    for (R_xlen_t j = distinct - 1; j >= 0; j--) {
      cumulative[j] = ((j > 0 ? cumulative[j - 1] : 0) + cumulative[j] + 1) / 2 / (total + 1);
    }
  }
  UNPROTECT(1);
  return result;
}

/* The weight and the weighted mean of a tally's values in each cell up to an edge, and beyond. */
SEXP ffi_bin_tally(SEXP values, SEXP cumulative, SEXP edges) {
  const R_xlen_t n = Rf_xlength(values), m = Rf_xlength(edges);
  const double *value = ffi_doubles(values, n), *total = ffi_doubles(cumulative, n);
  const double *edge = ffi_doubles(edges, m);
  const char *names[] = {"value", "weight", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *mean = ffi_add_doubles(result, 0, m + 1), *weight = ffi_add_doubles(result, 1, m + 1);
  for (R_xlen_t i = 0, cell = 0; i < n; i++) {
    while (cell < m && value[i] > edge[cell]) cell++;
    const double own = total[i] - (i > 0 ? total[i - 1] : 0);
    weight[cell] += own;
    mean[cell] += own * value[i];
  }
  for (R_xlen_t cell = 0; cell <= m; cell++) mean[cell] /= weight[cell];
  UNPROTECT(1);
  return result;
}
