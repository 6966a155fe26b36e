#include "buckets.h"

#include <R_ext/Memory.h>

/* Adding 0 turns -0 into 0. */
static inline uint64_t signed_key(double x) {
  const uint64_t bits = to_bits(x + 0.0);
  return bits ^ ((0 - (bits >> 63)) | UINT64_C(1) << 63);
}

void unit_keys(const double *x, uint64_t *keys) {
  double below[LANES], above[LANES];
  for (int i = 0; i < LANES; i++) below[i] = smaller(x[i], 0.5);
  for (int i = 0; i < LANES; i++) above[i] = larger(x[i], 0.5);
  for (int i = 0; i < LANES; i++) {
    keys[i] = to_bits(below[i] + 0.0) + (to_bits(0.5) - to_bits(1 - above[i]));
  }
}

/* Keys that start from 0 and fill the top bits. */
static void stretched_keys(const Buckets *buckets, const double *x, int count,
                           uint64_t *restrict keys) {
  const Buckets map = *buckets;
  double padded[LANES], inside[LANES];
  if (count < LANES) load_lanes(padded, x, count, map.low);
  const double *from = count < LANES ? padded : x;
  for (int i = 0; i < LANES; i++) inside[i] = smaller(larger(from[i], map.low), map.high);
  if (map.unit) {
    unit_keys(inside, keys);
  } else {
    for (int i = 0; i < LANES; i++) keys[i] = signed_key(inside[i]);
  }
  for (int i = 0; i < LANES; i++) keys[i] = (keys[i] - map.lowest) << map.stretch;
}

void find_buckets(const Buckets *buckets, const double *x, int count, uint32_t *found) {
  const Buckets map = *buckets;
  uint64_t keys[LANES];
  stretched_keys(buckets, x, count, keys);
  for (int i = 0; i < LANES; i++) keys[i] >>= 32 - map.cell_bits;
  for (int i = 0; i < count; i++) {
    const uint32_t *first = map.first + (keys[i] >> 32);
    found[i] = first[0] + (uint32_t)(((keys[i] & UINT32_MAX) * (first[1] - first[0])) >> 32);
  }
}

static Buckets span_keys(const double *sample, ptrdiff_t n) {
  Buckets map = {.low = sample[0], .high = sample[0], .cell_bits = 4};
  for (ptrdiff_t i = 1; i < n; i++) {
    map.low = smaller(sample[i], map.low);
    map.high = larger(sample[i], map.high);
  }
  map.unit = map.low >= 0 && map.high <= 1;
  map.lowest = map.unit ? unit_key(map.low) : signed_key(map.low);
  const uint64_t span = (map.unit ? unit_key(map.high) : signed_key(map.high)) - map.lowest;
  while (map.stretch < 63 && !(span << map.stretch >> 63)) map.stretch++;
  return map;
}

Buckets make_buckets(const double *sample, ptrdiff_t n, ptrdiff_t wanted) {
  Buckets map = span_keys(sample, n);
  /* About four cells to each doubling: finer ones would each see too little of the sample. */
  const int most_bits = map.stretch < 7 ? 14 - map.stretch : 7;
  while (map.cell_bits < most_bits && (ptrdiff_t)1 << map.cell_bits < wanted) map.cell_bits++;

  const size_t cells = (size_t)1 << map.cell_bits;
  map.first = (uint32_t *)R_alloc(cells + 1, sizeof(uint32_t));
  memset(map.first, 0, (cells + 1) * sizeof(uint32_t));
  for (ptrdiff_t start = 0; start < n; start += LANES) {
    const int count = lanes_left(n, start);
    uint64_t keys[LANES];
    stretched_keys(&map, sample + start, count, keys);
    for (int i = 0; i < count; i++) map.first[(keys[i] >> (64 - map.cell_bits)) + 1]++;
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
