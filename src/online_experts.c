#include "online_experts.h"
#include "normal_scale.h"

#include <stdbool.h>

/* Half-lives of 1, 4, 16, 64 and 256 batches, and no forgetting. */
const double memory_decay[MEMORIES] = {
    0.5, 0.8408964152537145, 0.9576032806985737, 0.9892280131939755, 0.9972960560854701, 1};

void pool_add(pool *sums, const batch *known, double value) {
  const bool later = sums->batch != known->number;
  sums->batch = known->number;
  for (int h = 0; h < MEMORIES; h++) {
    const double kept = later ? memory_decay[h] : 1;
    sums->sum[h] = kept * sums->sum[h] + value;
    sums->count[h] = kept * sums->count[h] + 1;
  }
}

/* The weights ignore the gains' scale, so without this the rounding error between experts that
 * agree would move them as much as evidence does. */
static const double least_variance = 1e-14;

static void set_weights(blend *mix, double overlap) {
  double sum = 0;
  for (int k = 0; k < mix->count; k++) {
    const double variance = clamp(mix->variance[k], mix->bound[k] / overlap, mix->bound[k]);
    const double t = mix->total[k] / sqrt(variance + least_variance);
    const double prior = k == 0 ? mix->first_prior : (1 - mix->first_prior) / (mix->count - 1);
    /* The limit keeps every weight positive. */
    mix->weight[k] = prior * exp(2 * clamp(t, -100, 100));
    sum += mix->weight[k];
  }
  for (int k = 0; k < mix->count; k++) mix->weight[k] /= sum;
}

void blend_start(blend *mix, int count, double first_prior) {
  *mix = (blend){.count = count, .first_prior = first_prior};
  set_weights(mix, 1);
}

/* Gains that overlap in time err together. At worst that multiplies their variance by the overlap,
 * which is the `bound`. Taking that for granted would learn nothing from a long queue of unrelated
 * rows, so `variance` measures it, from each gain's products with those of about four overlaps. */
void blend_update(blend *mix, const batch *known) {
  /* A half-life of 1,024 batches: less makes the weights noisy, and none is slow to recover. */
  const double kept = 0.9993233275026507;
  const double reach = 4 * (known->overlap - 1), linked = reach / (reach + 1);
  for (int k = 0; k < mix->count; k++) {
    const double gain = mix->gain[k], earlier = linked * mix->recent[k];
    mix->total[k] = kept * mix->total[k] + gain;
    mix->bound[k] = kept * kept * mix->bound[k] + known->overlap * gain * gain;
    mix->variance[k] = kept * kept * mix->variance[k] + gain * (gain + 2 * kept * earlier);
    mix->recent[k] = kept * earlier + gain;
    mix->gain[k] = 0;
  }
  set_weights(mix, known->overlap);
}

void follower_start(follower *follow, int extras) {
  follow->group = (pool){0};
  blend_start(&follow->mix, FIRST_EXTRA + extras, 0.5);
}

double follower_issue(const follower *follow, const pool *series, double fallback, guess *next) {
  const pool *pools[] = {&follow->group, series};
  next->experts[0] = fallback;
  for (int p = 0; p < 2; p++) {
    /* Each mean leans, by a quarter of a row, on the next longer one or on the default. */
    double mean = fallback;
    for (int h = MEMORIES - 1; h >= 0; h--) {
      mean = (pools[p]->sum[h] + mean / 4) / (pools[p]->count[h] + 0.25);
      next->experts[1 + p * MEMORIES + h] = mean;
    }
  }
  next->value = 0;
  for (int k = 0; k < follow->mix.count; k++) {
    next->value += follow->mix.weight[k] * next->experts[k];
  }
  return next->value;
}

void follower_absorb(follower *follow, pool *series, const batch *known, const guess *issued,
                     double value) {
  for (int k = 0; k < follow->mix.count; k++) {
    follow->mix.gain[k] += (issued->value - value) * (issued->value - issued->experts[k]);
  }
  pool_add(&follow->group, known, value);
  pool_add(series, known, value);
}

points spread_interval(double lower, double upper) {
  if (!(lower < upper)) return (points){1, {lower}};
  points outcome = {.count = MAX_POINTS};
  for (int j = 0; j < MAX_POINTS; j++) {
    const double share = (j + 0.5) / MAX_POINTS;
    outcome.at[j] = z_within(lower, upper, log(share), log1p(-share));
  }
  return outcome;
}

double points_mean(const points *outcome) {
  double sum = 0;
  for (int j = 0; j < outcome->count; j++) sum += outcome->at[j];
  return sum / outcome->count;
}

double points_scale(const points *outcome, double centre) {
  double sum = 0;
  for (int j = 0; j < outcome->count; j++) sum += fabs(outcome->at[j] - centre);
  return sum / outcome->count / M_SQRT_2dPI;
}
