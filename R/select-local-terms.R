# The terms of a local repair: one for each covariate, and a joint one for their interactions.
#
# A term is a list with the covariate's `name`, its `column` and `kind`, and its `values`: the knots
# of a piecewise linear effect, or the levels that have an effect. The basis has a column for each
# value, and then one for each of the joint term's centres.

knot_levels <- seq(0.01, 0.99, length.out = 8L)

# Beyond this, a fit takes minutes.
max_basis_columns <- 1000L

# The terms of those `columns` that vary.
make_terms <- function(columns, weights) {
  terms <- lapply(seq_along(columns), function(column) {
    x <- columns[[column]]
    values <- if (is.factor(x)) common_levels(x, weights) else place_covariate_knots(x, weights)
    list(
      name = names(columns)[[column]], column = column, kind = covariate_kind(x), values = values
    )
  })
  terms <- Filter(function(term) length(term$values) > 1L, terms)
  size <- sum(lengths(lapply(terms, `[[`, "values")))
  if (size > max_basis_columns) {
    abort(
      "`covariates` has ", show_count(size), " levels and knots in all, and the limit is ",
      show_count(max_basis_columns), ". Merge levels, or use fewer factors."
    )
  }
  terms
}

place_covariate_knots <- function(x, weights) {
  x <- covariate_numbers(x)
  finite <- abs(x) < max_value
  if (!any(finite)) return(numeric())
  knots <- unique(weighted_quantile(x[finite], weights[finite], knot_levels))
  if (length(knots) > 1L) knots else unique(range(x[finite]))
}

# Each row's place among the term's values: for numbers, fractional and never beyond the outer
# knots; for levels, 0 if it has no effect of its own.
term_places <- function(term, columns) {
  x <- columns[[term$column]]
  if (term$kind == "levels") return(level_places(term, x))
  is_flag <- is.factor(x) && all(levels(x) %in% c("FALSE", "TRUE"))
  if (is_flag && identical(term$values, c(0, 1))) x <- as.double(x == "TRUE")
  if (is.factor(x) || (term$kind == "numbers") != (covariate_kind(x) == "numbers")) {
    abort(
      "`", covariate_arg(term$name), "` must hold ", term$kind, ", as it did in the fit, not ",
      if (is.factor(x)) "text, flags or a factor" else covariate_kind(x), ". Convert it."
    )
  }
  stats::approx(term$values, seq_along(term$values), covariate_numbers(x), rule = 2L)$y
}

# A matrix with a column for each term.
find_places <- function(terms, columns) {
  do.call(cbind, lapply(terms, term_places, columns))
}

# Weights that interpolate between a term's values; for levels, they are indicators.
term_basis <- function(term, places) {
  basis <- matrix(0, length(places), length(term$values))
  rows <- which(places > 0)
  below <- pmin.int(floor(places[rows]), length(term$values) - 1L)
  basis[cbind(rows, below)] <- below + 1 - places[rows]
  basis[cbind(rows, below + 1L)] <- places[rows] - below
  basis
}

# Where the rows lie for the joint term. Each covariate has a variance of about 1.
joint_coordinates <- function(terms, places) {
  do.call(cbind, lapply(seq_along(terms), function(j) {
    size <- length(terms[[j]]$values)
    if (terms[[j]]$kind == "levels") return(term_basis(terms[[j]], places[, j]))
    (places[, j] - 1) / (size - 1) * sqrt(if (size == 2L) 2 else 12)
  }))
}

squared_distances <- function(points, centres) {
  tcrossprod(cbind(points, rowSums(points^2), 1), cbind(-2 * centres, 1, rowSums(centres^2)))
}

joint_kernel <- function(joint, points) {
  exp(squared_distances(points, joint$centres) / -joint$width)
}

