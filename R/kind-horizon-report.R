# The report's row for risks at a horizon.

#' @export
kind_report.horizon <- function(data, bins = 10L, norm = "absolute", ...) {
  # Several measures sort the rows, which costs little once they are in order.
  sorted <- order(check_horizon(data)$x, method = "radix")
  data <- take_rows(data, sorted)
  stated <- as_probabilities(data)
  follow <- follow_up(data)
  strata <- risk_strata(stated)
  censoring <- stratified_weights(stated, strata, follow)
  test <- test_calibration(horizon_null_rows(stated, strata, censoring), bins, norm)
  test$error <- binned_error(known_outcomes(stated, censoring), bins, norm)
  sparse <- sum(followed_count(data)) < min_followed && any(follow$censoring == 0)
  if (sparse) test$p_value <- NA_real_
  known <- known_outcomes(stated, follow$censoring)
  measures <- horizon_measures(data, follow, known)
  fault <- name_fault(test, c("biased up", "biased down"), c("overconfident", "underconfident"))
  if (isTRUE(test$p_value < 0.05) && runs_backwards(measures$row, known)) {
    fault <- "runs the wrong way"
    measures$notes <- c(measures$notes, "If `x` holds chances of survival, give `1 - x`.")
  }
  if (sparse) measures$untested <- "too few rows are followed to the horizon; try an earlier one"
  losses <- list(log_score = binary_log_loss(data), brier = binary_brier_loss(data))
  losses <- lapply(losses, report_losses, follow)
  report <- classifier_report(
    data, c(test, fault = fault, norm = norm), losses, brier_parts(known), measures
  )
  replace(report, "losses", list(lapply(losses, function(loss) replace(loss, sorted, loss))))
}

horizon_measures <- function(data, follow, known) {
  risk <- as_probabilities(data)$x
  observed <- pseudo_values(data$y, follow)
  intervals <- c(
    list(oe_ratio = ratio_interval(observed, risk, data)), hazard_intervals(data, follow, risk),
    list(auc = censored_auc(data, follow, known))
  )
  counts <- lapply(list(events = observed, expected = risk), function(x) {
    row_count(data) * weighted_mean(x, data$weights)
  })
  list(
    row = c(counts, lapply(intervals, `[[`, "estimate")), intervals = intervals,
    findings = list(finding("events", intervals$oe_ratio, 1), slope_finding(intervals$slope)),
    labels = c(events = "Events, allowing for censoring"),
    notes = paste0(
      "Risks are of ", data$spec$event %||% "the event", " by time ",
      show_values(data$spec$horizon),
      if (length(data$spec$competing)) paste(", competing with", data$spec$competing),
      ". Rows that were censored before then count through the weights of the others."
    )
  )
}

# A row's influence is the share of the other class that it outranks, as for a classifier.
censored_auc <- function(data, follow, known) {
  bin <- rank_bins(data, curve_points, fine_ends = TRUE)
  weights <- bin_sums(row_weights(data) * follow$censoring, bin, data$y)
  classes <- rowSums(weights)
  if (any(classes == 0)) return(interval(NA, no_error))
  auc <- area_under_roc(known)
  below <- function(class) (cumsum(weights[class, ]) - weights[class, ] / 2) / classes[[class]]
  influence <- (rbind(1 - below(2L), below(1L)) - auc) * sum(classes) / classes
  interval(auc, mean_error(pseudo_values(influence[2L * bin - 1L + data$y], follow), data), "logit")
}

# The measures that come from regressing the hazard on log(-log(1 - risk)).
hazard_intervals <- function(data, follow, risk) {
  intervals <- rep(list(interval(NA, no_error)), 6L)
  names(intervals) <- c("citl", "intercept", "slope", "ici", "e50", "e90")
  if (!any(data$y == 1L)) return(intervals)
  x <- log_hazards(data)
  tally <- tally_values(x, data$weights)
  # The fits pass through time again and again, which is quicker on rows in that order.
  rows <- follow$order
  data <- take_rows(data, rows)
  x <- x[rows]
  follow <- follow_up(data, seq_along(rows))
  offset <- fit_hazards(x, data, follow, 1, free = FALSE)
  intervals$citl <- interval(offset$theta[[1L]], mean_error(offset$influence[, 1L], data))
  line <- fit_hazards(x, data, follow, 1)
  if (!is.null(line)) intervals[c("intercept", "slope")] <- hazard_line_intervals(line, data)
  smooth <- fit_smooth_hazards(x, tally, data, follow, line$theta[2L] %||% 1)
  intervals[c("ici", "e50", "e90")] <- hazard_gap_intervals(smooth, tally, risk[rows], data)
  intervals
}

# The slope's standard error is Cox's own where his likelihood holds, as papers report it.
hazard_line_intervals <- function(line, data) {
  influence <- line$influence
  plain <- !is_sampled(data) && !length(independent_units(data)) && is.null(data$spec$event)
  error <- list(se = line$information^-0.5, df = Inf)
  if (!plain) error <- mean_error(influence[, 2L], data)
  list(
    interval(line$theta[[1L]], mean_error(influence[, 1L], data)), interval(line$theta[[2L]], error)
  )
}

hazard_gap_intervals <- function(smooth, tally, risk, data) {
  sizes <- abs(smooth$risk - risk)
  levels <- weighted_quantile(sizes, data$weights, c(0.5, 0.9))
  estimates <- list(
    ici = weighted_mean(sizes, data$weights), e50 = levels[[1L]], e90 = levels[[2L]]
  )
  at <- tally_quantile(tally, (seq_len(gap_points) - 0.5) / gap_points)
  curve <- smooth_risks(smooth, at)
  error <- coefficient_noise(smooth$influence, data)
  gradient <- curve$columns * exp(curve$log_hazard - exp(curve$log_hazard))
  gap_intervals(
    estimates, curve$risk - risk_from_log_hazard(at), tcrossprod(error$root, gradient), error$df,
    rarer_outcome_count(data)
  )
}
