# "auto" by group. Each group adjusts the pooled fit's logits by an intercept and a slope, shrunk
# towards no change by as much as the groups are alike. The largest groups also try their own fits.

# A group needs this many rows, and this share of all rows, to get a blend of its own.
own_blend_rows <- 200
own_blend_share <- 0.01

has_own_blend <- function(data, pooled) {
  total_weight(data) >= max(own_blend_rows, own_blend_share * pooled$spread$n) &&
    any(data$y != data$y[[1L]]) && (is.null(data$folds) || any(data$folds != data$folds[[1L]]))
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

binary_group_spread <- function(data, model) {
  p <- apply_binary_blend(model, data$x)
  weights <- row_weights(data)
  variance <- weights * p * (1 - p)
  residual <- weights * (data$y - p)
  z <- bounded_logit(p)
  centre <- sum(variance * z) / sum(variance)
  z <- z - centre
  sums <- rowsum(cbind(residual, variance, residual * z, variance * z^2), data$by)
  list(
    n = total_weight(data), centre = centre,
    variance = c(
      between_variance(sums[, 1L], sums[, 2L], 3), between_variance(sums[, 3L], sums[, 4L], 1)
    )
  )
}

fit_binary_group <- function(data, pooled, folds = 5L) {
  data$x <- link_logits(pooled$link, data$x)
  adjust <- function(rows) adjust_binary(rows, pooled)
  blend <- if (has_own_blend(data, pooled)) {
    candidates <- binary_candidates()
    candidates$pooled <- candidate(adjust, apply_adjusted_binary, 16)
    blend_binary(data, candidates, folds)
  } else {
    list(members = list(pooled = adjust(data)), weights = 1)
  }
  c(list(link = pooled$link), blend)
}

adjust_binary <- function(rows, pooled) {
  rows$x <- bounded_logit(apply_binary_blend(pooled, rows$x))
  model <- list(centre = pooled$spread$centre, scale = 1)
  precision <- 1 / pooled$spread$variance
  # The slope is exp(theta[2]), so that the map rises.
  natural <- function(theta) c(model$centre + theta[[1L]], exp(theta[[2L]]))
  objective <- function(theta) {
    model$theta <- natural(theta)
    loss <- logistic_loss(model, rows, c(0, 1))
    stretch <- c(1, model$theta[[2L]])
    list(
      value = loss$value + sum(precision * theta^2) / 2,
      gradient = loss$gradient * stretch + precision * theta,
      hessian = loss$hessian * tcrossprod(stretch) + diag(precision)
    )
  }
  model$theta <- natural(newton(c(0, 0), objective, 1e-3)$theta)
  list(blend = pooled[c("members", "weights")], adjustment = model)
}

apply_adjusted_binary <- function(model, z) {
  apply_logistic(model$adjustment, bounded_logit(apply_binary_blend(model$blend, z)))
}

multiclass_group_spread <- function(data, model) {
  p <- apply_multiclass_auto(model, data$x)
  weights <- row_weights(data)
  cells <- cbind(seq_along(data$y), data$y)
  residual <- -p
  residual[cells] <- residual[cells] + 1
  logs <- pmax(log(p), -logit_limit)
  logs <- logs - rowSums(p * logs)
  by_group <- function(x) rowsum(weights * x, data$by)
  list(
    n = total_weight(data),
    variance = c(
      between_variance(by_group(residual), by_group(p * (1 - p)), 3),
      between_variance(by_group(logs[cells]), by_group(rowSums(p * logs^2)), 1)
    )
  )
}

fit_multiclass_group <- function(data, pooled, folds = 5L) {
  adjust <- function(rows) adjust_multiclass(rows, pooled)
  if (!has_own_blend(data, pooled)) return(list(members = list(pooled = adjust(data)), weights = 1))
  candidates <- multiclass_candidates()
  candidates$pooled <- candidate(adjust, apply_adjusted_multiclass, 16)
  blend_multiclass(with_temperature(data), candidates, folds)
}

pooled_logs <- function(blend, x) {
  pmax(log(apply_multiclass_auto(blend, x)), -logit_limit)
}

adjust_multiclass <- function(rows, pooled) {
  rows$x <- pooled_logs(pooled, rows$x)
  variance <- pooled$spread$variance
  precision <- c(common = 1 / variance[[2L]], bias = 1 / variance[[1L]], own = 1e3, other = 0)
  c(list(blend = pooled[c("members", "weights")]), solve_scaling(rows, FALSE, precision, 1e10))
}

apply_adjusted_multiclass <- function(model, x) {
  .Call(ffi_scaled_probabilities, pooled_logs(model$blend, x), model$bias, model$slopes)
}
