# "auto" by group. Each group adjusts the pooled fit's logits by an intercept and a slope, shrunk
# towards no change by as much as the groups are alike. The largest groups also try their own fits.

# A group needs this many rows, and this share of all rows, to get a blend of its own.
own_blend_rows <- 200
own_blend_share <- 0.01

# The adjusted pooled fit starts with twice the pseudo-count that "none" has.
pooled_prior <- 16

# `adjustments` has a row for each group. `blend(rows)` gives a large group's own blend.
group_models <- function(data, adjustments, blend) {
  sizes <- group_weights(data)
  large <- sizes >= max(own_blend_rows, own_blend_share * sum(sizes))
  own <- map_groups(data, chosen = large, function(rows) {
    if (!is.null(why_unrepaired(rows))) return(NULL)
    folds <- block_folds(rows, 2L)
    if (any(rows$y != rows$y[[1L]]) && (is.null(folds) || any(folds != folds[[1L]]))) {
      model <- blend(rows)
      model$members[["pooled"]]$blend <- NULL
      model
    }
  })
  lapply(seq_along(own), function(group) own[[group]] %||% adjustments[group, ])
}

attach_pooled_blend <- function(model, pooled) {
  if (!is.list(model)) model <- list(members = list(pooled = list(adjustment = model)), weights = 1)
  if ("pooled" %in% names(model$members)) model$members$pooled$blend <- pooled
  model$link <- pooled[["link"]]
  model$odds <- pooled[["odds"]]
  model
}

# The variance between groups of an effect whose `score` and `information` each group gives: its
# posterior mean, with a prior that is flat in the logarithm of the standard deviation.
between_variance <- function(score, information, largest) {
  variances <- exp(seq(log(0.05), log(largest), length.out = 20L))^2
  fit <- vapply(variances, function(variance) {
    sum(score^2 / (1 / variance + information) - log1p(variance * information)) / 2
  }, 1)
  weighted_mean(variances, exp(fit - max(fit)))
}

bounded_logit <- function(p) {
  link_logits(c(1e-300, 2^-54, logit_limit), p)
}

fit_binary_groups <- function(data, pooled, folds = 5L) {
  data <- as_sampled_logits(data, pooled)
  logits <- function(rows) bounded_logit(apply_binary_blend(pooled, rows$x))
  z <- logits(data)
  discount <- dependence(data$y - stats::plogis(z), data)
  prior <- binary_group_prior(z, data, discount)
  candidates <- method_candidates("binary")
  candidates$pooled <- candidate(
    function(rows) list(blend = pooled, adjustment = adjust_logits(logits(rows), rows, prior)),
    apply_adjusted_binary, prior = pooled_prior
  )
  group_models(data, adjust_logits(z, data, prior), function(rows) {
    blend_binary(rows, candidates, folds)
  })
}

# The `centre` of the logits, and the `precision` of the groups' shifts and log slopes about it.
binary_group_prior <- function(z, data, discount) {
  p <- stats::plogis(z)
  variance <- row_weights(data) * p * (1 - p) / discount
  residual <- row_weights(data) * (data$y - p) / discount
  centre <- sum(variance * z) / sum(variance)
  z <- z - centre
  sums <- group_sums(cbind(residual, variance, residual * z, variance * z^2), data)
  variances <- c(
    between_variance(sums[, 1L], sums[, 2L], 3), between_variance(sums[, 3L], sums[, 4L], 1)
  )
  list(centre = centre, precision = discount / variances)
}

# Each group's intercept and slope for the logits `z`, by Fisher scoring on all groups at once. The
# slope is fitted as its logarithm, so that the map rises.
adjust_logits <- function(z, data, prior) {
  groups <- row_groups(data)
  weights <- row_weights(data)
  shift <- log_slope <- numeric(max(groups))
  for (i in 1:50) {
    u <- (z - prior$centre) * exp(log_slope)[groups]
    p <- stats::plogis(prior$centre + shift[groups] + u)
    residual <- weights * (data$y - p)
    # A confident miss has next to no variance, and would make the step overshoot.
    variance <- pmax(weights * p * (1 - p), abs(residual) / 4)
    sums <- group_sums(cbind(residual, residual * u, variance, variance * u, variance * u^2), data)
    score <- sums[, 1:2, drop = FALSE] - cbind(shift, log_slope) %*% diag(prior$precision)
    a <- sums[, 3L] + prior$precision[[1L]]
    d <- sums[, 5L] + prior$precision[[2L]]
    b <- sums[, 4L]
    steps <- cbind(d * score[, 1L] - b * score[, 2L], a * score[, 2L] - b * score[, 1L]) /
      pmax(a * d - b^2, 1e-9 * a * d)
    steps <- steps / pmax(abs(steps[, 1L]) / 2, 2 * abs(steps[, 2L]), 1)
    shift <- shift + steps[, 1L]
    log_slope <- log_slope + steps[, 2L]
    if (max(abs(steps)) < 2e-3) break
  }
  unname(cbind(shift + prior$centre * (1 - exp(log_slope)), exp(log_slope)))
}

apply_adjusted_binary <- function(model, z) {
  z <- bounded_logit(apply_binary_blend(model$blend, z))
  stats::plogis(model$adjustment[, 1L] + model$adjustment[, 2L] * z)
}

fit_multiclass_groups <- function(data, pooled, folds = 5L) {
  logged <- function(rows) replace(rows, "x", list(pooled_logs(pooled, rows$x)))
  rows <- logged(data)
  precision <- multiclass_group_precision(rows)
  adjust <- function(rows) unlist(solve_scaling(rows, FALSE, precision, 1e10), use.names = FALSE)
  candidates <- method_candidates("multiclass")
  candidates$pooled <- candidate(
    function(rows) list(blend = pooled, adjustment = t(adjust(logged(rows)))),
    apply_adjusted_multiclass, prior = pooled_prior
  )
  group_models(data, do.call(rbind, map_groups(rows, adjust)), function(rows) {
    blend_multiclass(with_temperature(rows), candidates, folds)
  })
}

# The ridge for solve_scaling(), where `data$x` holds the pooled fit's log probabilities.
multiclass_group_precision <- function(data) {
  p <- exp(data$x)
  residuals <- class_residuals(p, data$y)
  discount <- dependence(residuals, data)
  logs <- data$x - rowSums(p * data$x)
  by_group <- function(x) group_sums(row_weights(data) * x, data) / discount
  common <- between_variance(by_group(true_class(logs, data$y)), by_group(rowSums(p * logs^2)), 1)
  bias <- between_variance(by_group(residuals), by_group(p * (1 - p)), 3)
  discount * c(common = 1 / common, bias = 1 / bias, own = 1e3, other = 0)
}

pooled_logs <- function(blend, x) {
  pmax(log(apply_multiclass_auto(blend, x)), -logit_limit)
}

# An adjustment is each class's intercept, and then each one's slope.
apply_adjusted_multiclass <- function(model, x) {
  by_row <- model$adjustment[rep_len(seq_len(nrow(model$adjustment)), nrow(x)), , drop = FALSE]
  classes <- seq_len(ncol(x))
  logs <- pooled_logs(model$blend, x)
  logits <- by_row[, classes, drop = FALSE] + by_row[, -classes, drop = FALSE] * logs
  unchanged_probabilities(logits, "score")
}
