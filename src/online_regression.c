#include "online_regression.h"
#include "map_linear.h"

/* Nothing counts for more than this many units, so that a wild value is soon forgotten. */
static const double widest_error = 8;

/* The size of spread plus error, over the spread, for a right normal forecast. */
static const double size_per_spread = 1 + M_SQRT_2dPI;

typedef struct {
  const schedule *plan;
  const regression_task *task;
  follower location, scale;
  double below[SHAPE_KNOTS], rows, design_effects, shape[SHAPE_KNOTS];
} regression_state;

/* The normal counts as 50 independent rows: tails that rest on fewer do more harm than good. */
static void update_shape(regression_state *s) {
  const double prior = s->rows > 0 ? 50 * s->design_effects / s->rows : 1;
  for (int k = 0; k < SHAPE_KNOTS; k++) {
    const double below = s->below[k] + prior * pnorm(s->task->knots[k], 0, 1, 1, 0);
    s->shape[k] = qnorm(below / (s->rows + prior), 0, 1, 1, 0);
  }
}

static void start_regression(void *state) {
  regression_state *s = state;
  *s = (regression_state){.plan = s->plan, .task = s->task};
  follower_start(&s->location, MAX_EXTRAS);
  follower_start(&s->scale, 0);
  update_shape(s);
}

/* Limited so that its square is finite. */
static double in_spans(const regression_series *series, double distance) {
  return clamp(distance / series->span, -1e100, 1e100);
}

/* A ridge regression of the error on the centre, which fades far from the centres seen. */
static double regress_error(const regression_series *series, int h, double centre, double unit) {
  if (series->span == 0) return 0;
  const double rows = series->x.count[h], mean = series->x.sum[h] / rows;
  const double gap = in_spans(series, centre - series->origin) - mean;
  const double ridge = fmax(in_spans(series, unit), 1e-100);
  const double covariance = series->x_error.sum[h] - mean * series->error.sum[h];
  const double variance = fmax(series->x_squared.sum[h] - mean * series->x.sum[h], 0);
  const double trend = gap * covariance / (variance + 4 * gap * gap + ridge * ridge);
  return clamp(series->error.sum[h] / (rows + 0.25) + trend, -widest_error, widest_error);
}

static void issue_regression(void *state, ptrdiff_t i) {
  const regression_state *s = state;
  const regression_task *task = s->task;
  const regression_series *series = &task->series[s->plan->series[i] - 1];
  regression_record *record = &task->records[s->plan->slot[i] - 1];
  for (int k = 0; k < SHAPE_KNOTS; k++) task->shape[i + k * s->plan->n] = s->shape[k];
  /* The forecast's own spread counts as one more size, unless it never had any. */
  const double own = size_per_spread * task->spread[i], usual = series->unit.value;
  const double unit = own > 0 ? usual + (own - usual) / (series->unit.weight + 1) : usual;
  task->unit[i] = unit;
  task->location[i] = task->centre[i];
  if (unit == 0) return;
  double *extras = record->location.experts + FIRST_EXTRA;
  extras[0] = regress_error(series, MEMORY_64, task->centre[i], unit);
  extras[1] = regress_error(series, MEMORY_ALL, task->centre[i], unit);
  task->location[i] += unit * follower_issue(&s->location, &series->error, 0, &record->location);
  follower_issue(&s->scale, &series->deviation, task->spread[i] / unit, &record->scale);
  /* Errors that never vary must not squeeze a forecast into a point. */
  record->scale.value = fmax(record->scale.value, 1e-4);
  task->scale[i] = unit * record->scale.value;
}

/* The outcome's error, in units. One that is censored or rounded is spread over its interval as the
 * regression itself expected, which makes the learning an EM algorithm. */
static points find_error(const regression_state *s, const regression_record *record, ptrdiff_t i) {
  const regression_task *task = s->task;
  const double location = record->location.value, scale = record->scale.value;
  const double lower = (task->lower[i] - task->centre[i]) / task->unit[i];
  const double upper = (task->upper[i] - task->centre[i]) / task->unit[i];
  points error = {1, {lower}};
  if (lower < upper) {
    const knots e = {task->knots, 1}, z = {task->shape + i, s->plan->n};
    error = spread_interval(join_knots(e, z, SHAPE_KNOTS, (lower - location) / scale, NULL),
                            join_knots(e, z, SHAPE_KNOTS, (upper - location) / scale, NULL));
    for (int k = 0; k < error.count; k++) {
      const double expected = location + scale * join_knots(z, e, SHAPE_KNOTS, error.at[k], NULL);
      error.at[k] = clamp(expected, lower, upper);
    }
  }
  for (int k = 0; k < error.count; k++) {
    error.at[k] = clamp(error.at[k], -widest_error, widest_error);
  }
  return error;
}

static void learn_shape(regression_state *s, const regression_record *record, const points *error) {
  s->rows++;
  for (int k = 0; k < SHAPE_KNOTS; k++) {
    const double edge = record->location.value + record->scale.value * s->task->knots[k];
    int below = 0;
    for (int j = 0; j < error->count; j++) below += error->at[j] <= edge;
    s->below[k] += (double)below / error->count;
  }
}

