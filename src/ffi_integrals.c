#include "ffi.h"
#include "integrals.h"
#include "interrupt.h"
#include "normal_scale.h"

#include <R_ext/Utils.h>

/* Nodes as they are found. With NULL arrays they are only counted. */
typedef struct {
  double *z, *above, *below, *cell;
  int *row;
  R_xlen_t count, cells;
  bool pinball;
} node_list;

static void add_panel(node_list *list, int row, double from, double to) {
  gauss_node node[MAX_PANEL_NODES];
  const int n = gauss_panel(from, to, list->pinball, list->z ? node : NULL);
  for (int i = 0; list->z && i < n; i++) {
    list->z[list->count + i] = node[i].z;
    list->above[list->count + i] = node[i].above;
    list->below[list->count + i] = node[i].below;
    list->row[list->count + i] = row;
  }
  list->count += n;
}

/* Panel p runs from edge[p] to edge[p + 1], and its shared nodes start at first[p]. */
static void split_panels(node_list *list, const double *edge, const R_xlen_t *first, R_xlen_t edges,
                         const double *breaks, int rows, int columns) {
  double *own = (double *)R_alloc(columns + 1, sizeof(double));
  for (int row = 0; row < rows; row++) {
    allow_interrupt(row);
    int n = 0;
    for (R_xlen_t j = 0; j < columns; j++) {
      const double z = breaks[row + j * rows];
      if (z > edge[0] && z < edge[edges - 1]) own[n++] = z;
    }
    if (n > 1) R_qsort(own, 1, n);
    for (int j = 0; j < n;) {
      const ptrdiff_t p = count_below(edge, edges - 1, 1, own[j], 1) - 1;
      double from = edge[p];
      do {
        add_panel(list, row + 1, from, own[j]);
        from = own[j++];
      } while (j < n && own[j] < edge[p + 1]);
      add_panel(list, row + 1, from, edge[p + 1]);
      for (R_xlen_t node = first[p]; node < first[p + 1]; node++, list->cells++) {
        if (list->cell) list->cell[list->cells] = (double)(node * rows + row + 1);
      }
    }
  }
}

/* Makes element `at` of `result` a list with room for what has been counted. */
static node_list allocate_nodes(SEXP result, R_xlen_t at, node_list counted) {
  const char *names[] = {"z", "above", "below", "cell", "row", ""};
  SEXP nodes = SET_VECTOR_ELT(result, at, Rf_mkNamed(VECSXP, names));
  node_list list = {.pinball = counted.pinball};
  list.z = ffi_add_doubles(nodes, 0, counted.count);
  list.above = ffi_add_doubles(nodes, 1, counted.count);
  list.below = ffi_add_doubles(nodes, 2, counted.count);
  list.cell = ffi_add_doubles(nodes, 3, counted.cells);
  list.row = INTEGER(SET_VECTOR_ELT(nodes, 4, Rf_allocVector(INTSXP, counted.count)));
  return list;
}

/* The nodes between increasing `edges` that all rows have in `common`, and each row's `own` for the
 * panels that its `breaks` split. Those replace some `cell`s of the matrix of rows by common nodes.
 */
