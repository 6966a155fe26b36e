/* A heteroscedastic regression network: inputs -> 128 ReLU -> 128 ReLU -> (mean, scale), with
 * scale = 0.1 + 0.9 softplus, fitted by Adam to the Gaussian negative log likelihood.
 *
 * network.R compiles this file on demand; it is no part of the package's own library. Arithmetic
 * is in single precision unless REAL_TYPE is defined as double, as in the gradient check.
 *
 * Storage: x has a case in each column, and its last row is all ones (the first layer's bias).
 * The weights are one vector of rows of WIDTH numbers: a row for each input, WIDTH rows for the
 * second layer, its bias, the mean's row, the scale's row, and then the two output biases.
 * Preconditions: network.R has checked types and sizes. */
#define R_NO_REMAP
#include <R.h>
#include <Rinternals.h>
#include <stdint.h>
#include <string.h>
#include <tgmath.h>

#ifndef REAL_TYPE
#define REAL_TYPE float
#endif
typedef REAL_TYPE real;
typedef real simd __attribute__((vector_size(__BIGGEST_ALIGNMENT__), may_alias));

enum {
  WIDTH = 128,
  CHUNK = 64, /* cases at a time, so that activations stay in cache */
  TILE = 4,   /* the product keeps TILE by TILE vectors in registers */
  LANES = sizeof(simd) / sizeof(real)
};

typedef struct {
  real *first, *second, *second_bias, *mean, *scale, *output_bias;
} layers;

typedef struct {
  ptrdiff_t inputs, size;
  int dropout;
  uint64_t random;
  layers weight, gradient;
  real *x, *hidden1, *hidden2, *delta1, *delta2, *second_transposed;
  real y[CHUNK], mean[CHUNK], raw_scale[CHUNK];
} network;

static real *zeros(ptrdiff_t n) {
  char *block = S_alloc((long)n + LANES, sizeof(real));
  return (real *)(block + (-(uintptr_t)block % sizeof(simd)));
}

static layers new_layers(ptrdiff_t inputs, ptrdiff_t size) {
  layers w;
  w.first = zeros(size);
  w.second = w.first + inputs * WIDTH;
  w.second_bias = w.second + (ptrdiff_t)WIDTH * WIDTH;
  w.mean = w.second_bias + WIDTH;
  w.scale = w.mean + WIDTH;
  w.output_bias = w.scale + WIDTH;
  return w;
}

static network new_network(SEXP weights, SEXP x, SEXP dropout, SEXP seed) {
  const ptrdiff_t activations = (ptrdiff_t)CHUNK * WIDTH;
  network net = {.inputs = Rf_nrows(x),
                 .size = XLENGTH(weights),
                 .dropout = Rf_asLogical(dropout),
                 .random = (uint64_t)Rf_asInteger(seed),
                 .hidden1 = zeros(activations),
                 .hidden2 = zeros(activations),
                 .delta1 = zeros(activations),
                 .delta2 = zeros(activations),
                 .second_transposed = zeros((ptrdiff_t)WIDTH * WIDTH)};
  net.x = zeros(CHUNK * net.inputs);
  net.weight = new_layers(net.inputs, net.size);
  net.gradient = new_layers(net.inputs, net.size);
  const double *given = REAL(weights);
  for (ptrdiff_t i = 0; i < net.size; i++) net.weight.first[i] = (real)given[i];
  return net;
}

/* SplitMix64: one draw masks 64 units. */
static uint64_t random_bits(uint64_t *state) {
  uint64_t z = (*state += 0x9e3779b97f4a7c15U);
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
  return z ^ (z >> 31);
}

static ptrdiff_t smaller(ptrdiff_t a, ptrdiff_t b) { return a < b ? a : b; }

/* out (rows by WIDTH) += a (rows by depth) b (depth by WIDTH), where a[i, k] is
 * a[i * row_step + k * depth_step]. R's BLAS need not have single precision. */
