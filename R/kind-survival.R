# Forecasts of a time, judged as whole curves against censored outcomes.
#
# `y` is the time, and `status` is TRUE for an event. An event is known only to lie after `from`,
# which is earlier than `y` if times were rounded. `low` and `high` are the forecast's cumulative
# hazard at the two ends; they differ too at an atom of the forecast. Outcomes are censored at
# `last`, where the row's curve ends; `late` marks the events that this hides. With a delayed
# `entry`, hazards count from then.

#' @export
kind_of_outcome.Surv <- function(y, x, about) {
  if (is.null(about$horizon)) "survival" else "horizon"
}

#' @export
kind_traits.survival <- function(kind) {
  list(
    title = "survival curves", arguments = c("resolution", "censored", "censoring"),
    views = "curves", missing_advice = status_advice,
    options = list(error = c("points", "norm"), curve = "points", report = c("points", "norm")),
    method_advice = paste(
      "Other methods cannot take censored times as whole curves; with a `horizon`, every method",
      "for a binary classifier repairs the risk by that time."
    ),
    curve_style = event_curve_style(), subject = "the risk over time",
    estimators = paste(
      "Expected events were the sum of the cumulative hazards, the slope and shape came from Cox",
      "recalibration, and the p-value from a score test of the martingale residuals"
    )
  )
}

#' @export
kind_residual_variance.survival <- function(data) {
  exposure <- pmin(exposures(data), hazard_cap)
  expected <- max(weighted_mean(exposure, data$weights), 1e-100)
  ratio <- weighted_mean(data$status, data$weights) / expected
  (data$status - ratio * exposure)^2 + 1e-12
}

# Many curves never reach their median.
#' @export
kind_centres.survival <- function(data) {
  typical_risks(data)
}

# Martingale residuals, and their tilt from early on the curve to late.
#' @export
kind_residuals.survival <- function(data) {
  half <- events_until(data, exposure_cuts(data, 0.5))
  level <- data$status - exposures(data)
  cbind(level, half$observed - half$expected - level / 2, deparse.level = 0L)
}

#' @export
kind_describe.survival <- function(fit) {
  step <- fit$spec$resolution
  c(
    describe_status(fit$spec),
    if (!is.null(step)) paste("Times rounded up to steps of", show_values(step))
  )
}

describe_status <- function(spec) {
  if (is.null(spec$event)) return(NULL)
  paste0("Event: ", spec$event, "; censored: ", spec[["censored"]] %||% "no level")
}

#' @export
kind_read_new.survival <- function(fit, newdata) {
  check_time_forecasts(drop_to_vector(newdata), "newdata")
}

#' @export
kind_outcome_parts.survival <- function(data) list(data$y, data$status | data$late)

#' @export
kind_find_columns.survival <- function(fit, table) {
  kind_find_columns.distribution(fit, table)[1L]
}

#' @export
kind_read.survival <- function(kind, x, y, about) {
  x <- drop_to_vector(x)
  outcomes <- read_surv(y, about[["censored"]])
  if (!inherits(x, "predictive")) {
    abort(
      "`y` holds censored times, so `x` must be forecasts of the time, from `as_predictive()` or ",
      "`predictive_survival()`, not ", show_type(x), ". For risks of the event by one time, give ",
      "that time as `horizon`."
    )
  }
  if (length(outcomes$causes) > 1L) {
    abort(
      "`y` has competing causes (", show_values(outcomes$causes), "), which whole curves cannot ",
      "take. Judge the risk of one `event` at a `horizon`, or count every cause as the event."
    )
  }
  x <- check_time_forecasts(x, "x")
  if (length(x) == 1L) x <- rep(x, length(outcomes$time))
  check_same_rows(length(outcomes$time), length(x), "y")
  spec <- status_spec(outcomes)
  if (!is.null(about$resolution)) spec$resolution <- check_duration(about$resolution, "resolution")
  data <- list(x = x, y = outcomes$time, status = outcomes$status > 0L, spec = spec)
  data$entry <- outcomes[["entry"]]
  with_censoring_variables(data, about[["censoring"]])
}

# Forecasts that are compared must be judged over the same times.
#' @export
kind_align.survival <- function(sets) {
  last <- do.call(pmin, c(unname(lapply(sets, function(data) last_times(data$x))), na.rm = TRUE))
  sets <- lapply(sets, function(data) c(data, list(last = replace(last, is.na(last), Inf))))
  share_risks(sets, typical_risks)
}

# Each curve's cumulative hazard at the median time, or where it ends.
typical_risks <- function(data) {
  over_forecasts(data$x, form_hazard, pmin(stats::median(data$y, na.rm = TRUE), data$last))
}

