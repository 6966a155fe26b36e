# The report's rows and the scoring rules, for whole curves and for risks at a horizon.

survival_rules <- function() {
  list(log = censored_log_loss, brier = function(data, until = NULL) {
    integrated_brier(data, until, weigh_losses)
  })
}

horizon_rules <- function() {
  lapply(list(log = binary_log_loss, brier = binary_brier_loss), function(rule) {
    function(data) weigh_losses(rule(data), follow_up(check_followed(data)))
  })
}

# A censored row counts for nothing, even if its loss is infinite.
weigh_losses <- function(losses, follow) {
  weights <- censoring_weights(follow)
  replace(weights * losses, weights == 0, 0)
}

# Losses with the same mean, whose spread gives its standard error.
report_losses <- function(losses, follow) {
  weighted <- weigh_losses(losses, follow)
  if (max(weighted) == Inf) weighted else pseudo_values(losses, follow)
}

# Minus the log of the density at an event, of the chance of its step if times were rounded, or of
# the chance of outlasting a censored time.
censored_log_loss <- function(data) {
  loss <- over_forecasts(data$x, form_hazard, data$from)
  exact <- which(data$status & data$from == data$y)
  loss[exact] <- density_log_loss(take_rows(data[c("x", "y")], exact))
  within <- which(data$from < data$y & loss < Inf)
  rise <- over_forecasts(data$x[within], form_hazard, data$y[within]) - loss[within]
  replace(loss, within, loss[within] - log(-expm1(-rise)))
}

# The Brier score changes slowly with time.
brier_times <- 20L

# Past this share of the follow-up, the few rows left have large censoring weights.
brier_reach <- 0.9

brier_limit <- function(data) {
  min(weighted_quantile(data$y, data$weights, brier_reach), data$last)
}

# The mean over time of the censoring-weighted Brier score (Graf et al. 1999).
integrated_brier <- function(data, until, weigh) {
  until <- if (is.null(until)) brier_limit(data) else check_duration(until, "until")
  if (until > min(data$last, max(data$y)) * (1 + 1e-12)) {
    abort(
      "`until` is ", show_values(until), ", but the curves in `x` or the follow-up in `y` end at ",
      show_values(min(data$last, max(data$y))), ". Use an earlier time."
    )
  }
  times <- until * (seq_len(brier_times) - 0.5) / brier_times
  step <- data$spec$resolution
  if (!is.null(step)) times <- floor(times / step) * step
  rows <- list(x = data$y, time = data$y, ended = data$status, weights = data$weights)
  loss <- 0
  for (t in times) {
    rows[c("y", "spec")] <- list(data$status & data$y <= t, list(horizon = t))
    risk <- -expm1(-over_forecasts(data$x, form_hazard, t))
    loss <- loss + weigh((risk - rows$y)^2, follow_up(rows)) / brier_times
  }
  loss
}

survival_report <- function(data, points = 100L, norm = "squared") {
  norm <- check_choice(norm, norms, "norm")
  totals <- event_totals(check_curves(data), even_cuts(data, points))
  design <- if (any(data$status)) cox_design(data, cox_reference(data))
  intervals <- c(
    list(oe_ratio = ratio_interval(data$status, exposures(data), data)), cox_intervals(design, data)
  )
  losses <- list(
    log_score = censored_log_loss(data), brier = integrated_brier(data, NULL, report_losses)
  )
  p_value <- test_curves(data, design$score %||% numeric(length(data$y)))
  row <- c(
    list(
      n = row_count(data), error = event_error(totals, norm),
      error_floor = null_event_error(data, totals, norm), p_value = p_value
    ),
    lapply(losses, weighted_mean, data$weights),
    list(fault = survival_fault(p_value, intervals)),
    lapply(list(events = data$status, expected = exposures(data)), function(count) {
      sum(row_weights(data) * count) * (row_count(data) / total_weight(data))
    }),
    lapply(intervals, `[[`, "estimate")
  )
  list(
    row = row, losses = losses, norm = norm, intervals = intervals,
    findings = unname(Map(finding, c("events", "slope", "shape"), intervals, 1)),
    labels = c(shape = "Shape in time", brier = "Integrated Brier score"),
    notes = paste0("The Brier score is averaged up to time ", show_values(signif(brier_limit(data), 4L)), ".")
  )
}

# The `slope` and `shape` of Cox recalibration by maximum likelihood, where the rows determine them.
cox_intervals <- function(design, data) {
  none <- interval(NA, no_error)
  if (is.null(design)) return(list(slope = none, shape = none))
  fitted <- solve_cox(design, flat_precision)
  inverse <- tryCatch(solve(fitted$hessian, tol = 0), error = function(error) NA * fitted$hessian)
  influence <- total_weight(data) * cox_loss(fitted$theta, design)$scores %*% inverse
  lapply(c(slope = 3L, shape = 2L), function(k) {
    # A standard error of 100 means that the risk scores tie, or order the events perfectly.
    if (!isTRUE(inverse[[k, k]] > 0 && inverse[[k, k]] < 1e4)) return(none)
    interval(1 + fitted$theta[[k]], mean_error(influence[, k], data))
  })
}

shape_wording <- function(about, ideal) {
  list(
    show = function(x) sprintf("%.2f", x),
    states = function(value) paste("the shape in time is", value),
    allows = function(range) paste("a shape in time of", range),
    low = "the curves fall too slowly at first and too fast later",
    high = "the curves fall too fast at first and too slowly later"
  )
}

