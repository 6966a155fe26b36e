#include "online_classes.h"

#include <R_ext/Utils.h>
#include <stdbool.h>
#include <string.h>

enum { POOLS = 3 };

typedef struct {
  const schedule *plan;
  const class_task *task;
  blend mix;
  ptrdiff_t work; /* since the last chance to interrupt */
} class_state;

static double logistic(double x) { return 1 / (1 + exp(-x)); }

/* What the regressions see. An exact 0 or 1 becomes the last logit that a double tells from 1, and
 * those past 8 are damped, or a few of them would decide the slope. */
static double damped_logit(const class_state *s, ptrdiff_t i, ptrdiff_t column) {
  const double x = clamp(s->task->logit[i + column * s->plan->n], -37, 37);
  return fabs(x) > 8 ? copysign(8 + log1p(fabs(x) - 8), x) : x;
}

static logistic_pool *find_pool(const class_state *s, ptrdiff_t i, ptrdiff_t column, int kind) {
  if (kind == 0) return s->task->pools;
  return &s->task->pools[1 + column + (kind == 1 ? 0 : s->plan->series[i] * s->task->classes)];
}

/* Each expert's probability of the class. */
static double *find_record(const class_state *s, ptrdiff_t i, ptrdiff_t column) {
  return &s->task->records[((s->plan->slot[i] - 1) * s->task->classes + column) * MAX_EXPERTS];
}

static void start_classes(void *state) {
  class_state *s = state;
  memset(s->task->pools, 0, (size_t)(1 + s->task->classes) * sizeof(logistic_pool));
  /* Each of the other 18 experts starts with about 1 in 200. */
  blend_start(&s->mix, MAX_EXPERTS, 0.9);
}

static void issue_classes(void *state, ptrdiff_t i) {
  class_state *s = state;
  const class_task *task = s->task;
  double sums[MAX_EXPERTS] = {0};
  for (ptrdiff_t column = 0; column < task->classes; column++) {
    double *p = find_record(s, i, column);
    const double x = damped_logit(s, i, column);
    p[0] = logistic(task->logit[i + column * s->plan->n]);
    for (int kind = 0; kind < POOLS; kind++) {
      const logistic_expert *experts = find_pool(s, i, column, kind)->experts;
      for (int h = 0; h < MEMORIES; h++) {
        const double logit = x + experts[h].intercept + experts[h].slope * x;
        p[1 + kind * MEMORIES + h] = logistic(fmax(logit, -100));
      }
    }
    for (int k = 0; k < MAX_EXPERTS; k++) sums[k] += p[k];
  }
  for (ptrdiff_t column = 0; column < task->classes; column++) {
    double *p = find_record(s, i, column), blended = 0;
    for (int k = 0; k < MAX_EXPERTS; k++) {
      p[k] /= sums[k];
      blended += s->mix.weight[k] * p[k];
    }
    task->p[i + column * s->plan->n] = blended;
  }
  s->work += task->classes;
  if (s->work > 100000) {
    s->work = 0;
    R_CheckUserInterrupt();
  }
}

static void add_outcome(logistic_pool *own, const batch *known, double x, double y) {
  const bool later = own->batch != known->number;
  own->batch = known->number;
  for (int h = 0; h < MEMORIES; h++) {
    logistic_expert *e = &own->experts[h];
    const double kept = later ? memory_decay[h] : 1;
    const double change = e->intercept + e->slope * x, p = logistic(x + change);
    /* The floor keeps a confident miss from moving the logit by more than 4. */
    const double weight = fmax(p * (1 - p), fabs(y - p) / 4), response = weight * change + y - p;
    e->curvature[0] = kept * e->curvature[0] + weight;
    e->curvature[1] = kept * e->curvature[1] + weight * x;
    e->curvature[2] = kept * e->curvature[2] + weight * x * x;
    e->target[0] = kept * e->target[0] + response;
    e->target[1] = kept * e->target[1] + response * x;
  }
}

/* Both coefficients have a standard normal prior, which keeps the short memories
 * from chasing single outcomes. */
static void solve_pool(logistic_pool *own, const batch *known) {
  if (own->solved == known->number) return;
  own->solved = known->number;
  for (int h = 0; h < MEMORIES; h++) {
    logistic_expert *e = &own->experts[h];
    const double a = e->curvature[0] + 1, b = e->curvature[1], c = e->curvature[2] + 1;
    e->slope = (a * e->target[1] - b * e->target[0]) / (a * c - b * b);
    e->intercept = (e->target[0] - b * e->slope) / a;
  }
}

static void credit_experts(class_state *s, ptrdiff_t i) {
  const ptrdiff_t column = s->task->y[i] - 1;
  const double *p = find_record(s, i, column), blended = s->task->p[i + column * s->plan->n];
  /* Without the limit, one confident miss would drown all later evidence. */
  for (int k = 0; k < MAX_EXPERTS; k++) s->mix.gain[k] += fmin(p[k] / blended, 20) - 1;
}

/* All of a batch's rows meet the same coefficients, so their order does not matter. */
static void absorb_classes(void *state, const batch *known) {
  class_state *s = state;
  const class_task *task = s->task;
  for (ptrdiff_t j = 0; j < known->size; j++) {
    const ptrdiff_t i = known->rows[j] - 1;
    credit_experts(s, i);
    for (ptrdiff_t column = 0; column < task->classes; column++) {
      const double x = damped_logit(s, i, column);
      for (int kind = 0; kind < POOLS; kind++) {
        add_outcome(find_pool(s, i, column, kind), known, x, task->y[i] == column + 1);
      }
    }
  }
  for (ptrdiff_t j = 0; j < known->size; j++) {
    for (ptrdiff_t column = 0; column < task->classes; column++) {
      for (int kind = 0; kind < POOLS; kind++) {
        solve_pool(find_pool(s, known->rows[j] - 1, column, kind), known);
      }
    }
  }
  blend_update(&s->mix, known);
}

void follow_classes(const schedule *plan, const class_task *task) {
  class_state state = {.plan = plan, .task = task};
  walk_schedule(plan, &(learner){start_classes, issue_classes, absorb_classes}, &state);
}
