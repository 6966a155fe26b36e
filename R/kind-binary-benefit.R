# Usefulness and discrimination of risks: net benefit (Vickers and Elkin 2006), the scaled Brier
# score, and the values by which two forecasts' AUCs are compared. `data$x` holds probabilities.

check_threshold <- function(threshold) {
  if (length(threshold) != 1L) {
    abort(
      "`threshold` must be one number. For several, use `calibration_curve(type = \"decision\")`."
    )
  }
  check_levels(threshold, "threshold")
}

# What treating each row is worth, in true positives.
treatment_gains <- function(data, threshold) {
  data$y - (1 - data$y) * threshold / (1 - threshold)
}

benefits <- function(data, threshold) {
  # A risk of 0.1 + 0.2 is at the threshold 0.3, and so is one of 0.7 - 0.4.
  (data$x >= threshold - rounding_error(threshold)) * treatment_gains(data, threshold)
}

benefit_interval <- function(data, threshold) {
  values <- benefits(data, threshold)
  interval(weighted_mean(values, data$weights), mean_error(values, data))
}

decision_curve <- function(data, thresholds) {
  thresholds <- sort(check_levels(thresholds %||% (1:99 / 100), "thresholds"))
  if (length(thresholds) > max_points) abort("`thresholds` may hold at most ", max_points, ".")
  intervals <- with_limits(stack_tables(lapply(thresholds, benefit_interval, data = data)), 0.95)
  rate <- list(y = weighted_mean(data$y, data$weights))
  list(
    threshold = thresholds, net_benefit = intervals$estimate,
    treat_all = treatment_gains(rate, thresholds), lower = intervals$lower, upper = intervals$upper
  )
}

# The share of the Brier score of the event rate that the risks remove.
scaled_brier_interval <- function(data) {
  errors <- (data$y - data$x)^2
  plain <- (data$y - weighted_mean(data$y, data$weights))^2
  base <- weighted_mean(plain, data$weights)
  if (base < 1e-20) return(interval(NA, no_error))
  ratio <- weighted_mean(errors, data$weights) / base
  interval(1 - ratio, mean_error((errors - ratio * plain) / base, data))
}

#' @export
kind_paired.binary <- function(data, threshold = NULL, ...) {
  c(
    list(auc = auc_values(data, row_weights(data))),
    if (!is.null(threshold)) list(net_benefit = benefits(as_probabilities(data), threshold))
  )
}

# The AUC plus each row's influence on it (DeLong, DeLong and Clarke-Pearson 1988).
auc_values <- function(data, weights) {
  rate <- weighted_mean(data$y, weights)
  if (!isTRUE(rate > 1e-12 && rate < 1 - 1e-12)) return(rep(NA_real_, length(weights)))
  outranked <- weighted_ranks(data$x, weights * (1 - data$y))
  auc <- weighted_mean(outranked, weights * data$y)
  outranking <- 1 - weighted_ranks(data$x, weights * data$y)
  auc + data$y * (outranked - auc) / rate + (1 - data$y) * (outranking - auc) / (1 - rate)
}

#' @export
kind_level.binary <- function(data) {
  p <- as_probabilities(data)$x
  list(residuals = data$y - p, information = p * (1 - p), name = "calibration-in-the-large")
}
