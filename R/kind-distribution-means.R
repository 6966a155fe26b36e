# The forecasts' means against the outcomes: the measures and the curve of a point prediction.

# NULL for PITs, and where a forecast has no finite mean.
forecast_means <- function(data) {
  means <- if (has_forecasts(data)) unname(mean(data$x)) else NA_real_
  if (all(is.finite(means))) means
}

mean_intervals <- function(data) {
  intervals <- rep(list(interval(NA, no_error)), 4L)
  names(intervals) <- c("slope", "bias", "rmse", "r_squared")
  means <- forecast_means(data)
  if (is.null(means)) return(intervals)
  average <- function(x) weighted_mean(x, data$weights)
  # Squares of the outcome's own units could overflow.
  unit <- max(abs(means - data$y), abs(data$y - average(data$y)), 1e-300)
  scaled <- function(estimate, influence, scale = "plain") {
    error <- mean_error(influence, data)
    interval(unit * estimate, list(se = unit * error$se, df = error$df), scale)
  }
  errors <- (means - data$y) / unit
  y <- (data$y - average(data$y)) / unit
  x <- (means - average(means)) / unit
  squares <- average(errors^2)
  intervals$bias <- scaled(average(errors), errors)
  intervals$rmse <- scaled(sqrt(squares), errors^2 / 2 / max(sqrt(squares), 1e-300), "positive")
  if (average(y^2) > 1e-24) {
    ratio <- squares / average(y^2)
    intervals$r_squared <- interval(
      1 - ratio, mean_error((errors^2 - ratio * y^2) / average(y^2), data)
    )
  }
  if (diff(range(means)) > 1e-9 * max(abs(means), unit)) {
    slope <- average(x * y) / average(x^2)
    intervals$slope <- interval(slope, mean_error(x * (y - slope * x) / average(x^2), data))
  }
  intervals
}

# Local lines through the outcomes, as for risks, with a pointwise 95% band.
smooth_mean_curve <- function(data) {
  means <- forecast_means(data) %||%
    abort("`type = \"smooth\"` needs forecasts with a finite mean, and their outcomes.")
  weights <- row_weights(data)
  bin <- rank_bins(
    list(x = means, y = integer(length(means)), weights = data$weights), smooth_bins, TRUE
  )
  bin <- match(bin, sort(unique(bin)))
  sums <- unname(rowsum(weights * cbind(1, means, data$y), bin))
  table <- list(n = sums[, 1L], mean = cummax(sums[, 2L] / sums[, 1L]), events = sums[, 3L])
  smooth <- smooth_table(table, row_count(data))
  residuals <- data$y - drop(read_curve(smooth$anchors, smooth$fitted, table$mean))[bin]
  intervals <- lapply(seq_along(smooth$anchors), function(anchor) {
    influence <- (smooth$operator[anchor, ] / table$n)[bin] * residuals * sum(weights)
    interval(smooth$fitted[[anchor]], mean_error(influence, data))
  })
  limits <- as.matrix(with_limits(stack_tables(intervals), 0.95)[c("estimate", "lower", "upper")])
  curve <- unname(read_curve(smooth$anchors, limits, table$mean))
  list(
    predicted = table$mean, observed = curve[, 1L], lower = curve[, 2L], upper = curve[, 3L],
    n = table$n
  )
}
