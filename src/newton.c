#define USE_FC_LEN_T
#include "newton.h"
#include "lanes.h"

#include <R_ext/Lapack.h>
#include <R_ext/Memory.h>
#include <math.h>
#include <stdbool.h>

static bool all_finite(const double *x, ptrdiff_t n) {
  for (ptrdiff_t i = 0; i < n; i++) {
    if (!isfinite(x[i])) return false;
  }
  return true;
}

/* False, with nothing solved, unless the Hessian is clearly positive. */
static bool solve_by_cholesky(const double *hessian, int size, int count, double *root, double *x) {
  int failed = 0;
  memcpy(root, hessian, sizeof(double) * size * size);
  F77_CALL(dpotrf)("U", &size, root, &size, &failed FCONE);
  for (ptrdiff_t j = 0; j < (ptrdiff_t)size * size && !failed; j += size + 1) {
    failed = !(root[j] * root[j] > 1e-8 * hessian[j] + 1e-100);
  }
  if (!failed) F77_CALL(dpotrs)("U", &size, &count, root, &size, x, &size, &failed FCONE);
  return !failed;
}

static void solve_by_eigenvalues(const double *hessian, int size, int count, double *work,
                                 double *x) {
  const ptrdiff_t n = size;
  double *vectors = work, *scale = vectors + n * n, *values = scale + n, *along = values + n;
  for (ptrdiff_t j = 0; j < n; j++) scale[j] = 1 / sqrt(larger(fabs(hessian[j * n + j]), 1e-100));
  for (ptrdiff_t i = 0; i < n * n; i++) {
    vectors[i] = smaller(larger(hessian[i] * scale[i / n] * scale[i % n], -1e100), 1e100);
  }
  const int spare = 3 * size;
  int failed = 0;
  F77_CALL(dsyev)("V", "L", &size, vectors, &size, values, along, &spare, &failed FCONE FCONE);
  for (double *column = x; column < x + n * count; column += n) {
    for (ptrdiff_t j = 0; j < n; j++) {
      along[j] = failed ? NAN : 0;
      for (ptrdiff_t i = 0; i < n; i++) along[j] += vectors[j * n + i] * column[i] * scale[i];
      along[j] /= larger(fabs(values[j]), 1e-12);
    }
    for (ptrdiff_t i = 0; i < n; i++) {
      column[i] = 0;
      for (ptrdiff_t j = 0; j < n; j++) column[i] += scale[i] * vectors[j * n + i] * along[j];
    }
  }
}

void descent_steps(const double *hessian, int size, int count, double *work, double *gradients) {
  if (size == 0) return;
  if (!solve_by_cholesky(hessian, size, count, work, gradients)) {
    solve_by_eigenvalues(hessian, size, count, work, gradients);
  }
  for (ptrdiff_t i = 0; i < (ptrdiff_t)size * count; i++) gradients[i] = -gradients[i];
}

typedef struct {
  double value, *gradient, *hessian;
} State;

/* Is the whole state finite? */
static bool visit(const Objective *objective, const double *theta, State *state) {
  const ptrdiff_t n = objective->size;
  state->value = objective->evaluate(objective->context, theta, state->gradient, state->hessian);
  return isfinite(state->value) && all_finite(state->gradient, n) &&
         all_finite(state->hessian, n * n);
}

/* Moves `theta` by the longest of the quartered steps that is not uphill, if there is one. */
static bool backtrack(const Objective *objective, const double *step, double *trial, double *theta,
                      State *state) {
  const double most = state->value + 1e-13 * fabs(state->value);
  for (int quarterings = 0; quarterings < 16; quarterings++) {
    for (int j = 0; j < objective->size; j++)
      trial[j] = theta[j] + ldexp(step[j], -2 * quarterings);
    if (visit(objective, trial, state) && state->value <= most) {
      for (int j = 0; j < objective->size; j++) theta[j] = trial[j];
      return true;
    }
  }
  visit(objective, theta, state);
  return false;
}

double newton(const Objective *objective, double tolerance, int max_steps, double *theta) {
  const ptrdiff_t n = objective->size;
  double *step = (double *)R_alloc(n * (n + 3) + descent_work(objective->size), sizeof(double));
  double *trial = step + n;
  State state = {0, trial + n, trial + 2 * n};
  if (!visit(objective, theta, &state)) return state.value;
  for (int i = 0; i < max_steps; i++) {
    for (ptrdiff_t j = 0; j < n; j++) step[j] = state.gradient[j];
    descent_steps(state.hessian, objective->size, 1, state.hessian + n * n, step);
    double gain = 0;
    for (ptrdiff_t j = 0; j < n; j++) gain -= step[j] * state.gradient[j];
    if (!backtrack(objective, step, trial, theta, &state)) break;
    if (gain < tolerance + 1e-14 * fabs(state.value)) break;
  }
  return state.value;
}
