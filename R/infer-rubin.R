# Rubin's (1987) rules for results from several imputed data sets.

# The scale on which an interval's estimates are averaged: `to` it, `from` it, and its `slope`.
averaging_scale <- function(scale) {
  switch(scale,
    log = list(to = log, from = exp, slope = function(x) 1 / x),
    logit = list(to = stats::qlogis, from = stats::plogis, slope = function(x) 1 / (x * (1 - x))),
    list(to = identity, from = identity, slope = function(x) 1)
  )
}

# One interval from a table with a row for each imputation. Degrees of freedom are Barnard and
# Rubin's (1999).
pool_interval <- function(each) {
  m <- nrow(each)
  name <- if (length(unique(each$scale)) == 1L) each$scale[[1L]] else "positive"
  scale <- averaging_scale(name)
  if (!all(is.finite(scale$to(each$estimate)))) return(interval(mean(each$estimate), no_error))
  if (!is.null(each$curve[[1L]])) return(pool_distance(each))
  estimate <- scale$from(mean(scale$to(each$estimate)))
  within <- mean((each$se * scale$slope(each$estimate))^2)
  total <- within + (1 + 1 / m) * stats::var(scale$to(each$estimate))
  kept <- if (isTRUE(total > 0)) within / total else 1
  complete <- mean(each$df)
  observed <- complete * (1 - 2 / (complete + 3)) * max(kept, 1e-10)
  error <- list(
    se = sqrt(total) / scale$slope(estimate), df = 1 / ((1 - kept)^2 / (m - 1) + 1 / observed)
  )
  interval(estimate, error, name, mean(each$n) * kept)
}

# The mean of distances is as inflated as each one, whose curve strays by the noise within a set,
# that of the missing values, and that of its own imputation.
pool_distance <- function(each) {
  estimate <- mean(each$estimate)
  if (any(vapply(each$curve, is.null, NA))) return(interval(estimate, no_error))
  part <- function(rows) do.call(rbind, lapply(each$curve, function(curve) curve[rows, ]))
  covariance <- crossprod(part(-(1:2))) / nrow(each) + 2 * stats::cov(part(2L))
  curve <- rbind(colMeans(part(1L)), colMeans(part(2L)), leading_root(covariance, gap_directions))
  error <- list(se = sqrt(mean(diag(covariance))), df = mean(each$df))
  interval(estimate, error, each$scale[[1L]], curve = curve)
}

# Li, Meng, Raghunathan and Rubin's (1991) test from p-values. The score tests weigh their
# components like a chi-squared statistic with about 3 degrees of freedom.
pool_p_values <- function(p, k = 3) {
  m <- length(p)
  statistics <- stats::qchisq(pmax(p, 1e-300), k, lower.tail = FALSE)
  # A gross fault makes the statistics vary far more than missing values could: a ratio of 2 already
  # means that two thirds of the information is missing.
  r <- min((1 + 1 / m) * stats::var(sqrt(statistics)), 2)
  pooled <- (mean(statistics) / k - (m + 1) / (m - 1) * r) / (1 + r)
  stats::pf(pooled, k, max(k^(-3 / m) * (m - 1) * (1 + 1 / r)^2, 1), lower.tail = FALSE)
}

# `estimates` has a row for each imputation, and `covariances` a matrix for each.
pool_covariance <- function(estimates, covariances) {
  m <- nrow(estimates)
  Reduce(`+`, covariances) / m + (1 + 1 / m) * stats::cov(estimates)
}
