/* Learning through time. One walk visits the forecasts in the order of issue and, before each, lets
 * a learner absorb the outcomes known by then. A learner reads an outcome nowhere else. */
#ifndef RECALIBRATE_ONLINE_H
#define RECALIBRATE_ONLINE_H

#include <math.h>
#include <stddef.h>

/* Rows, series and slots are counted from 1, as in R. A batch is the rows of a group that are
 * absorbed together. */
typedef struct {
  ptrdiff_t n, batches;
  const int *issue;     /* the n rows, by group and time of issue */
  const int *ready;     /* for each of those, how many batches come before it */
  const int *group;     /* and its group */
  const int *absorb;    /* the rows of the batches, in order */
  const int *batch_end; /* for each batch, how many of those rows it and earlier ones hold */
  const int *overlap;   /* by row: the times of issue that pass while its outcome is awaited */
  const int *series;    /* by row; no two groups share one */
  const int *date_rows; /* by row: how many of its group were issued with it */
  const int *slot;      /* by row: where a learner's record of it waits for the outcome */
  int series_count, slot_count;
} schedule;

typedef struct {
  const int *rows;
  ptrdiff_t size, number; /* the number is positive, and rises from batch to batch */
  double overlap;         /* the largest among the rows */
} batch;

typedef struct {
  void (*start_group)(void *state);
  void (*issue)(void *state, ptrdiff_t row); /* counted from 0 */
  void (*absorb)(void *state, const batch *known);
} learner;

/* Gives each row a slot that is its own from issue to absorption, so that memory follows the number
 * of outcomes awaited at once. `slot` and `spare` have room for n. Returns the number of slots. */
int assign_slots(const schedule *plan, int *slot, int *spare);

void walk_schedule(const schedule *plan, const learner *method, void *state);

/* NaN becomes `low`. */
static inline double clamp(double x, double low, double high) {
  return x > low ? (x < high ? x : high) : low;
}

/* The share of an even spread from `lower` to `upper` that lies below x. A tie counts half. */
static inline double share_below(double lower, double upper, double x) {
  if (lower < upper) return clamp((x - lower) / (upper - lower), 0, 1);
  return lower == x ? 0.5 : lower < x;
}

#endif
