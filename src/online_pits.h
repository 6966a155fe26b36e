/* The learners that see only PITs: intervals from `lower` to `upper` on the normal scale. */
#ifndef RECALIBRATE_ONLINE_PITS_H
#define RECALIBRATE_ONLINE_PITS_H

#include "online_experts.h"

/* No change; a shift and a stretch; and a stretch alone, which can be learnt where late errors
 * point the wrong way for a shift. */
enum { PIT_EXPERTS = 3 };

typedef struct {
  pool shift, stretch, width;
} pit_series;

typedef struct {
  guess shift, stretch, width;
} pit_record;

/* `series` and `records` are zeroed, with one for each series and slot. */
typedef struct {
  const double *lower, *upper, *levels;
  int level_count;
  double *shift, *stretch;
  pit_series *series;
  pit_record *records;
} pit_task;

/* Predicts each PIT as normal, with a `shift` and a `stretch`: the experts' blend under pinball
 * loss at the `levels`. */
void follow_pits(const schedule *plan, const pit_task *task);

enum { MAX_TRACKED = 32 };

/* `knots` is a matrix with a row for each forecast and a column for each of the rising `levels`. */
typedef struct {
  const double *lower, *upper, *levels;
  int level_count;
  double *knots;
} tracker_task;

/* Multi-level quantile tracking (Ding, Gibbs and Tibshirani 2025) on the normal scale. Each level
 * has an offset, which rises after a miss and falls after a hit. The knots are the offset levels,
 * put in order by isotonic regression; that never changes the offsets themselves. */
void track_levels(const schedule *plan, const tracker_task *task);

#endif
