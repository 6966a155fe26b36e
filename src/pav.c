/* Blocks lie on a stack as means, so no sum can overflow or swamp another block's values.
 *
 * On noisy data the stack's branches are unpredictable. Violators may be pooled in any order, so
 * each chunk of rows is first shortened by branch-free sweeps that pool every falling run. Those
 * use sums, and so run only on chunks whose products can neither overflow nor underflow. */
#include "pav.h"

#include "interrupt.h"

#include <math.h>
#include <stdbool.h>

enum { CHUNK = 512, SHORT_ENOUGH = 8 };

typedef struct {
  double *means;
  PavBlock *blocks;
  ptrdiff_t size;
} Stack;

typedef struct {
  double sum[CHUNK], weight[CHUNK];
  int end[CHUNK];
} Runs;

static inline void push(Stack *stack, double mean, double weight, ptrdiff_t end) {
  ptrdiff_t top = stack->size;
  while (top > 0 && stack->means[top - 1] >= mean) {
    top--;
    mean = pooled_mean(stack->means[top], stack->blocks[top].weight, mean, weight);
    weight += stack->blocks[top].weight;
  }
  stack->means[top] = mean;
  stack->blocks[top] = (PavBlock){weight, end};
  stack->size = top + 1;
}

static void push_rows(Stack *stack, const double *y, const double *weights, ptrdiff_t start,
                      ptrdiff_t end) {
  for (ptrdiff_t i = start; i < end; i++) {
    const double weight = weights ? weights[i] : 1;
    if (weight > 0) {
      push(stack, y[i], weight, i + 1);
    } else if (stack->size > 0) {
      stack->blocks[stack->size - 1].end = i + 1;
    }
  }
}

/* Multiplying by a looked-up 0 or 1 restarts a sum without a branch. */
static const double carry[2] = {1, 0};

/* The first sweep. Returns the number of runs, or 0 if sums are not safe for these rows. */
static int sweep_rows(const double *y, int n, Runs *runs) {
  double sum = 0, previous = y[0], size = 0;
  int last = 0;
  for (int i = 0; i < n; i++) {
    const int rises = y[i] > previous;
    previous = y[i];
    size += fabs(previous);
    last += rises;
    sum = sum * carry[rises] + previous;
    runs->sum[last] = sum;
    runs->end[last] = i + 1;
  }
  for (int i = 0, first = 0; i <= last; first = runs->end[i++]) {
    runs->weight[i] = runs->end[i] - first;
  }
  return size < 1e300 ? last + 1 : 0;
}

static int sweep_weighted_rows(const double *y, const double *weights, int n, Runs *runs) {
  double sum = 0, weight = 0, previous = y[0], size = 0;
  int last = 0, tiny = 0;
  for (int i = 0; i < n; i++) {
    const int rises = y[i] > previous;
    previous = y[i];
    size += fabs(previous) + weights[i];
    tiny |= (weights[i] < 1e-50) | ((fabs(previous) < 1e-200) & (fabs(previous) > 0));
    last += rises;
    sum = sum * carry[rises] + previous * weights[i];
    weight = weight * carry[rises] + weights[i];
    runs->sum[last] = sum;
    runs->weight[last] = weight;
    runs->end[last] = i + 1;
  }
  return size < 1e100 && !tiny ? last + 1 : 0;
}

static int sweep_runs(Runs *runs, int n) {
  double sum = runs->sum[0], weight = runs->weight[0];
  double previous_sum = sum, previous_weight = weight;
  int last = 0;
  for (int i = 1; i < n; i++) {
    const int rises = runs->sum[i] * previous_weight > previous_sum * runs->weight[i];
    previous_sum = runs->sum[i];
    previous_weight = runs->weight[i];
    last += rises;
    sum = sum * carry[rises] + previous_sum;
    weight = weight * carry[rises] + previous_weight;
    runs->sum[last] = sum;
    runs->weight[last] = weight;
    runs->end[last] = runs->end[i];
  }
  return last + 1;
}

/* Returns whether the sweeps did enough to be worth trying on the next chunk. */
static bool push_chunk(Stack *stack, const double *y, const double *weights, ptrdiff_t start,
                       int n) {
  Runs runs;
  runs.end[0] = 0;
  const double *rows = y + start;
  int count =
      weights ? sweep_weighted_rows(rows, weights + start, n, &runs) : sweep_rows(rows, n, &runs);
  if (count == 0) push_rows(stack, y, weights, start, start + n);
  for (int before = n; count > SHORT_ENOUGH && 8 * count < 7 * before;) {
    before = count;
    count = sweep_runs(&runs, count);
  }
  for (int run = 0, first = 0; run < count; first = runs.end[run++]) {
    /* A run's mean lies between its last and first values; this keeps equal values exact. */
    const double low = rows[runs.end[run] - 1], high = rows[first];
    double mean = runs.sum[run] / runs.weight[run];
    mean = mean > low ? mean : low;
    push(stack, mean < high ? mean : high, runs.weight[run], start + runs.end[run]);
  }
  return count > 0 && 8 * count < 7 * n;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): `means` is written through the stack. */
ptrdiff_t pav_blocks(const double *y, const double *weights, ptrdiff_t n, double *means,
                     PavBlock *blocks) {
  Stack stack = {means, blocks, 0};
  bool sweeping = true;
  for (ptrdiff_t start = 0; start < n; start += CHUNK) {
    const int length = n - start < CHUNK ? (int)(n - start) : CHUNK;
    if (sweeping || start / CHUNK % 16 == 0) {
      sweeping = push_chunk(&stack, y, weights, start, length);
    } else {
      push_rows(&stack, y, weights, start, start + length);
    }
    allow_interrupt(start / CHUNK);
  }
  return stack.size;
}

static bool is_own_fit(const double *y, const double *weights, ptrdiff_t n) {
  for (ptrdiff_t i = 0; i < n; i++) {
    if ((i > 0 && y[i] < y[i - 1]) || (weights && weights[i] == 0)) return false;
  }
  return true;
}

void pav_fit(const double *y, const double *weights, ptrdiff_t n, double *fitted,
             PavBlock *scratch) {
  if (is_own_fit(y, weights, n)) {
    for (ptrdiff_t i = 0; i < n; i++) fitted[i] = y[i];
    return;
  }
  /* From the last block back, so that each mean is read before its place is written. */
  for (ptrdiff_t block = pav_blocks(y, weights, n, fitted, scratch) - 1; block >= 0; block--) {
    const double mean = fitted[block];
    const ptrdiff_t end = scratch[block].end;
    for (ptrdiff_t i = block > 0 ? scratch[block - 1].end : 0; i < end; i++) fitted[i] = mean;
  }
}
