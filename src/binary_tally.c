/* Summaries of a binary classifier's rows, by bin and by rank. */
#include "binary.h"
#include "buckets.h"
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

typedef struct {
  double weight[LANES], sum[LANES], low[LANES], high[LANES];
} ClassLanes;

/* `other` is 1 for rows of the other class. Multiplying it up to infinity hides their x from the
 * extremes without a branch. */
static void add_class(ClassLanes *restrict lanes, const double *x, const double *weight,
                      const double *other) {
  for (int i = 0; i < LANES; i++) {
    const double own = weight[i] - weight[i] * other[i], hide = other[i] * 0x1p600 * 0x1p600;
    lanes->weight[i] += own;
    lanes->sum[i] += own * x[i];
    lanes->low[i] = smaller(lanes->low[i], x[i] + hide);
    lanes->high[i] = larger(lanes->high[i], x[i] - hide);
  }
}

static void merge_lanes(const ClassLanes *lanes, Cell *cell) {
  *cell = (Cell){sum_lanes(lanes->weight), sum_lanes(lanes->sum), INFINITY, -INFINITY};
  for (int i = 0; i < LANES; i++) {
    cell->low = smaller(cell->low, lanes->low[i]);
    cell->high = larger(cell->high, lanes->high[i]);
  }
}

void tally_classes(const Rows *rows, Cell *cells) {
  ClassLanes lanes[2] = {0};
  for (int i = 0; i < LANES; i++) {
    lanes[0].low[i] = lanes[1].low[i] = INFINITY;
    lanes[0].high[i] = lanes[1].high[i] = -INFINITY;
  }
  double weight[LANES], y[LANES];
  ptrdiff_t start = 0;
  for (; start + LANES <= rows->n; start += LANES) {
    if (rows->weights || start == 0) load_weights(weight, rows->weights, start, LANES);
    load_outcomes(y, rows, start, LANES);
    add_class(lanes, rows->x + start, weight, y);
    for (int i = 0; i < LANES; i++) y[i] = 1 - y[i];
    add_class(lanes + 1, rows->x + start, weight, y);
  }
  merge_lanes(lanes, cells);
  merge_lanes(lanes + 1, cells + 1);
  for (ptrdiff_t i = start; i < rows->n; i++) {
    add_row(cells + row_outcome(rows, i), rows->x[i], row_weight(rows, i), 1);
  }
  if (!finish_cells(cells, 2, 1)) tally_in_unit(rows, NULL, 1, HUGE_UNIT, cells);
}

/* A probability's key has 32 steps in each halving of its distance from 0 or 1, down to 2^-64. */
static void coarse_bins(const double *x, bool probabilities, double from, double to, int *bin) {
  double place[LANES];
  if (probabilities) {
    const uint64_t lowest = unit_key(0x1p-64);
    for (int i = 0; i < LANES; i++) place[i] = larger(x[i], 0x1p-64);
    for (int i = 0; i < LANES; i++) place[i] = smaller(place[i], 1 - 0x1p-53);
    uint64_t keys[LANES];
    unit_keys(place, keys);
    for (int i = 0; i < LANES; i++) bin[i] = (int)((keys[i] - lowest) >> 47);
  } else {
    const double stretch = COARSE_BINS / larger(to / 2 - from / 2, 1e-290);
    for (int i = 0; i < LANES; i++) place[i] = larger((x[i] / 2 - from / 2) * stretch, 0);
    for (int i = 0; i < LANES; i++) place[i] = smaller(place[i], COARSE_BINS - 1);
    for (int i = 0; i < LANES; i++) bin[i] = (int)place[i];
  }
}

void coarse_sums(const Rows *rows, bool probabilities, double from, double to, double *sums) {
  const Rows r = *rows;
  for (ptrdiff_t start = 0; start < r.n; start += LANES) {
    const int count = lanes_left(r.n, start);
    double x[LANES];
    int bin[LANES];
    load_lanes(x, r.x + start, count, from);
    coarse_bins(x, probabilities, from, to, bin);
    for (int i = 0; i < count; i++) {
      double *cell = sums + 2 * (ptrdiff_t)(2 * bin[i] + row_outcome(&r, start + i));
      const double weight = row_weight(&r, start + i), old[2] = {cell[0], cell[1]};
      cell[0] = old[0] + weight;
      cell[1] = old[1] + weight * x[i];
    }
  }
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
