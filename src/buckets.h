/* A non-decreasing map from doubles to buckets that hold about equal shares of a sample.
 *
 * A double's bits, as an integer, grow as its logarithm does. The top bits of that key pick a
 * cell, which owns buckets in proportion to its share of the sample, and the next bits pick one of
 * them. So a look-up has no search, however skewed the sample. */
#ifndef RECALIBRATE_BUCKETS_H
#define RECALIBRATE_BUCKETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  bool unit; /* the sample lies in [0, 1], so keys are as fine near 1 as near 0 */
  uint64_t lowest, span;
  int stretch, cell_bits;
  uint32_t *first; /* each cell's first bucket */
  ptrdiff_t count;
} Buckets;

/* `sample` has no NaN and n > 0. There are at most `wanted` + 2 buckets, and the sample's least and
 * greatest values get different ones unless they are equal. Memory is from R_alloc(). */
Buckets make_buckets(const double *sample, ptrdiff_t n, ptrdiff_t wanted);

static inline uint64_t double_bits(double x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline uint64_t signed_key(double x) {
  const uint64_t bits = double_bits(x + 0.0); /* -0 becomes 0 */
  return bits ^ ((0 - (bits >> 63)) | UINT64_C(1) << 63);
}

/* Keys of x in [0, 1]. Values outside it share the key of the nearer end. */
static inline uint64_t unit_key(double x) {
  const int64_t half = (int64_t)double_bits(0.5);
  int64_t below = (int64_t)double_bits(x), above = (int64_t)double_bits(1 - x);
  below = below > 0 ? below : 0;
  above = above > 0 ? above : 0;
  return (uint64_t)((below < half ? below : half) + half - (above < half ? above : half));
}

static inline uint64_t order_key(double x, bool unit) { return unit ? unit_key(x) : signed_key(x); }

static inline uint32_t find_bucket(const Buckets *buckets, double x) {
  uint64_t key = order_key(x, buckets->unit);
  key = (key > buckets->lowest ? key : buckets->lowest) - buckets->lowest;
  key = (key < buckets->span ? key : buckets->span) << buckets->stretch;
  const uint32_t *first = buckets->first + (key >> (64 - buckets->cell_bits));
  const uint64_t fraction = (key << buckets->cell_bits) >> 32;
  return first[0] + (uint32_t)((fraction * (first[1] - first[0])) >> 32);
}

#endif
