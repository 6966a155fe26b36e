#include "online.h"
#include "interrupt.h"

int assign_slots(const schedule *plan, int *slot, int *spare) {
  /* Rows that are never absorbed share slot 1. */
  for (ptrdiff_t i = 0; i < plan->n; i++) slot[i] = 1;
  const ptrdiff_t absorbed = plan->batches > 0 ? plan->batch_end[plan->batches - 1] : 0;
  for (ptrdiff_t j = 0; j < absorbed; j++) slot[plan->absorb[j] - 1] = 0;
  int count = 1, spares = 0;
  for (ptrdiff_t i = 0, j = 0; i < plan->n; i++) {
    const ptrdiff_t end = plan->ready[i] > 0 ? plan->batch_end[plan->ready[i] - 1] : 0;
    for (; j < end; j++) spare[spares++] = slot[plan->absorb[j] - 1];
    int *own = &slot[plan->issue[i] - 1];
    if (*own == 0) *own = spares > 0 ? spare[--spares] : ++count;
  }
  return count;
}

static batch find_batch(const schedule *plan, ptrdiff_t index) {
  const ptrdiff_t start = index > 0 ? plan->batch_end[index - 1] : 0;
  batch known = {plan->absorb + start, plan->batch_end[index] - start, index + 1, 1};
  for (ptrdiff_t j = 0; j < known.size; j++) {
    known.overlap = fmax(known.overlap, plan->overlap[known.rows[j] - 1]);
  }
  return known;
}

void walk_schedule(const schedule *plan, const learner *method, void *state) {
  for (ptrdiff_t i = 0, next = 0; i < plan->n; i++) {
    allow_interrupt(i);
    if (i == 0 || plan->group[i] != plan->group[i - 1]) method->start_group(state);
    for (; next < plan->ready[i]; next++) {
      const batch known = find_batch(plan, next);
      method->absorb(state, &known);
    }
    method->issue(state, plan->issue[i] - 1);
  }
}
