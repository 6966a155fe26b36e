/* Kernels for the mean and the CRPS. See R/form-integrals.R and R/form-sums.R. */
#ifndef RECALIBRATE_INTEGRALS_H
#define RECALIBRATE_INTEGRALS_H

#include <stdbool.h>
#include <stddef.h>

enum { MAX_PANEL_NODES = 3 };

/* A quantile at z adds its distance from the origin times `above`, or if negative times `below`. */
typedef struct {
  double z, above, below;
} gauss_node;

/* Gauss's rule from z = `from` to `to`, for the mean or with `pinball` the CRPS. Returns the number
 * of nodes, and writes them unless `node` is NULL. */
int gauss_panel(double from, double to, bool pinball, gauss_node *node);

/* A running sum over the counts k of 1{k >= origin} - F(k + 0.5), or of its square, where F is
 * linear between the vertices given to it, 0 before the first and 1 after the last. The
 * latest vertex is (y, u), and y rounds to `count`. */
typedef struct {
  double origin, y, u, count, total;
  bool squared;
} count_sum;

count_sum start_count_sum(double origin, bool squared, double y, double u);
void add_count_vertex(count_sum *sum, double y, double u);
double finish_count_sum(const count_sum *sum);

/* pnorm(z) below the median and pnorm(z) - 1 above it, which keeps the digits of both tails. */
double signed_tail(double z);

/* Quantiles of counts that are spread evenly over (k - 0.5, k + 0.5], at `size` increasing z with
 * their signed_tail(), written `stride` apart. The n >= 2 increasing `count`s cover them, and have
 * count_z = qnorm(P(Y <= count)). Exact between neighbouring counts, and a cubic across gaps. */
void spread_quantiles(const double *count, const double *count_z, ptrdiff_t n, const double *z,
                      const double *tail, ptrdiff_t size, double *out, ptrdiff_t stride);

/* For n increasing counts as above, how many more to put in the gap after each, so that it has at
 * most `pieces`. With `only_large`, a gap is left unless its width times its probability is large
 * beside the mean distance from the median. */
void plan_splits(const double *count, const double *count_z, ptrdiff_t n, int pieces,
                 bool only_large, int *added);

/* Half the mean distance between two draws of a count with this variance, whose characteristic
 * function has the squared modulus (1 + 4 variance sin(t / 2)^2 / size)^-size. `size` is that of
 * a negative binomial, minus that of a binomial, or infinite for a Poisson. */
double count_half_distance(double variance, double size);

#endif
