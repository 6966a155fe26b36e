/* The learners that work on the outcome's own scale. Matrices have a row for each forecast. */
#ifndef RECALIBRATE_ONLINE_REGRESSION_H
#define RECALIBRATE_ONLINE_REGRESSION_H

#include "online_experts.h"

enum { SHAPE_KNOTS = 10, FIRST_SIZES = 5 };

/* A series' usual size of spread plus error. In that unit, series can share what they learn. */
typedef struct {
  double value, weight;
  double first[FIRST_SIZES]; /* the first sizes, sorted */
  int seen;
  double batch_sum, batch_rows;
} running_unit;

typedef struct {
  running_unit unit;
  double origin, span; /* x is (centre - origin) / span, fixed by the first row that is absorbed */
  pool error, deviation, x, x_squared, x_error;
} regression_series;

typedef struct {
  guess location, scale;
} regression_record;

/* An outcome is the interval from `lower` to `upper`, which is open-ended on a bound. `series` and
 * `records` are zeroed, with one for each series and slot. */
typedef struct {
  const double *centre, *spread, *lower, *upper, *knots;
  double *location, *scale, *unit, *shape;
  regression_series *series;
  regression_record *records;
} regression_task;

/* Predicts the outcome from the forecast's centre and spread, as location + scale * e, where e is
 * at most each of the SHAPE_KNOTS `knots` with the chance pnorm(shape). A `unit` of 0 means that
 * nothing is known yet of the outcome's size. */
void follow_regression(const schedule *plan, const regression_task *task);

/* Two `parts` hold quantiles at the `levels`. Their blend is censored at `lowest` and `highest`.
 * An outcome is spread evenly from `lower` to `upper`. Rows with a `unit` of 0 teach nothing. */
typedef struct {
  const double *parts[2], *levels, *lower, *upper, *lowest, *highest, *unit;
  int level_count;
  double *weights;
} quantile_task;

/* The `weights` of the two parts, learnt under pinball loss in each row's unit. */
void blend_quantiles(const schedule *plan, const quantile_task *task);

#endif
