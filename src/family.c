/* Each family's log tail, quantile and log density, over R's own; and its CRPS, which is E|X - y|
 * less half the mean distance between two draws. Jordan, Krueger and Lerch (2019) collect those
 * formulas. Here they are centred on the mean, which keeps the digits of a narrow forecast. */
#include "family.h"
#include "normal_scale.h"

#include <string.h>

/* A quantile is taken from the smaller tail: this one, which is the lower if z <= 0. */
static double log_smaller_tail(double z) { return log_cdf(-fabs(z)); }

/* The last standard quantile that took a search. Rows often share their shape, and are asked for
 * one level in turn. */
typedef struct {
  double z, shape, value;
} last_quantile;

/* R's count densities warn about fractions. */
static bool is_count(double y) { return y >= 0 && y == floor(y) && y < INFINITY; }

/* Wilson and Hilferty's cube, for a count with this variance and skewness. */
static double count_start(double z, double mean, double variance, double skewness, double most) {
  if (isinf(z)) return z < 0 || mean == 0 ? 0 : most;
  const double bend = fmin(fmax(skewness / 6, -0.5), 0.5), x = z - bend;
  const double deviations = x * (1 + bend * x * (1 + bend * x / 3));
  return fmin(fmax(floor(mean + deviations * sqrt(variance) + 0.5), 0), fmin(most, 1e300));
}

/* gamma(a + 1/2) / gamma(a), by Stirling's series, which from 16 on is exact to rounding. */
static double half_gamma_ratio(double a) {
  double above = 1, below = 1;
  for (int step = 0; step < 16 && a < 16; step++) {
    above *= a;
    below *= a + 0.5;
    a += 1;
  }
  const double s = 1 / (a * a);
  const double rest = 1.0 / 192 - s * (1.0 / 640 - s * (17.0 / 14336 - s * (31.0 / 18432)));
  return above / below * sqrt(a) * exp((s * rest - 0.125) / a);
}

static double norm_z(double y, const double *a) { return (y - a[0]) / a[1]; }
static double norm_tail(double y, const double *a, int lower) {
  return pnorm(y, a[0], a[1], lower, 1);
}
static double norm_quantile(double z, const double *a) { return a[0] + a[1] * z; }
static double norm_density(double y, const double *a) {
  return log_normal_density((y - a[0]) / a[1]) - log(a[1]);
}
static double norm_crps(double y, const double *a) {
  const double gap = y - a[0], z = gap / a[1] * M_SQRT1_2;
  return gap * erf(z) + a[1] * (M_SQRT_2dPI * exp(-z * z) - 1 / M_SQRT_PI);
}

static double logis_tail(double y, const double *a, int lower) {
  return plogis(y, a[0], a[1], lower, 1);
}
static double logis_quantile(double z, const double *a) {
  return a[0] + a[1] * (log_cdf(z) - log_cdf(-z));
}
static double logis_density(double y, const double *a) {
  const double x = fabs(y - a[0]) / a[1];
  return -x - 2 * log(1 + exp(-x)) - log(a[1]);
}
static double logis_crps(double y, const double *a) {
  const double distance = fabs(y - a[0]);
  return distance + a[1] * (2 * log(1 + exp(-distance / a[1])) - 1);
}

static double lnorm_z(double y, const double *a) {
  return y > 0 ? (log(y) - a[0]) / a[1] : -INFINITY;
}
static double lnorm_tail(double y, const double *a, int lower) {
  return plnorm(y, a[0], a[1], lower, 1);
}
static double lnorm_quantile(double z, const double *a) { return exp(a[0] + a[1] * z); }
static double lnorm_density(double y, const double *a) {
  if (y <= 0) return -INFINITY;
  const double log_y = log(y);
  return norm_density(log_y, a) - log_y;
}
static double lnorm_crps(double y, const double *a) {
  const double z = lnorm_z(y, a), mean = exp(a[0] + a[1] * a[1] / 2);
  return y * erf(z * M_SQRT1_2) - mean * (erfc((a[1] - z) * M_SQRT1_2) - erfc(a[1] / 2));
}

