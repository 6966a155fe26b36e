/* Summaries of a binary classifier's rows, by bin and by rank. */
#include "binary.h"
#include "interrupt.h"

#include <R_ext/Constants.h>
#include <math.h>

static void clear_cells(Cell *cells, ptrdiff_t count) {
  for (ptrdiff_t i = 0; i < count; i++) cells[i] = (Cell){0, 0, INFINITY, -INFINITY};
}

/* Turns sums into means, and returns whether none had overflowed. */
static bool finish_cells(Cell *cells, ptrdiff_t count, double unit) {
  bool finite = true;
  for (Cell *cell = cells; cell < cells + count; cell++) {
    finite = finite && isfinite(cell->mean);
    if (!(cell->weight > 0)) continue;
    cell->mean = smaller(larger(cell->mean / cell->weight / unit, cell->low), cell->high);
  }
  return finite;
}

static inline void add_row(Cell *cell, double x, double weight, double unit) {
  const Cell old = *cell;
  *cell = (Cell){old.weight + weight, old.mean + x * unit * weight, smaller(old.low, x),
                 larger(old.high, x)};
}

static bool tally_in_unit(const Rows *rows, const int *bin, int bins, double unit, Cell *cells) {
  const Rows r = *rows;
  clear_cells(cells, 2 * (ptrdiff_t)bins);
  for (ptrdiff_t i = 0; i < r.n; i++) {
    const ptrdiff_t at = bin ? bin[i] - 1 : width_bin(r.x[i], bins);
    add_row(cells + 2 * at + row_outcome(&r, i), r.x[i], row_weight(&r, i), unit);
  }
  return finish_cells(cells, 2 * (ptrdiff_t)bins, unit);
}

void tally_rows(const Rows *rows, const int *bin, int bins, Cell *cells) {
  if (!tally_in_unit(rows, bin, bins, 1, cells)) tally_in_unit(rows, bin, bins, HUGE_UNIT, cells);
}

/* Sums stay in registers, and the extremes seldom change. */
void tally_classes(const Rows *rows, Cell *cells) {
  const Rows r = *rows;
  double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
  double weight[2] = {0, 0}, sum[2] = {0, 0};
  static const double belongs[2][2] = {{1, 0}, {0, 1}};
  for (ptrdiff_t i = 0; i < r.n; i++) {
    const double x = r.x[i], w = row_weight(&r, i);
    const int y = row_outcome(&r, i);
    for (int j = 0; j < 2; j++) {
      weight[j] += w * belongs[y][j];
      sum[j] += w * belongs[y][j] * x;
    }
    if (x >= low[y] && x <= high[y]) continue;
    low[y] = smaller(low[y], x);
    high[y] = larger(high[y], x);
  }
  for (int j = 0; j < 2; j++) cells[j] = (Cell){weight[j], sum[j], low[j], high[j]};
  if (!finish_cells(cells, 2, 1)) tally_in_unit(rows, NULL, 1, HUGE_UNIT, cells);
}

/* The end of the run of equal x that starts at `start` in the order, and its weight by outcome. */
static inline ptrdiff_t tied_run(const Rows *rows, const int *order, ptrdiff_t start,
                                 double *weight) {
  const double x = rows->x[order[start] - 1];
  weight[0] = weight[1] = 0;
  ptrdiff_t end = start;
  do {
    weight[row_outcome(rows, order[end] - 1)] += row_weight(rows, order[end] - 1);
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
