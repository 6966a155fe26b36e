/* Two loops that compilers vectorise at their default settings only when they are unrolled. */
#ifndef RECALIBRATE_VECTORS_H
#define RECALIBRATE_VECTORS_H

static inline void add_multiple(double *restrict to, double factor, const double *restrict x,
                                int n) {
  int i = 0;
  for (; i + 4 <= n; i += 4) {
    for (int k = 0; k < 2; k++) to[i + k] += factor * x[i + k];
    for (int k = 2; k < 4; k++) to[i + k] += factor * x[i + k];
  }
  for (; i < n; i++) to[i] += factor * x[i];
}

static inline double dot(const double *a, const double *b, int n) {
  double even[2] = {0}, odd[2] = {0};
  int i = 0;
  for (; i + 4 <= n; i += 4) {
    for (int k = 0; k < 2; k++) even[k] += a[i + k] * b[i + k];
    for (int k = 0; k < 2; k++) odd[k] += a[i + 2 + k] * b[i + 2 + k];
  }
  double sum = even[0] + even[1] + odd[0] + odd[1];
  for (; i < n; i++) sum += a[i] * b[i];
  return sum;
}

#endif
