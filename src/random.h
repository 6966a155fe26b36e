/* The private generator: SplitMix64 (Steele, Lea and Flood 2014). Its state belongs to the caller,
 * so results repeat and R's generator is left alone. */
#ifndef RECALIBRATE_RANDOM_H
#define RECALIBRATE_RANDOM_H

#include <stdint.h>

static inline uint64_t mix_bits(uint64_t x) {
  x = (x ^ (x >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
  x = (x ^ (x >> 27)) * UINT64_C(0x94D049BB133111EB);
  return x ^ (x >> 31);
}

static inline uint64_t random_state(uint64_t stream) { return mix_bits(stream + 2020); }

/* Strictly inside (0, 1). */
static inline double random_uniform(uint64_t *state) {
  *state += UINT64_C(0x9E3779B97F4A7C15);
  return ((double)(mix_bits(*state) >> 12) + 0.5) * 0x1p-52;
}

#endif
