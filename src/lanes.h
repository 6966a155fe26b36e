/* Work on a fixed number of values at once. Loops of a fixed length with no calls or branches are
 * vectorised by compilers at their default settings. */
#ifndef RECALIBRATE_LANES_H
#define RECALIBRATE_LANES_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { LANES = 128 };

#ifdef __GNUC__
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define PREFETCH(address) ((void)(address))
#endif

/* Where the loader can choose, a second copy of a function uses vectors twice as wide. Its answers
 * are the same to the bit, since it fuses no operations. */
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 9
#define ALSO_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define ALSO_WIDE
#endif

static inline double smaller(double a, double b) { return a < b ? a : b; }
static inline double larger(double a, double b) { return a > b ? a : b; }

static inline uint64_t to_bits(double x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline double from_bits(uint64_t bits) {
  double x = 0;
  memcpy(&x, &bits, sizeof x);
  return x;
}

/* exp() and log() are accurate to a few units in the last place. In place, for x <= 0. Values under
 * -700 count as -700. */
void exp_lanes(double *x);
/* In place, for 0 < x < 1e290. */
void log_lanes(double *x);

/* How many of n values the batch from `start` holds. */
static inline int lanes_left(ptrdiff_t n, ptrdiff_t start) {
  return n - start < LANES ? (int)(n - start) : LANES;
}

static inline void load_lanes(double *restrict lanes, const double *restrict x, int count,
                              double padding) {
  if (count == LANES) {
    for (int i = 0; i < LANES; i++) lanes[i] = x[i];
  } else {
    for (int i = 0; i < LANES; i++) lanes[i] = i < count ? x[i] : padding;
  }
}

/* `weights` is NULL for weights of 1. Spare lanes weigh nothing. */
static inline void load_weights(double *lanes, const double *weights, ptrdiff_t start, int count) {
  if (weights) {
    load_lanes(lanes, weights + start, count, 0);
  } else {
    for (int i = 0; i < LANES; i++) lanes[i] = 1;
    for (int i = count; i < LANES; i++) lanes[i] = 0;
  }
}

static inline double sum_lanes(const double *lanes) {
  double sum = 0;
  for (int i = 0; i < LANES; i++) sum += lanes[i];
  return sum;
}

#endif
