#include "density.h"
#include "normal_scale.h"

static double y_at_level(const curve_points *points, double share) {
  const double *u = points->u, *y = points->y, level = u[0] + share * (u[points->n - 1] - u[0]);
  ptrdiff_t next = count_below(u, points->n - 1, 1, level, 0);
  next += next == 0;
  const double part = fmin(fmax((level - u[next - 1]) / (u[next] - u[next - 1]), 0), 1);
  return y[next - 1] + part * (y[next] - y[next - 1]);
}

/* The transformation is straight over this many standard deviations, and tames outliers. */
static const double straight_reach = 8;

static double fast_asinh(double x) {
  const double size = fabs(x);
  return size > 1e-3 && size < 1e100 ? copysign(log(size + sqrt(1 + x * x)), x) : asinh(x);
}

/* Turns y into w, and measures the curve's length. Steps in z alone would blur a gap between modes,
 * and steps in standard deviations alone a sharp peak. Both count less in the tails, where
 * quantiles are noisier, and no one leap counts for much. These constants, and fit_curve()'s, gave
 * the best log scores on normal, skewed and bimodal draws that showed few false modes. */
static void measure_curve(curve_points *points, smooth_curve *curve) {
  double *y = points->y;
  const double *z = points->z, range = y[points->n - 1] - y[0];
  curve->centre = y_at_level(points, 0.5);
  const double deviation = (y_at_level(points, 0.9) - y_at_level(points, 0.1)) / 2.56;
  curve->scale = fmax(straight_reach * deviation, fmax(range * 1e-290, 1e-305));
  for (ptrdiff_t i = 0; i < points->n; i++)
    y[i] = fast_asinh((y[i] - curve->centre) / curve->scale);
  points->length[0] = 0;
  for (ptrdiff_t i = 1; i < points->n; i++) {
    const double rise = z[i] - z[i - 1], middle = z[i - 1] + rise / 2;
    const double run = straight_reach * (y[i] - y[i - 1]), most = 2 + rise;
    points->length[i] = points->length[i - 1] +
                        (0.6 * rise + 0.4 * (run < most ? run : most)) / (1 + middle * middle / 8);
  }
}

/* Each control point is the mean of x over one of `cells` equal lengths. Two more at each end,
 * reflected through it, make the spline end there. */
static void average_cells(const curve_points *points, const double *x, int cells, double *control) {
  const double *length = points->length, width = length[points->n - 1] / cells;
  double at = 0, value = x[0];
  ptrdiff_t next = 1;
  for (int cell = 0; cell < cells; cell++) {
    const double end = (cell + 1) * width;
    double area = 0;
    for (; next < points->n - 1 && length[next] <= end; next++) {
      area += (length[next] - at) * (value + x[next]);
      at = length[next];
      value = x[next];
    }
    const double reached = value + (x[next] - value) * ((end - at) / (length[next] - at));
    control[cell + 2] = (area + (end - at) * (value + reached)) / (2 * width);
    at = end;
    value = reached;
  }
  for (int i = 0; i < 2; i++) {
    control[1 - i] = 2 * x[0] - control[2 + i];
    control[cells + 2 + i] = 2 * x[points->n - 1] - control[cells + 1 - i];
  }
}

/* The B-spline and its slope, the share t of the way from control[1] to control[2]. */
static double spline_value(const double *control, double t) {
  const double s = 1 - t;
  const double left = control[0] - 2 * control[1] + control[2];
  const double right = control[1] - 2 * control[2] + control[3];
  return s * (control[1] + s * s * left * (1.0 / 6)) + t * (control[2] + t * t * right * (1.0 / 6));
}

static double spline_slope(const double *control, double t) {
  const double s = 1 - t;
  return s * s / 2 * (control[1] - control[0]) + (0.5 + s * t) * (control[2] - control[1]) +
         t * t / 2 * (control[3] - control[2]);
}

/* The log likelihood of one draw from the points' own distribution, counted between them. The
 * spline is followed in straight steps. */
static double mean_log_likelihood(const curve_points *points, const smooth_curve *curve) {
  enum { STEPS = 4 };
  double total = 0, z_last = points->z[0];
  double w_from = points->y[0], w_to = w_from, z_from = z_last, z_to = z_from;
  int step = STEPS / 2;
  for (ptrdiff_t i = 1; i < points->n; i++) {
    while (w_to < points->y[i] && step < STEPS * curve->cells + STEPS / 2) {
      step++;
      w_from = w_to;
      z_from = z_to;
      w_to = spline_value(curve->w + step / STEPS, (double)(step % STEPS) / STEPS);
      z_to = spline_value(curve->z + step / STEPS, (double)(step % STEPS) / STEPS);
    }
    const double z = z_from + (z_to - z_from) * ((points->y[i] - w_from) / (w_to - w_from));
    const double middle = (z + z_last) / 2;
    if (!(z > z_last)) continue;
    total += (points->u[i] - points->u[i - 1]) * (log(z - z_last) - middle * middle / 2);
    z_last = z;
  }
  return total;
}

