/* Isotonic regression of 0/1 outcomes on unsorted x, which sorts only the rows that matter.
 *
 * The fit is the slope of the greatest convex minorant of the path of (weight, events) through the
 * rows in order of x. Rows are summed in buckets, whose ends are points of that path, so their
 * minorant lies above the true one. Inside a bucket the path is lowest if all non-events come
 * first. Unless that corner dips under the buckets' minorant, no block ends inside the bucket, and
 * it counts as one row. Counts of the outcomes in its quarters give higher corners, which rule out
 * more. The few other buckets are opened and treated in the same way, and the
 * smallest are sorted. Rows pooled within any stretch of x stay pooled in the whole fit. */
#include "binary.h"
#include "buckets.h"
#include "interrupt.h"
#include "random.h"

#include <R_ext/Memory.h>
#include <math.h>

enum { FEW_ROWS = 64, ROWS_A_BUCKET = 36, SAMPLE = 8192, PARTS = 4 };

typedef struct {
  Block *blocks;
  ptrdiff_t size, room;
  double unit;
} Stack;

/* The path stands `height` above a minorant, and each unit of an outcome's weight moves it by
 * `step`. */
typedef struct {
  double height, step[2];
} Path;

typedef struct {
  union {
    Block rows;
    Path path;
  };
  ptrdiff_t count;
  uint8_t parts[PARTS][2]; /* rows of each outcome, which mean nothing once they overflow */
} Bucket;

static const Block no_rows = {INFINITY, -INFINITY, 0, {0, 0}};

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

/* Rows are pooled up to each point at which the path is not above the minorant. */
static void push_few(Stack *stack, const Rows *rows, Path path) {
  const int n = (int)rows->n;
  double x[FEW_ROWS + 4], sorted[FEW_ROWS], weights[FEW_ROWS][2];
  for (int i = 0; i < n; i++) {
    x[i] = rows->x[i];
    weights[i][0] = weights[i][1] = 0;
  }
  for (int i = n; i < n + 4; i++) x[i] = INFINITY;
  /* A row's place is the number of rows below it, so ties share one, and nothing branches. */
  for (int i = 0; i < n; i++) {
    int place = 0;
    for (int j = 0; j < n; j += 4) {
      place += (x[j] < x[i]) + (x[j + 1] < x[i]) + (x[j + 2] < x[i]) + (x[j + 3] < x[i]);
    }
    sorted[place] = x[i];
    weights[place][row_outcome(rows, i)] += row_weight(rows, i);
  }
  Block block = no_rows;
  for (int i = 0; i < n; i++) {
    const double *weight = weights[i];
    if (!(weight[0] + weight[1] > 0)) continue;
    block.low = smaller(block.low, sorted[i]);
    absorb(&block, &(Block){0,
                            sorted[i],
                            sorted[i] * stack->unit * (weight[0] + weight[1]),
                            {weight[0], weight[1]}});
    path.height += weight[0] * path.step[0] + weight[1] * path.step[1];
    if (path.height > 0) continue;
    push(stack, &block);
    block = no_rows;
  }
  push(stack, &block);
}

/* Only the first call may use a sample: later ones must part their least and greatest x. */
static Buckets choose_buckets(const Rows *rows, bool first_call) {
  const ptrdiff_t wanted = PARTS * (rows->n / ROWS_A_BUCKET + 8);
  if (!first_call || rows->n <= SAMPLE) return make_buckets(rows->x, rows->n, wanted);
  double *sample = (double *)R_alloc(SAMPLE, sizeof(double));
  uint64_t state = random_state(3);
  for (int i = 0; i < SAMPLE; i++) {
    sample[i] = rows->x[(ptrdiff_t)(random_uniform(&state) * (double)(rows->n - 1))];
  }
  return make_buckets(sample, SAMPLE, wanted);
}

/* The map finds parts of buckets. Its first is a bucket alone, which parts the least x from the
 * greatest. */
static inline unsigned bucket_of(int part) { return ((unsigned)part + PARTS - 1) / PARTS; }
static inline unsigned place_of(int part) { return ((unsigned)part + PARTS - 1) % PARTS; }
static ptrdiff_t bucket_count(const Buckets *map) { return bucket_of((int)map->count - 1) + 1; }

/* Each batch's buckets are fetched into the cache while the batch before is added. */
static Bucket *fill_buckets(const Buckets *map, const Rows *rows, double unit) {
  Bucket *buckets = (Bucket *)R_alloc((size_t)bucket_count(map), sizeof(Bucket));
  for (ptrdiff_t b = 0; b < bucket_count(map); b++) buckets[b] = (Bucket){.rows = no_rows};
  const Rows r = *rows;
  int batches[2][LANES] = {{0}};
  find_buckets(map, r.x, lanes_left(r.n, 0), batches[0]);
  for (ptrdiff_t start = 0; start < r.n; start += LANES) {
    const int n = lanes_left(r.n, start), *found = batches[start / LANES % 2];
    int *next = batches[1 - start / LANES % 2];
    if (start + n < r.n) find_buckets(map, r.x + start + n, lanes_left(r.n, start + n), next);
    for (int i = 0; i < n; i++) {
      PREFETCH(&buckets[bucket_of(next[i])].rows.low);
      PREFETCH(&buckets[bucket_of(next[i])].parts);
      const double x = r.x[start + i], weight = row_weight(&r, start + i);
      const int y = row_outcome(&r, start + i);
      Bucket *bucket = buckets + bucket_of(found[i]);
      bucket->rows.low = smaller(bucket->rows.low, x);
      bucket->rows.high = larger(bucket->rows.high, x);
      bucket->rows.sum += x * unit * weight;
      bucket->rows.weight[y] += weight;
      bucket->parts[place_of(found[i])][y]++;
      bucket->count++;
    }
    allow_interrupt(start / LANES);
  }
  return buckets;
}

