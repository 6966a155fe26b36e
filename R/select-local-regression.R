# The regression behind a local repair. Each row has a hidden logistic variable, known to lie from
# `lower` to `upper`, whose location and perhaps log scale are sums of the terms. That covers exact
# PITs, the intervals of counts, and binary outcomes, for which it is logistic regression.
#
# Each term's coefficients have a normal prior, whose variance is learnt by MacKay's (1992) update,
# so that terms which do not matter fade away.

min_local_rows <- 50

# The joint term's bumps are held whole. More rows than this would sharpen the few hundred
# coefficients little.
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
ridge_step <- function(state, information, gradient, design, discounts) {
  target <- information %*% state$beta + gradient
  precision <- c(0.01, (discounts / state$sd^2)[design$term])
  solved <- .Call(ffi_solve_ridge, information, target, design$root, precision)
  state$beta <- solved$beta
  determined <- pmax(1 - precision * solved$variances, 0)
  sums <- rowsum(
    cbind(crossprod(design$root, state$beta)^2, determined)[-1L, , drop = FALSE], design$term
  )
  state$sd <- clamp(sqrt(sums[, 1L] / (sums[, 2L] + term_sd_rate * state$sd)), 1e-4, 10)
  state
}

# The information sets only the length of a step, and is most of its cost. So that from the `old`
# curvatures serves while they are within a tenth in all, and none has doubled, which may overshoot.
is_outdated <- function(old, new) {
  any(new > 2 * old) || sum(abs(new - old)) >= 0.1 * sum(old)
}

# Rows that err together hold this many times less evidence about each term.
term_discounts <- function(scores, term, rows) {
  vapply(split(seq_along(term) + 1L, term), function(columns) {
    dependence(scores[, columns, drop = FALSE], rows)
  }, 1)
}

# The coefficients: a column for the location and, if `scaled`, one for the log scale.
solve_local <- function(design, rows, scaled) {
  weights <- row_weights(rows)
  x <- if (length(independent_units(rows))) design$standard[rows$row, , drop = FALSE]
  step <- function(state, information, scores) {
    discounts <- if (is.null(x)) 1 else term_discounts(scores * x, design$term, rows)
    gradient <- design_sums(design, rows$row, weights * scores)
    state <- ridge_step(state, information, gradient, design, discounts)
    state$fitted <- drop(design_product(design, rows$row, state$beta))
    state
  }
  location <- list(beta = numeric(nrow(design$root)), sd = rep(first_term_sd, max(design$term)))
  spread <- if (scaled) location
  information <- if (scaled) scale_information * design_squares(design, rows$row, weights)
  shift <- curvatures <- 0
  scale <- 1
  for (round in seq_len(scoring_rounds)) {
    scores <- location_scores((rows$lower - shift) / scale, (rows$upper - shift) / scale)
    latest <- weights * scores$weight / scale^2
    if (is_outdated(curvatures, latest)) {
      curvatures <- latest
      squares <- design_squares(design, rows$row, curvatures)
    }
    location <- step(location, squares, scores$score / scale)
    shift <- location$fitted
    if (!scaled) next
    scores <- scale_scores((rows$lower - shift) / scale, (rows$upper - shift) / scale)
    spread <- step(spread, information, scores)
    scale <- exp(clamp(spread$fitted, -max_log_scale, max_log_scale))
  }
  limits <- if (scaled) clamp(range(spread$fitted), -max_log_scale, max_log_scale)
  list(beta = cbind(location$beta, spread$beta), limits = matrix(c(range(shift), limits), 2L))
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
  if (length(independent_units(rows))) design$standard <- standard_columns(design)
  regression <- candidate(function(rows) solve_local(design, rows, scaled), function(model, row) {
    within_fitted_range(design_product(design, row, model$beta), model$limits)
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
    local[c("coefficients", "limits")] <- list(basis_coefficients(design, model$beta), model$limits)
    c(local, list(profiles = effect_profiles(local, places, weights)))
  })
}

# The location, and perhaps the log scale, with a row for each of `places`.
local_effects <- function(local, places) {
  values <- lapply(chunks(seq_len(nrow(places)), nrow(local$coefficients)), function(rows) {
    basis <- local_basis(local, places[rows, , drop = FALSE])
    .Call(ffi_basis_product, basis, seq_along(rows), local$coefficients)
  })
  within_fitted_range(do.call(rbind, values), local$limits)
}

logistic_sd <- pi / sqrt(3)
