/* One Newton step of a regression with a normal prior, and what MacKay's update needs from it. */
#ifndef RECALIBRATE_RIDGE_H
#define RECALIBRATE_RIDGE_H

/* The elements of t(root) %*% beta are independent beforehand, with these precisions. `root` is
 * lower triangular, with `size` rows. */
typedef struct {
  const double *root, *precision;
  int size;
} ridge_prior;

/* Overwrites `target` with solve(information + the prior's precision, target), and writes those
 * elements' posterior `variances`. `work` has room for size * (size + 1) doubles. */
void solve_ridge(const ridge_prior *prior, const double *information, double *work, double *target,
                 double *variances);

#endif
