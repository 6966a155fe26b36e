/* The learner for classifiers: a blend of probabilities under log loss. Besides the classifier's
 * own, the experts are logistic regressions of each class against the rest, renormalised. They take
 * a Newton step at every batch, for each memory in each of three pools: all of a group's classes
 * together, each class in the group, and each class in the series. */
#ifndef RECALIBRATE_ONLINE_CLASSES_H
#define RECALIBRATE_ONLINE_CLASSES_H

#include "online_experts.h"

/* The logit x becomes x + intercept + slope * x. `curvature` (11, 12, 22) and `target` are the
 * discounted normal equations of the working response. */
typedef struct {
  double intercept, slope, curvature[3], target[2];
} logistic_expert;

typedef struct {
  ptrdiff_t batch, solved;
  logistic_expert experts[MEMORIES];
} logistic_pool;

/* `logit` and `p` have a row for each forecast and a column for each class, and `y` is a column,
 * from 1. `pools` is zeroed, with 1 + classes * (1 + series). `records` holds MAX_EXPERTS numbers
 * for each class of each slot. */
typedef struct {
  const double *logit;
  const int *y;
  ptrdiff_t classes;
  double *p, *records;
  logistic_pool *pools;
} class_task;

void follow_classes(const schedule *plan, const class_task *task);

#endif
