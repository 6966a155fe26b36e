/* What the learners are made of. No learning rate is tuned: experts with short and long memories
 * run side by side, and a blend finds out which to believe. Zeroed memory is an empty pool. */
#ifndef RECALIBRATE_ONLINE_EXPERTS_H
#define RECALIBRATE_ONLINE_EXPERTS_H

#include "online.h"

enum { MEMORY_64 = 3, MEMORY_ALL = 5, MEMORIES = 6 };

/* What is left of a sum after one more batch, for each memory. */
extern const double memory_decay[MEMORIES];

/* Discounted sums of values, and counts of them. Time passes only in batches that add to it. */
typedef struct {
  ptrdiff_t batch;
  double sum[MEMORIES], count[MEMORIES];
} pool;

void pool_add(pool *sums, const batch *known, double value);

enum { MAX_EXPERTS = 1 + 3 * MEMORIES };

/* Each expert's weight is its prior times exp(2 t), where t is the sum of its gains over their
 * standard error. A gain is the loss's gradient times (blend - expert). The first expert leaves the
 * forecast alone, and the others share the rest of the prior equally. */
typedef struct {
  int count;
  double first_prior;
  double weight[MAX_EXPERTS], gain[MAX_EXPERTS]; /* the gains of the current batch */
  double total[MAX_EXPERTS], recent[MAX_EXPERTS], variance[MAX_EXPERTS], bound[MAX_EXPERTS];
} blend;

void blend_start(blend *mix, int count, double first_prior);
/* Ends a batch. Its gains are summed before they are squared, so its rows may err together. */
void blend_update(blend *mix, const batch *known);

/* Predicts a value by a blend, under squared loss, of a default, the running means of the group and
 * of the series, and any extra experts. */
typedef struct {
  blend mix;
  pool group;
} follower;

enum { FIRST_EXTRA = 1 + 2 * MEMORIES, MAX_EXTRAS = 2 };

typedef struct {
  double value, experts[FIRST_EXTRA + MAX_EXTRAS];
} guess;

void follower_start(follower *follow, int extras);
/* The caller has put any extras in `next`. */
double follower_issue(const follower *follow, const pool *series, double fallback, guess *next);
void follower_absorb(follower *follow, pool *series, const batch *known, const guess *issued,
                     double value);

/* An outcome, as points: itself, or five that are evenly spread in its interval's probability. */
enum { MAX_POINTS = 5 };

typedef struct {
  int count;
  double at[MAX_POINTS];
} points;

/* On the normal scale. */
points spread_interval(double lower, double upper);
double points_mean(const points *outcome);
/* The mean distance from `centre`, scaled to be the standard deviation of a normal. */
double points_scale(const points *outcome, double centre);

/* The prior of leaving alone under pinball loss: another expert draws level at t of about 2.6.
 * With 0.98, right forecasts 12 steps ahead lose 0.8%. */
#define PINBALL_PRIOR 0.995

#endif
