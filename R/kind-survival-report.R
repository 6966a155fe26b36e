# The scoring rules for censored outcomes, and the report's row for whole curves.

#' @export
kind_rules.survival <- function(kind) {
  list(log = censored_log_loss, brier = function(data, until = NULL) {
    integrated_brier(data, until, weigh_losses)
  })
}

# Minus the log of the density at an event, of the chance of its step if times were rounded, or of
# the chance of outlasting a censored time.
censored_log_loss <- function(data) {
  refuse_censoring_variables(data)
  loss <- over_forecasts(data$x, form_hazard, data$from)
  exact <- which(data$status & data$from == data$y)
  loss[exact] <- density_log_loss(take_rows(data[c("x", "y")], exact))
  within <- which(data$from < data$y & loss < Inf)
  rise <- over_forecasts(data$x[within], form_hazard, data$y[within]) - loss[within]
  loss[within] <- loss[within] - log(-expm1(-rise))
  if (is.null(data[["entry"]])) return(loss)
  replace(loss - over_forecasts(data$x, form_hazard, data$entry), loss == Inf, Inf)
}

# The Brier score changes slowly with time.
brier_times <- 20L

# Past this share of the follow-up, the few rows left have large censoring weights.
brier_reach <- 0.9

brier_limit <- function(data) {
  entry <- data[["entry"]] %||% 0
  min(weighted_quantile(data$y - entry, data$weights, brier_reach), max(data$last - entry))
}

# The mean over time of the censoring-weighted Brier score (Graf et al. 1999). A curve that ends
# early keeps its last score. Times count from each row's entry.
integrated_brier <- function(data, until, weigh) {
  until <- if (is.null(until)) brier_limit(data) else check_duration(until, "until")
  entry <- data[["entry"]] %||% 0
  if (until > max(data$y - entry) * (1 + 1e-12)) {
    abort(
      "`until` is ", show_values(until), ", but the curves in `x` or the follow-up in `y` end at ",
      show_values(max(data$y - entry)), ". Use an earlier time."
    )
  }
  times <- until * (seq_len(brier_times) - 0.5) / brier_times
  step <- data$spec$resolution
  if (!is.null(step)) times <- floor(times / step) * step
  data$risks <- data[["risks"]] %||% cbind(typical_risks(data))
  rows <- data[names(data) != "entry"]
  rows[c("time", "ended")] <- list(data$y - entry, data$status | data$y >= data$last)
  rows$censoring <- cbind(data[["censoring"]], data[["entry"]])
  # One regression serves for all times, and is taken as known.
  model <- censoring_model(rows, until)[c("strata", "risk")]
  loss <- 0
  for (t in times) {
    risk <- -expm1(
      -since_entry(over_forecasts(data$x, form_hazard, pmin(entry + t, data$last)), data)
    )
    squares <- (risk - (data$status & rows$time <= t))^2
    loss <- loss + weigh(squares, censoring_weights(rows, t, model)) / brier_times
  }
  loss
}

#' @export
kind_report.survival <- function(data, points = 100L, norm = "squared", ...) {
  norm <- check_choice(norm, norms, "norm")
  totals <- event_totals(data, even_cuts(data, points))
  design <- if (any(data$status)) cox_design(data, cox_reference(data))
  intervals <- c(
    list(oe_ratio = ratio_interval(data$status, exposures(data), data)), cox_intervals(design, data)
  )
  concordance <- list(concordance = concordance_interval(data, design$score))
  until <- brier_limit(data)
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
    list(events = sum(row_counts(data)[data$status])),
    lapply(list(observed = data$status, expected = exposures(data)), function(count) {
      sum(row_weights(data) * count) * (row_count(data) / total_weight(data))
    }),
    lapply(c(intervals, concordance), `[[`, "estimate")
  )
  list(
    row = row, losses = losses, signed = "log_score", norm = norm,
    intervals = c(intervals, concordance),
    findings = unname(Map(finding, c("events", "slope", "shape"), intervals, 1)),
    labels = c(
      events = "Events", observed = if (is_sampled(data)) "Events, weighted",
      shape = "Shape in time", brier = "Integrated Brier score"
    ),
    methods = sentence(
      "the Brier score was averaged up to time ", show_values(signif(until, 4L)),
      if (!is.null(data[["entry"]])) {
        " after entry, and each curve was judged given survival to its entry"
      }
    ),
    notes = c(
      describe_levels(data$spec),
      if (any(data$late)) "Events after the curves' last time counted as censored there."
    )
  )
}

# The `slope` and `shape` of Cox recalibration by maximum likelihood, where the rows determine them.
cox_intervals <- function(design, data) {
  none <- interval(NA, no_error)
  if (is.null(design)) return(list(slope = none, shape = none))
  fitted <- solve_cox(design, flat_precision)
  inverse <- cox_inverse(fitted)
  influence <- cox_influence(fitted, design)
  lapply(c(slope = 3L, shape = 2L), function(k) {
    # A standard error of 100 means that the risk scores tie, or order the events perfectly.
    if (!isTRUE(inverse[[k, k]] > 0 && inverse[[k, k]] < 1e4)) return(none)
    interval(1 + fitted$theta[[k]], mean_error(influence[, k], data))
  })
}

survival_fault <- function(p_value, intervals) {
  # On the intervals' own scales, so that the words agree with them.
  z <- vapply(intervals, function(x) {
    gap <- if (x$scale == "log") x$estimate * log(x$estimate) else x$estimate - 1
    stats::qnorm(stats::pt(-abs(gap) / x$se, x$df, log.p = TRUE), log.p = TRUE) * -sign(gap)
  }, 1)
  z <- clamp(replace(z, is.na(z), 0), -1e3, 1e3)
  fault <- name_fault(
    list(p_value = p_value, components = z[c("oe_ratio", "slope")]),
    c("risk too high", "risk too low"), c("overconfident", "underconfident")
  )
  bent <- isTRUE(p_value < 0.05) && abs(z[["shape"]]) > max(2, abs(z) / 3)
  paste(unique(c(fault, if (bent) "wrong shape")), collapse = " and ")
}
