#include "online_pits.h"
#include "normal_scale.h"
#include "pav.h"

/* Further out, a PIT says more about the forecast's tail than about the outcome. */
static const double widest_z = 4;

/* The share of a PIT's probability below z. */
static double pit_below(double lower, double upper, double z) {
  if (z <= lower || z >= upper) return lower == upper ? share_below(lower, upper, z) : z >= upper;
  return clamp(exp(log_between(lower, z) - log_between(lower, upper)), 0, 1);
}

typedef struct {
  const schedule *plan;
  const pit_task *task;
  follower shift, stretch, width;
  blend mix;
} pit_state;

static void start_pits(void *state) {
  pit_state *s = state;
  follower_start(&s->shift, 0);
  follower_start(&s->stretch, 0);
  follower_start(&s->width, 0);
  blend_start(&s->mix, PIT_EXPERTS, PINBALL_PRIOR);
}

static void issue_pit(void *state, ptrdiff_t i) {
  const pit_state *s = state;
  const pit_task *task = s->task;
  const pit_series *series = &task->series[s->plan->series[i] - 1];
  pit_record *record = &task->records[s->plan->slot[i] - 1];
  const double *weight = s->mix.weight;
  task->shift[i] = weight[1] * follower_issue(&s->shift, &series->shift, 0, &record->shift);
  const double stretch =
      weight[0] + weight[1] * follower_issue(&s->stretch, &series->stretch, 1, &record->stretch) +
      weight[2] * follower_issue(&s->width, &series->width, 1, &record->width);
  /* PITs that never vary must not squeeze a forecast into a point. */
  task->stretch[i] = fmax(stretch, 1e-3);
}

static void credit_maps(pit_state *s, const pit_record *record, ptrdiff_t i) {
  const pit_task *task = s->task;
  for (int j = 0; j < task->level_count; j++) {
    const double z = qnorm(task->levels[j], 0, 1, 1, 0);
    const double experts[PIT_EXPERTS] = {z, record->shift.value + record->stretch.value * z,
                                         record->width.value * z};
    const double blended = task->shift[i] + task->stretch[i] * z;
    const double covered =
        fabs(blended) > widest_z ? blended > 0 : pit_below(task->lower[i], task->upper[i], blended);
    for (int k = 0; k < PIT_EXPERTS; k++) {
      s->mix.gain[k] += (covered - task->levels[j]) * (blended - experts[k]);
    }
  }
}

static void absorb_pits(void *state, const batch *known) {
  pit_state *s = state;
  const pit_task *task = s->task;
  for (ptrdiff_t j = 0; j < known->size; j++) {
    const ptrdiff_t i = known->rows[j] - 1;
    pit_series *series = &task->series[s->plan->series[i] - 1];
    const pit_record *record = &task->records[s->plan->slot[i] - 1];
    points z = spread_interval(task->lower[i], task->upper[i]);
    for (int k = 0; k < z.count; k++) z.at[k] = clamp(z.at[k], -widest_z, widest_z);
    follower_absorb(&s->shift, &series->shift, known, &record->shift, points_mean(&z));
    follower_absorb(&s->stretch, &series->stretch, known, &record->stretch,
                    points_scale(&z, record->shift.value));
    follower_absorb(&s->width, &series->width, known, &record->width, points_scale(&z, 0));
    credit_maps(s, record, i);
  }
  blend_update(&s->shift.mix, known);
  blend_update(&s->stretch.mix, known);
  blend_update(&s->width.mix, known);
  blend_update(&s->mix, known);
}

void follow_pits(const schedule *plan, const pit_task *task) {
  pit_state state = {.plan = plan, .task = task};
  walk_schedule(plan, &(learner){start_pits, issue_pit, absorb_pits}, &state);
}

typedef struct {
  const schedule *plan;
  const tracker_task *task;
  double step[MAX_TRACKED], moved[MAX_TRACKED], knots[MAX_TRACKED];
} tracker_state;

static void start_tracker(void *state) {
  tracker_state *s = state;
  for (int j = 0; j < s->task->level_count; j++) {
    const double z = qnorm(s->task->levels[j], 0, 1, 1, 0);
    s->moved[j] = s->knots[j] = z;
    /* After T dates, coverage is off by offset / (step T): under 2 points in 3,000 dates for the
     * worst errors tried. Larger steps cost more accuracy. Tails see few misses, so need more. */
    s->step[j] = 0.025 * exp(z * z / 4);
  }
}

static void issue_tracked(void *state, ptrdiff_t i) {
  const tracker_state *s = state;
  for (int j = 0; j < s->task->level_count; j++) s->task->knots[i + j * s->plan->n] = s->knots[j];
}

static void absorb_tracked(void *state, const batch *known) {
  tracker_state *s = state;
  const tracker_task *task = s->task;
  for (ptrdiff_t k = 0; k < known->size; k++) {
    const ptrdiff_t i = known->rows[k] - 1;
    /* An outcome that comes alone, because it is late, counts no more than the rest of its date. */
    const double weight = 1 / fmax((double)known->size, s->plan->date_rows[i]);
    for (int j = 0; j < task->level_count; j++) {
      const double knot = task->knots[i + j * s->plan->n];
      const double covered = pit_below(task->lower[i], task->upper[i], knot);
      s->moved[j] += s->step[j] * weight * (task->levels[j] - covered);
    }
  }
  PavBlock scratch[MAX_TRACKED];
  pav_fit(s->moved, NULL, task->level_count, s->knots, scratch);
  /* Pooled knots are parted by a hair, so that the forecast keeps a density. */
  for (int j = 1; j < task->level_count; j++) {
    s->knots[j] = fmax(s->knots[j], s->knots[j - 1] + 1e-6);
  }
}

void track_levels(const schedule *plan, const tracker_task *task) {
  tracker_state state = {.plan = plan, .task = task};
  walk_schedule(plan, &(learner){start_tracker, issue_tracked, absorb_tracked}, &state);
}