static void add_product(real *out, const real *a, ptrdiff_t row_step, ptrdiff_t depth_step,
                        const real *b, ptrdiff_t rows, ptrdiff_t depth) {
  for (ptrdiff_t column = 0; column < WIDTH; column += (ptrdiff_t)TILE * LANES) {
    for (ptrdiff_t row = 0; row < rows; row += TILE) {
      simd sum[TILE][TILE];
      const real *left[TILE];
      ptrdiff_t at[TILE];
      for (int i = 0; i < TILE; i++) {
        /* A short last tile repeats its last row, and stores the same sums again. */
        const ptrdiff_t clamped = smaller(row + i, rows - 1);
        left[i] = a + clamped * row_step;
        at[i] = clamped * WIDTH + column;
        for (int j = 0; j < TILE; j++) sum[i][j] = ((const simd *)(out + at[i]))[j];
      }
      for (ptrdiff_t k = 0; k < depth; k++) {
        const simd *right = (const simd *)(b + k * WIDTH + column);
        for (int i = 0; i < TILE; i++)
          for (int j = 0; j < TILE; j++) sum[i][j] += left[i][k * depth_step] * right[j];
      }
      for (int i = 0; i < TILE; i++)
        for (int j = 0; j < TILE; j++) ((simd *)(out + at[i]))[j] = sum[i][j];
    }
  }
}

static real dot(const real *a, const real *b) {
  simd sum = {0};
  for (int j = 0; j < WIDTH / LANES; j++) sum += ((const simd *)a)[j] * ((const simd *)b)[j];
  real total = 0;
  for (int j = 0; j < LANES; j++) total += sum[j];
  return total;
}

/* ReLU, then dropout at rate 1/2 with the survivors doubled. */
static void activate(network *net, real *hidden, ptrdiff_t rows) {
  for (ptrdiff_t i = 0; i < rows * WIDTH; i++) hidden[i] = hidden[i] > 0 ? hidden[i] : 0;
  if (!net->dropout) return;
  for (real *unit = hidden; unit < hidden + rows * WIDTH; unit += 64) {
    const uint64_t keep = random_bits(&net->random);
    for (uint64_t j = 0; j < 64; j++) unit[j] *= (real)(int32_t)(2 * ((keep >> j) & 1));
  }
}

static real scale_from_raw(real raw) {
  return (real)0.1 + (real)0.9 * ((raw > 0 ? raw : 0) + log1p(exp(-fabs(raw))));
}

static void forward(network *net, ptrdiff_t rows) {
  const layers w = net->weight;
  memset(net->hidden1, 0, sizeof(real) * WIDTH * (size_t)rows);
  add_product(net->hidden1, net->x, net->inputs, 1, w.first, rows, net->inputs);
  activate(net, net->hidden1, rows);
  for (ptrdiff_t i = 0; i < rows; i++)
    memcpy(net->hidden2 + i * WIDTH, w.second_bias, sizeof(real) * WIDTH);
  add_product(net->hidden2, net->hidden1, WIDTH, 1, w.second, rows, WIDTH);
  activate(net, net->hidden2, rows);
  for (ptrdiff_t i = 0; i < rows; i++) {
    net->mean[i] = dot(net->hidden2 + i * WIDTH, w.mean) + w.output_bias[0];
    net->raw_scale[i] = dot(net->hidden2 + i * WIDTH, w.scale) + w.output_bias[1];
  }
}

/* Adds the chunk's gradient to net->gradient, and returns its summed loss less the constant.
 * A unit is positive only if it is both active and kept, so no mask is stored. */