SEXP ffi_gauss_nodes(SEXP edges, SEXP breaks, SEXP pinball) {
  const R_xlen_t count = Rf_xlength(edges);
  ffi_require(Rf_isMatrix(breaks) && count >= 2);
  const double *edge = ffi_doubles(edges, count), *own = ffi_doubles(breaks, ANY_LENGTH);
  for (R_xlen_t p = 1; p < count; p++) ffi_require(edge[p - 1] <= edge[p]);
  R_xlen_t *first = (R_xlen_t *)R_alloc(count, sizeof(R_xlen_t));
  const char *names[] = {"common", "own", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  node_list shared = {.pinball = ffi_flag(pinball)}, split = shared;
  for (int pass = 0; pass < 2; pass++) {
    for (R_xlen_t p = 0; p < count; p++) {
      first[p] = shared.count;
      if (p + 1 < count) add_panel(&shared, 0, edge[p], edge[p + 1]);
    }
    split_panels(&split, edge, first, count, own, Rf_nrows(breaks), Rf_ncols(breaks));
    if (pass == 0) {
      shared = allocate_nodes(result, 0, shared);
      split = allocate_nodes(result, 1, split);
    }
  }
  UNPROTECT(1);
  return result;
}

/* Each row's sum over the nodes. `quantiles` has one for each node's `row`, or with NULL is a
 * matrix with a column for each node. */
SEXP ffi_sum_nodes(SEXP quantiles, SEXP origins, SEXP rows, SEXP above, SEXP below) {
  const R_xlen_t n = Rf_xlength(origins), count = Rf_xlength(above);
  const int *row = Rf_isNull(rows) ? NULL : ffi_indices(rows, count, n);
  const double *y = ffi_doubles(quantiles, row ? count : n * count);
  const double *origin = ffi_doubles(origins, n);
  const double *weight[] = {ffi_doubles(below, count), ffi_doubles(above, count)};
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *total = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) total[i] = 0;
  for (R_xlen_t node = 0; node < count; node++) {
    const R_xlen_t from = row ? row[node] - 1 : 0, to = row ? row[node] : n;
    for (R_xlen_t i = from; i < to; i++) {
      const double gap = *y++ - origin[i];
      total[i] += gap * weight[gap > 0][node];
    }
  }
  UNPROTECT(1);
  return result;
}

/* Each row's count_sum, through its `quantiles` at the increasing `levels` and through further
 * vertices, which are in order of row and level. */
SEXP ffi_sum_counts(SEXP quantiles, SEXP levels, SEXP rows, SEXP values, SEXP row_levels,
                    SEXP origins, SEXP squared) {
  const R_xlen_t n = Rf_xlength(origins), size = Rf_xlength(levels), extra = Rf_xlength(rows);
  ffi_require(size > 0);
  const double *table = ffi_doubles(quantiles, n * size), *level = ffi_doubles(levels, size);
  const double *y = ffi_doubles(values, extra), *u = ffi_doubles(row_levels, extra);
  const double *origin = ffi_doubles(origins, n);
  const int *row = ffi_indices(rows, extra, n);
  const bool square = ffi_flag(squared);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  for (R_xlen_t i = 0, next = 0; i < n; i++) {
    allow_interrupt(i);
    count_sum sum = start_count_sum(origin[i], square, table[i], level[0]);
    for (R_xlen_t j = 1; j < size; j++) {
      for (; next < extra && row[next] == i + 1 && u[next] <= level[j]; next++) {
        add_count_vertex(&sum, y[next], u[next]);
      }
      add_count_vertex(&sum, table[i + j * n], level[j]);
    }
    while (next < extra && row[next] == i + 1) next++;
    REAL(result)[i] = finish_count_sum(&sum);
  }
  UNPROTECT(1);
  return result;
}

/* The counts k whose k + 0.5 a row of `quantiles`, at the increasing `z`, passes where it rises by
 * less than `steepest` for a unit of z: their `row`, `y` = k + 0.5, and the `column` before. */
