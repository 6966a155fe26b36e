/* A non-decreasing map from doubles to buckets that hold about equal shares of a sample.
 *
 * If the sample is spread fairly evenly, the map is a straight line. Otherwise it uses the double's
 * bits, which as an integer grow as its logarithm does. The top bits of that key pick a cell, which
 * owns buckets in proportion to its share of the sample, and the next bits pick one of them. So a
 * look-up has no search, however skewed the sample. */
#ifndef RECALIBRATE_BUCKETS_H
#define RECALIBRATE_BUCKETS_H

#include "lanes.h"

#include <stdbool.h>

typedef struct {
  double low, high; /* of the sample; values beyond them share their buckets */
  double slope;     /* of the straight line, or 0 */
  double half;      /* 0.5 if the sample lies in [0, 1]: keys are then as fine near 1 as near 0 */
  uint64_t lowest;
  int stretch, cell_bits;
  uint32_t *first; /* each cell's first bucket */
  ptrdiff_t count;
} Buckets;

/* `sample` has no NaN and n > 0. There are at most `wanted` + 2 buckets, and the sample's least and
 * greatest values get different ones unless they are equal. Memory is from R_alloc(). */
Buckets make_buckets(const double *sample, ptrdiff_t n, ptrdiff_t wanted);

/* The buckets of `count` values, at most LANES. `found` has room for LANES. NaN gets the first. */
void find_buckets(const Buckets *buckets, const double *x, int count, int *found);

#endif