static double backward(network *net, ptrdiff_t rows) {
  const layers w = net->weight, g = net->gradient;
  const real gain = net->dropout ? 2 : 1;
  double loss = 0;
  for (ptrdiff_t i = 0; i < rows; i++) {
    const real scale = scale_from_raw(net->raw_scale[i]);
    const real z = (net->y[i] - net->mean[i]) / scale;
    const real by_mean = -z / scale;
    const real by_raw = (1 - z * z) / scale * (real)0.9 / (1 + exp(-net->raw_scale[i]));
    const real *hidden = net->hidden2 + i * WIDTH;
    real *delta = net->delta2 + i * WIDTH;
    loss += log(scale) + z * z / 2;
    g.output_bias[0] += by_mean;
    g.output_bias[1] += by_raw;
    for (int j = 0; j < WIDTH; j++) g.mean[j] += by_mean * hidden[j];
    for (int j = 0; j < WIDTH; j++) g.scale[j] += by_raw * hidden[j];
    for (int j = 0; j < WIDTH; j++)
      delta[j] = (by_mean * w.mean[j] + by_raw * w.scale[j]) * (hidden[j] > 0 ? gain : 0);
    for (int j = 0; j < WIDTH; j++) g.second_bias[j] += delta[j];
  }
  add_product(g.second, net->hidden1, 1, WIDTH, net->delta2, WIDTH, rows);
  memset(net->delta1, 0, sizeof(real) * WIDTH * (size_t)rows);
  add_product(net->delta1, net->delta2, WIDTH, 1, net->second_transposed, rows, WIDTH);
  for (ptrdiff_t i = 0; i < rows * WIDTH; i++) net->delta1[i] *= net->hidden1[i] > 0 ? gain : 0;
  add_product(g.first, net->x, 1, net->inputs, net->delta1, net->inputs, rows);
  return loss;
}

/* The fast gradient sign step: moves each input by its step, the way that raises the loss. */
static void perturb(network *net, ptrdiff_t rows, const double *step) {
  for (ptrdiff_t i = 0; i < rows; i++) {
    for (ptrdiff_t k = 0; k < net->inputs; k++) {
      const real slope = dot(net->delta1 + i * WIDTH, net->weight.first + k * WIDTH);
      net->x[i * net->inputs + k] += (real)(step[k] * ((slope > 0) - (slope < 0)));
    }
  }
}

static void load_case(network *net, ptrdiff_t row, const double *x, ptrdiff_t index) {
  for (ptrdiff_t k = 0; k < net->inputs; k++)
    net->x[row * net->inputs + k] = (real)x[index * net->inputs + k];
}

/* The mean loss of the cases, plus that of their adversarial copies unless step is NULL. Leaves
 * its gradient in net->gradient. */
static double batch_gradient(network *net, const double *x, const double *y, const int *cases,
                             ptrdiff_t n, const double *step) {
  memset(net->gradient.first, 0, sizeof(real) * (size_t)net->size);
  for (int i = 0; i < WIDTH; i++)
    for (int j = 0; j < WIDTH; j++)
      net->second_transposed[i * WIDTH + j] = net->weight.second[j * WIDTH + i];
  double loss = 0;
  for (ptrdiff_t start = 0; start < n; start += CHUNK) {
    const ptrdiff_t rows = smaller(CHUNK, n - start);
    for (ptrdiff_t i = 0; i < rows; i++) {
      load_case(net, i, x, cases[start + i]);
      net->y[i] = (real)y[cases[start + i]];
    }
    forward(net, rows);
    loss += backward(net, rows);
    if (step) {
      perturb(net, rows, step);
      forward(net, rows);
      loss += backward(net, rows);
    }
  }
  for (ptrdiff_t i = 0; i < net->size; i++) net->gradient.first[i] /= (real)n;
  return loss / (double)n;
}

/* A dead unit's moments decay into subnormal numbers, which many processors handle slowly. */
static real flush(real value) { return fabs(value) < (real)1e-30 ? 0 : value; }

