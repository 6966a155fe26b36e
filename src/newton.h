/* Damped Newton minimisation, for the small smooth problems that the fits pose. */
#ifndef RECALIBRATE_NEWTON_H
#define RECALIBRATE_NEWTON_H

#include <stddef.h>

/* `evaluate` returns the value at `theta`, and where that is finite fills in the derivatives. */
typedef struct {
  int size;
  double (*evaluate)(void *context, const double *theta, double *gradient, double *hessian);
  void *context;
} Objective;

/* Moves `theta` until a step promises to gain less than `tolerance`, and returns the value there.
 * The last evaluation is at that point. Memory is from R_alloc(). */
double newton(const Objective *objective, double tolerance, int max_steps, double *theta);

/* How many doubles of `work` descent_steps() needs. */
static inline size_t descent_work(int size) { return (size_t)size * (size + 6) + 1; }

/* Replaces each of `count` gradients by Newton's step. Curvatures are made positive, so that the
 * step goes downhill from a saddle too. */
void descent_steps(const double *hessian, int size, int count, double *work, double *gradients);

#endif
