#include "buckets.h"

#include <R_ext/Memory.h>

/* Adding 0 turns -0 into 0. */
static inline uint64_t signed_key(double x) {
  const uint64_t bits = to_bits(x + 0.0);
  return bits ^ ((0 - (bits >> 63)) | UINT64_C(1) << 63);
}

/* The key of x in [0, 1]. `half` is a variable, because compilers branch on constants. */
static inline uint64_t unit_key(double x, double half) {
  return to_bits(smaller(x, half) + 0.0) - to_bits(1 - larger(x, half)) + to_bits(0.5);
}

/* Keys with the cell in the upper 32 bits, and the place in the cell in the lower. */
static void cell_keys(const Buckets *buckets, const double *restrict x, uint64_t *restrict keys) {
  const Buckets map = *buckets;
  const int drop = 32 - map.cell_bits;
  if (map.half > 0) {
    for (int i = 0; i < LANES; i++) {
      const uint64_t key = unit_key(smaller(larger(x[i], map.low), map.high), map.half);
      keys[i] = (key - map.lowest) << map.stretch >> drop;
    }
  } else {
    for (int i = 0; i < LANES; i++) {
      const uint64_t key = signed_key(smaller(larger(x[i], map.low), map.high));
      keys[i] = (key - map.lowest) << map.stretch >> drop;
    }
  }
}

static void straight_buckets(const Buckets *buckets, const double *restrict x,
                             int *restrict found) {
  const Buckets map = *buckets;
  for (int i = 0; i < LANES; i++) {
    found[i] = (int)((smaller(larger(x[i], map.low), map.high) - map.low) * map.slope);
  }
}

void find_buckets(const Buckets *buckets, const double *x, int count, int *found) {
  double padded[LANES];
  if (count < LANES) load_lanes(padded, x, count, buckets->low);
  if (buckets->slope > 0) {
    straight_buckets(buckets, count < LANES ? padded : x, found);
    return;
  }
  uint64_t keys[LANES];
  cell_keys(buckets, count < LANES ? padded : x, keys);
  const uint32_t *cells = buckets->first;
  for (int i = 0; i < count; i++) {
    const uint32_t *first = cells + (keys[i] >> 32);
    found[i] = (int)(first[0] + (((keys[i] & UINT32_MAX) * (first[1] - first[0])) >> 32));
  }
}

/* Would straight buckets be at most 3 times as crowded as perfect ones? */
static bool is_even(const double *sample, ptrdiff_t n, double low, double high) {
  enum { PARTS = 64 };
  if (!(high - low > 1e-290 && high - low < 1e290)) return false;
  const double slope = (PARTS - 0.5) / (high - low);
  double counts[PARTS] = {0}, pairs = 0;
  for (ptrdiff_t i = 0; i < n; i++) pairs += counts[(int)((sample[i] - low) * slope)]++;
  return pairs * PARTS <= 3 * (double)n * (double)(n - 1) / 2;
}

static Buckets span_keys(const double *sample, ptrdiff_t n) {
  Buckets map = {.low = sample[0], .high = sample[0], .cell_bits = 4};
  for (ptrdiff_t i = 1; i < n; i++) {
    map.low = smaller(sample[i], map.low);
    map.high = larger(sample[i], map.high);
  }
  const bool unit = map.low >= 0 && map.high <= 1;
  map.half = unit ? 0.5 : 0;
  map.lowest = unit ? unit_key(map.low, 0.5) : signed_key(map.low);
  const uint64_t span = (unit ? unit_key(map.high, 0.5) : signed_key(map.high)) - map.lowest;
  while (map.stretch < 63 && !(span << map.stretch >> 63)) map.stretch++;
  return map;
}

Buckets make_buckets(const double *sample, ptrdiff_t n, ptrdiff_t wanted) {
  Buckets map = span_keys(sample, n);
  if (is_even(sample, n, map.low, map.high)) {
    map.slope = ((double)wanted + 1.5) / (map.high - map.low);
    map.count = wanted + 2;
    return map;
  }
  /* About four cells to each doubling: finer ones would each see too little of the sample. */
  const int most_bits = map.stretch < 7 ? 14 - map.stretch : 7;
  while (map.cell_bits < most_bits && (ptrdiff_t)1 << map.cell_bits < wanted) map.cell_bits++;

  const size_t cells = (size_t)1 << map.cell_bits;
  map.first = (uint32_t *)R_alloc(cells + 1, sizeof(uint32_t));
  memset(map.first, 0, (cells + 1) * sizeof(uint32_t));
  for (ptrdiff_t start = 0; start < n; start += LANES) {
    const int count = lanes_left(n, start);
    uint64_t keys[LANES];
    double batch[LANES];
    load_lanes(batch, sample + start, count, map.low);
    cell_keys(&map, batch, keys);
    for (int i = 0; i < count; i++) map.first[(keys[i] >> 32) + 1]++;
  }
  const double share = (double)wanted / (double)n;
  double seen = 0;
  for (size_t cell = 1; cell <= cells; cell++) {
    seen += map.first[cell];
    map.first[cell] = 1 + (uint32_t)(seen * share);
  }
  map.count = (ptrdiff_t)map.first[cells] + 1;
  return map;
}
