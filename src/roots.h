/* The search for the last point where a non-decreasing function is at most 0: false position in
 * Anderson and Bjorck's form, with a halving every third step if it is slow. */
#ifndef RECALIBRATE_ROOTS_H
#define RECALIBRATE_ROOTS_H

#include <stdbool.h>

/* Side 0 is the low end. `damped` is its `value`, scaled down each time that the other end moves
 * again. `moved` is the side that moved last, or -1. */
typedef struct {
  double end[2], value[2], damped[2];
  double tolerance, margin, least_step;
  int moved;
} bracket;

/* The tolerance is relative to 1 + |root|. */
bracket start_bracket(double low, double high, double f_low, double f_high, double tolerance);
bool is_open(const bracket *root);
/* The point to try at this step, counted from 1. */
double next_guess(bracket *root, int step);
void narrow_bracket(bracket *root, double guess, double value);
/* Where the line between the ends crosses 0, or the low end if it does not. */
double interpolate_root(const bracket *root);

#endif
