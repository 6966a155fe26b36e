/* Evaluation of the piecewise maps: straight for isotonic regression, quadratic for the spline. */
#include "binary.h"
#include "buckets.h"
#include "interrupt.h"

#include <R_ext/Memory.h>
#include <math.h>

enum { BUCKETS_A_KNOT = 64, MOST_BUCKETS = 1 << 20 };

/* The last knot at or below x, given that it is from `low` to `high`. */
static inline ptrdiff_t bisect(const double *knots, ptrdiff_t low, ptrdiff_t high, double x) {
  while (low < high) {
    const ptrdiff_t middle = high - (high - low) / 2;
    if (knots[middle] <= x) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

/* For each bucket, the last piece that starts in an earlier one. */
static const int *index_pieces(const Buckets *map, const double *knots, ptrdiff_t pieces) {
  int *before = (int *)R_alloc((size_t)map->count + 1, sizeof(int));
  memset(before, 0, ((size_t)map->count + 1) * sizeof(int));
  for (ptrdiff_t start = 1; start < pieces; start += LANES) {
    int found[LANES];
    const int count = lanes_left(pieces, start);
    find_buckets(map, knots + start, count, found);
    for (int i = 0; i < count; i++) before[found[i] + 1]++;
  }
  for (ptrdiff_t b = 0; b < map->count; b++) before[b + 1] += before[b];
  return before;
}

static inline double along_piece(const double *knot, const double *value, double x) {
  const double width = knot[1] - knot[0];
  const double along = width < INFINITY ? (x - knot[0]) / width
                                        : (x / 2 - knot[0] / 2) / (knot[1] / 2 - knot[0] / 2);
  /* In this order, a NaN passes through. */
  return smaller(value[1], larger(value[0], value[0] + along * (value[1] - value[0])));
}

void interpolate(const double *knots, const double *values, ptrdiff_t count, const double *x,
                 ptrdiff_t n, double *out) {
  if (count == 1) {
    for (ptrdiff_t i = 0; i < n; i++) out[i] = isnan(x[i]) ? x[i] : values[0];
    return;
  }
  ptrdiff_t wanted = count * BUCKETS_A_KNOT < n ? count * BUCKETS_A_KNOT : n;
  wanted = wanted < MOST_BUCKETS ? wanted : MOST_BUCKETS;
  const Buckets map = make_buckets(knots, count, wanted);
  const int *before = index_pieces(&map, knots, count - 1);
  for (ptrdiff_t start = 0; start < n; start += LANES) {
    const int length = lanes_left(n, start);
    int found[LANES];
    find_buckets(&map, x + start, length, found);
    for (int i = 0; i < length; i++) {
      const double at = smaller(map.high, larger(map.low, x[start + i]));
      const ptrdiff_t piece = bisect(knots, before[found[i]], before[found[i] + 1], at);
      out[start + i] = along_piece(knots + piece, values + piece, at);
    }
    allow_interrupt(start / LANES);
  }
}

double quadratic_spline(const double *knots, const double *values, const double *slopes, int count,
                        double x) {
  const ptrdiff_t j = bisect(knots, 0, count - 1, x);
  const double step = x - knots[j];
  if (step <= 0 || j == count - 1) return values[j] + step * slopes[j];
  const double half = step / (knots[j + 1] - knots[j]) / 2;
  return smaller(values[j] + step * (slopes[j] * (1 - half) + slopes[j + 1] * half), values[j + 1]);
}
