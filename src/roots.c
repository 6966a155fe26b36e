#include "roots.h"
#include "lanes.h"

#include <math.h>

bracket start_bracket(double low, double high, double f_low, double f_high, double tolerance) {
  if (f_high <= 0) low = high;
  const double margin = tolerance * (1 + smaller(fabs(low), fabs(high)));
  return (bracket){{low, high}, {f_low, f_high}, {f_low, f_high}, tolerance, margin, margin, -1};
}

static bool holds_root(const bracket *root) { return root->value[0] <= 0 && root->value[1] > 0; }

bool is_open(const bracket *root) {
  const double enough = 2 * larger(root->margin, root->tolerance * fabs(root->end[0]));
  return holds_root(root) && root->end[1] - root->end[0] > enough;
}

double next_guess(bracket *root, int step) {
  const double width = root->end[1] - root->end[0], rise = root->damped[1] - root->damped[0];
  double share = -root->damped[0] / rise;
  /* Rounding may flatten the function beside its root, so steps that hug an end grow until they
   * cross. */
  const double edge = smaller(root->least_step / width, 0.5);
  root->least_step = root->margin + (share < edge || share > 1 - edge ? 64 * root->least_step : 0);
  if ((step > 7 && step % 3 == 0) || !isfinite(rise) || isnan(share)) share = 0.5;
  return root->end[0] + smaller(larger(share, edge), 1 - edge) * width;
}

void narrow_bracket(bracket *root, double guess, double value) {
  const int side = value > 0;
  if (side == root->moved) {
    const double damping = 1 - value / root->value[side];
    root->damped[1 - side] *= damping > 0 ? damping : 0.5;
  }
  root->end[side] = guess;
  root->value[side] = root->damped[side] = value;
  root->moved = side;
}

double interpolate_root(const bracket *root) {
  const double share = root->value[0] / (root->value[0] - root->value[1]);
  return root->end[0] + (holds_root(root) && share > 0 ? share * (root->end[1] - root->end[0]) : 0);
}
