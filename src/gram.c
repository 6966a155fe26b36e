#include "gram.h"
#include "interrupt.h"
#include "lanes.h"

#include <math.h>

/* Rows are copied in batches, TILE columns side by side, so that a tile's sums stay in registers.
 */
enum { TILE = 4, PANEL = TILE * LANES };

ptrdiff_t gram_work(ptrdiff_t columns) { return (columns + TILE - 1) / TILE * PANEL; }

typedef struct {
  double first, second, third, fourth;
} tile_row;

static inline void add_products(tile_row *sums, double a, const double *b) {
  sums->first += a * b[0];
  sums->second += a * b[1];
  sums->third += a * b[2];
  sums->fourth += a * b[3];
}

static void multiply_panels(const double *a, const double *b, int count, tile_row *tile) {
  tile_row first = {0}, second = {0}, third = {0}, fourth = {0};
  for (int i = 0; i < count; i++, a += TILE, b += TILE) {
    add_products(&first, a[0], b);
    add_products(&second, a[1], b);
    add_products(&third, a[2], b);
    add_products(&fourth, a[3], b);
  }
  tile[0] = first;
  tile[1] = second;
  tile[2] = third;
  tile[3] = fourth;
}

static void add_batch(const double *work, int count, ptrdiff_t columns, double *gram,
                      ptrdiff_t stride) {
  for (ptrdiff_t j = 0; j < columns; j += TILE) {
    for (ptrdiff_t k = 0; k <= j; k += TILE) {
      tile_row tile[TILE];
      multiply_panels(work + j * LANES, work + k * LANES, count, tile);
      for (ptrdiff_t a = 0; a < TILE && j + a < columns; a++) {
        const double sums[TILE] = {tile[a].first, tile[a].second, tile[a].third, tile[a].fourth};
        for (ptrdiff_t b = 0; b < TILE && k + b <= j + a; b++) {
          gram[(j + a) * stride + k + b] += sums[b];
        }
      }
    }
  }
}

void add_row_squares(const double *x, ptrdiff_t columns, const int *rows, const double *weights,
                     ptrdiff_t n, double *work, double *gram, ptrdiff_t stride) {
  memset(work, 0, (size_t)gram_work(columns) * sizeof(double));
  for (ptrdiff_t start = 0; start < n; start += LANES) {
    const int count = lanes_left(n, start);
    for (ptrdiff_t i = 0; i < count; i++) {
      const double root = sqrt(weights[start + i]), *row = x + (rows[start + i] - 1) * columns;
      for (ptrdiff_t j = 0; j < columns; j += TILE) {
        double *panel = work + j * LANES + i * TILE;
        for (ptrdiff_t k = 0; k < TILE && j + k < columns; k++) panel[k] = root * row[j + k];
      }
    }
    add_batch(work, count, columns, gram, stride);
    allow_interrupt(start + LANES - 1);
  }
}
