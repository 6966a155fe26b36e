#include "integrals.h"
#include "normal_scale.h"

int gauss_panel(double from, double to, bool pinball, gauss_node *node) {
  static const double offset[3][3] = {{0},
                                      {-0.57735026918962576, 0.57735026918962576},
                                      {-0.7745966692414834, 0, 0.7745966692414834}};
  static const double weight[3][3] = {{2}, {1, 1}, {5.0 / 9, 8.0 / 9, 5.0 / 9}};
  const double half = (to - from) / 2;
  if (!(half > 1e-9)) return 0;
  /* Narrow panels give the CRPS five digits with fewer nodes. */
  const int n = !pinball || half > 0.06 ? 3 : half > 0.005 ? 2 : 1;
  for (int i = 0; node && i < n; i++) {
    const double z = from + half * (1 + offset[n - 1][i]);
    const double mass = half * weight[n - 1][i] * exp(log_normal_density(z));
    const double tail = pinball ? erfc(fabs(z) * M_SQRT1_2) : 0;
    node[i] = !pinball ? (gauss_node){z, mass, mass}
              : z > 0  ? (gauss_node){z, mass * tail, mass * (tail - 2)}
                       : (gauss_node){z, mass * (2 - tail), -mass * tail};
  }
  return n;
}

/* The sum of first + i * step, or of its square, for i from 0 to n - 1. */
static double progression(double first, double step, double n, bool squared) {
  if (!(n > 0)) return 0;
  const double mean = first + step * (n - 1) / 2, range = step * n;
  return n * (squared ? mean * mean + (range * range - step * step) / 12 : mean);
}

/* The terms of the counts in [from, to), where F(from + 0.5) is u and rises by `step` a count. The
 * count that holds the origin is shared between the two sides. */
static double count_terms(const count_sum *sum, double from, double to, double u, double step) {
  const double split = floor(sum->origin), share = sum->origin - split;
  if (to <= split) return progression(-u, -step, to - from, sum->squared);
  if (from > split) return progression(1 - u, -step, to - from, sum->squared);
  const double at = u + (split - from) * step;
  return progression(-u, -step, split - from, sum->squared) +
         share * progression(-at, 0, 1, sum->squared) +
         (1 - share) * progression(1 - at, 0, 1, sum->squared) +
         progression(1 - at - step, -step, to - split - 1, sum->squared);
}

count_sum start_count_sum(double origin, bool squared, double y, double u) {
  const double count = ceil(y - 0.5);
  return (count_sum){origin, y, u, count, fmax(count - origin, 0), squared};
}

void add_count_vertex(count_sum *sum, double y, double u) {
  if (y > sum->count + 0.5) {
    const double from = sum->count, step = (u - sum->u) / (y - sum->y);
    sum->count = ceil(y - 0.5);
    sum->total += count_terms(sum, from, sum->count, sum->u + (from + 0.5 - sum->y) * step,
                              sum->count - from > 1 ? step : 0);
  }
  sum->y = y > sum->y ? y : sum->y;
  sum->u = u;
}

double finish_count_sum(const count_sum *sum) {
  const double beyond = fmax(sum->origin - sum->count, 0);
  return sum->total + (sum->squared ? beyond : -beyond);
}

/* Newton's divided differences of four counts in z. They are no good where the slope changes fast.
 */
static bool fit_cubic(const double *count, const double *z, double *term) {
  for (int i = 0; i < 4; i++) term[i] = count[i];
  for (int order = 1; order < 4; order++) {
    if (order == 2 &&
        !(fmax(term[1], fmax(term[2], term[3])) < 2 * fmin(term[1], fmin(term[2], term[3]))))
      return false;
    for (int i = 3; i >= order; i--) term[i] = (term[i] - term[i - 1]) / (z[i] - z[i - order]);
  }
  return isfinite(term[3] + z[0] + z[3]);
}

double signed_tail(double z) { return copysign(erfc(fabs(z) * M_SQRT1_2) / 2, -z); }

/* The probability between two levels, from their signed tails. */
static double chance_between(double from, double to) {
  return to - from + (!signbit(from) && signbit(to));
}

void spread_quantiles(const double *count, const double *count_z, ptrdiff_t n, const double *z,
                      const double *tail, ptrdiff_t size, double *out, ptrdiff_t stride) {
  for (ptrdiff_t i = 0; i < size;) {
    const ptrdiff_t next = 1 + count_below(count_z + 1, n - 2, 1, z[i], 0);
    const double from = count[next - 1], to = count[next], start = signed_tail(count_z[next - 1]);
    const double chance = chance_between(start, signed_tail(count_z[next]));
    const ptrdiff_t first = next < 2 ? 0 : next + 2 > n ? n - 4 : next - 2;
    double term[4] = {0};
    const bool cubic = to - from > 1 && n >= 4 && fit_cubic(count + first, count_z + first, term);
    do {
      double y = from + (to - from) * (chance_between(start, tail[i]) / chance);
      if (cubic) {
        y = term[3];
        for (int j = 2; j >= 0; j--) y = term[j] + y * (z[i] - count_z[first + j]);
      }
      out[i++ * stride] = (y > to ? to : y > from ? y : from) + 0.5;
    } while (i < size && z[i] <= count_z[next]);
  }
}

void plan_splits(const double *count, const double *count_z, ptrdiff_t n, int pieces,
                 bool only_large, int *added) {
  for (ptrdiff_t i = 0; i < n; i++) {
    const double gap = i + 1 < n ? count[i + 1] - count[i] : 0;
    added[i] = gap > 1 ? (int)fmin(gap, pieces) - 1 : 0;
  }
  if (!only_large || count[n - 1] - count[0] < (double)n) return;
  double spread = 0;
  for (ptrdiff_t i = 1; i < n; i++)
    spread += (count[i] - count[i - 1]) * fabs(signed_tail(count_z[i]));
  for (ptrdiff_t i = 0; i + 1 < n; i++) {
    if (added[i] == 0) continue;
    const double chance = chance_between(signed_tail(count_z[i]), signed_tail(count_z[i + 1]));
    if (!((count[i + 1] - count[i]) * chance > 6e-4 * spread)) added[i] = 0;
  }
}

/* It is variance * 4 / pi times the integral of cos(t)^2 (1 + c sin(t)^2)^-(size + 1) over
 * (0, pi / 2), for c = 4 variance / size. With tan(t) = scale * sinh(x) the integrand is even and
 * smooth on a scale of 1, so the trapezoid rule gives seven digits at this step. */
double count_half_distance(double variance, double size) {
  if (variance == 0) return 0;
  const double step = 0.25, c = 4 * variance / size, growth = exp(step);
  const double scale = 1 / sqrt(1 + 4 * variance + fmax(c, 0));
  double total = 0.5, rise = 1, term = 1;
  for (int i = 0; i < 1000 && term > 1e-8 * total; i++) {
    rise *= growth;
    const double tangent = scale * (rise - 1 / rise) / 2, cosine2 = 1 / (1 + tangent * tangent);
    const double sine2 = tangent * tangent * cosine2;
    const double log_power = isinf(size) ? 4 * variance * sine2 : (size + 1) * log1p(c * sine2);
    term = (rise + 1 / rise) / 2 * cosine2 * cosine2 * exp(-log_power);
    total += term;
  }
  return variance * 4 / M_PI * scale * step * total;
}
