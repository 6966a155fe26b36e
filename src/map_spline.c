#include "map_spline.h"
#include "interrupt.h"
#include "normal_scale.h"

/* The integral of h' from knot `left` to a point, with its derivatives in the log slopes of the
 * knots `left` and `right`, which are the same knot outside the range. */
typedef struct {
  int left, right;
  double share, rise, d_left, d_right, dd_left, dd_both, dd_right;
} piece;

static double relative_expm1(double x) { return x == 0 ? 1 : expm1(x) / x; }

/* Finds z's knots, and its share of the way between them. */
static piece locate(const spline_map *map, double z) {
  const int next = (int)count_below(map->knot, map->n, 1, z, 1);
  piece p = {.left = next > 0 ? next - 1 : 0, .right = next < map->n ? next : map->n - 1};
  if (p.left < p.right)
    p.share = (z - map->knot[p.left]) / (map->knot[p.right] - map->knot[p.left]);
  return p;
}

static double log_slope_gain(const spline_map *map, const piece *p) {
  return p->share * (map->log_slope[p->right] - map->log_slope[p->left]);
}

static void integrate(const spline_map *map, double z, piece *p) {
  const double x = log_slope_gain(map, p), f = p->share;
  const double scale = (z - map->knot[p->left]) * exp(map->log_slope[p->left]);
  /* The integrals of exp(x s) times 1, s and s^2 over the unit interval. */
  const double i0 = relative_expm1(x), growth = 1 + x * i0;
  const int small = fabs(x) < 1e-3;
  const double i1 = small ? 0.5 + x * (1.0 / 3 + x / 8) : (growth - i0) / x;
  const double i2 = small ? 1.0 / 3 + x * (0.25 + x / 10) : (growth - 2 * i1) / x;
  p->rise = scale * i0;
  p->d_right = scale * f * i1;
  p->d_left = p->rise - p->d_right;
  p->dd_right = scale * f * f * i2;
  p->dd_both = p->d_right - p->dd_right;
  p->dd_left = p->d_left - p->dd_both;
}

static piece whole_piece(const spline_map *map, int left) {
  piece p = {.left = left, .right = left + 1, .share = 1};
  integrate(map, map->knot[left + 1], &p);
  return p;
}

spline_map make_spline(const double *knot, const double *theta, int n) {
  spline_map map = {knot, theta + 1, {0}, n};
  map.value[n / 2] = theta[0];
  for (int j = n / 2; j < n - 1; j++) map.value[j + 1] = map.value[j] + whole_piece(&map, j).rise;
  for (int j = n / 2 - 1; j >= 0; j--) map.value[j] = map.value[j + 1] - whole_piece(&map, j).rise;
  return map;
}

double spline_forward(const spline_map *map, double z) {
  if (isinf(z)) return z;
  const piece p = locate(map, z);
  const double slope = exp(map->log_slope[p.left]) * relative_expm1(log_slope_gain(map, &p));
  return map->value[p.left] + (z - map->knot[p.left]) * slope;
}

double spline_inverse(const spline_map *map, double z) {
  const int next = (int)count_below(map->value, map->n, 1, z, 1), j = next > 0 ? next - 1 : 0;
  const double run = (z - map->value[j]) * exp(-map->log_slope[j]);
  if (next == 0 || next == map->n) return map->knot[j] + run;
  const double bend = (map->log_slope[next] - map->log_slope[j]) / (map->knot[next] - map->knot[j]);
  const double x = fmax(bend * run, -1);
  return fmin(map->knot[j] + (x == 0 ? run : log1p(x) / bend), map->knot[next]);
}

double spline_log_ratio(const spline_map *map, double z) {
  const piece p = locate(map, z);
  const double h = spline_forward(map, z);
  return map->log_slope[p.left] + log_slope_gain(map, &p) + (z - h) * (z + h) / 2;
}

/* The sums that spline_loss() builds, with the whole pieces that every row shares. */
typedef struct {
  const spline_map *map;
  piece whole[MAX_KNOTS];
  double whole_factor[MAX_KNOTS];
  double *hessian;
} loss_sums;

/* h at a point, with its gradient in theta. */
typedef struct {
  piece last;
  double h, gradient[MAX_KNOTS + 1];
} point;

static void add_slopes(double *gradient, const piece *p, double sign) {
  gradient[p->left + 1] += sign * p->d_left;
  gradient[p->right + 1] += sign * p->d_right;
}

