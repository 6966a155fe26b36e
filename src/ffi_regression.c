/* The losses and sums behind the regressions, and the scores of their blends. */
#include "blend_loss.h"
#include "emos.h"
#include "ffi.h"
#include "interrupt.h"
#include "pav.h"

#include <R_ext/Utils.h>
#include <math.h>

SEXP ffi_emos_loss(SEXP theta, SEXP df, SEXP terms, SEXP lower, SEXP upper, SEXP weights) {
  const R_xlen_t n = Rf_xlength(lower);
  const R_xlen_t size = Rf_xlength(theta);
  ffi_require(size >= EMOS_MIN_TERMS && size <= EMOS_MAX_TERMS);
  const emos_rows rows = {ffi_doubles(terms, (size - 2) * n),
                          ffi_doubles(lower, n),
                          ffi_doubles(upper, n),
                          ffi_optional_doubles(weights, n),
                          n,
                          (int)size};
  SEXP result = PROTECT(ffi_objective(rows.size));
  REAL(VECTOR_ELT(result, 0))
  [0] = emos_loss(&rows, ffi_doubles(theta, size), ffi_number(df), REAL(VECTOR_ELT(result, 1)),
                  REAL(VECTOR_ELT(result, 2)));
  UNPROTECT(1);
  return result;
}

/* Stores the two ends of each block, or the one where they coincide. */
static void store_blocks(SEXP result, R_xlen_t threshold, const double *centre, const double *means,
                         const PavBlock *blocks, ptrdiff_t count) {
  R_xlen_t size = count;
  for (ptrdiff_t b = 0; b < count; b++) size += blocks[b].end - (b > 0 ? blocks[b - 1].end : 0) > 1;
  double *knot = ffi_add_doubles(VECTOR_ELT(result, 0), threshold, size);
  double *chance = ffi_add_doubles(VECTOR_ELT(result, 1), threshold, size);
  for (ptrdiff_t b = 0; b < count; b++) {
    const ptrdiff_t ends[] = {b > 0 ? blocks[b - 1].end : 0, blocks[b].end - 1};
    for (int k = 0; k < 1 + (ends[1] > ends[0]); k++) {
      *knot++ = centre[ends[k]];
      *chance++ = means[b];
    }
  }
}

/* `centres` are distinct and sorted, with the total weights `totals`. Row i has the centre
 * place[i] and an outcome above the first passed[i] thresholds; rows come with `passed` falling. */
SEXP ffi_idr_fit(SEXP centres, SEXP totals, SEXP place, SEXP passed, SEXP weights,
                 SEXP thresholds) {
  const R_xlen_t m = Rf_xlength(centres), n = Rf_xlength(place),
                 count = (R_xlen_t)ffi_number(thresholds);
  const double *centre = ffi_doubles(centres, m), *total = ffi_doubles(totals, m);
  const double *weight = ffi_optional_doubles(weights, n);
  const int *at = ffi_indices(place, n, m), *above = ffi_integers(passed, n);
  const char *names[] = {"knots", "chances", "share", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  for (int k = 0; k < 2; k++) SET_VECTOR_ELT(result, k, Rf_allocVector(VECSXP, count));
  double *share = ffi_add_doubles(result, 2, m), *means = (double *)R_alloc(m, sizeof(double));
  PavBlock *blocks = (PavBlock *)R_alloc(m, sizeof(PavBlock));
  for (R_xlen_t t = count - 1, i = 0; t >= 0; t--) {
    R_CheckUserInterrupt();
    for (; i < n && above[i] > t; i++) {
      const int j = at[i] - 1;
      share[j] = fmin(share[j] + (weight ? weight[i] : 1) / total[j], 1);
    }
    store_blocks(result, t, centre, means, blocks, pav_blocks(share, total, m, means, blocks));
  }
  UNPROTECT(1);
  return result;
}

/* `quantiles` has a row for each outcome, and each part's levels in turn as its columns. `weights`
 * has a column for each blend, and so has the result. */
SEXP ffi_blend_losses(SEXP quantiles, SEXP weights, SEXP levels, SEXP importance, SEXP y,
                      SEXP counts) {
  const int n = Rf_nrows(quantiles), parts = Rf_nrows(weights), blends = Rf_ncols(weights),
            m = Rf_length(levels);
  const R_xlen_t width = (R_xlen_t)parts * m;
  const double *all = ffi_doubles(quantiles, n * width), *outcome = ffi_doubles(y, n);
  const double *weight = ffi_doubles(weights, (R_xlen_t)parts * blends);
  const int *whole = ffi_integers(counts, n);
  double *own = (double *)R_alloc(width, sizeof(double));
  const row_quantiles row = {own, ffi_doubles(levels, m), ffi_doubles(importance, m), parts, m};
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, n, blends));
  double *loss = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    for (R_xlen_t j = 0; j < width; j++) own[j] = all[j * n + i];
    for (R_xlen_t b = 0; b < blends; b++) {
      loss[b * n + i] = blend_loss(&row, weight + b * parts, outcome[i], whole[i]);
    }
  }
  UNPROTECT(1);
  return result;
}
