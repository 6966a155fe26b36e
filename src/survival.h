/* Outcomes at a horizon under right censoring. */
#ifndef RECALIBRATE_SURVIVAL_H
#define RECALIBRATE_SURVIVAL_H

#include <stdbool.h>
#include <stddef.h>

/* `order` counts from 1 and sorts the rows by time. At tied times the event in question comes
 * first, then others that `ended` the follow-up, then censorings. `weights` may be NULL. */
typedef struct {
  const int *order, *ended;
  const double *time, *weights;
  double horizon;
  ptrdiff_t n;
} FollowUp;

static inline double follow_weight(const FollowUp *rows, ptrdiff_t row) {
  return rows->weights ? rows->weights[row] : 1;
}

/* Zeroed working space for one stratum. */
typedef struct {
  double beyond, at_horizon, at_risk, inverse;
} CensoringStratum;

/* Writes to `censoring` 0 for a row that is censored by the horizon, and otherwise 1 over Kaplan
 * and Meier's chance of staying uncensored until its outcome is known, within its stratum. Rows
 * censored at the horizon itself count as known if they outweigh those followed beyond it.
 * `strata` counts from 1, or is NULL for one stratum. */
void censoring_weights(const FollowUp *rows, const int *strata, CensoringStratum *work,
                       double *censoring);

/* Each row's value of the influence function of the weighted mean of censoring * x, plus that
 * mean, for one stratum. `at_risk` is working space for n numbers. */
void censoring_pseudo_values(const FollowUp *rows, const double *censoring, const double *x,
                             double *at_risk, double *values);

enum { HAZARD_COLUMNS = 2 };

/* Cox's regression of the hazard of `event` up to the horizon on the n by `columns` matrix `x`.
 * Rows that ended otherwise stay at risk as Fine and Gray have it, by the ratio of the `censoring`
 * weights. Ties follow Efron; if `counted`, a weight stands for as many tied events. */
typedef struct {
  FollowUp rows;
  const int *event;
  const double *censoring, *x;
  int columns;
  bool counted;
} HazardRows;

/* Sums over Efron's terms at one time. With S the risk set's total risk and m its mean x, each
 * term adds its step in the baseline times (1, 1 / S, -m) to `steps`, and the same times the
 * fraction of the tied events that have left to `left`. `own` is the terms' mean of (1 / S, -m). */
typedef struct {
  double steps[HAZARD_COLUMNS + 2], left[HAZARD_COLUMNS + 2], own[HAZARD_COLUMNS + 1];
  double censoring;
} HazardTime;

/* Minus the log partial likelihood. Its derivatives are added to `gradient` and `hessian`. `risk`
 * gets n numbers. `times`, unless NULL, gets an entry for each time of an event, the last first;
 * then `*count` is their number, and all their `steps` are added to `baseline`. */
double hazard_loss(const HazardRows *data, const double *beta, double *gradient, double *hessian,
                   double *baseline, double *risk, HazardTime *times, ptrdiff_t *count);

/* From the `risk` and the `count` `times` of hazard_loss(), an n by (columns + 1) matrix: each
 * row's residual for the baseline, and its score residuals. */
void hazard_residuals(const HazardRows *data, const double *risk, const HazardTime *times,
                      ptrdiff_t count, double *residuals);

#endif
