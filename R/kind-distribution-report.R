# The report's row for distributions.

max_report_levels <- 100L

#' @export
kind_report.distribution <- function(data, levels = c(0.5, 0.9), points = NULL, norm = "squared",
                                     ...) {
  levels <- check_levels(levels, "levels")
  if (length(levels) > max_report_levels) {
    abort("`levels` may hold at most ", max_report_levels, ".")
  }
  norm <- check_choice(norm, norms, "norm")
  if (!are_points(data)) warn_impossible(count_impossible(data))
  design <- test_design(data, points)
  test <- calibration_test(design)
  losses <- distribution_losses(data)
  faults <- distribution_faults(design, test)
  central <- lapply(levels, central_interval, data)
  means <- mean_intervals(data)
  row <- c(
    list(
      n = row_count(data), error = gap_norm(design$observed - design$levels, norm),
      error_floor = null_error(design, norm), p_value = test$p_value
    ),
    lapply(losses[1:2], weighted_mean, data$weights),
    do.call(c, lapply(central, `[[`, "row")),
    list(fault = paste(faults, collapse = " and ")),
    lapply(means, `[[`, "estimate"), lapply(losses[-(1:2)], weighted_mean, data$weights)
  )
  intervals <- lapply(central, `[[`, "coverage")
  names(intervals) <- level_columns("coverage", levels)
  guessed <- vapply(central, `[[`, NA, "interpolated")
  list(
    row = row, losses = losses, signed = "log_score", norm = norm, intervals = c(intervals, means),
    findings = distribution_findings(design, central, means$slope, test),
    labels = c(slope = "Slope on the forecasts' means"),
    notes = if (any(guessed)) interpolation_note(levels[guessed]),
    advice = if (are_points(data)) "recalibrate() gives points a spread; until then, see the RMSE."
  )
}

distribution_losses <- function(data) {
  unknown <- rep(NA_real_, length(data$x))
  if (!has_forecasts(data)) return(list(log_score = unknown, crps = unknown))
  c(
    list(log_score = density_log_loss(data), crps = crps_loss(data)),
    if (!is.null(data$spec[["scored_levels"]])) list(wis = 2 * quantile_loss(data))
  )
}

level_columns <- function(measure, levels) {
  sprintf("%s_%.13g", measure, 100 * levels)
}

# The central interval at `level`: its columns, its `coverage`, and the coverage that is `due`.
central_interval <- function(level, data) {
  tails <- (1 + c(-1, 1) * level) / 2
  z <- stats::qnorm(tails)
  if (has_forecasts(data)) {
    ends <- quantile_matrix(data$x, z)
    covered <- ends[, 1L] <= data$y & data$y <= ends[, 2L]
    width <- weighted_mean(
      ifelse(ends[, 1L] == ends[, 2L], 0, ends[, 2L] - ends[, 1L]), data$weights
    )
    due <- if (any(has_trait(data$x, "atoms"))) stated_coverage(data, ends) else level
  } else {
    data <- with_scores(data)
    covered <- (data$upper %||% data$z) >= z[[1L]] & data$z <= z[[2L]]
    width <- NA_real_
    due <- if (is.null(data$upper)) level else NA_real_
  }
  coverage <- share_interval(covered, data)
  row <- list(coverage$estimate, width)
  list(
    row = stats::setNames(row, level_columns(c("coverage", "width"), level)), level = level,
    coverage = coverage, due = due, interpolated = are_interpolated(tails, data)
  )
}

# An interval that ends on an atom holds more than its level.
stated_coverage <- function(data, ends) {
  below <- over_forecasts(data$x, form_z, ends[, 1L], left = TRUE)
  through <- over_forecasts(data$x, form_z, ends[, 2L])
  weighted_mean(stats::pnorm(through) - stats::pnorm(below), data$weights)
}