/* Tries ever narrower cells, and chooses by Akaike's criterion. */
void fit_curve(curve_points *points, double size, smooth_curve *curve) {
  measure_curve(points, curve);
  smooth_curve tried = *curve;
  const double length = points->length[points->n - 1], narrowest = 1 / sqrt(size);
  double best = -INFINITY, width = 1.2 * pow(size, -0.1);
  for (int attempt = 0; attempt < 5 && (attempt == 0 || width > narrowest); attempt++) {
    tried.cells = (int)fmin(fmax(ceil(length / width), 2), MAX_CURVE_CELLS);
    average_cells(points, points->y, tried.cells, tried.w);
    average_cells(points, points->z, tried.cells, tried.z);
    const double merit = size * mean_log_likelihood(points, &tried) - tried.cells;
    if (attempt == 0 || merit > best) {
      best = merit;
      *curve = tried;
    } else if (merit < best - 4) {
      break;
    }
    width /= 1.7;
  }
}

double curve_log_density(const smooth_curve *curve, double y) {
  const double x = (y - curve->centre) / curve->scale, w = fast_asinh(x);
  int cell = 0;
  while (cell < curve->cells && spline_value(curve->w + cell, 1) < w) cell++;
  const double *control = curve->w + cell;
  double low = 0, high = 1, t = 0.5;
  for (int step = 0; step < 60; step++) {
    const double gap = spline_value(control, t) - w, move = gap / spline_slope(control, t);
    if (fabs(move) < 1e-11) break;
    *(gap < 0 ? &low : &high) = t;
    t = t - move > low && t - move < high ? t - move : (low + high) / 2;
  }
  const double slope = spline_slope(curve->z + cell, t) / spline_slope(control, t);
  return log_normal_density(spline_value(curve->z + cell, t)) + log(slope / hypot(1, x)) -
         log(curve->scale);
}

/* A log slope has the variance 1 / (m * its probability), and a second difference six times that.
 */
double roughness(const double *value, const double *z, const double *u, ptrdiff_t n,
                 ptrdiff_t stride) {
  double total = 0, before = 0, last = 0;
  for (ptrdiff_t j = 1; j < n; j++) {
    const double slope = (value[j * stride] - value[(j - 1) * stride]) / (z[j] - z[j - 1]);
    if (!(slope > 0)) return INFINITY;
    const double bend = j > 2 ? log((slope / last) * (before / last)) : 0;
    total += bend * bend * (u[j] - u[j - 1]);
    before = last;
    last = slope;
  }
  return n > 3 && isfinite(total) ? total / (double)(6 * (n - 3)) : INFINITY;
}

ptrdiff_t tie_end(const double *value, ptrdiff_t n, ptrdiff_t stride, ptrdiff_t first) {
  ptrdiff_t end = first + 1;
  while (end < n && value[end * stride] == value[first * stride]) end++;
  return end;
}

/* Rounding makes many ties of similar size. An atom is at least three times the size of its
 * neighbours, and stands out the more the more ties there are. A lone tie of two is an atom if it
 * is at zero, or spans too much probability to be chance. */
ptrdiff_t find_atoms(const double *value, const double *u, ptrdiff_t n, ptrdiff_t stride,
                     ptrdiff_t *first) {
  ptrdiff_t runs = 0, ties = 0, atoms = 0;
  for (first[0] = 0; first[runs] < n; runs++) {
    first[runs + 1] = tie_end(value, n, stride, first[runs]);
    /* Ties at the ends may be bounds, which are no sign of rounding. */
    ties += first[runs + 1] - first[runs] > 1 && runs > 0 && first[runs + 1] < n;
  }
  ptrdiff_t before = 1;
  for (ptrdiff_t run = 0; runs < n && run < runs; run++) {
    const ptrdiff_t start = first[run], size = first[run + 1] - start;
    const ptrdiff_t after = run + 1 < runs ? first[run + 2] - first[run + 1] : 1;
    const double others = (double)(ties - (size > 1 && run > 0 && run + 1 < runs));
    const double usual = fmax((double)(before > after ? before : after), sqrt(others));
    const bool lone = size == 2 && others == 0;
    if (isfinite(value[start * stride]) &&
        ((double)size >= 3 * usual ||
         (lone && (value[start * stride] == 0 || u[start + 1] - u[start] > 0.14))))
      first[atoms++] = start;
    before = size;
  }
  return atoms;
}

void untie_quantiles(const double *value, const double *z, ptrdiff_t n, ptrdiff_t stride,
                     double least_slope, double *out) {
  const double range = value[(n - 1) * stride] - value[0];
  const double slope = fmax(range / (z[n - 1] - z[0]), least_slope);
  double last = 0, last_z = 0;
  ptrdiff_t i = 0;
  for (ptrdiff_t first = 0, end = 0; first < n; first = end) {
    end = tie_end(value, n, stride, first);
    const double y = value[first * stride], middle = (z[first] + z[end - 1]) / 2;
    const double rate = first == 0 ? slope : (y - last) / (middle - last_z);
    for (; i < n && z[i] <= middle; i++) out[i * stride] = y - rate * (middle - z[i]);
    last = y;
    last_z = middle;
  }
  for (; i < n; i++) out[i * stride] = last + slope * (z[i] - last_z);
}
