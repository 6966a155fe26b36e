/* Many rows reduced to a few thousand, on which any smooth loss has nearly the same sum. */
#include "binary.h"

#include <R_ext/Memory.h>
#include <math.h>

/* A distance's bin is its exponent and the first 6 of its 52 bits of fraction. */
enum { FINE_BITS = 46, SIDE_BINS = 4096, EVEN_BINS = 1024 };
#define NEAREST 0x1p-64

/* Weighted sums of the powers 0 to 3 of the offset from the bin's start. */
typedef struct {
  double power[4];
} Moments;

static inline void add_offset(Moments *cell, double offset, double weight) {
  const double terms[4] = {weight, weight * offset, weight * offset * offset,
                           weight * offset * offset * offset};
  for (int j = 0; j < 4; j++) cell->power[j] += terms[j];
}

static void add_probabilities(const Rows *rows, Moments *cells) {
  const Rows r = *rows;
  for (ptrdiff_t i = 0; i < r.n; i++) {
    const double distance = smaller(r.x[i], 1 - r.x[i]);
    const uint64_t bits = to_bits(fabs(distance)), first = to_bits(NEAREST) >> FINE_BITS;
    const uint64_t step = bits >> FINE_BITS > first ? bits >> FINE_BITS : first;
    const uint64_t bin = (step - first) % SIDE_BINS + SIDE_BINS * (uint64_t)(r.x[i] > 0.5);
    add_offset(cells + 2 * bin + row_outcome(&r, i), distance - from_bits(step << FINE_BITS),
               row_weight(&r, i));
  }
}

static void add_scores(const Rows *rows, double from, double half_width, Moments *cells) {
  const Rows r = *rows;
  const double stretch = 1 / half_width;
  for (ptrdiff_t i = 0; i < r.n; i++) {
    const double place = (r.x[i] / 2 - from / 2) * stretch;
    const int bin = (int)smaller(fabs(place), EVEN_BINS);
    add_offset(cells + 2 * (ptrdiff_t)bin + row_outcome(&r, i), place - bin, row_weight(&r, i));
  }
}

/* With `at` as offsets. */
static Nodes gauss_nodes(const Moments *cell) {
  const double total = cell->power[0], mean = cell->power[1] / total;
  const double square = cell->power[2] / total, variance = square - mean * mean;
  if (!(variance > 1e-9 * square)) return (Nodes){.at = {mean, mean}, .weight = {total, 0}};
  const double lean = (cell->power[3] / total - mean * (3 * variance + mean * mean)) / variance / 2;
  const double reach = sqrt(lean * lean + variance), first = (1 + lean / reach) / 2;
  return (Nodes){.at = {mean + lean - reach, mean + lean + reach},
                 .weight = {total * first, total * (1 - first)}};
}

const Nodes *quadrature_nodes(const Rows *rows, bool probabilities, double from, double to,
                              ptrdiff_t *count) {
  const size_t size = 2 * (size_t)(probabilities ? 2 * SIDE_BINS : EVEN_BINS + 1);
  Moments *cells = (Moments *)R_alloc(size, sizeof(Moments));
  memset(cells, 0, size * sizeof(Moments));
  const double half_width = larger(to / 2 - from / 2, 1e-290) / EVEN_BINS;
  if (probabilities) add_probabilities(rows, cells);
  if (!probabilities) add_scores(rows, from, half_width, cells);

  Nodes *nodes = (Nodes *)R_alloc(size, sizeof(Nodes));
  *count = 0;
  for (size_t cell = 0; cell < size; cell++) {
    if (!(cells[cell].power[0] > 0)) continue;
    Nodes pair = gauss_nodes(cells + cell);
    const size_t bin = cell / 2;
    const double start = from_bits(to_bits(NEAREST) + ((uint64_t)(bin % SIDE_BINS) << FINE_BITS));
    for (int j = 0; j < 2; j++) {
      if (probabilities) {
        pair.at[j] = start < 2 * NEAREST ? 0 : start + pair.at[j];
      } else {
        pair.at[j] = smaller(2 * (from / 2 + ((double)bin + pair.at[j]) * half_width), to);
      }
    }
    pair.y = (int)(cell % 2);
    pair.upper = probabilities && bin >= SIDE_BINS;
    nodes[(*count)++] = pair;
  }
  return nodes;
}
