#include "lanes.h"

/* log(2), split so that its first part times an exponent is exact. */
#define LOG2_HIGH 0x1.62e42feep-1
#define LOG2_LOW 0x1.a39ef35793c76p-33

/* exp(x) = 2^k exp(r) with |r| <= log(2) / 2, and exp(r) is its (6, 6) Pade approximant. */
ALSO_WIDE void exp_lanes(double *x) {
  for (int i = 0; i < LANES; i++) x[i] = x[i] > -700 ? x[i] : -700;
  for (int i = 0; i < LANES; i++) {
    /* Adding 1.5 * 2^52 rounds to a whole number, which the low bits then hold. */
    const uint64_t rounded = to_bits(x[i] * 0x1.71547652b82fep0 + 0x1.8p52);
    const double k = from_bits(rounded) - 0x1.8p52;
    const double r = x[i] - k * LOG2_HIGH - k * LOG2_LOW, s = r * r;
    const double even = 665280 + s * (75600 + s * (840 + s));
    const double odd = r * (332640 + s * (10080 + s * 42));
    x[i] = from_bits(to_bits((even + odd) / (even - odd)) + (rounded << 52));
  }
}

/* x = 2^k m with m within a factor sqrt(2) of 1, and log(m) = 2 atanh(r), r = (m - 1) / (m + 1),
 * by its series. Scaling by 2^54 first makes subnormal numbers normal. */
ALSO_WIDE void log_lanes(double *x) {
  const uint64_t root_half = UINT64_C(0x3FE6A09E667F3BCD), one = UINT64_C(0x3FF) << 52;
  for (int i = 0; i < LANES; i++) {
    const uint64_t bits = to_bits(x[i] * 0x1p54) + (one - root_half);
    const double k = from_bits(bits >> 52 | UINT64_C(0x433) << 52) - (0x1p52 + 1023 + 54);
    const double m = from_bits((bits & ((UINT64_C(1) << 52) - 1)) + root_half);
    const double r = (m - 1) / (m + 1), s = r * r, s2 = s * s, s4 = s2 * s2;
    const double first = 2.0 / 3 + s * (2.0 / 5) + s2 * (2.0 / 7 + s * (2.0 / 9));
    const double second = 2.0 / 11 + s * (2.0 / 13) + s2 * (2.0 / 15 + s * (2.0 / 17));
    const double series = first + s4 * (second + s4 * (2.0 / 19));
    x[i] = k * LOG2_HIGH + (r * (2 + s * series) + k * LOG2_LOW);
  }
}