static double t_tail(double y, const double *a, int lower) {
  return pt((y - a[1]) / a[2], a[0], lower, 1);
}
/* The standard t quantile w is summed as Taylor's series about the nearest knot in z, since qt()
 * takes a search. Rows often share their degrees of freedom, so each knot keeps its last series. */
enum { T_REACH = 8, T_KNOTS_PER_UNIT = 16, T_TERMS = 12 };

typedef struct {
  double df, term[T_TERMS];
} t_series;

static double product_term(const double *a, const double *b, int order) {
  double sum = 0;
  for (int i = 0; i <= order; i++) sum += a[i] * b[order - i];
  return sum;
}

/* Matches powers in (1 + w^2 / df) (w'' + z w') = (1 + 1 / df) w w'^2, which follows from
 * w' = dnorm(z) / dt(w). The two factors on the left are `stretch` and `bend`. */
static t_series expand_t_quantile(double z, double df) {
  t_series series = {df, {z > 0 ? qt(log_smaller_tail(z), df, 0, 1) : 0}};
  double *w = series.term, slope[T_TERMS], pull[T_TERMS], stretch[T_TERMS], bend[T_TERMS] = {0};
  w[1] = exp(log_normal_density(z) - dt(w[0], df, 1));
  for (int k = 0; k + 2 < T_TERMS; k++) {
    slope[k] = (k + 1) * w[k + 1];
    pull[k] = product_term(w, slope, k);
    stretch[k] = k > 0 ? 2 / (df * k) * pull[k - 1] : 1 + w[0] * w[0] / df;
    const double right = (1 + 1 / df) * product_term(pull, slope, k);
    bend[k] = (right - product_term(stretch, bend, k)) / stretch[0];
    w[k + 2] = (bend[k] - z * slope[k] - k * w[k]) / ((k + 1) * (k + 2));
  }
  return series;
}

static double t_quantile(double z, const double *a) {
  static t_series known[T_REACH * T_KNOTS_PER_UNIT + 1];
  static last_quantile last = {NAN, NAN, NAN};
  if (z == 0) return a[1];
  /* Below one degree of freedom qt() bisects slowly; the Cauchy is start enough. */
  const double df = a[0] > 1 ? a[0] : 1;
  if (!(fabs(z) < T_REACH)) {
    if (last.z != z || last.shape != df) {
      last = (last_quantile){z, df, qt(log_smaller_tail(z), df, z <= 0, 1)};
    }
    return a[1] + a[2] * last.value;
  }
  const int nearest = (int)(fabs(z) * T_KNOTS_PER_UNIT + 0.5);
  const double knot = (double)nearest / T_KNOTS_PER_UNIT;
  if (known[nearest].df != df) known[nearest] = expand_t_quantile(knot, df);
  double w = 0;
  for (int k = T_TERMS - 1; k >= 0; k--) w = known[nearest].term[k] + w * (fabs(z) - knot);
  return a[1] + a[2] * copysign(w, z);
}
static double t_density(double y, const double *a) {
  return dt((y - a[1]) / a[2], a[0], 1) - log(a[2]);
}
/* The formula needs a mean, and its terms cancel as that ceases to exist. */
static double t_crps(double y, const double *a) {
  if (a[0] < 1.001) return NAN;
  const double df = fmin(a[0], 1e15), gap = y - a[1], z = gap / a[2];
  const double ratio = half_gamma_ratio(df / 2);
  const double bend = exp((1 - df) / 2 * log1p(z * z / df)) - ratio / half_gamma_ratio(df - 0.5);
  return gap * (2 * pt(z, df, 1, 0) - 1) + a[2] * (M_2_SQRTPI * sqrt(df) / (df - 1) * ratio) * bend;
}

static double gamma_tail(double y, const double *a, int lower) {
  return pgamma(y, a[0], a[1], lower, 1);
}
static double gamma_quantile(double z, const double *a) {
  static last_quantile last = {NAN, NAN, NAN};
  if (last.z != z || last.shape != a[0]) {
    last = (last_quantile){z, a[0], qgamma(log_smaller_tail(z), a[0], 1, z <= 0, 1)};
  }
  return a[1] * last.value;
}
static double gamma_density(double y, const double *a) { return dgamma(y, a[0], a[1], 1); }
static double gamma_crps(double y, const double *a) {
  const double x = y / a[1];
  const double bend = 2 * a[0] * dgamma(x, a[0] + 1, 1, 0) - half_gamma_ratio(a[0]) / M_SQRT_PI;
  return a[1] * ((x - a[0]) * (2 * pgamma(x, a[0], 1, 1, 0) - 1) + bend);
}