SEXP ffi_wide_steps(SEXP quantiles, SEXP z, SEXP steepest) {
  ffi_require(Rf_isMatrix(quantiles));
  const R_xlen_t n = Rf_nrows(quantiles), size = Rf_xlength(z);
  const double *table = ffi_doubles(quantiles, n * size), *at = ffi_doubles(z, size);
  const double limit = ffi_number(steepest);
  const char *names[] = {"row", "y", "column", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  double *out[3] = {NULL};
  for (int pass = 0; pass < 2; pass++) {
    R_xlen_t found = 0;
    for (R_xlen_t i = 0; i < n; i++) {
      double next = ceil(table[i] - 0.5) + 0.5;
      for (R_xlen_t j = 1; j < size; j++) {
        const double y = next, to = table[i + j * n];
        if (!(y < to)) continue;
        next = ceil(to - 0.5) + 0.5;
        if (!(to - table[i + (j - 1) * n] < limit * (at[j] - at[j - 1]))) continue;
        /* With no limit, a cell gives all its steps, and otherwise its first. */
        const int steps = limit == INFINITY ? (int)fmin(next - y, 1000) : 1;
        for (int step = 0; step < steps; step++, found++) {
          if (pass == 0) continue;
          out[0][found] = (double)(i + 1);
          out[1][found] = y + step;
          out[2][found] = (double)j;
        }
      }
    }
    for (int k = 0; pass == 0 && k < 3; k++) out[k] = ffi_add_doubles(result, k, found);
  }
  UNPROTECT(1);
  return result;
}

/* The counts `k`, in order of `row`, with those of plan_splits() among them, whose `z` is NA. */
SEXP ffi_split_gaps(SEXP rows, SEXP counts, SEXP counts_z, SEXP pieces, SEXP only_large) {
  const R_xlen_t n = Rf_xlength(rows);
  const int *row = ffi_integers(rows, n);
  const double *count = ffi_doubles(counts, n), *count_z = ffi_doubles(counts_z, n);
  const double most = ffi_number(pieces);
  ffi_require(most >= 1 && most <= 1000);
  int *added = (int *)R_alloc(n + 1, sizeof(int));
  R_xlen_t size = n;
  for (R_xlen_t first = 0, end = 0; first < n; first = end) {
    while (end < n && row[end] == row[first]) end++;
    plan_splits(count + first, count_z + first, end - first, (int)most, ffi_flag(only_large),
                added + first);
  }
  for (R_xlen_t i = 0; i < n; i++) size += added[i];
  const char *names[] = {"row", "k", "z", ""};
  SEXP result = PROTECT(Rf_mkNamed(VECSXP, names));
  int *new_row = INTEGER(SET_VECTOR_ELT(result, 0, Rf_allocVector(INTSXP, size)));
  double *k = ffi_add_doubles(result, 1, size), *z = ffi_add_doubles(result, 2, size);
  for (R_xlen_t i = 0; i < n; i++) {
    const double step = added[i] > 0 ? (count[i + 1] - count[i]) / (added[i] + 1) : 0;
    for (int j = 0; j <= added[i]; j++) {
      *new_row++ = row[i];
      *k++ = count[i] + floor(j * step + 0.5);
      *z++ = j > 0 ? NA_REAL : count_z[i];
    }
  }
  UNPROTECT(1);
  return result;
}

/* spread_quantiles() for rows that have `sizes` of the `counts` each, up to their `lasts`: at a z
 * for each row, or with `grid` as a matrix with a column for each z. */
SEXP ffi_spread_quantiles(SEXP counts, SEXP counts_z, SEXP lasts, SEXP sizes, SEXP z, SEXP grid) {
  const R_xlen_t total = Rf_xlength(counts), n = Rf_xlength(sizes), size = Rf_xlength(z);
  const bool shared = ffi_flag(grid);
  const double *count = ffi_doubles(counts, total), *count_z = ffi_doubles(counts_z, total);
  const double *at = ffi_doubles(z, shared ? size : n);
  const int *last = ffi_indices(lasts, n, total), *own = ffi_integers(sizes, n);
  ffi_require(n <= INT_MAX && size <= INT_MAX);
  double *tail = (double *)R_alloc(size + 1, sizeof(double));
  for (R_xlen_t j = 0; j < size; j++) tail[j] = signed_tail(at[j]);
  SEXP result =
      PROTECT(shared ? Rf_allocMatrix(REALSXP, (int)n, (int)size) : Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    ffi_require(own[i] >= 2 && own[i] <= last[i]);
    const R_xlen_t first = last[i] - own[i], from = shared ? 0 : i;
    spread_quantiles(count + first, count_z + first, own[i], at + from, tail + from,
                     shared ? size : 1, out + i, n);
  }
  UNPROTECT(1);
  return result;
}

SEXP ffi_count_half_distance(SEXP variances, SEXP sizes) {
  const R_xlen_t n = Rf_xlength(variances);
  const double *variance = ffi_doubles(variances, n), *size = ffi_doubles(sizes, n);
  SEXP result = PROTECT(Rf_allocVector(REALSXP, n));
  double *out = REAL(result);
  for (R_xlen_t i = 0; i < n; i++) {
    allow_interrupt(i);
    out[i] = count_half_distance(variance[i], size[i]);
  }
  UNPROTECT(1);
  return result;
}
