/* Binomial draws from the private generator, for null distributions and for splitting counts. */
#include "binary.h"
#include "interrupt.h"
#include "random.h"

#include <Rmath.h>
#include <math.h>

/* Inverts the distribution function term by term, from `mass`, the chance of 0. */
static double small_binomial(double u, double size, double odds, double mass) {
  double count = 0;
  while (u > mass && count < size && mass > 0) {
    u -= mass;
    count++;
    mass *= odds * (size - count + 1) / count;
  }
  return count;
}

/* The normal quantile with its correction for skewness (Cornish and Fisher). */
static double large_binomial(double u, double size, double p) {
  const double z = Rf_qnorm5(u, 0, 1, 1, 0);
  const double count = size * p + sqrt(size * p * (1 - p)) * z + (1 - 2 * p) * (z * z - 1) / 6;
  return smaller(larger(floor(count + 0.5), 0), size);
}

void draw_binomials(const double *size, const double *p, int n, int draws, int stream,
                    double *counts) {
  uint64_t state = random_state((uint64_t)stream);
  for (int i = 0; i < n; i++) {
    const double rare = smaller(p[i], 1 - p[i]), none = exp(size[i] * log1p(-rare));
    for (ptrdiff_t draw = 0; draw < draws; draw++) {
      const double u = random_uniform(&state);
      const double count = size[i] * rare < 12 ? small_binomial(u, size[i], rare / (1 - rare), none)
                                               : large_binomial(u, size[i], rare);
      counts[draw * n + i] = p[i] > 0.5 ? size[i] - count : count;
    }
    allow_interrupt(i);
  }
}
