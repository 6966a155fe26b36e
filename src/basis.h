/* The matrix of a local repair's regression, which is never held whole. Its columns are an
 * intercept, each term's values, and the joint term's bumps. See R/select-local-basis.R. */
#ifndef RECALIBRATE_BASIS_H
#define RECALIBRATE_BASIS_H

#include <stddef.h>

/* Row i lies at place[i + j * n] among the size[j] >= 2 values of term j, counted from 1. It has
 * weight on the two that it lies between, or at place 0 on none. The bumps are dense, with each
 * row's side by side, and follow the first `sparse` columns. */
typedef struct {
  const double *place, *bump;
  const int *size;
  ptrdiff_t n, sparse;
  int terms, bumps;
} basis;

/* Some of the rows, counted from 1. */
typedef struct {
  const int *row;
  ptrdiff_t count;
} basis_rows;

/* One cell of a row. The functions below need room for 1 + 2 * terms of them in `cells`. */
typedef struct {
  ptrdiff_t column;
  double value;
} basis_cell;

/* x[rows, ] %*% coefficients */
void basis_product(const basis *x, basis_rows rows, const double *coefficients, basis_cell *cells,
                   double *product);

/* Adds t(x[rows, ]) %*% weights to `sums`. */
void basis_sums(const basis *x, basis_rows rows, const double *weights, basis_cell *cells,
                double *sums);

/* t(x[rows, ]) %*% diag(weights) %*% x[rows, ], where `gram` starts as zeros, and `work` has room
 * for gram_work(bumps) doubles. */
void basis_gram(const basis *x, basis_rows rows, const double *weights, basis_cell *cells,
                double *work, double *gram);

/* Each row's squared distances to `count` centres, side by side. A term of numbers is one column of
 * `centres`, along which its values lie step[j] apart from 0. One of levels has the step 0, and an
 * indicator for each. `norms` are the centres' sums of squares. */
void centre_distances(const basis *x, const double *step, const double *centres,
                      const double *norms, int count, double *distances);

#endif