static void adam_update(network *net, real *moment1, real *moment2, double rate, double count) {
  const real step = (real)(rate / (1 - pow(0.9, count)));
  const real unbias = (real)(1 / (1 - pow(0.999, count)));
  for (ptrdiff_t i = 0; i < net->size; i++) {
    const real g = net->gradient.first[i];
    moment1[i] = flush((real)0.9 * moment1[i] + (real)0.1 * g);
    moment2[i] = flush((real)0.999 * moment2[i] + (real)0.001 * g * g);
    net->weight.first[i] -= step * moment1[i] / (sqrt(unbias * moment2[i]) + (real)1e-8);
  }
}

static int *case_numbers(int n) {
  int *cases = (int *)R_alloc((size_t)n, sizeof(int));
  for (int i = 0; i < n; i++) cases[i] = i;
  return cases;
}

static void shuffle(int *cases, int n, uint64_t *random) {
  for (int i = n - 1; i > 0; i--) {
    const int j = (int)(random_bits(random) % (uint64_t)(i + 1)), held = cases[i];
    cases[i] = cases[j];
    cases[j] = held;
  }
}

static SEXP as_doubles(const real *values, ptrdiff_t n) {
  SEXP out = Rf_allocVector(REALSXP, n);
  for (ptrdiff_t i = 0; i < n; i++) REAL(out)[i] = values[i];
  return out;
}

SEXP network_gradient(SEXP weights, SEXP x, SEXP y, SEXP dropout, SEXP step, SEXP seed) {
  network net = new_network(weights, x, dropout, seed);
  const int n = Rf_ncols(x);
  const double loss = batch_gradient(&net, REAL(x), REAL(y), case_numbers(n), n,
                                     Rf_isNull(step) ? NULL : REAL(step));
  SEXP out = PROTECT(Rf_allocVector(VECSXP, 2));
  SET_VECTOR_ELT(out, 0, Rf_ScalarReal(loss));
  SET_VECTOR_ELT(out, 1, as_doubles(net.gradient.first, net.size));
  UNPROTECT(1);
  return out;
}

SEXP network_train(SEXP weights, SEXP x, SEXP y, SEXP dropout, SEXP step, SEXP seed, SEXP epochs,
                   SEXP batch_size, SEXP rate) {
  network net = new_network(weights, x, dropout, seed);
  const int n = Rf_ncols(x), batch = Rf_asInteger(batch_size);
  int *cases = case_numbers(n);
  real *moment1 = zeros(net.size), *moment2 = zeros(net.size);
  double updates = 0;
  for (int epoch = Rf_asInteger(epochs); epoch > 0; epoch--) {
    shuffle(cases, n, &net.random);
    for (ptrdiff_t start = 0; start < n; start += batch) {
      batch_gradient(&net, REAL(x), REAL(y), cases + start, smaller(batch, n - start),
                     Rf_isNull(step) ? NULL : REAL(step));
      adam_update(&net, moment1, moment2, Rf_asReal(rate), ++updates);
      R_CheckUserInterrupt();
    }
  }
  return as_doubles(net.weight.first, net.size);
}

/* One pass: a matrix with a row for each case, holding its mean and scale. */
SEXP network_predict(SEXP weights, SEXP x, SEXP dropout, SEXP seed) {
  network net = new_network(weights, x, dropout, seed);
  const int n = Rf_ncols(x);
  SEXP out = PROTECT(Rf_allocMatrix(REALSXP, n, 2));
  const double *inputs = REAL(x);
  double *mean = REAL(out), *scale = mean + n;
  for (ptrdiff_t start = 0; start < n; start += CHUNK) {
    const ptrdiff_t rows = smaller(CHUNK, n - start);
    for (ptrdiff_t i = 0; i < rows; i++) load_case(&net, i, inputs, start + i);
    forward(&net, rows);
    for (ptrdiff_t i = 0; i < rows; i++) {
      mean[start + i] = net.mean[i];
      scale[start + i] = scale_from_raw(net.raw_scale[i]);
    }
  }
  UNPROTECT(1);
  return out;
}
