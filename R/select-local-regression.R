# The regression behind a local repair. Each row has a hidden logistic variable, known to lie from
# `lower` to `upper`, whose location and perhaps log scale are sums of the terms. That covers exact
# PITs, the intervals of counts, and binary outcomes, for which it is logistic regression.
#
# Each term's coefficients have a normal prior, whose variance is learnt by MacKay's (1992) update,
# so that terms which do not matter fade away.

min_local_rows <- 50

# The fit's matrix is held whole. More rows than this would sharpen its few hundred coefficients
# little.
max_local_rows <- 100000L

# Rounds of Fisher scoring. The variances settle slowly, but the predictions have by then.
scoring_rounds <- 6L

# The prior standard deviation of a term starts here, and has an exponential prior with this rate.
first_term_sd <- 0.4
term_sd_rate <- 1

# No row's scale may differ from the typical one by more than exp() of this.
max_log_scale <- 3

# The logistic distribution's Fisher information about its log scale.
scale_information <- (pi^2 + 3) / 9

# Each row's derivative of the log likelihood in its location, and a weight for it. The weight is
# the curvature, raised for far outcomes, whose curvature is so slight that a step would overshoot.
location_scores <- function(lower, upper) {
  below <- stats::plogis(lower)
  above <- stats::plogis(-upper)
  score <- below - above
  curvature <- below * (1 - below) + above * (1 - above)
  list(score = score, weight = pmax.int(curvature, abs(score) / pmax.int(lower, -upper, 2)))
}

# A wild outcome counts no more than it would under a t distribution with this many degrees of
# freedom.
max_scale_score <- 8

scale_scores <- function(lower, upper) {
  lower <- clamp(lower, -1e6, 1e6)
  upper <- clamp(upper, -1e6, 1e6)
  width <- pmax.int(upper - lower, 1e-12)
  score <- lower * stats::plogis(lower) - upper * stats::plogis(-upper) - width / expm1(width)
  pmin.int(score, max_scale_score)
}

# One step for a `state`: the coefficients `beta`, and each term's prior `sd`.
ridge_step <- function(state, information, gradient, term, discounts) {
  target <- information %*% state$beta + gradient
  precision <- c(0.01, (discounts / state$sd^2)[term])
  diag(information) <- diag(information) * (1 + 1e-10) + precision
  covariance <- chol2inv(chol(information))
  state$beta <- drop(covariance %*% target)
  sums <- rowsum(
    cbind(state$beta^2, pmax(1 - precision * diag(covariance), 0))[-1L, , drop = FALSE], term
  )
  state$sd <- clamp(sqrt(sums[, 1L] / (sums[, 2L] + term_sd_rate * state$sd)), 1e-4, 10)
  state
}

# Rows that err together hold this many times less evidence about each term.
term_discounts <- function(scores, term, rows) {
  vapply(split(seq_along(term) + 1L, term), function(columns) {
    dependence(scores[, columns, drop = FALSE], rows)
  }, 1)
}

# The matrix of weighted sums of squares and products.
weighted_squares <- function(x, weights) {
  .Call(ffi_weighted_gram, x, as.double(weights))
}

# The coefficients: a column for the location and, if `scaled`, one for the log scale.
solve_local <- function(design, rows, scaled) {
  x <- design$x[rows$row, , drop = FALSE]
  weights <- row_weights(rows)
  units <- length(independent_units(rows))
  step <- function(state, information, scores) {
    discounts <- if (units) term_discounts(scores * x, design$term, rows) else 1
    ridge_step(state, information, crossprod(x, weights * scores), design$term, discounts)
  }
  location <- list(beta = numeric(ncol(x)), sd = rep(first_term_sd, max(design$term)))
  spread <- if (scaled) location
  information <- if (scaled) scale_information * weighted_squares(x, weights)
  shift <- 0
  scale <- 1
  for (round in seq_len(scoring_rounds)) {
    scores <- location_scores((rows$lower - shift) / scale, (rows$upper - shift) / scale)
    squares <- weighted_squares(x, weights * scores$weight / scale^2)
    location <- step(location, squares, scores$score / scale)
    shift <- drop(x %*% location$beta)
    if (!scaled) next
    scores <- scale_scores((rows$lower - shift) / scale, (rows$upper - shift) / scale)
    spread <- step(spread, information, scores)
    scale <- exp(clamp(drop(x %*% spread$beta), -max_log_scale, max_log_scale))
  }
  beta <- cbind(location$beta, spread$beta)
  limits <- apply(x %*% beta, 2L, range)
  if (scaled) limits[, 2L] <- clamp(limits[, 2L], -max_log_scale, max_log_scale)
  list(beta = beta, limits = limits)
}

within_fitted_range <- function(values, limits) {
  clamp(values, rep(limits[1L, ], each = nrow(values)), rep(limits[2L, ], each = nrow(values)))
}

# Cross-validates the regression of the `hidden` variable (a list of `lower` and `upper`) on
# `columns`. The result has the tested rows in `test`, with their out-of-fold `effects`, and
# `fit()`, which gives the model for all rows.
try_local_regression <- function(data, hidden, columns, scaled, folds) {
  weights <- row_weights(data)
  local <- list(terms = make_terms(columns, weights))
  if (!any(vapply(local$terms, `[[`, 1L, "column") <= length(data$covariates))) return(NULL)
  places <- find_places(local$terms, columns)
  local$joint <- make_joint(local$terms, places, weights)
  design <- local_design(local, places, weights)
  rows <- c(
    data[names(data) %in% c("weights", "weighting", "cluster", "issued", "known", "folds")], hidden,
    list(
      x = clamp(hidden$lower, -1e6, 1e6) + clamp(hidden$upper, -1e6, 1e6), row = seq_along(weights),
      place = place_keys(local$terms, places)
    )
  )
  regression <- candidate(function(rows) solve_local(design, rows, scaled), function(model, row) {
    within_fitted_range(design$x[row, , drop = FALSE] %*% model$beta, model$limits)
  })
  trial <- evaluate_candidates(
    rows, list(local = regression), folds,
    function(candidate, model, test) candidate$apply(model, test$row), strata = if (!scaled) data$y
  )
  if (is.null(trial)) return(NULL)
  test <- take_rows(data, trial$test$row)
  test$weights <- trial$test$weights
  test$effects <- trial$values$local
  list(test = test, fit = function() {
    model <- regression$fit(rows)
    local <- c(local, list(coefficients = design$to_basis(model$beta), limits = model$limits))
    c(local, list(profiles = effect_profiles(local, places, weights)))
  })
}

# The location, and perhaps the log scale, with a row for each of `places`.
local_effects <- function(local, places) {
  values <- lapply(chunks(seq_len(nrow(places)), nrow(local$coefficients)), function(rows) {
    bases <- local_bases(local, places[rows, , drop = FALSE])
    do.call(cbind, c(list(1), bases)) %*% local$coefficients
  })
  within_fitted_range(do.call(rbind, values), local$limits)
}

logistic_sd <- pi / sqrt(3)