# All rows are checked together, since one row can be scored, and one group can lack events.
#' @export
kind_prepare.survival <- function(data, scoring = FALSE) {
  given <- data
  data <- with_hazards(within_curves(data))
  data$late <- given$status & !data$status
  if (scoring) return(data)
  refuse_censoring_variables(data)
  check_some_events(given$status)
  if (!any(data$status)) {
    abort(
      "`y` has no events by the last time of the curves in `x`, which is ",
      show_values(max(data$last)), ". Are both in the same unit of time?"
    )
  }
  check_time_unit(data)
  # An event at time 0 that a curve gives no chance has been moved past it.
  instant <- sum(given$status & given$y == 0 & data$y > 0)
  if (is.null(data$spec$resolution)) {
    check_exact_times(data)
  } else {
    check_rounded_up(instant, sum(data$status))
  }
  data
}

refuse_censoring_variables <- function(data) {
  if (is.null(data[["censoring"]])) return(invisible())
  abort(
    "The variables in `censoring` need a `horizon`. Of whole curves, only the Brier score of ",
    "`proper_score()` can allow for them."
  )
}

# Days taken for years, or the reverse, are off by far more than any poor model. One row may be so
# by itself, so its cumulative hazard is capped.
check_time_unit <- function(data) {
  counts <- crossprod(row_weights(data), cbind(data$status, pmin(data$high, 100)))
  counts <- counts * row_count(data) / total_weight(data)
  if (max(counts) >= 25 * max(min(counts), 1)) {
    abort(
      "`y` has ", count_of(round(counts[[1L]]), "event"), " where the curves in `x` expect ",
      show_count(signif(counts[[2L]], 2L)), ". Give both in the same unit of time, as in ",
      "`x * 365.25` for curves in years and times in days."
    )
  }
}

check_some_events <- function(status) {
  if (!any(status)) {
    abort("`y` has no events: every time is censored. Is the status 1 or TRUE for an event?")
  }
}

# Censors each outcome where its curve ends, and sets `from`.
within_curves <- function(data) {
  step <- data$spec$resolution
  ends <- data[["last"]] %||% last_times(data$x)
  # A step that a curve covers only in part cannot show which side of the end an event was on.
  if (!is.null(step)) ends <- pmin(floor(ends / step + 1e-9) * step, ends)
  data$status <- data$status & data$y <= ends * (1 + 1e-12)
  data$y <- pmin(data$y, ends)
  data$last <- ends
  if (!is.null(data[["entry"]])) {
    data$status <- data$status & data$entry < data$y
    data$entry <- pmin(data$entry, data$y)
  }
  data$from <- pmax(data$y - data$status * (step %||% 0), data[["entry"]] %||% 0)
  # Unless the forecast has an atom there, an event at time 0 came before any later recorded time.
  instant <- which(data$status & data$y == 0)
  if (length(instant)) {
    instant <- instant[over_forecasts(data$x[instant], form_hazard, 0) == 0]
    data$y[instant] <- pmin(step %||% min(data$y[data$y > 0], max_value), ends[instant])
  }
  data
}

with_hazards <- function(data) {
  data$high <- over_forecasts(data$x, form_hazard, data$y)
  data$low <- data$high
  if (any(data$from < data$y)) data$low <- over_forecasts(data$x, form_hazard, data$from)
  if (any(has_trait(data$x, "atoms"))) {
    exact <- data$status & data$from == data$y
    data$low[exact] <- over_forecasts(data$x, form_hazard, data$y, left = TRUE)[exact]
  }
  if (!is.null(data[["entry"]])) {
    data[c("low", "high")] <- lapply(data[c("low", "high")], since_entry, data)
  }
  # To outlive a curve that has fallen to 0 is the worst of faults, but one row's fault only.
  data$low[data$low == Inf] <- hazard_cap
  data$high <- pmin(data$high, data$low + hazard_cap * (data$status & data$high > data$low))
  data
}

# The part of each row's cumulative `hazard` that came after its entry.
since_entry <- function(hazard, data) {
  if (is.null(data[["entry"]])) return(hazard)
  entered <- over_forecasts(data$x, form_hazard, data$entry) * (data$entry > 0)
  replace(pmax(hazard - entered, 0), which(hazard == Inf), Inf)
}

check_exact_times <- function(data) {
  times <- data$y[data$status]
  if (mean(duplicated(times)) < 0.5 || any(has_trait(data$x, "counts"))) return(invisible())
  step <- stats::median(diff(c(0, sort(unique(times)))))
  weights <- row_weights(data)
  rise <- data$low - since_entry(over_forecasts(data$x, form_hazard, pmax(data$y - step, 0)), data)
  excess <- sum((weights * pmax(rise, 0))[data$status]) / 2
  if (excess > harmful_rounding * sqrt(sum(weights * data$high))) {
    abort(
      "The ", show_count(length(times)), " events in `y` share ",
      count_of(length(unique(times)), "time"),
      ". Rounded times that are taken as exact make a right forecast look wrong. Give the step, ",
      "as in `resolution = ", show_values(signif(step, 6L)), "`. ", rounding_advice
    )
  }
}
