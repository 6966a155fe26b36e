/* Cox's partial likelihood, in strata and with Efron's rule for ties. */
#ifndef RECALIBRATE_HAZARDS_H
#define RECALIBRATE_HAZARDS_H

#include <stddef.h>

/* As from risk_sets() in R/kind-survival-hazards.R. Rows are in order of stratum and time. Each of
 * the `failures` is row at[j], counted from 1, and gives one of Efron's terms. Those of a tie are
 * neighbours. */
typedef struct {
  const double *x, *weights, *left, *term_weights;
  const int *strata, *at, *tie;
  ptrdiff_t n, failures;
  int columns;
} cox_rows;

/* Minus the log likelihood, with its derivatives. For each row: its relative `risk`, its `scores`,
 * and the `slopes` of its cumulative hazard in the coefficients. All start as zeros. */
typedef struct {
  double *value, *gradient, *hessian, *risk, *scores, *slopes;
} cox_state;

/* `work` starts as n + 6 * (columns + 1) zeros. */
void hazard_loss(const cox_rows *rows, const double *beta, double *work, const cox_state *state);

#endif
