#include "density.h"
#include "ffi.h"
#include "interrupt.h"
#include "normal_scale.h"

/* A matrix of quantiles with a row for each forecast, at increasing z with the levels u. */
typedef struct {
  const double *value, *z, *u;
  R_xlen_t rows, size;
} quantile_table;

static quantile_table read_table(SEXP quantiles, SEXP z) {
  ffi_require(Rf_isMatrix(quantiles) && Rf_ncols(quantiles) >= 2);
  const R_xlen_t rows = Rf_nrows(quantiles), size = Rf_ncols(quantiles);
  const double *at = ffi_doubles(z, size);
  double *u = (double *)R_alloc(size, sizeof(double));
  for (R_xlen_t j = 0; j < size; j++) u[j] = pnorm(at[j], 0, 1, 1, 0);
  return (quantile_table){ffi_doubles(quantiles, rows * size), at, u, rows, size};
}

/* The cells of the matrix at which an atom starts. */
SEXP ffi_find_atoms(SEXP quantiles, SEXP z) {
  const quantile_table table = read_table(quantiles, z);
  ptrdiff_t *first = (ptrdiff_t *)R_alloc(table.size + 1, sizeof(ptrdiff_t));
  double *cell = (double *)R_alloc(table.rows * (table.size / 2) + 1, sizeof(double));
  R_xlen_t found = 0;
  for (R_xlen_t i = 0; i < table.rows; i++) {
    const ptrdiff_t atoms = find_atoms(table.value + i, table.u, table.size, table.rows, first);
    for (ptrdiff_t k = 0; k < atoms; k++) cell[found++] = (double)(i + 1 + first[k] * table.rows);
  }
  SEXP result = PROTECT(Rf_allocVector(REALSXP, found));
  for (R_xlen_t i = 0; i < found; i++) REAL(result)[i] = cell[i];
  UNPROTECT(1);
  return result;
}

SEXP ffi_untie_quantiles(SEXP quantiles, SEXP z, SEXP least_slope) {
  const quantile_table table = read_table(quantiles, z);
  const double slope = ffi_number(least_slope);
  SEXP result = PROTECT(Rf_allocMatrix(REALSXP, (int)table.rows, (int)table.size));
  for (R_xlen_t i = 0; i < table.rows; i++) {
    untie_quantiles(table.value + i, table.z, table.size, table.rows, slope, REAL(result) + i);
  }
  UNPROTECT(1);
  return result;
}

/* An end of the stretch between two atoms. Its y is infinite where there is no atom. */
typedef struct {
  double y, z;
} stretch_end;

static void add_point(curve_points *points, double y, double z, double u) {
  const ptrdiff_t n = points->n;
  if (n > 0 && !(y > points->y[n - 1] && z > points->z[n - 1])) return;
  points->y[n] = y;
  points->z[n] = z;
  points->u[n] = u;
  points->n++;
}

/* The row's quantiles between two ends, with each tie as one point at its middle. */
static void gather_points(const quantile_table *table, R_xlen_t row, stretch_end from,
                          stretch_end to, curve_points *points) {
  const double *value = table->value + row;
  from.z = fmax(from.z, table->z[0] - 1);
  to.z = fmin(to.z, table->z[table->size - 1] + 1);
  points->n = 0;
  if (isfinite(from.y)) add_point(points, from.y, from.z, pnorm(from.z, 0, 1, 1, 0));
  for (ptrdiff_t first = 0, end = 0; first < table->size; first = end) {
    end = tie_end(value, table->size, table->rows, first);
    const double y = value[first * table->rows], z = (table->z[first] + table->z[end - 1]) / 2;
    if (!(y > from.y && y < to.y && z < to.z)) continue;
    add_point(points, y, z, end - first > 1 ? pnorm(z, 0, 1, 1, 0) : table->u[first]);
  }
  if (isfinite(to.y)) add_point(points, to.y, to.z, pnorm(to.z, 0, 1, 1, 0));
}

/* The smoothed log density at each `y` of its row, or the log probability at an atom, or NA beyond
 * the quantiles. `atoms` is a list of their rows, values, and z on either side. They, and the y,
 * are in order of row and value. */
