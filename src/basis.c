#include "basis.h"
#include "gram.h"
#include "interrupt.h"
#include "lanes.h"
#include "vectors.h"

/* The row's cells before the bumps, in order of column. Returns how many there are. */
static inline int sparse_cells(const basis *x, ptrdiff_t row, basis_cell *cells) {
  int count = 0;
  cells[count++] = (basis_cell){0, 1};
  for (ptrdiff_t j = 0, before = 0; j < x->terms; before += x->size[j++]) {
    const double place = x->place[row + j * x->n];
    if (!(place >= 1)) continue;
    const int below = (int)smaller(place, x->size[j] - 1);
    cells[count++] = (basis_cell){before + below, below + 1 - place};
    cells[count++] = (basis_cell){before + below + 1, place - below};
  }
  return count;
}

void basis_product(const basis *x, basis_rows rows, const double *coefficients, basis_cell *cells,
                   double *product) {
  for (ptrdiff_t i = 0; i < rows.count; i++) {
    allow_interrupt(i);
    const ptrdiff_t row = rows.row[i] - 1;
    const int count = sparse_cells(x, row, cells);
    double sum = dot(x->bump + row * x->bumps, coefficients + x->sparse, x->bumps);
    for (int a = 0; a < count; a++) sum += cells[a].value * coefficients[cells[a].column];
    product[i] = sum;
  }
}

void basis_sums(const basis *x, basis_rows rows, const double *weights, basis_cell *cells,
                double *sums) {
  for (ptrdiff_t i = 0; i < rows.count; i++) {
    allow_interrupt(i);
    const ptrdiff_t row = rows.row[i] - 1;
    const int count = sparse_cells(x, row, cells);
    for (int a = 0; a < count; a++) sums[cells[a].column] += weights[i] * cells[a].value;
    add_multiple(sums + x->sparse, weights[i], x->bump + row * x->bumps, x->bumps);
  }
}

void basis_gram(const basis *x, basis_rows rows, const double *weights, basis_cell *cells,
                double *work, double *gram) {
  const ptrdiff_t columns = x->sparse + x->bumps;
  for (ptrdiff_t i = 0; i < rows.count; i++) {
    allow_interrupt(i);
    const ptrdiff_t row = rows.row[i] - 1;
    const int count = sparse_cells(x, row, cells);
    for (int a = 0; a < count; a++) {
      const double factor = weights[i] * cells[a].value;
      if (factor == 0) continue;
      double *column = gram + cells[a].column * columns;
      for (int b = a; b < count; b++) column[cells[b].column] += factor * cells[b].value;
      add_multiple(column + x->sparse, factor, x->bump + row * x->bumps, x->bumps);
    }
  }
  add_row_squares(x->bump, x->bumps, rows.row, weights, rows.count, work,
                  gram + x->sparse * (columns + 1), columns);
  for (ptrdiff_t j = 0; j < columns; j++) {
    /* The sparse columns were summed below the diagonal, and the bumps above it. */
    for (ptrdiff_t k = 0; k < j; k++) {
      gram[k * columns + j] = gram[j * columns + k] += gram[k * columns + j];
    }
  }
}

void centre_distances(const basis *x, const double *step, const double *centres,
                      const double *norms, int count, double *distances) {
  for (ptrdiff_t i = 0; i < x->n; i++, distances += count) {
    allow_interrupt(i);
    memcpy(distances, norms, (size_t)count * sizeof(double));
    double own = 0;
    for (ptrdiff_t j = 0, first = 0; j<x->terms; first += step[j]> 0 ? 1 : x->size[j], j++) {
      const double place = x->place[i + j * x->n];
      if (!(place >= 1)) continue;
      const double along = step[j] > 0 ? (place - 1) * step[j] : 1;
      const ptrdiff_t column = first + (step[j] > 0 ? 0 : (int)smaller(place, x->size[j]) - 1);
      add_multiple(distances, -2 * along, centres + column * count, count);
      own += along * along;
    }
    for (int k = 0; k < count; k++) distances[k] += own;
  }
}