static bool is_mixed(const Block *rows) {
  return rows->low < rows->high && rows->weight[0] > 0 && rows->weight[1] > 0;
}

/* For rows of weight 1: does the corner of any part reach the minorant? */
static bool any_part_dips(const Bucket *bucket, Path path) {
  if (bucket->count > UINT8_MAX) return true;
  bool dips = false;
  for (int part = 0; part < PARTS; part++) {
    path.height += bucket->parts[part][0] * path.step[0];
    dips |= path.height <= 0;
    path.height += bucket->parts[part][1] * path.step[1];
  }
  return dips;
}

/* Marks the buckets in which a block may end. Their rows are about to be read again, so the path
 * at their start takes the place of their sums. */
static bool *mark_open(Bucket *buckets, ptrdiff_t count, bool weighted, double unit) {
  Stack hull = {(Block *)R_alloc(FEW_ROWS, sizeof(Block)), 0, FEW_ROWS, unit};
  for (ptrdiff_t b = 0; b < count; b++) push(&hull, &buckets[b].rows);
  bool *open = (bool *)R_alloc((size_t)count, sizeof(bool));
  ptrdiff_t b = 0;
  for (const Block *block = hull.blocks; block < hull.blocks + hull.size; block++) {
    /* The steps lean downwards by more than rounding can lift the path. */
    const double total = block_weight(block);
    Path path = {0, {-block->weight[1] / total * (1 + 1e-9), block->weight[0] / total}};
    for (; b < count && buckets[b].rows.high <= block->high; b++) {
      const Block rows = buckets[b].rows;
      const double corner = path.height + rows.weight[0] * path.step[0];
      open[b] = corner <= 0 && is_mixed(&rows) && (weighted || any_part_dips(&buckets[b], path));
      if (open[b]) buckets[b].path = path;
      path.height = corner + rows.weight[1] * path.step[1];
    }
  }
  while (b < count) open[b++] = false;
  return open;
}

/* Copies the open buckets' rows, bucket by bucket. Each such bucket's `count` becomes its end. */
static Rows gather_open(const Buckets *map, const Rows *rows, Bucket *buckets, const bool *open) {
  ptrdiff_t total = 0;
  for (ptrdiff_t b = 0; b < bucket_count(map); b++) {
    if (!open[b]) continue;
    const ptrdiff_t count = buckets[b].count;
    buckets[b].count = total;
    total += count;
  }
  double *x = (double *)R_alloc((size_t)total, sizeof(double));
  double *weights = rows->weights ? (double *)R_alloc((size_t)total, sizeof(double)) : NULL;
  int *y = (int *)R_alloc((size_t)total, sizeof(int));
  for (ptrdiff_t start = 0; total > 0 && start < rows->n; start += LANES) {
    const int n = lanes_left(rows->n, start);
    int found[LANES];
    find_buckets(map, rows->x + start, n, found);
    allow_interrupt(start / LANES);
    int chosen[LANES] = {0};
    int count = 0;
    for (int i = 0; i < n; i++) {
      chosen[count] = i;
      count += open[bucket_of(found[i])];
    }
    for (int i = 0; i < count; i++) {
      const ptrdiff_t from = start + chosen[i], to = buckets[bucket_of(found[chosen[i]])].count++;
      x[to] = rows->x[from];
      y[to] = (int)from;
    }
  }
  /* `y` holds the rows' numbers so far. In a loop of their own, the cache misses overlap. */
  for (ptrdiff_t i = 0; i < total; i++) {
    if (weights) weights[i] = rows->weights[y[i]];
    y[i] = row_outcome(rows, y[i]);
  }
  return (Rows){x, y, NULL, weights, total};
}

/* NOLINTNEXTLINE(misc-no-recursion): each level narrows the range of the 64-bit keys. */
static void push_rows(Stack *stack, const Rows *rows, bool first_call) {
  const Buckets map = choose_buckets(rows, first_call);
  Bucket *buckets = fill_buckets(&map, rows, stack->unit);
  const bool *open = mark_open(buckets, bucket_count(&map), rows->weights != NULL, stack->unit);
  const Rows gathered = gather_open(&map, rows, buckets, open);
  ptrdiff_t start = 0;
  for (ptrdiff_t b = 0; b < bucket_count(&map); b++) {
    if (open[b]) {
      const Rows inner = {gathered.x + start, gathered.y + start, NULL,
                          gathered.weights ? gathered.weights + start : NULL,
                          buckets[b].count - start};
      if (inner.n <= FEW_ROWS) push_few(stack, &inner, buckets[b].path);
      if (inner.n > FEW_ROWS) push_rows(stack, &inner, false);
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
