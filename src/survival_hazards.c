#include "survival.h"

#include <math.h>

/* Efron's terms for more tied events than this are summed by the midpoint rule. */
enum { MAX_TIED_TERMS = 100 };

/* Weighted sums of 1, x1, x2, x1 x1, x1 x2 and x2 x2. */
enum { MOMENTS = 6 };

static double column(const HazardRows *data, ptrdiff_t row, int j) {
  return j < data->columns ? data->x[row + j * data->rows.n] : 0;
}

static inline void add_row(const HazardRows *data, ptrdiff_t row, double weight, double *sums) {
  const double x1 = column(data, row, 0), x2 = column(data, row, 1);
  sums[0] += weight;
  sums[1] += weight * x1;
  sums[2] += weight * x2;
  sums[3] += weight * x1 * x1;
  sums[4] += weight * x1 * x2;
  sums[5] += weight * x2 * x2;
}

static bool competes(const HazardRows *data, ptrdiff_t row) {
  return data->rows.ended[row] && !data->event[row] && data->rows.time[row] <= data->rows.horizon;
}

/* The events at one time: their moments, weighted by risk; their weight; and their number. */
typedef struct {
  double sums[MOMENTS], weight, count;
} TiedEvents;

/* Adds one time's terms to `total`: the loss, and then its derivatives in the order of the moments.
 * `time` may be NULL. */
static inline void add_terms(const double *at_risk, const TiedEvents *tied, double *total,
                             HazardTime *time) {
  const int terms = tied->count < MAX_TIED_TERMS ? (int)tied->count : MAX_TIED_TERMS;
  const double weight = tied->weight / terms;
  for (int k = 0; k < terms; k++) {
    const double fraction = terms == 1 ? 0 : (k + 0.5) / terms - 0.5 / tied->count;
    const double risk = at_risk[0] - fraction * tied->sums[0], inverse = 1 / risk;
    double means[MOMENTS];
    for (int j = 1; j < MOMENTS; j++) means[j] = (at_risk[j] - fraction * tied->sums[j]) * inverse;
    total[0] += weight * log(risk);
    total[1] += weight * means[1];
    total[2] += weight * means[2];
    total[3] += weight * (means[3] - means[1] * means[1]);
    total[4] += weight * (means[4] - means[1] * means[2]);
    total[5] += weight * (means[5] - means[2] * means[2]);
    if (!time) continue;
    const double parts[] = {1, inverse, -means[1], -means[2]};
    for (int j = 0; j < HAZARD_COLUMNS + 2; j++) {
      time->steps[j] += weight * inverse * parts[j];
      time->left[j] += weight * inverse * parts[j] * fraction;
    }
    for (int j = 0; j <= HAZARD_COLUMNS; j++) time->own[j] += parts[j + 1] * (1.0 / terms);
  }
}

/* Sets each row's risk, takes the events' own terms from `total`, and sums the rows with another
 * cause into `staying`. */
static void weigh_rows(const HazardRows *data, const double *beta, double *risk, double *total,
                       double *staying) {
  for (ptrdiff_t row = 0; row < data->rows.n; row++) {
    const double weight = follow_weight(&data->rows, row), own = data->event[row] ? weight : 0;
    double linear = 0;
    for (int j = 0; j < data->columns; j++) {
      linear += beta[j] * column(data, row, j);
      total[j + 1] -= own * column(data, row, j);
    }
    total[0] -= own * linear;
    risk[row] = exp(linear);
    if (competes(data, row)) add_row(data, row, weight * risk[row] * data->censoring[row], staying);
  }
}

double hazard_loss(const HazardRows *data, const double *beta, double *gradient, double *hessian,
                   double *baseline, double *risk, HazardTime *times, ptrdiff_t *count) {
  const FollowUp *rows = &data->rows;
  double total[MOMENTS] = {0}, staying[MOMENTS] = {0}, followed[MOMENTS] = {0};
  weigh_rows(data, beta, risk, total, staying);
  TiedEvents tied = {0};
  double censoring = 1;
  *count = 0;
  for (ptrdiff_t i = rows->n - 1; i >= 0; i--) {
    const ptrdiff_t row = rows->order[i] - 1;
    const double weight = follow_weight(rows, row);
    add_row(data, row, weight * risk[row], followed);
    if (data->event[row]) {
      add_row(data, row, weight * risk[row], tied.sums);
      tied.weight += weight;
      tied.count++;
      censoring = data->censoring[row];
    } else if (competes(data, row)) {
      add_row(data, row, -weight * risk[row] * data->censoring[row], staying);
    }
    if (tied.count == 0 || (i > 0 && rows->time[rows->order[i - 1] - 1] == rows->time[row]))
      continue;
    if (data->counted) tied.count = fmax(round(tied.weight), 1);
    double at_risk[MOMENTS];
    for (int j = 0; j < MOMENTS; j++) at_risk[j] = followed[j] + staying[j] * (1 / censoring);
    HazardTime *time = times ? &times[(*count)++] : NULL;
    if (time) *time = (HazardTime){.censoring = censoring};
    add_terms(at_risk, &tied, total, time);
    for (int j = 0; time && j < HAZARD_COLUMNS + 2; j++) baseline[j] += time->steps[j];
    tied = (TiedEvents){0};
  }
  for (int j = 0; j < data->columns; j++) {
    gradient[j] += total[j + 1];
    for (int k = 0; k < data->columns; k++) hessian[j + k * data->columns] += total[3 + j + k];
  }
  return total[0];
}

/* `exposure` has the sums of the steps whose risk sets the row is in. */
static void write_residuals(const HazardRows *data, ptrdiff_t row, double risk,
                            const double *exposure, const HazardTime *own, double *residuals) {
  for (int j = 0; j <= data->columns; j++) {
    const double x = j ? column(data, row, j - 1) : 0;
    residuals[row + j * data->rows.n] =
        (own ? x + own->own[j] : 0) - risk * (x * exposure[0] + exposure[j + 1]);
  }
}

void hazard_residuals(const HazardRows *data, const double *risk, const HazardTime *times,
                      ptrdiff_t count, double *residuals) {
  enum { PARTS = HAZARD_COLUMNS + 2 };
  const FollowUp *rows = &data->rows;
  double passed[PARTS] = {0}, ahead[PARTS] = {0}, latest = -1;
  for (ptrdiff_t k = 0; k < count; k++) {
    for (int j = 0; j < PARTS; j++) ahead[j] += times[k].steps[j] / times[k].censoring;
  }
  const HazardTime *time = NULL;
  for (ptrdiff_t i = 0; i < rows->n; i++) {
    const ptrdiff_t row = rows->order[i] - 1;
    if (data->event[row] && rows->time[row] != latest && count > 0) {
      time = &times[--count];
      latest = rows->time[row];
      for (int j = 0; j < PARTS; j++) {
        passed[j] += time->steps[j];
        ahead[j] -= time->steps[j] / time->censoring;
      }
    }
    const HazardTime *own = data->event[row] ? time : NULL;
    const double stays = competes(data, row) ? data->censoring[row] : 0;
    double exposure[PARTS];
    for (int j = 0; j < PARTS; j++) {
      exposure[j] = passed[j] + stays * ahead[j] - (own ? own->left[j] : 0);
    }
    write_residuals(data, row, risk[row], exposure, own, residuals);
  }
}