static double weibull_tail(double y, const double *a, int lower) {
  return pweibull(y, a[0], a[1], lower, 1);
}
static double weibull_quantile(double z, const double *a) {
  return qweibull(log_smaller_tail(z), a[0], a[1], z <= 0, 1);
}
static double weibull_density(double y, const double *a) {
  if (y <= 0 || y == INFINITY) return dweibull(y, a[0], a[1], 1);
  const double log_power = a[0] * (log(y) - log(a[1]));
  return log(a[0]) - log(y) + log_power - exp(log_power);
}
static double weibull_crps(double y, const double *a) {
  const double x = pow(fmax(y, 0) / a[1], a[0]), order = 1 + 1 / a[0];
  return y * (1 - 2 * exp(-x)) +
         a[1] * gammafn(order) * (exp2(-1 / a[0]) - 2 * pgamma(x, order, 1, 1, 0));
}

static double exp_tail(double y, const double *a, int lower) { return pexp(y * a[0], 1, lower, 1); }
static double exp_quantile(double z, const double *a) { return fabs(log_cdf(-z)) / a[0]; }
static double exp_density(double y, const double *a) {
  return y < 0 ? -INFINITY : log(a[0]) - y * a[0];
}
static double exp_crps(double y, const double *a) {
  return fabs(y) + (2 * (y > 0 ? exp(-a[0] * y) : 1) - 1.5) / a[0];
}

/* Is x = 1 - rest far below the mass of a beta whose first shape is large and second small? */
static bool is_far_below(double x, double rest, double a, double b) {
  return b < 40 && rest > 0 && rest < 1 && a * rest > 400 * x &&
         (a * rest > 600 || a * log(x) < -600);
}

/* The log of that lower tail, by repeated integration by parts. */
static double far_beta_tail(double x, double rest, double a, double b) {
  double sum = 1, term = 1;
  for (int j = 1; j < 40 && fabs(term) > 1e-17; j++) {
    term *= (b - j) / (a + j) * (x / rest);
    sum += term;
  }
  const double log_x = x > 0.5 ? log1p(-rest) : log(x);
  return a * log_x + (b - 1) * log(rest) - lbeta(a, b) - log(a) + log(sum);
}

/* Sets `tail` to a beta's log tail at x = 1 - rest, if that is where R's series would take millions
 * of terms or underflow. The binomial's and the negative binomial's tails are betas' too. */
static bool found_far_tail(double x, double rest, double a, double b, int lower, double *tail) {
  const bool below = is_far_below(x, rest, a, b);
  if (!below && !is_far_below(rest, x, b, a)) return false;
  const double far = below ? far_beta_tail(x, rest, a, b) : far_beta_tail(rest, x, b, a);
  *tail = below == (lower != 0) ? far : -exp(far);
  return true;
}

static double beta_tail(double y, const double *a, int lower) {
  double tail = 0;
  if (found_far_tail(y, 1 - y, a[0], a[1], lower, &tail)) return tail;
  return pbeta(y, a[0], a[1], lower, 1);
}
static double beta_quantile(double z, const double *a) {
  if (fabs(z) > 20) return z > 0;
  return qbeta(log_smaller_tail(z), a[0], a[1], z <= 0, 1);
}
static double beta_density(double y, const double *a) { return dbeta(y, a[0], a[1], 1); }
static double beta_crps(double y, const double *a) {
  const double total = a[0] + a[1], ratio = half_gamma_ratio(a[1]) / half_gamma_ratio(total);
  const double bend = 2 * a[0] * a[1] / (total * (total + 1)) * dbeta(y, a[0] + 1, a[1] + 1, 0) -
                      half_gamma_ratio(a[0]) * ratio / M_SQRT_PI;
  return (y - a[0] / total) * (2 * exp(beta_tail(y, a, 1)) - 1) + bend / total;
}