/* An infinite end has no density, so it gets zeros. */
static void evaluate(const loss_sums *sums, double z, point *at) {
  const spline_map *map = sums->map;
  for (int i = 0; i <= map->n; i++) at->gradient[i] = 0;
  at->last = locate(map, z);
  at->h = 0;
  if (isinf(z)) return;
  integrate(map, z, &at->last);
  at->h = map->value[at->last.left] + at->last.rise;
  at->gradient[0] = 1;
  add_slopes(at->gradient, &at->last, 1);
  for (int j = map->n / 2; j < at->last.left; j++) add_slopes(at->gradient, &sums->whole[j], 1);
  for (int j = at->last.left; j < map->n / 2; j++) add_slopes(at->gradient, &sums->whole[j], -1);
}

static void add_curvature(const loss_sums *sums, const piece *p, double factor) {
  const ptrdiff_t size = sums->map->n + 1, left = p->left + 1, right = p->right + 1;
  sums->hessian[left * size + left] += factor * p->dd_left;
  sums->hessian[right * size + right] += factor * p->dd_right;
  sums->hessian[right * size + left] += factor * p->dd_both;
}

/* Adds to the Hessian's upper triangle. */
static void add_outer(const loss_sums *sums, const double *vector, double factor) {
  const ptrdiff_t size = sums->map->n + 1;
  for (ptrdiff_t j = 0; j < size; j++) {
    if (vector[j] == 0) continue;
    const double scaled = factor * vector[j];
    for (ptrdiff_t i = 0; i <= j; i++) sums->hessian[j * size + i] += scaled * vector[i];
  }
}

/* The chain rule's terms for a loss whose derivatives in h are `first` and `second`. */
static void add_chain(loss_sums *sums, const point *at, double first, double second,
                      double *gradient) {
  const int anchor = sums->map->n / 2;
  for (int i = 0; i <= sums->map->n; i++) gradient[i] += first * at->gradient[i];
  add_outer(sums, at->gradient, second);
  add_curvature(sums, &at->last, first);
  for (int j = anchor; j < at->last.left; j++) sums->whole_factor[j] += first;
  for (int j = at->last.left; j < anchor; j++) sums->whole_factor[j] -= first;
}

static double add_exact(loss_sums *sums, double z, double weight, double *gradient) {
  point at;
  evaluate(sums, z, &at);
  add_chain(sums, &at, weight * at.h, weight, gradient);
  gradient[at.last.left + 1] -= weight * (1 - at.last.share);
  gradient[at.last.right + 1] -= weight * at.last.share;
  const double log_slope = sums->map->log_slope[at.last.left] + log_slope_gain(sums->map, &at.last);
  return weight * (at.h * at.h / 2 - log_slope);
}

static double add_interval(loss_sums *sums, double lower, double upper, double weight,
                           double *gradient) {
  point a, b;
  evaluate(sums, lower, &a);
  evaluate(sums, upper, &b);
  const double log_mass = log_between(isinf(lower) ? lower : a.h, isinf(upper) ? upper : b.h);
  const double ratio_a = isinf(lower) ? 0 : exp(log_normal_density(a.h) - log_mass);
  const double ratio_b = isinf(upper) ? 0 : exp(log_normal_density(b.h) - log_mass);
  add_chain(sums, &a, weight * ratio_a, -weight * ratio_a * a.h, gradient);
  add_chain(sums, &b, -weight * ratio_b, weight * ratio_b * b.h, gradient);
  for (int i = 0; i <= sums->map->n; i++) {
    a.gradient[i] = ratio_a * a.gradient[i] - ratio_b * b.gradient[i];
  }
  add_outer(sums, a.gradient, weight);
  return -weight * log_mass;
}

double spline_loss(const spline_map *map, const double *lower, const double *upper,
                   const double *weights, ptrdiff_t count, double *gradient, double *hessian) {
  loss_sums sums = {.map = map, .hessian = hessian};
  for (int j = 0; j < map->n - 1; j++) sums.whole[j] = whole_piece(map, j);
  double loss = 0;
  for (ptrdiff_t i = 0; i < count; i++) {
    allow_interrupt(i);
    const double weight = weights ? weights[i] : 1;
    loss += lower[i] < upper[i] ? add_interval(&sums, lower[i], upper[i], weight, gradient)
                                : add_exact(&sums, lower[i], weight, gradient);
  }
  for (int j = 0; j < map->n - 1; j++) add_curvature(&sums, &sums.whole[j], sums.whole_factor[j]);
  const ptrdiff_t size = map->n + 1;
  for (ptrdiff_t j = 0; j < size; j++) {
    for (ptrdiff_t i = 0; i < j; i++) hessian[i * size + j] = hessian[j * size + i];
  }
  return loss;
}
