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
  if (kind->z && !forecast->mixing) {
    double a[MAX_PARAMETERS] = {0};
    component(forecast, 0, a);
    return kind->z(y, a);
  }
  if (kind->support == COUNT) y = left ? ceil(y) - 1 : floor(y);
  if (kind->support == POINT && left) y = nextafter(y, -INFINITY);
  const double below = mixture_log_tail(forecast, y, 1);
  return below < -0.1 ? z_from_log(below) : -z_from_log(mixture_log_tail(forecast, y, 0));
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

static double search_counts(const mixture *forecast, double z, double start) {
  double low = start - 1, high = start, step = 1;
  if (mixture_z(forecast, start, false) >= z) {
    while (low >= 0 && mixture_z(forecast, low, false) >= z) {
      high = low;
      low = fmax(low - step, -1);
      step *= 2;
    }
  } else {
    do {
      low = high;
      high += step;
      step *= 2;
    } while (mixture_z(forecast, high, false) < z);
  }
  for (;;) {
    const double middle = floor(low / 2 + high / 2);
    if (!(middle > low && middle < high)) return high;
    *(mixture_z(forecast, middle, false) >= z ? &high : &low) = middle;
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
