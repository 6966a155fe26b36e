#include "normal_scale.h"

double z_from_log(double log_p) {
  if (!(log_p < -700) || log_p == -INFINITY) return qnorm(log_p, 0, 1, 1, 1);
  /* Before R 4.3, qnorm() loses digits out here. Iterate on the series for Mills's ratio. */
  double x = M_SQRT2 * sqrt(-log_p);
  for (int i = 0; i < 5; i++) {
    const double r = 1 / (x * x);
    const double series = log1p(r * (-1 + r * (3 + r * (-15 + r * 105))));
    x = M_SQRT2 * sqrt(-log_p - log(x) - M_LN_SQRT_2PI + series);
  }
  return -x;
}

double log_between(double lower, double upper) {
  if (!(lower < upper)) return -INFINITY;
  const double width = upper - lower, middle = lower + width / 2;
  if (width * (1 + fabs(middle)) < 1e-4) {
    /* The two tails would cancel, so integrate the density instead. */
    const double bend = (middle * width * middle * width - width * width) / 24;
    return log(width) + log_normal_density(middle) + bend;
  }
  const int mirror = lower > -upper;
  const double near = log_cdf(mirror ? -lower : upper), far = log_cdf(mirror ? -upper : lower);
  return near == -INFINITY ? near : near + log1mexp(near - far);
}

double z_within(double lower, double upper, double log_share, double log_rest) {
  const double below = log_sum(log_rest + log_cdf(lower), log_share + log_cdf(upper));
  const double z =
      below < -M_LN2
          ? z_from_log(below)
          : -z_from_log(log_sum(log_rest + log_cdf(-lower), log_share + log_cdf(-upper)));
  return fmin(fmax(z, lower), upper);
}
