#include "idr.h"
#include "normal_scale.h"

static double chance_above(const idr_table *table, ptrdiff_t threshold, double centre) {
  const ptrdiff_t first = table->start[threshold], n = table->start[threshold + 1] - first;
  const double *x = table->centre + first, *chance = table->chance_above + first;
  const ptrdiff_t next = count_below(x, n, 1, centre, 1);
  if (next == 0 || next == n) return chance[next == 0 ? 0 : n - 1];
  const double share = (centre - x[next - 1]) / (x[next] - x[next - 1]);
  return chance[next - 1] + share * (chance[next] - chance[next - 1]);
}

double idr_z(const idr_table *table, double centre, double y, bool left) {
  const ptrdiff_t passed = count_below(table->threshold, table->count, 1, y, !left);
  return passed == 0 ? -INFINITY : qnorm(chance_above(table, passed - 1, centre), 0, 1, 0, 0);
}

double idr_quantile(const idr_table *table, double centre, double z) {
  if (isinf(z)) return z;
  const double allowed = fmin(pnorm(below_rounding(z), 0, 1, 0, 0), 1 - 0x1p-53);
  ptrdiff_t low = 0, high = table->count - 1;
  while (low < high) {
    const ptrdiff_t middle = low + (high - low) / 2;
    if (chance_above(table, middle, centre) <= allowed) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return table->threshold[low];
}

static double within(double x, double lower, double upper) {
  return x < lower ? lower : x > upper ? upper : x;
}

double idr_area(const idr_table *table, double centre, double y, double lower, double upper,
                bool squared) {
  double from = within(table->threshold[0], lower, upper), area = fmax(from - y, 0);
  for (ptrdiff_t t = 1; t < table->count; t++) {
    const double to = within(table->threshold[t], lower, upper), split = within(y, from, to);
    const double above = chance_above(table, t - 1, centre), below = 1 - above;
    area += (to - split) * (squared ? above * above : above) +
            (split - from) * (squared ? below * below : -below);
    from = to;
  }
  return area + (squared ? 1 : -1) * fmax(y - from, 0);
}
