/* The normal scale, z = qnorm(u), on which forecasts and maps meet. One double holds both tails,
 * where u itself rounds to 1 beyond z = 8.3. */
#ifndef RECALIBRATE_NORMAL_SCALE_H
#define RECALIBRATE_NORMAL_SCALE_H

#include <Rmath.h>
#include <math.h>
#include <stddef.h>

static inline double log_cdf(double z) { return pnorm(z, 0, 1, 1, 1); }

static inline double log_normal_density(double z) { return -0.5 * z * z - M_LN_SQRT_2PI; }

/* log(exp(a) + exp(b)), also where either is -Inf. */
static inline double log_sum(double a, double b) {
  const double high = fmax(a, b);
  return high == -INFINITY ? high : high + log1p(exp(fmin(a, b) - high));
}

/* A level that went through a map and back may have risen by rounding. Steps look this much lower,
 * so that the quantile at F(y) is y. */
static inline double below_rounding(double z) { return z - 1e-11 * (1 + fabs(z)); }

/* The z whose log lower tail is log_p, to full precision however far out. */
double z_from_log(double log_p);

/* log(Phi(upper) - Phi(lower)), from the smaller tails; -Inf unless lower < upper. */
double log_between(double lower, double upper);

/* The z of (1 - share) Phi(lower) + share Phi(upper), given the logs of share and of 1 - share. */
double z_within(double lower, double upper, double log_share, double log_rest);

/* How many of n sorted values, `stride` apart, are below x, or with `or_equal` at or below it. */
static inline ptrdiff_t count_below(const double *sorted, ptrdiff_t n, ptrdiff_t stride, double x,
                                    int or_equal) {
  ptrdiff_t low = 0;
  while (low < n) {
    const ptrdiff_t middle = low + (n - low) / 2;
    const double value = sorted[middle * stride];
    if (value < x || (or_equal && value == x)) {
      low = middle + 1;
    } else {
      n = middle;
    }
  }
  return low;
}

#endif
