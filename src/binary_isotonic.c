/* Isotonic regression of 0/1 outcomes on unsorted x, which sorts only the rows that matter.
 *
 * The fit is the slope of the greatest convex minorant of the path of (weight, events) through the
 * rows in order of x. Rows are summed in buckets, whose ends are points of that path, so their
 * minorant lies above the true one. Inside a bucket the path is lowest if all non-events come
 * first. Unless that corner dips under the buckets' minorant, no block ends inside the bucket, and
 * it counts as one row. The few other buckets are opened and treated in the same way, and the
 * smallest are sorted. Rows pooled within any stretch of x stay pooled in the whole fit. */
#include "binary.h"
#include "buckets.h"
#include "interrupt.h"
#include "random.h"

#include <R_ext/Memory.h>
#include <math.h>

enum { FEW_ROWS = 64, ROWS_A_BUCKET = 24, SAMPLE = 8192, BATCH = 256 };

typedef struct {
  Block *blocks;
  ptrdiff_t size, room;
  double unit;
} Stack;

typedef struct {
  Block rows;
  ptrdiff_t count;
} Bucket;

static double block_weight(const Block *block) { return block->weight[0] + block->weight[1]; }

/* Compares odds, which unlike shares stay exact near 1. */
static bool violates(const Block *left, const Block *right) {
  const double first = left->weight[1] * right->weight[0];
  const double second = right->weight[1] * left->weight[0];
  if (first + second > 1e-290) return first >= second;
  return left->weight[1] / block_weight(left) >= right->weight[1] / block_weight(right);
}

static void absorb(Block *left, const Block *right) {
  left->high = right->high;
  left->sum += right->sum;
  left->weight[0] += right->weight[0];
  left->weight[1] += right->weight[1];
}

static void push(Stack *stack, const Block *block) {
  if (!(block_weight(block) > 0)) return;
  if (stack->size == stack->room) {
    Block *grown = (Block *)R_alloc((size_t)(stack->room *= 2), sizeof(Block));
    stack->blocks = memcpy(grown, stack->blocks, (size_t)stack->size * sizeof(Block));
  }
  Block *top = stack->blocks + stack->size;
  for (*top = *block; top > stack->blocks && violates(top - 1, top); top--) absorb(top - 1, top);
  stack->size = top - stack->blocks + 1;
}

static void push_few(Stack *stack, const Rows *rows) {
  const int n = (int)rows->n;
  /* A row's place is the number of rows below it, so ties share one, and nothing branches. */
  Block sorted[FEW_ROWS];
  memset(sorted, 0, (size_t)n * sizeof(Block));
  for (int i = 0; i < n; i++) {
    const double x = rows->x[i], weight = row_weight(rows, i);
    int place = 0;
    for (int j = 0; j < n; j++) place += rows->x[j] < x;
    sorted[place].low = sorted[place].high = x;
    sorted[place].sum += x * stack->unit * weight;
    sorted[place].weight[rows->y[i] & 1] += weight;
  }
  for (int i = 0; i < n; i++) push(stack, sorted + i);
}

/* Only the first call may use a sample: later ones must part their least and greatest x. */
static Buckets choose_buckets(const Rows *rows, bool first_call) {
  const ptrdiff_t wanted = rows->n / ROWS_A_BUCKET + 8;
  if (!first_call || rows->n <= SAMPLE) return make_buckets(rows->x, rows->n, wanted);
  double *sample = (double *)R_alloc(SAMPLE, sizeof(double));
  uint64_t state = random_state(3);
  for (int i = 0; i < SAMPLE; i++) {
    sample[i] = rows->x[(ptrdiff_t)(random_uniform(&state) * (double)(rows->n - 1))];
  }
  return make_buckets(sample, SAMPLE, wanted);
}

/* Finding a batch's buckets first lets the cache misses that follow overlap. */
static int find_batch(const Buckets *map, const Rows *rows, ptrdiff_t start, uint32_t *found) {
  const Buckets local = *map;
  const int n = rows->n - start < BATCH ? (int)(rows->n - start) : BATCH;
  const double *x = rows->x + start;
  for (int i = 0; i < n; i++) found[i] = find_bucket(&local, x[i]);
  allow_interrupt(start / BATCH);
  return n;
}

