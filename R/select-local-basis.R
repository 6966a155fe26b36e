# The matrix of a local repair's regression, and the prior of its coefficients. A row has at most
# two cells in each term, so the matrix is kept as its parts: see src/basis.h.

local_basis <- function(local, places) {
  joint <- local$joint
  bumps <- if (is.null(joint)) {
    matrix(0, 0L, nrow(places))
  } else {
    exp(squared_distances(local$terms, places, joint$centres) / -joint$width)
  }
  list(places = places, sizes = term_sizes(local$terms), bumps = bumps)
}

# Neighbouring slopes of an effect are this alike beforehand, which favours smooth trends.
slope_correlation <- 0.7

# For each term, and last the joint one, its coefficients' prior precision, up to a factor. An
# effect of numbers is 0 at its first knot, which is left out.
prior_precisions <- function(local) {
  precisions <- lapply(local$terms, function(term) {
    size <- length(term$values)
    if (term$kind == "levels") return(diag(size))
    slopes <- diff(diag(size))[, -1L, drop = FALSE]
    crossprod(slopes, solve(stats::toeplitz(slope_correlation^(seq_len(size - 1L) - 1L)), slopes))
  })
  if (is.null(local$joint)) return(precisions)
  kernel <- exp(as.matrix(stats::dist(local$joint$centres))^2 / -local$joint$width)
  c(precisions, list(unname(kernel) + diag(0.01, nrow(kernel))))
}

# The `basis`, the columns that are `free` to have a coefficient, and the `term` of each but the
# intercept. `crossprod(root, beta)` gives coefficients that are independent beforehand, of terms
# that are centred and have a variance of 1. `root` is lower triangular.
local_design <- function(local, places, weights) {
  basis <- local_basis(local, places)
  first_knots <- (cumsum(basis$sizes) - basis$sizes + 2L)[joint_steps(local$terms) > 0]
  free <- !seq_len(1L + sum(basis$sizes, nrow(basis$bumps))) %in% first_knots
  design <- list(basis = basis, free = free)
  moments <- design_squares(design, seq_along(weights), weights / sum(weights))
  covariance <- moments - tcrossprod(moments[, 1L])
  precisions <- prior_precisions(local)
  term <- rep(seq_along(precisions), vapply(precisions, nrow, 1L))
  root <- 0 * moments
  for (j in seq_along(precisions)) {
    at <- 1L + which(term == j)
    upper <- chol(precisions[[j]])
    root[at, at] <- t(upper) * sqrt(max(sum(chol2inv(upper) * covariance[at, at]), 1e-16))
  }
  root[, 1L] <- moments[, 1L]
  c(design, list(term = term, root = root))
}

# The whole matrix, for those independent coefficients.
standard_columns <- function(design) {
  rows <- seq_len(nrow(design$basis$places))
  design_product(design, rows, backsolve(t(design$root), diag(nrow(design$root))))
}

# The coefficients of all columns, from a matrix or vector of the free ones'.
basis_coefficients <- function(design, beta) {
  coefficients <- matrix(0, length(design$free), NCOL(beta))
  coefficients[design$free, ] <- beta
  coefficients
}

# For x, the free columns in some `rows`: x %*% beta, t(x) %*% weights and t(x) %*% (weights * x).
design_product <- function(design, rows, beta) {
  .Call(ffi_basis_product, design$basis, rows, basis_coefficients(design, beta))
}

design_sums <- function(design, rows, weights) {
  .Call(ffi_basis_sums, design$basis, rows, as.double(weights))[design$free]
}

design_squares <- function(design, rows, weights) {
  .Call(ffi_basis_gram, design$basis, rows, as.double(weights))[design$free, design$free]
}