SEXP ffi_smooth_density(SEXP quantiles, SEXP z, SEXP sizes, SEXP atoms, SEXP rows, SEXP y) {
  const quantile_table table = read_table(quantiles, z);
  ffi_require(TYPEOF(atoms) == VECSXP && XLENGTH(atoms) == 4);
  const R_xlen_t n = Rf_xlength(y), count = Rf_xlength(VECTOR_ELT(atoms, 0));
  const int *row = ffi_indices(rows, n, table.rows);
  const int *owner = ffi_indices(VECTOR_ELT(atoms, 0), count, table.rows);
  const double *atom = ffi_doubles(VECTOR_ELT(atoms, 1), count), *at = ffi_doubles(y, n);
  const double *before = ffi_doubles(VECTOR_ELT(atoms, 2), count);
  const double *after = ffi_doubles(VECTOR_ELT(atoms, 3), count);
  const double *size = ffi_doubles(sizes, table.rows);
  const R_xlen_t room = table.size + 2;
  double *scratch = (double *)R_alloc(4 * room, sizeof(double));
  curve_points points = {scratch, scratch + room, scratch + 2 * room, scratch + 3 * room, 0};

  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result), low = INFINITY, high = -INFINITY;
  smooth_curve curve = {.cells = 0};
  for (R_xlen_t i = 0, next = 0, fitted = -1; i < n; i++) {
    allow_interrupt(i);
    while (next < count && (owner[next] < row[i] || (owner[next] == row[i] && atom[next] < at[i])))
      next++;
    const bool above = next > 0 && owner[next - 1] == row[i];
    const bool below = next < count && owner[next] == row[i];
    if (below && atom[next] == at[i] && before[next] < after[next]) {
      out[i] = log_between(before[next], after[next]);
      continue;
    }
    const stretch_end from = {above ? atom[next - 1] : -INFINITY,
                              above ? after[next - 1] : -INFINITY};
    const stretch_end to = {below ? atom[next] : INFINITY, below ? before[next] : INFINITY};
    if (!(from.z < to.z)) {
      out[i] = -INFINITY;
      continue;
    }
    /* Each stretch of each row has its own sum. */
    if (fitted != next + row[i]) {
      fitted = next + row[i];
      gather_points(&table, row[i] - 1, from, to, &points);
      low = points.n > 1 ? points.y[0] : INFINITY;
      high = points.n > 1 ? points.y[points.n - 1] : -INFINITY;
      if (points.n > 1) fit_curve(&points, size[row[i] - 1], &curve);
    }
    out[i] = at[i] >= low && at[i] <= high ? curve_log_density(&curve, at[i]) : NA_REAL;
  }
  UNPROTECT(1);
  return result;
}

/* The effective number of weighted draws in each of the `rows` of their levels. */
SEXP ffi_level_sizes(SEXP levels, SEXP rows) {
  ffi_require(Rf_isMatrix(levels) && Rf_ncols(levels) >= 2);
  const R_xlen_t stride = Rf_nrows(levels), count = Rf_ncols(levels), n = Rf_xlength(rows);
  const double *matrix = ffi_doubles(levels, stride * count);
  const int *row = ffi_indices(rows, n, stride);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  for (R_xlen_t i = 0; i < n; i++) {
    const double *level = matrix + row[i] - 1;
    double squares = 0, last = 0;
    for (R_xlen_t j = 0; j <= count; j++) {
      const double reached = j < count ? level[j * stride] : 1;
      squares += (reached - last) * (reached - last);
      last = reached;
    }
    REAL(result)[i] = 1 / squares;
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_roughness(SEXP quantiles, SEXP z, SEXP rows) {
  const quantile_table table = read_table(quantiles, z);
  const R_xlen_t n = Rf_xlength(rows);
  const int *row = ffi_indices(rows, n, table.rows);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    out[i] = roughness(table.value + row[i] - 1, table.z, table.u, table.size, table.rows);
  }
  UNPROTECT(1);
  return result;
}
