/* Sorted, distinct PITs on the normal scale, with the weight at or below each. */
#ifndef RECALIBRATE_TALLY_H
#define RECALIBRATE_TALLY_H

#include <stddef.h>

typedef struct {
  const double *value, *cumulative;
  ptrdiff_t n;
} tally;

/* The weight of the first `count` values. */
static inline double weight_of_first(const tally *pits, ptrdiff_t count) {
  return count > 0 ? pits->cumulative[count - 1] : 0;
}

#endif
