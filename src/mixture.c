/* Evaluates a mixture, of which a plain family is the case of one component. Quantiles without a
 * closed form are found by searching the distribution function, so the two always agree. */
#include "family.h"
#include "normal_scale.h"

#include <float.h>
#include <stdint.h>
#include <string.h>

/* Fills `a` with component k's parameters, and returns its weight. */
static double component(const mixture *forecast, ptrdiff_t k, double *a) {
  for (int i = 0; i < forecast->family->parameters; i++) {
    a[i] = forecast->parameter[i][k * forecast->stride];
  }
  return forecast->mixing ? forecast->mixing[k * forecast->stride] : 1;
}

static double mixture_log_tail(const mixture *forecast, double y, int lower_tail) {
  double a[MAX_PARAMETERS] = {0}, total = -INFINITY;
  for (ptrdiff_t k = 0; k < forecast->components; k++) {
    const double weight = component(forecast, k, a);
    double tail = forecast->family->log_tail(y, a, lower_tail);
    /* R's tails give NaN where y is too large for them. */
    if (isnan(tail)) tail = (y > 0) == lower_tail ? 0 : -INFINITY;
    if (!forecast->mixing) return tail;
    total = log_sum(total, log(weight) + tail);
  }
  return fmin(total, 0);
}

double mixture_z(const mixture *forecast, double y, bool left) {
  const family *kind = forecast->family;
  if (isinf(y)) return y;
  double a[MAX_PARAMETERS] = {0};
  if (!forecast->mixing) component(forecast, 0, a);
  if (kind->z && !forecast->mixing) return kind->z(y, a);
  if (kind->support == COUNT) y = left ? ceil(y) - 1 : floor(y);
  if (kind->support == POINT && left) y = nextafter(y, -INFINITY);
  /* A count's tails are slow, so the upper is tried first where it is likely to be the one used. */
  if (kind->support == COUNT && !forecast->mixing && y >= kind->quantile(1.5, a)) {
    const double above = mixture_log_tail(forecast, y, 0);
    if (above < -2.4) return -z_from_log(above);
  }
  const double below = mixture_log_tail(forecast, y, 1);
  return below < -0.1 ? z_from_log(below) : -z_from_log(mixture_log_tail(forecast, y, 0));
}

double mixture_cdf(const mixture *forecast, double y) {
  return exp(mixture_log_tail(forecast, forecast->family->support == COUNT ? floor(y) : y, 1));
}

double mixture_log_density(const mixture *forecast, double y) {
  double a[MAX_PARAMETERS] = {0}, total = -INFINITY;
  if (isinf(y)) return total;
  for (ptrdiff_t k = 0; k < forecast->components; k++) {
    const double weight = component(forecast, k, a);
    const double density = forecast->family->log_density(y, a);
    if (weight == 0 || isnan(density)) continue;
    if (!forecast->mixing || density == INFINITY) return density;
    total = log_sum(total, log(weight) + density);
  }
  return total;
}

/* Halves the number of doubles between two, so that 64 halvings reach any one of them. */
static double middle_double(double low, double high) {
  if (low < 0 && high > 0) return 0;
  const double ends[] = {fabs(low), fabs(high)};
  uint64_t bits[2];
  memcpy(bits, ends, sizeof bits);
  const uint64_t half = (bits[0] + bits[1]) / 2;
  double middle = 0;
  memcpy(&middle, &half, sizeof middle);
  return high > 0 ? middle : -middle;
}

/* The first y in (low, high] that reaches z: false position, with a halving every third step. */
static double search_between(const mixture *forecast, double z, double low, double high) {
  const bool smooth = forecast->family->support == CONTINUOUS;
  double short_by = z - mixture_z(forecast, low, false);
  double past_by = mixture_z(forecast, high, false) - z;
  if (!(short_by > 0)) return low;
  int last_side = 0;
  for (int step = 1; step < 200; step++) {
    double y = low + (high - low) * (short_by / (short_by + past_by));
    if (!smooth || step % 3 == 0 || !(y > low && y < high)) y = middle_double(low, high);
    if (!(y > low && y < high)) break;
    const double gap = mixture_z(forecast, y, false) - z;
    if (smooth && fabs(gap) < 2e-15 * (1 + fabs(z))) return y;
    const int side = gap < 0 ? -1 : 1;
    if (side < 0) {
      low = y;
      short_by = -gap;
      if (side == last_side) past_by /= 2;
    } else {
      high = y;
      past_by = gap;
      if (side == last_side) short_by /= 2;
    }
    last_side = side;
  }
  return high;
}

/* The first count that reaches z. On the normal scale the distribution function is nearly straight,
 * so secants take few steps. Where they fail, the search gallops and then halves. */
static double search_counts(const mixture *forecast, double z, double start) {
  double low = -1, high = INFINITY, k = start, last = NAN, last_z = NAN, stride = 1;
  for (int step = 0;; step++) {
    const double reached = mixture_z(forecast, k, false);
    *(reached >= z ? &high : &low) = k;
    const double middle = floor(low / 2 + high / 2);
    if (high < INFINITY && !(middle > low && middle < high)) return high;
    double next = ceil(k + (z - reached) * ((k - last) / (reached - last_z)));
    next = next == high ? high - 1 : next <= low ? low + 1 : next;
    if (step > 8 || isinf(last_z) || !(next > low && next < fmin(high, 16 * (k + 1)))) {
      stride = fmax(stride, k * DBL_EPSILON);
      next = reached >= z ? fmax(k - stride, middle) : fmin(k + stride, middle);
      stride *= 4;
    }
    if (isinf(next)) return next;
    last = k;
    last_z = reached;
    k = next;
  }
}

double mixture_quantile(const mixture *forecast, double z) {
  const family *kind = forecast->family;
  double a[MAX_PARAMETERS] = {0}, low = INFINITY, high = -INFINITY;
  bool trusted = true;
  for (ptrdiff_t k = 0; k < forecast->components; k++) {
    if (component(forecast, k, a) == 0) continue;
    const double y = kind->quantile(z, a);
    low = y < low ? y : low;
    high = y > high ? y : high;
    trusted = trusted && !isnan(y) && (!kind->trusted || kind->trusted(z, a));
  }
  if (isinf(z)) return z < 0 ? low : high;
  if (trusted && low == high) return low;
  if (kind->support == COUNT) return search_counts(forecast, below_rounding(z), low);
  if (kind->support == POINT) z = below_rounding(z);
  if (!trusted) {
    const double gap = mixture_z(forecast, low, false) - z;
    if (low == high && fabs(gap) < 1e-13 * (1 + fabs(z))) return low;
    if (!(gap < 0)) low = kind->quantile(-INFINITY, a);
    if (!(mixture_z(forecast, high, false) >= z)) high = kind->quantile(INFINITY, a);
  }
  const double y = search_between(forecast, z, low, high);
  return y == -DBL_MAX ? -INFINITY : y;
}
