#include "hazards.h"
#include "interrupt.h"

#include <math.h>
#include <string.h>

/* Sums of 1 and of each column, under some weights. `hazard` has each row's step in the first. */
typedef struct {
  double *at_risk, *tied, *mean, *step, *missed, *centre, *hazard;
} cox_sums;

static void clear(double *sums, int columns) {
  memset(sums, 0, (size_t)(columns + 1) * sizeof(double));
}

static void add_row(const cox_rows *rows, ptrdiff_t i, double weight, double *sums) {
  sums[0] += weight;
  for (int c = 0; c < rows->columns; c++) sums[c + 1] += weight * rows->x[c * rows->n + i];
}

/* Efron's term j: its share of the tie's `step`, and of the part that the tied rows `missed`. */
static void add_term(const cox_rows *rows, ptrdiff_t j, const cox_sums *sums,
                     const cox_state *state) {
  const int k = rows->columns;
  const double left = rows->left[j], weight = rows->term_weights[j];
  const double total = sums->at_risk[0] - left * sums->tied[0];
  *state->value += weight * log(total);
  for (int c = 0; c <= k; c++) {
    sums->mean[c] = (sums->at_risk[c] - left * sums->tied[c]) / total;
    sums->centre[c] += weight * sums->mean[c];
    sums->step[c] += weight / total * sums->mean[c];
    sums->missed[c] += left * weight / total * sums->mean[c];
    for (int d = 1; d <= c; d++) {
      state->hessian[(c - 1) * k + d - 1] -= weight * sums->mean[c] * sums->mean[d];
    }
  }
}

/* The failures from `first` up to `end`. Steps are placed at the rows that first meet them, with
 * those of the means in `slopes`. */
static void add_tie(const cox_rows *rows, ptrdiff_t first, ptrdiff_t end, const cox_sums *sums,
                    const cox_state *state) {
  const ptrdiff_t n = rows->n, row = rows->at[first] - 1, after = rows->at[end - 1];
  clear(sums->step, rows->columns);
  clear(sums->missed, rows->columns);
  clear(sums->centre, rows->columns);
  for (ptrdiff_t j = first; j < end; j++) add_term(rows, j, sums, state);
  for (int c = 0; c <= rows->columns; c++) {
    double *steps = c > 0 ? state->slopes + (c - 1) * n : sums->hazard;
    steps[row] += sums->step[c] - sums->missed[c];
    if (after < n && rows->strata[after] == rows->strata[row]) steps[after] += sums->missed[c];
    for (ptrdiff_t j = first; c > 0 && j < end; j++) {
      const ptrdiff_t cell = (c - 1) * n + rows->at[j] - 1;
      state->scores[cell] = rows->x[cell] - sums->centre[c] / sums->centre[0];
      state->gradient[c - 1] -= rows->weights[rows->at[j] - 1] * rows->x[cell];
    }
  }
}

static void sum_backwards(const cox_rows *rows, const double *beta, const cox_sums *sums,
                          const cox_state *state) {
  for (ptrdiff_t i = rows->n - 1, j = rows->failures, end = j; i >= 0; i--) {
    allow_interrupt(i);
    if (i + 1 < rows->n && rows->strata[i + 1] != rows->strata[i]) {
      clear(sums->at_risk, rows->columns);
    }
    double linear = 0;
    for (int c = 0; c < rows->columns; c++) linear += beta[c] * rows->x[c * rows->n + i];
    state->risk[i] = exp(linear);
    add_row(rows, i, rows->weights[i] * state->risk[i], sums->at_risk);
    if (j == 0 || rows->at[j - 1] != i + 1) continue;
    *state->value -= rows->weights[i] * linear;
    add_row(rows, i, rows->weights[i] * state->risk[i], sums->tied);
    if (--j > 0 && rows->tie[j - 1] == rows->tie[j]) continue;
    add_tie(rows, j, end, sums, state);
    clear(sums->tied, rows->columns);
    end = j;
  }
}

static void sum_forwards(const cox_rows *rows, const cox_sums *sums, const cox_state *state) {
  const int k = rows->columns;
  double *met = sums->step;
  for (ptrdiff_t i = 0; i < rows->n; i++) {
    if (i == 0 || rows->strata[i - 1] != rows->strata[i]) clear(met, k);
    met[0] += sums->hazard[i];
    const double expected = rows->weights[i] * state->risk[i] * met[0];
    for (int c = 0; c < k; c++) {
      const ptrdiff_t cell = c * rows->n + i;
      const double x = rows->x[cell];
      met[c + 1] += state->slopes[cell];
      state->slopes[cell] = state->risk[i] * (x * met[0] - met[c + 1]);
      state->scores[cell] -= state->slopes[cell];
      state->gradient[c] += expected * x;
      for (int d = 0; d <= c; d++) {
        state->hessian[c * k + d] += expected * x * rows->x[d * rows->n + i];
      }
    }
  }
}

void hazard_loss(const cox_rows *rows, const double *beta, double *work, const cox_state *state) {
  const ptrdiff_t k = rows->columns, size = k + 1;
  cox_sums sums;
  sums.at_risk = work;
  sums.tied = sums.at_risk + size;
  sums.mean = sums.tied + size;
  sums.step = sums.mean + size;
  sums.missed = sums.step + size;
  sums.centre = sums.missed + size;
  sums.hazard = sums.centre + size;
  sum_backwards(rows, beta, &sums, state);
  sum_forwards(rows, &sums, state);
  for (ptrdiff_t c = 0; c < k; c++) {
    for (ptrdiff_t d = 0; d < c; d++) state->hessian[d * k + c] = state->hessian[c * k + d];
  }
}