survival_fault <- function(p_value, intervals) {
  z <- vapply(intervals, function(x) (x$estimate - 1) / x$se, 1)
  z <- clamp(replace(z, is.na(z), 0), -1e3, 1e3)
  fault <- name_fault(
    list(p_value = p_value, components = z[c("oe_ratio", "slope")]),
    c("risk too high", "risk too low"), c("overconfident", "underconfident")
  )
  bent <- isTRUE(p_value < 0.05) && abs(z[["shape"]]) > max(2, abs(z) / 3)
  paste(unique(c(fault, if (bent) "wrong shape")), collapse = " and ")
}

horizon_report <- function(data, bins = 10L, norm = "absolute") {
  stated <- as_probabilities(check_horizon(data))
  follow <- follow_up(data)
  losses <- list(log_score = binary_log_loss(data), brier = binary_brier_loss(data))
  strata <- risk_strata(stated)
  censoring <- stratified_weights(stated, strata)
  test <- test_calibration(horizon_null_rows(stated, strata, censoring), bins, norm)
  test$error <- binned_error(known_outcomes(stated, censoring), bins, norm)
  sparse <- sum(followed_count(data)) < min_followed && any(follow$censored)
  if (sparse) test$p_value <- NA_real_
  known <- known_outcomes(stated, censoring_weights(follow))
  measures <- horizon_measures(data, follow)
  fault <- name_fault(test, c("biased up", "biased down"), c("overconfident", "underconfident"))
  if (isTRUE(test$p_value < 0.05) && runs_backwards(measures$row, known)) fault <- "runs the wrong way"
  if (sparse) measures$untested <- "too few rows are followed to the horizon; try an earlier one"
  losses <- lapply(losses, report_losses, follow)
  classifier_report(data, c(test, fault = fault, norm = norm), losses, brier_parts(known), measures)
}

horizon_measures <- function(data, follow) {
  risk <- as_probabilities(data)$x
  observed <- pseudo_values(as.double(data$y), follow)
  intervals <- c(
    list(oe_ratio = ratio_interval(observed, risk, data)), hazard_intervals(data, follow, risk),
    list(auc = censored_auc(data, follow))
  )
  counts <- lapply(list(events = observed, expected = risk), function(x) {
    row_count(data) * weighted_mean(x, data$weights)
  })
  list(
    row = c(counts, lapply(intervals, `[[`, "estimate")), intervals = intervals,
    findings = list(finding("events", intervals$oe_ratio, 1), finding("slope", intervals$slope, 1)),
    labels = c(events = "Events, allowing for censoring"),
    notes = paste0(
      "Risks are of ", data$spec$event %||% "the event", " by time ", show_values(data$spec$horizon),
      ". Rows that were censored before then count through the weights of the others."
    )
  )
}

# A row's influence is the share of the other class that it outranks, as for a classifier.
censored_auc <- function(data, follow) {
  data$bin <- rank_bins(data, curve_points, fine_ends = TRUE)
  known <- known_outcomes(data, censoring_weights(follow))
  weights <- matrix(tally(known, known$bin, max(data$bin))$weight, 2L)
  classes <- rowSums(weights)
  if (any(classes == 0)) return(interval(NA, no_error))
  auc <- area_under_roc(known)
  below <- function(class) (cumsum(weights[class, ]) - weights[class, ] / 2) / classes[[class]]
  influence <- (rbind(1 - below(2L), below(1L)) - auc) * sum(classes) / classes
  interval(auc, mean_error(pseudo_values(influence[2L * data$bin - 1L + data$y], follow), data), "logit")
}

# The measures that come from regressing the hazard on log(-log(1 - risk)).
hazard_intervals <- function(data, follow, risk) {
  intervals <- rep(list(interval(NA, no_error)), 6L)
  names(intervals) <- c("citl", "intercept", "slope", "ici", "e50", "e90")
  if (!any(data$y == 1L)) return(intervals)
  sets <- risk_sets(data, follow)
  x <- log_hazards(data)
  offset <- fit_hazards(cbind(x), sets, follow, 1, free = FALSE)
  intervals$citl <- interval(offset$theta[[1L]], mean_error(offset$influence()[, 1L], data))
  line <- fit_hazards(cbind(x), sets, follow, 1)
  if (!is.null(line)) intervals[c("intercept", "slope")] <- hazard_line_intervals(line, data, sets)
  smooth <- fit_smooth_hazards(x, sets, follow, data$weights, line$theta[2L] %||% 1)
  intervals[c("ici", "e50", "e90")] <- hazard_gap_intervals(smooth, x, risk, data)
  intervals
}

# The slope's standard error is Cox's own where his likelihood holds, as papers report it.
hazard_line_intervals <- function(line, data, sets) {
  influence <- line$influence()
  plain <- !is_sampled(data) && !length(independent_units(data)) && is.null(sets$staying)
  error <- if (plain) list(se = line$information^-0.5, df = Inf) else mean_error(influence[, 2L], data)
  list(interval(line$theta[[1L]], mean_error(influence[, 1L], data)), interval(line$theta[[2L]], error))
}

hazard_gap_intervals <- function(smooth, x, risk, data) {
  sizes <- abs(smooth_risks(smooth, x)$risk - risk)
  levels <- weighted_quantile(sizes, data$weights, c(0.5, 0.9))
  estimates <- list(ici = weighted_mean(sizes, data$weights), e50 = levels[[1L]], e90 = levels[[2L]])
  at <- weighted_quantile(x, data$weights, (seq_len(gap_points) - 0.5) / gap_points)
  curve <- smooth_risks(smooth, at)
  error <- coefficient_noise(smooth$influence(), data)
  gradient <- curve$columns * exp(curve$log_hazard - exp(curve$log_hazard))
  gap_intervals(estimates, curve$risk - risk_from_log_hazard(at), tcrossprod(error$root, gradient), error$df)
}