# Does any forecast leave its quantile at one of `levels` to the package's guess?
are_interpolated <- function(levels, data) {
  has_forecasts(data) && any(vapply(forecast_pieces(data$x), function(piece) {
    own <- form_levels(piece$form)
    if (is.null(own)) return(FALSE)
    if (own$source == "quantiles") return(!all(round(levels, 9L) %in% round(own$levels, 9L)))
    min(levels) < min(own$levels) - 1e-9 || max(levels) > max(own$levels) + 1e-9
  }, NA))
}

interpolation_note <- function(levels) {
  paste0(
    "The coverage and width of the ", join_words(sprintf("%.13g%%", 100 * levels)), " intervals ",
    "are interpolated: their ends are not among the forecasts' own levels."
  )
}

# Only what the forecaster stated can be at fault.
distribution_findings <- function(design, central, slope, test) {
  data <- design$data
  if (are_points(data)) return(list(finding("points", interval(1, no_error), 0)))
  stated <- Filter(function(interval) !interval$interpolated && !is.na(interval$due), central)
  gap <- interval(max(abs(design$observed - design$levels)), no_error)
  c(
    lapply(stated, function(interval) {
      # A point of coverage matters more where few misses are due.
      unit <- sqrt(interval$level * (1 - interval$level)) / 0.3
      finding(
        "coverage", interval$coverage, interval$due, sprintf("%.13g%%", 100 * interval$level), unit
      )
    }),
    if (!are_interpolated(0.5, data)) {
      list(finding("median", share_interval(below_median(data), data), 0.5))
    },
    if (abs(test$trend) > 2) list(finding("slope", slope, 1)), list(finding("gap", gap, 0))
  )
}

# The PIT of an atom counts by its part below a half.
below_median <- function(data) {
  data <- with_scores(data)
  if (is.null(data$upper)) return(data$z <= 0)
  from <- stats::pnorm(data$z)
  to <- stats::pnorm(data$upper)
  ifelse(to > from, clamp((0.5 - from) / (to - from), 0, 1), from <= 0.5)
}

# The words for `fault`.
distribution_faults <- function(design, test) {
  if (is.na(test$p_value)) return("not tested")
  if (test$p_value >= 0.05) return(no_fault)
  n <- design$n
  levels <- design$levels[design$levels < 1]
  observed <- (design$observed[design$levels < 1] * n + levels / 100) / (n + 1 / 100)
  # Both are in standard errors.
  overall <- sqrt(n * max((observed - levels)^2 / (levels * (1 - levels))))
  trend <- if (abs(test$trend) > max(2.5, overall / 2)) {
    if (test$trend < 0) "too extreme" else "too moderate"
  }
  if (!is.null(trend) && overall < 3) trend else c(curve_faults(levels, observed, n), trend)
}

# If the PITs' z are normal with some shift and stretch, qnorm(G(p)) is a line in qnorm(p). Its fit
# gives both, and wild outliers cannot move it.
curve_faults <- function(levels, observed, n) {
  probits <- stats::qnorm(clamp(observed, 1e-15, 1 - 1e-15))
  weights <- stats::dnorm(probits)^2 / pmax(observed * (1 - observed), 1e-15)
  line <- stats::lm.wfit(cbind(1, stats::qnorm(levels)), probits, weights)$coefficients
  effects <- c(line[[1L]], log(max(line[[2L]], 1e-3, na.rm = TRUE)) * sqrt(2))
  # Where nearly all outcomes miss on one side, the width cannot be judged.
  if (min(observed) > 0.9 || max(observed) < 0.1) effects[[2L]] <- 0
  words <- c(
    if (effects[[1L]] > 0) "biased up" else "biased down",
    if (effects[[2L]] > 0) "too wide" else "too narrow"
  )
  clear <- abs(effects) > max(1.5 / sqrt(n), max(abs(effects)) / 2.5)
  # A shift and a stretch are not the fault if most of the gap outlives them.
  rest <- observed - stats::pnorm(line[[1L]] + line[[2L]] * stats::qnorm(levels))
  explained <- !isTRUE(sum(rest^2) > 0.6 * sum((observed - levels)^2))
  if (any(clear) && explained) words[clear] else "wrong shape"
}
