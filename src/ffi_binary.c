#include "ffi_binary.h"
#include "interrupt.h"
#include "pav.h"

#include <limits.h>
#include <math.h>

Rows read_rows(SEXP x, SEXP y, SEXP weights) {
  const double *values = ffi_doubles(x, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(x);
  Rows rows = {values, NULL, NULL, ffi_optional_doubles(weights, n), n};
  if (TYPEOF(y) == REALSXP) {
    rows.real_y = ffi_doubles(y, n);
  } else {
    rows.y = TYPEOF(y) == LGLSXP && XLENGTH(y) == n ? LOGICAL_RO(y) : ffi_integers(y, n);
  }
  return rows;
}

static int read_count(SEXP x) {
  const double count = ffi_number(x);
  ffi_require(count >= 1 && count < INT_MAX / 2);
  return (int)count;
}

/* Is every number 0, 1 or missing? */
SEXP ffi_is_zero_one(SEXP y) {
  const R_xlen_t n = Rf_xlength(y);
  if (TYPEOF(y) == INTSXP) {
    const int *values = INTEGER_RO(y), missing = NA_INTEGER;
    for (R_xlen_t i = 0; i < n; i++) {
      if ((unsigned)values[i] > 1 && values[i] != missing) return Rf_ScalarLogical(false);
    }
    return Rf_ScalarLogical(true);
  }
  const double *values = ffi_doubles(y, n);
  double worst[LANES] = {0}, padded[LANES];
  for (R_xlen_t start = 0; start < n; start += LANES) {
    const double *batch = values + start;
    if (n - start < LANES) {
      load_lanes(padded, batch, lanes_left(n, start), 0);
      batch = padded;
    }
    for (int i = 0; i < LANES; i++) worst[i] = larger(fabs(batch[i] * (1 - batch[i])), worst[i]);
  }
  return Rf_ScalarLogical(sum_lanes(worst) == 0);
}

/* The least distances from 0 and from 1 that are not 0. */
SEXP ffi_edge_gaps(SEXP p) {
  const double *values = ffi_doubles(p, ANY_LENGTH);
  const R_xlen_t n = XLENGTH(p);
  double low = 1, high = 0;
  for (R_xlen_t i = 0; i < n; i++) {
    low = smaller(values[i] + (values[i] == 0), low);
    high = larger(values[i] - (values[i] == 1), high);
  }
  SEXP result = Rf_allocVector(REALSXP, 2);
  REAL(result)[0] = low;
  REAL(result)[1] = 1 - high;
  return result;
}

SEXP ffi_width_bins(SEXP p, SEXP bins) {
  const double *values = ffi_doubles(p, ANY_LENGTH);
  const int count = read_count(bins);
  const R_xlen_t n = XLENGTH(p);
  SEXP result = Rf_allocVector(INTSXP, n);
  int *bin = INTEGER(result);
  for (R_xlen_t i = 0; i < n; i++) bin[i] = width_bin(values[i], count) + 1;
  return result;
}

SEXP ffi_tally_outcomes(SEXP x, SEXP y, SEXP weights, SEXP bin, SEXP bins) {
  const Rows rows = read_rows(x, y, weights);
  const int count = read_count(bins);
  Cell *cells = (Cell *)R_alloc(2 * (size_t)count, sizeof(Cell));
  const int *given = Rf_isNull(bin) ? NULL : ffi_indices(bin, rows.n, count);
  if (count == 1) tally_classes(&rows, cells);
  if (count > 1) tally_rows(&rows, given, count, cells);
  const char *names[] = {"weight", "mean", "low", "high", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *columns[4];
  for (int j = 0; j < 4; j++) columns[j] = ffi_add_doubles(result, j, 2 * (R_xlen_t)count);
  for (int i = 0; i < 2 * count; i++) {
    columns[0][i] = cells[i].weight;
    columns[1][i] = cells[i].mean;
    columns[2][i] = cells[i].low;
    columns[3][i] = cells[i].high;
  }
  UNPROTECT(1);
  return result;
}

/* Rows of logits, in pairs. */
SEXP ffi_quadrature_rows(SEXP link, SEXP x, SEXP y, SEXP weights, SEXP range) {
  const Rows rows = read_rows(x, y, weights);
  const double *ends = ffi_doubles(range, 2), *parts = ffi_optional_doubles(link, 3);
  ptrdiff_t count = 0;
  const Nodes *nodes = quadrature_nodes(&rows, parts != NULL, ends[0], ends[1], &count);
  const char *names[] = {"x", "y", "weights", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *columns[3];
  for (int j = 0; j < 3; j++) columns[j] = ffi_add_doubles(result, j, 2 * count);
  ptrdiff_t lower = 0;
  for (ptrdiff_t i = 0; i < 2 * count; i++) {
    const Nodes *pair = &nodes[i / 2];
    columns[0][i] = pair->at[i % 2];
    columns[1][i] = pair->y;
    columns[2][i] = pair->weight[i % 2];
    lower += !pair->upper;
  }
  if (parts) {
    /* The upper nodes come last, and their logits are those of the mirrored link, negated. */
    const Link given = make_link(parts), mirrored = {{parts[1], parts[0]}, parts[2]};
    link_logits(&given, columns[0], lower, columns[0]);
    link_logits(&mirrored, columns[0] + lower, 2 * count - lower, columns[0] + lower);
    for (ptrdiff_t i = lower; i < 2 * count; i++) columns[0][i] = -columns[0][i];
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_rank_bins(SEXP x, SEXP y, SEXP weights, SEXP order, SEXP bins, SEXP fine_ends) {
  const Rows rows = read_rows(x, y, weights);
  const int *sorted = ffi_indices(order, rows.n, rows.n);
  SEXP result = PROTECT(Rf_allocVector(INTSXP, rows.n));
  rank_bins(&rows, sorted, read_count(bins), ffi_flag(fine_ends), INTEGER(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_auc(SEXP x, SEXP y, SEXP weights, SEXP order) {
  const Rows rows = read_rows(x, y, weights);
  return Rf_ScalarReal(area_under_roc(&rows, ffi_indices(order, rows.n, rows.n)));
}

SEXP ffi_isotonic_blocks(SEXP x, SEXP y, SEXP weights) {
  const Rows rows = read_rows(x, y, weights);
  ffi_require(rows.n <= INT_MAX);
  ptrdiff_t count = 0;
  double unit = 1, size = 0;
  const Block *blocks = isotonic_blocks(&rows, unit, &count);
  for (ptrdiff_t b = 0; b < count; b++) size += fabs(blocks[b].sum);
  if (!isfinite(size)) blocks = isotonic_blocks(&rows, unit = HUGE_UNIT, &count);
  const char *names[] = {"low", "high", "mean", "n", "events", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *columns[5];
  for (int j = 0; j < 5; j++) columns[j] = ffi_add_doubles(result, j, count);
  for (ptrdiff_t b = 0; b < count; b++) {
    const Block block = blocks[b];
    const double weight = block.weight[0] + block.weight[1];
    columns[0][b] = block.low;
    columns[1][b] = block.high;
    columns[2][b] = smaller(larger(block.sum / weight / unit, block.low), block.high);
    columns[3][b] = weight;
    columns[4][b] = block.weight[1];
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_join_points(SEXP knots, SEXP values, SEXP x) {
  const double *at = ffi_doubles(x, ANY_LENGTH), *from = ffi_doubles(knots, ANY_LENGTH);
  const R_xlen_t count = XLENGTH(knots);
  ffi_require(count > 0 && count < INT_MAX && isfinite(from[0]) && isfinite(from[count - 1]));
  for (R_xlen_t j = 1; j < count; j++) ffi_require(from[j] > from[j - 1]);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, XLENGTH(x)));
  interpolate(from, ffi_doubles(values, count), count, at, XLENGTH(x), REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_spline_probabilities(SEXP knots, SEXP values, SEXP slopes, SEXP x) {
  const double *at = ffi_doubles(x, ANY_LENGTH), *from = ffi_doubles(knots, ANY_LENGTH);
  const R_xlen_t count = XLENGTH(knots), n = XLENGTH(x);
  ffi_require(count > 0 && count < INT_MAX);
  const double *logits = ffi_doubles(values, count), *rises = ffi_doubles(slopes, count);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *p = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    const double bounded = smaller(larger(at[i], -1e100), 1e100);
    p[i] = inside_plogis(quadratic_spline(from, logits, rises, (int)count, bounded));
    if (isnan(at[i])) p[i] = at[i];
    allow_interrupt(i);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_link_logits(SEXP link, SEXP p) {
  const double *parts = ffi_doubles(link, 3), *values = ffi_doubles(p, ANY_LENGTH);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, XLENGTH(p)));
  const Link given = make_link(parts);
  link_logits(&given, values, XLENGTH(p), REAL(result));
  UNPROTECT(1);
  return result;
}

SEXP ffi_draw_binomials(SEXP size, SEXP p, SEXP draws, SEXP stream) {
  const double *sizes = ffi_doubles(size, ANY_LENGTH);
  ffi_require(XLENGTH(size) < INT_MAX);
  const int n = (int)XLENGTH(size), columns = read_count(draws);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, n, columns));
  draw_binomials(sizes, ffi_doubles(p, n), n, columns, read_count(stream), REAL(result));
  UNPROTECT(1);
  return result;
}

/* The isotonic fit to each column of a matrix, with a weight for each of its values. */
SEXP ffi_pav_columns(SEXP y, SEXP weights) {
  const double *values = ffi_doubles(y, ANY_LENGTH);
  const int n = Rf_nrows(y), columns = Rf_ncols(y);
  const double *w = ffi_doubles(weights, XLENGTH(y));
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, n, columns));
  PavBlock *scratch = (PavBlock *)R_alloc((size_t)n, sizeof(PavBlock));
  for (R_xlen_t j = 0; j < columns; j++) {
    pav_fit(values + j * n, w + j * n, n, REAL(result) + j * n, scratch);
  }
  UNPROTECT(1);
  return result;
}