static Bucket *fill_buckets(const Buckets *map, const Rows *rows, double unit) {
  Bucket *buckets = (Bucket *)R_alloc((size_t)map->count, sizeof(Bucket));
  for (ptrdiff_t b = 0; b < map->count; b++) {
    buckets[b] = (Bucket){{INFINITY, -INFINITY, 0, {0, 0}}, 0};
  }
  const Rows r = *rows;
  uint32_t found[BATCH];
  for (ptrdiff_t start = 0; start < r.n; start += BATCH) {
    const int n = find_batch(map, rows, start, found);
    for (int i = 0; i < n; i++) {
      const double x = r.x[start + i], weight = row_weight(&r, start + i);
      Bucket *bucket = buckets + found[i];
      bucket->rows.low = smaller(bucket->rows.low, x);
      bucket->rows.high = larger(bucket->rows.high, x);
      bucket->rows.sum += x * unit * weight;
      bucket->rows.weight[r.y[start + i] & 1] += weight;
      bucket->count++;
    }
  }
  return buckets;
}

static bool is_mixed(const Block *rows) {
  return rows->low < rows->high && rows->weight[0] > 0 && rows->weight[1] > 0;
}

/* Marks the buckets in which a block may end. */
static bool *mark_open(const Bucket *buckets, ptrdiff_t count, double unit) {
  Stack hull = {(Block *)R_alloc(FEW_ROWS, sizeof(Block)), 0, FEW_ROWS, unit};
  for (ptrdiff_t b = 0; b < count; b++) push(&hull, &buckets[b].rows);
  bool *open = (bool *)R_alloc((size_t)count, sizeof(bool));
  ptrdiff_t b = 0;
  for (const Block *block = hull.blocks; block < hull.blocks + hull.size; block++) {
    const double rise = block->weight[0] / block_weight(block);
    const double fall = block->weight[1] / block_weight(block);
    double up = 0, down = 0; /* the path stands up - down above the minorant */
    for (; b < count && (buckets[b].count == 0 || buckets[b].rows.high <= block->high); b++) {
      const Block *rows = &buckets[b].rows;
      down += rows->weight[0] * fall;
      open[b] = is_mixed(rows) && up <= down * (1 + 1e-9);
      up += rows->weight[1] * rise;
    }
  }
  while (b < count) open[b++] = false;
  return open;
}

/* Copies the open buckets' rows, bucket by bucket. Each such bucket's `count` becomes its end. */
static Rows gather_open(const Buckets *map, const Rows *rows, Bucket *buckets, const bool *open) {
  ptrdiff_t total = 0;
  for (ptrdiff_t b = 0; b < map->count; b++) {
    if (!open[b]) continue;
    const ptrdiff_t count = buckets[b].count;
    buckets[b].count = total;
    total += count;
  }
  double *x = (double *)R_alloc((size_t)total, sizeof(double));
  double *weights = rows->weights ? (double *)R_alloc((size_t)total, sizeof(double)) : NULL;
  int *y = (int *)R_alloc((size_t)total, sizeof(int));
  uint32_t found[BATCH];
  int chosen[BATCH];
  for (ptrdiff_t start = 0; total > 0 && start < rows->n; start += BATCH) {
    const int n = find_batch(map, rows, start, found);
    int count = 0;
    for (int i = 0; i < n; i++) {
      chosen[count] = i;
      count += open[found[i]];
    }
    for (int i = 0; i < count; i++) {
      const ptrdiff_t from = start + chosen[i], to = buckets[found[chosen[i]]].count++;
      x[to] = rows->x[from];
      y[to] = rows->y[from];
      if (weights) weights[to] = rows->weights[from];
    }
  }
  return (Rows){x, y, weights, total};
}

/* NOLINTNEXTLINE(misc-no-recursion): each level narrows the range of the 64-bit keys. */
static void push_rows(Stack *stack, const Rows *rows, bool first_call) {
  if (rows->n <= FEW_ROWS) {
    push_few(stack, rows);
    return;
  }
  const Buckets map = choose_buckets(rows, first_call);
  Bucket *buckets = fill_buckets(&map, rows, stack->unit);
  const bool *open = mark_open(buckets, map.count, stack->unit);
  const Rows gathered = gather_open(&map, rows, buckets, open);
  ptrdiff_t start = 0;
  for (ptrdiff_t b = 0; b < map.count; b++) {
    if (open[b]) {
      const Rows inner = {gathered.x + start, gathered.y + start,
                          gathered.weights ? gathered.weights + start : NULL,
                          buckets[b].count - start};
      push_rows(stack, &inner, false);
      start = buckets[b].count;
    } else {
      push(stack, &buckets[b].rows);
    }
  }
}

const Block *isotonic_blocks(const Rows *rows, double unit, ptrdiff_t *count) {
  Stack stack = {(Block *)R_alloc(FEW_ROWS, sizeof(Block)), 0, FEW_ROWS, unit};
  push_rows(&stack, rows, true);
  *count = stack.size;
  return stack.blocks;
}
