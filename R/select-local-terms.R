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
  size <- sum(term_sizes(terms))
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
  do.call(cbind, lapply(terms, function(term) as.double(term_places(term, columns))))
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

term_sizes <- function(terms) {
  lengths(lapply(terms, `[[`, "values"))
}

# For the joint term, how far apart each term's values lie, which gives it a variance of about 1. It
# is 0 for levels, which have an indicator each.
joint_steps <- function(terms) {
  sizes <- term_sizes(terms)
  (vapply(terms, `[[`, "", "kind") != "levels") * sqrt(ifelse(sizes == 2L, 2, 12)) / (sizes - 1L)
}

joint_coordinates <- function(terms, places) {
  steps <- joint_steps(terms)
  do.call(cbind, lapply(seq_along(terms), function(j) {
    if (steps[[j]] > 0) (places[, j] - 1) * steps[[j]] else term_basis(terms[[j]], places[, j])
  }))
}

# A matrix with a row for each of `centres`, and a column for each of `places`.
squared_distances <- function(terms, places, centres) {
  .Call(
    ffi_centre_distances, places, term_sizes(terms), joint_steps(terms), centres, rowSums(centres^2)
  )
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
    nearest <- max.col(-t(squared_distances(terms, rows$places, centres)), "first")
    centres <- unname(rowsum(rows$weights * points, nearest) / drop(rowsum(rows$weights, nearest)))
  }
  spread <- weighted_mean(colMeans(squared_distances(terms, rows$places, centres)), rows$weights)
  # Bumps nearly as wide as the data did best on new rows: their differences give the detail.
  list(centres = centres, width = max(spread / 1.5, 1e-6))
}
