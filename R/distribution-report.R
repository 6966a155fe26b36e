# The report's row for distributions.

max_report_levels <- 100L

distribution_report <- function(data, levels = c(0.5, 0.9), points = NULL, norm = "squared") {
  levels <- check_levels(levels, "levels")
  if (length(levels) > max_report_levels) {
    abort("`levels` may hold at most ", max_report_levels, ".")
  }
  norm <- check_choice(norm, norms, "norm")
  if (!are_points(data)) warn_impossible(count_impossible(data))
  design <- test_design(data, points)
  p_value <- calibration_test(design)
  losses <- distribution_losses(data)
  row <- c(
    list(
      n = row_count(data), error = gap_norm(design$observed - design$levels, norm),
      error_floor = null_error(design, norm),
      p_value = p_value
    ),
    lapply(losses, weighted_mean, data$weights),
    do.call(c, lapply(levels, interval_summary, data)),
    list(fault = distribution_fault(design, p_value))
  )
  list(row = row, losses = losses, norm = norm)
}

distribution_losses <- function(data) {
  if (!has_forecasts(data)) return(list(log_score = NA_real_, crps = NA_real_))
  log_score <- -over_forecasts(data$x, form_log_density, data$y)
  # A density that is infinite on its bound gives a PIT of 0 or 1 there.
  log_score[log_score == -Inf] <- Inf
  list(log_score = log_score, crps = over_forecasts(data$x, form_crps, data$y))
}

interval_summary <- function(level, data) {
  tails <- (1 + c(-1, 1) * level) / 2
  z <- stats::qnorm(tails)
  if (has_forecasts(data)) {
    ends <- quantile_matrix(data$x, z)
    covered <- ends[, 1L] <= data$y & data$y <= ends[, 2L]
    width <- weighted_mean(
      ifelse(ends[, 1L] == ends[, 2L], 0, ends[, 2L] - ends[, 1L]), data$weights
    )
  } else {
    data <- with_scores(data)
    covered <- (data$upper %||% data$z) >= z[[1L]] & data$z <= z[[2L]]
    width <- NA_real_
  }
  summary <- list(weighted_mean(covered, data$weights), width)
  stats::setNames(summary, sprintf("%s_%.13g", c("coverage", "width"), 100 * level))
}

# If the PITs' z are normal with some shift and stretch, qnorm(G(p)) is a line in qnorm(p). Its fit
# gives both, and wild outliers cannot move it.
distribution_fault <- function(design, p_value) {
  if (is.na(p_value)) return("not tested")
  if (p_value >= 0.05) return("nothing detectable")
  n <- design$n
  levels <- design$levels[design$levels < 1]
  observed <- (design$observed[design$levels < 1] * n + levels / 100) / (n + 1 / 100)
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
  if (any(clear) && explained) paste(words[clear], collapse = " and ") else "wrong shape"
}
