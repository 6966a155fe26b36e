#include "buckets.h"

#include <R_ext/Memory.h>

Buckets make_buckets(const double *sample, ptrdiff_t n, ptrdiff_t wanted) {
  double low = sample[0], high = sample[0];
  for (ptrdiff_t i = 1; i < n; i++) {
    low = sample[i] < low ? sample[i] : low;
    high = sample[i] > high ? sample[i] : high;
  }
  Buckets buckets = {.unit = low >= 0 && high <= 1, .cell_bits = 4};
  buckets.lowest = order_key(low, buckets.unit);
  buckets.span = order_key(high, buckets.unit) - buckets.lowest;
  while (buckets.stretch < 63 && !(buckets.span << buckets.stretch >> 63)) buckets.stretch++;
  while (buckets.cell_bits < 14 && (ptrdiff_t)1 << buckets.cell_bits < wanted) buckets.cell_bits++;

  const size_t cells = (size_t)1 << buckets.cell_bits;
  uint32_t *first = (uint32_t *)R_alloc(cells + 1, sizeof(uint32_t));
  memset(first, 0, (cells + 1) * sizeof(uint32_t));
  for (ptrdiff_t i = 0; i < n; i++) {
    const uint64_t key = (order_key(sample[i], buckets.unit) - buckets.lowest) << buckets.stretch;
    first[(key >> (64 - buckets.cell_bits)) + 1]++;
  }
  const double share = (double)wanted / (double)n;
  double seen = 0;
  for (size_t cell = 1; cell <= cells; cell++) {
    seen += first[cell];
    first[cell] = 1 + (uint32_t)(seen * share);
  }
  buckets.first = first;
  buckets.count = (ptrdiff_t)first[cells] + 1;
  return buckets;
}
