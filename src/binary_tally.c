/* Summaries of a binary classifier's rows, by bin and by rank. */
#include "binary.h"
#include "interrupt.h"

#include <R_ext/Constants.h>
#include <math.h>

static inline void add_row(Cell *cell, double x, double weight, double unit) {
  cell->weight += weight;
  cell->mean += x * unit * weight;
  cell->low = smaller(cell->low, x);
  cell->high = larger(cell->high, x);
}

static void sum_rows(const Rows *rows, const int *bin, int bins, double from, double to,
                     double unit, Cell *cells) {
  const Rows r = *rows;
  const double stretch = bins / larger(to / 2 - from / 2, 1e-290);
  const bool probabilities = from == 0 && to == 1;
  for (ptrdiff_t i = 0; i < r.n; i++) {
    ptrdiff_t at = 0;
    if (bin) {
      at = bin[i] - 1;
    } else if (bins > 1) {
      const double place = smaller(larger((r.x[i] / 2 - from / 2) * stretch, 0), bins - 0.5);
      at = (ptrdiff_t)place;
      const bool near_edge = fabs(place - (double)at - 0.5) > 0.499999;
      if (near_edge && probabilities) at = width_bin(r.x[i], bins);
    }
    add_row(cells + 2 * at + (r.y[i] & 1), r.x[i], row_weight(&r, i), unit);
  }
}

static bool tally_in_unit(const Rows *rows, const int *bin, int bins, double from, double to,
                          double unit, Cell *cells) {
  const ptrdiff_t count = 2 * (ptrdiff_t)bins;
  for (ptrdiff_t i = 0; i < count; i++) cells[i] = (Cell){0, 0, INFINITY, -INFINITY};
  sum_rows(rows, bin, bins, from, to, unit, cells);
  bool finite = true;
  for (Cell *cell = cells; cell < cells + count; cell++) {
    finite = finite && isfinite(cell->mean);
    if (!(cell->weight > 0)) continue;
    cell->mean = smaller(larger(cell->mean / cell->weight / unit, cell->low), cell->high);
  }
  return finite;
}

void tally_rows(const Rows *rows, const int *bin, int bins, double from, double to, Cell *cells) {
  if (!tally_in_unit(rows, bin, bins, from, to, 1, cells)) {
    tally_in_unit(rows, bin, bins, from, to, HUGE_UNIT, cells);
  }
}

/* The end of the run of equal x that starts at `start` in the order, and its weight by outcome. */
static inline ptrdiff_t tied_run(const Rows *rows, const int *order, ptrdiff_t start,
                                 double *weight) {
  const double x = rows->x[order[start] - 1];
  weight[0] = weight[1] = 0;
  ptrdiff_t end = start;
  do {
    weight[rows->y[order[end] - 1] & 1] += row_weight(rows, order[end] - 1);
    allow_interrupt(end++);
  } while (end < rows->n && rows->x[order[end] - 1] == x);
  return end;
}

static bool has_few_values(const Rows *rows, const int *order, int most) {
  double weight[2];
  ptrdiff_t start = 0;
  for (int i = 0; i < most && start < rows->n; i++) start = tied_run(rows, order, start, weight);
  return start == rows->n;
}

/* The share of the weight that lies below the end of bin `bin`. */
static double bin_end(int bin, int bins, bool fine_ends) {
  const double share = (double)bin / bins;
  if (bin >= bins) return INFINITY;
  return fine_ends ? (1 - cos(M_PI * share)) / 2 : share;
}

int rank_bins(const Rows *rows, const int *order, int bins, bool fine_ends, int *bin) {
  const bool each_value = fine_ends && has_few_values(rows, order, bins);
  double total = 0, below = 0, limit = -1;
  for (ptrdiff_t i = 0; i < rows->n; i++) total += row_weight(rows, i);
  int used = 0, passed = 0;
  for (ptrdiff_t start = 0; start < rows->n;) {
    double weight[2];
    const ptrdiff_t end = tied_run(rows, order, start, weight);
    const double middle = below + (weight[0] + weight[1]) / 2;
    if (each_value || middle > limit || used == 0) used++;
    while (!each_value && middle > limit) limit = total * bin_end(++passed, bins, fine_ends);
    for (; start < end; start++) bin[order[start] - 1] = used;
    below += weight[0] + weight[1];
  }
  return used;
}

double area_under_roc(const Rows *rows, const int *order) {
  double below[2] = {0, 0}, pairs = 0;
  for (ptrdiff_t start = 0; start < rows->n;) {
    double weight[2];
    start = tied_run(rows, order, start, weight);
    pairs += weight[1] * (below[0] + weight[0] / 2);
    below[0] += weight[0];
    below[1] += weight[1];
  }
  return pairs / below[0] / below[1];
}