# A number for each row that tells rows apart, whatever the order of the terms and their levels.
place_keys <- function(terms, places) {
  slopes <- private_uniform(length(terms), 6L)
  slopes[order(enc2utf8(vapply(terms, `[[`, "", "name")), method = "radix")] <- slopes
  key <- 0
  for (j in order(slopes)) {
    along <- places[, j]
    if (terms[[j]]$kind == "levels") {
      along <- c(0, order(order(enc2utf8(terms[[j]]$values), method = "radix")))[along + 1]
    }
    key <- key + slopes[[j]] * along
  }
  key
}

# About `most` rows that stand for all, whatever their order.
typical_rows <- function(terms, places, weights, most) {
  sorted <- order(place_keys(terms, places))
  thinned <- thin_rows(list(x = sorted, weights = weights[sorted]), most)
  list(places = places[thinned$x, , drop = FALSE], weights = thinned$weights)
}

# More centres follow finer interactions, at a cost that grows with their square.
joint_centres <- 80L

# Bell-shaped bumps about the centres of a few steps of k-means. NULL for a single covariate.
make_joint <- function(terms, places, weights) {
  if (length(terms) < 2L) return(NULL)
  rows <- typical_rows(terms, places, weights, 3000L)
  points <- joint_coordinates(terms, rows$places)
  seeds <- typical_rows(terms, rows$places, rows$weights, joint_centres)$places
  centres <- joint_coordinates(terms, unique(seeds))
  for (step in 1:5) {
    nearest <- max.col(-squared_distances(points, centres), "first")
    centres <- unname(rowsum(rows$weights * points, nearest) / drop(rowsum(rows$weights, nearest)))
  }
  spread <- weighted_mean(rowMeans(squared_distances(points, centres)), rows$weights)
  # Bumps nearly as wide as the data did best on new rows: their differences give the detail.
  list(centres = centres, width = max(spread / 1.5, 1e-6))
}

# A list with a matrix for each term, and the joint term's last.
local_bases <- function(local, places) {
  c(
    lapply(seq_along(local$terms), function(j) term_basis(local$terms[[j]], places[, j])),
    if (!is.null(local$joint)) {
      list(joint_kernel(local$joint, joint_coordinates(local$terms, places)))
    }
  )
}

# Neighbouring slopes of an effect are this alike beforehand, which favours smooth trends.
slope_correlation <- 0.7

# For each basis, the matrix that turns independent coefficients of equal variance into its own.
prior_roots <- function(local) {
  roots <- lapply(local$terms, function(term) {
    size <- length(term$values)
    if (term$kind == "levels") return(diag(size))
    slopes <- t(chol(stats::toeplitz(slope_correlation^(seq_len(size - 1L) - 1L))))
    outer(seq_len(size), seq_len(size - 1L), `>`) %*% slopes
  })
  if (is.null(local$joint)) return(roots)
  kernel <- joint_kernel(local$joint, local$joint$centres)
  c(roots, list(backsolve(chol(kernel + diag(0.01, nrow(kernel))), diag(nrow(kernel)))))
}

# The regression's matrix `x`, whose first column is the intercept, and each other column's `term`.
# Each term is centred and has a variance of 1. `to_basis` turns coefficients into those of an
# intercept and the bases.
local_design <- function(local, places, weights) {
  shares <- weights / sum(weights)
  blocks <- Map(function(basis, root) {
    x <- basis %*% root
    means <- drop(crossprod(shares, x))
    x <- x - rep(means, each = nrow(x))
    size <- max(sqrt(sum(crossprod(shares, x^2))), 1e-8)
    list(x = x / size, root = root / size, means = means / size)
  }, local_bases(local, places), prior_roots(local))
  field <- function(name) lapply(blocks, `[[`, name)
  roots <- field("root")
  means <- unlist(field("means"))
  term <- rep(seq_along(blocks), lengths(field("means")))
  x <- do.call(cbind, c(list(1), field("x")))
  rm(blocks)
  list(x = x, term = term, to_basis = function(beta) {
    own <- lapply(
      seq_along(roots), function(j) roots[[j]] %*% beta[1L + which(term == j), , drop = FALSE]
    )
    do.call(rbind, c(list(crossprod(c(1, -means), beta)), own))
  })
}