static double pois_tail(double y, const double *a, int lower) { return ppois(y, a[0], lower, 1); }
static double pois_quantile(double z, const double *a) {
  return count_start(z, a[0], a[0], 1 / sqrt(a[0]), INFINITY);
}
static double pois_density(double y, const double *a) {
  return is_count(y) ? dpois(y, a[0], 1) : -INFINITY;
}

static double nbinom_tail(double y, const double *a, int lower) {
  const double sum = a[0] + a[1];
  double tail = 0;
  if (y >= 0 && found_far_tail(a[0] / sum, a[1] / sum, a[0], y + 1, lower, &tail)) return tail;
  return pnbinom_mu(y, a[0], a[1], lower, 1);
}
static double nbinom_quantile(double z, const double *a) {
  const double variance = a[1] + a[1] * a[1] / a[0];
  return count_start(z, a[1], variance, (1 + 2 * a[1] / a[0]) / sqrt(variance), INFINITY);
}
static double nbinom_density(double y, const double *a) {
  return is_count(y) ? dnbinom_mu(y, a[0], a[1], 1) : -INFINITY;
}

static double binom_tail(double y, const double *a, int lower) {
  double tail = 0;
  if (y >= 0 && y < a[0] && found_far_tail(1 - a[1], a[1], a[0] - y, y + 1, lower, &tail))
    return tail;
  return pbinom(y, a[0], a[1], lower, 1);
}
static double binom_quantile(double z, const double *a) {
  const double variance = a[0] * a[1] * (1 - a[1]);
  return count_start(z, a[0] * a[1], variance, (1 - 2 * a[1]) / sqrt(variance), a[0]);
}
static double binom_density(double y, const double *a) {
  return is_count(y) ? dbinom(y, a[0], a[1], 1) : -INFINITY;
}

static double point_tail(double y, const double *a, int lower) {
  return (y >= a[0]) == lower ? 0 : -INFINITY;
}
static double point_quantile(double z, const double *a) { return isinf(z) ? z : a[0]; }
static double point_density(double y, const double *a) { return y == a[0] ? 0 : -INFINITY; }
static double point_crps(double y, const double *a) { return fabs(y - a[0]); }

/* R's iterative quantiles lose digits far out, and at small shapes. */
static bool trusted_near(double z, const double *a) { return fabs(z) < 5 && a[0] >= 1; }
static bool trusted_never(double z, const double *a) {
  (void)z;
  (void)a;
  return false;
}

static const family families[] = {
    {"norm", 2, CONTINUOUS, norm_tail, norm_quantile, norm_density, norm_crps, NULL, norm_z},
    {"logis", 2, CONTINUOUS, logis_tail, logis_quantile, logis_density, logis_crps, NULL, NULL},
    {"lnorm", 2, CONTINUOUS, lnorm_tail, lnorm_quantile, lnorm_density, lnorm_crps, NULL, lnorm_z},
    {"t", 3, CONTINUOUS, t_tail, t_quantile, t_density, t_crps, trusted_near, NULL},
    {"gamma", 2, CONTINUOUS, gamma_tail, gamma_quantile, gamma_density, gamma_crps, trusted_near,
     NULL},
    {"weibull", 2, CONTINUOUS, weibull_tail, weibull_quantile, weibull_density, weibull_crps, NULL,
     NULL},
    {"exp", 1, CONTINUOUS, exp_tail, exp_quantile, exp_density, exp_crps, NULL, NULL},
    {"beta", 2, CONTINUOUS, beta_tail, beta_quantile, beta_density, beta_crps, trusted_never, NULL},
    {"pois", 1, COUNT, pois_tail, pois_quantile, pois_density, NULL, trusted_never, NULL},
    {"nbinom", 2, COUNT, nbinom_tail, nbinom_quantile, nbinom_density, NULL, trusted_never, NULL},
    {"binom", 2, COUNT, binom_tail, binom_quantile, binom_density, NULL, trusted_never, NULL},
    {"point", 1, POINT, point_tail, point_quantile, point_density, point_crps, NULL, NULL},
};

const family *find_family(const char *name) {
  for (size_t i = 0; i < sizeof families / sizeof families[0]; i++) {
    if (strcmp(families[i].name, name) == 0) return &families[i];
  }
  return NULL;
}