static void learn_error(regression_state *s, const batch *known, ptrdiff_t i) {
  const regression_task *task = s->task;
  regression_series *series = &task->series[s->plan->series[i] - 1];
  const regression_record *record = &task->records[s->plan->slot[i] - 1];
  const points error = find_error(s, record, i);
  follower_absorb(&s->location, &series->error, known, &record->location, points_mean(&error));
  follower_absorb(&s->scale, &series->deviation, known, &record->scale,
                  points_scale(&error, record->location.value));
  if (series->span == 0) {
    series->origin = task->centre[i];
    series->span = task->unit[i];
  }
  const double x = in_spans(series, task->centre[i] - series->origin);
  pool_add(&series->x, known, x);
  pool_add(&series->x_squared, known, x * x);
  pool_add(&series->x_error, known, x * points_mean(&error));
  /* Rows that overlap, or share a date, are worth less than independent ones. They count alike
   * all the same, since a row's own wait may depend on its outcome. */
  s->design_effects += s->plan->overlap[i] * sqrt((double)known->size);
  learn_shape(s, record, &error);
}

/* A running mean of the batches' mean sizes, which are clipped. It starts as the median of the
 * first few, since there is nothing yet to clip those by. */
static void update_unit(running_unit *unit) {
  const double size = unit->batch_sum > 0 ? unit->batch_sum / unit->batch_rows : 0;
  unit->batch_sum = unit->batch_rows = 0;
  if (size == 0) return;
  unit->weight = memory_decay[MEMORY_64] * unit->weight + 1;
  if (unit->seen < FIRST_SIZES) {
    int k = unit->seen++;
    for (; k > 0 && unit->first[k - 1] > size; k--) unit->first[k] = unit->first[k - 1];
    unit->first[k] = size;
    unit->value = unit->first[(unit->seen - 1) / 2];
  } else {
    unit->value += (fmin(size, widest_error * unit->value) - unit->value) / unit->weight;
  }
}

static void absorb_regression(void *state, const batch *known) {
  regression_state *s = state;
  const regression_task *task = s->task;
  for (ptrdiff_t j = 0; j < known->size; j++) {
    const ptrdiff_t i = known->rows[j] - 1;
    double miss = fabs(clamp(task->centre[i], task->lower[i], task->upper[i]) - task->centre[i]);
    if (task->unit[i] > 0) {
      learn_error(s, known, i);
      miss = fmin(miss, widest_error * task->unit[i]);
    }
    running_unit *unit = &task->series[s->plan->series[i] - 1].unit;
    unit->batch_sum += task->spread[i] + miss;
    unit->batch_rows++;
  }
  for (ptrdiff_t j = 0; j < known->size; j++) {
    update_unit(&task->series[s->plan->series[known->rows[j] - 1] - 1].unit);
  }
  blend_update(&s->location.mix, known);
  blend_update(&s->scale.mix, known);
  update_shape(s);
}

void follow_regression(const schedule *plan, const regression_task *task) {
  regression_state state = {.plan = plan, .task = task};
  walk_schedule(plan, &(learner){start_regression, issue_regression, absorb_regression}, &state);
}

typedef struct {
  const schedule *plan;
  const quantile_task *task;
  blend mix;
} quantile_state;

static void start_quantiles(void *state) {
  blend_start(&((quantile_state *)state)->mix, 2, PINBALL_PRIOR);
}

static void issue_quantiles(void *state, ptrdiff_t i) {
  const quantile_state *s = state;
  for (int k = 0; k < 2; k++) s->task->weights[i + k * s->plan->n] = s->mix.weight[k];
}

static void credit_quantile(quantile_state *s, ptrdiff_t i, int level) {
  const quantile_task *task = s->task;
  const ptrdiff_t n = s->plan->n;
  const double first = task->parts[0][i + level * n], second = task->parts[1][i + level * n];
  const double blended = task->weights[i] * first + task->weights[i + n] * second;
  /* Beyond a bound, the weights make no difference. */
  if (blended < task->lowest[i] || blended > task->highest[i]) return;
  const double gradient =
      share_below(task->lower[i], task->upper[i], blended) - task->levels[level];
  const double gap = clamp((second - first) / task->unit[i], -widest_error, widest_error);
  s->mix.gain[0] += gradient * gap * task->weights[i + n];
  s->mix.gain[1] -= gradient * gap * task->weights[i];
}

static void absorb_quantiles(void *state, const batch *known) {
  quantile_state *s = state;
  for (ptrdiff_t j = 0; j < known->size; j++) {
    const ptrdiff_t i = known->rows[j] - 1;
    if (s->task->unit[i] == 0) continue;
    for (int level = 0; level < s->task->level_count; level++) credit_quantile(s, i, level);
  }
  blend_update(&s->mix, known);
}

void blend_quantiles(const schedule *plan, const quantile_task *task) {
  quantile_state state = {.plan = plan, .task = task};
  walk_schedule(plan, &(learner){start_quantiles, issue_quantiles, absorb_quantiles}, &state);
}
