# The risk of an event by one horizon, against censored outcomes. It is a binary classifier's task:
# `x` is the risk, and `y` is 1 for the event by the horizon. `time` is the follow-up, and `ended`
# is TRUE where an event of any cause ended it.

#' @export
kind_traits.horizon <- function(kind) {
  utils::modifyList(kind_traits("binary"), list(
    title = "risks at a horizon",
    arguments = c("horizon", "event", "input", "resolution", "censored", "censoring"),
    options = list(
      curve = c("type", "bins", "thresholds"), report = c("bins", "norm", "threshold")
    ),
    missing_advice = status_advice,
    method_advice = "With a `horizon`, the methods are those for a binary classifier."
  ))
}

#' @export
kind_align.horizon <- function(sets) {
  share_risks(sets, function(data) data$x)
}

#' @export
kind_residuals.horizon <- function(data) {
  residuals <- horizon_weights(data)$pseudo_values(kind_residuals.binary(data))
  if (!any(is_lost(data)) || !any(data$y == 1L)) return(residuals)
  cbind(residuals, proxy = early_endings(data))
}

# Censoring blurs the outcomes at the horizon, and can hide that rows err together. When each row
# ended, of any cause, shows more: these are martingale residuals in strata of the risk.
early_endings <- function(data) {
  horizon <- data$spec$horizon
  ended <- data$ended & data$time <= horizon
  strata <- as.integer(ceiling(max_strata * weighted_ranks(data$x, data$weights)))
  sets <- risk_sets(data, followed_for(data, horizon), ended, strata)
  steps <- sets$failed / later_sums(sets$weights, sets)[sets$first]
  ended - replace(data$x, sets$order, passed_sums(steps, sets$first, sets))
}

#' @export
kind_residual_variance.horizon <- function(data) {
  kind_residual_variance.binary(data)
}

#' @export
kind_read_new.horizon <- function(fit, newdata) {
  if (isTRUE(fit$spec[["delayed"]]) && inherits(drop_to_vector(newdata), "predictive")) {
    abort(
      "This fit repairs the risk from each row's entry, which curves do not state. Give ",
      "`newdata` as those risks: 1 less the survival at the horizon over that at entry."
    )
  }
  read_risks(newdata, fit$spec, "newdata")
}

#' @export
kind_deliver.horizon <- function(fit, x, newdata) {
  x
}

#' @export
kind_outcome_parts.horizon <- function(data) data[c("y", "time", "ended")]

#' @export
kind_find_columns.horizon <- function(fit, table) {
  list(vapply(table, inherits, NA, "predictive"), names(table) == ".pred")
}

#' @export
kind_sketch_curves.horizon <- function(fit, sketch) {
  kind_sketch_curves.binary(fit, sketch)
}

#' @export
kind_describe.horizon <- function(fit) {
  spec <- fit$spec
  paste0(
    "Horizon: ", show_values(spec$horizon),
    if (!is.null(spec$event)) paste0("; event: ", spec$event),
    if (!is.null(spec[["censored"]])) paste0("; censored: ", spec[["censored"]]),
    "; input: ", input_words[[spec$input]]
  )
}

#' @export
kind_read.horizon <- function(kind, x, y, about) {
  outcomes <- read_surv(y, about[["censored"]])
  horizon <- check_duration(about$horizon, "horizon")
  cause <- read_cause(about$event, outcomes)
  spec <- c(list(input = check_input(about$input), horizon = horizon), status_spec(outcomes, cause))
  if (!is.null(about$resolution)) spec$resolution <- check_duration(about$resolution, "resolution")
  time <- outcomes$time
  # Times that were converted between units may miss the horizon by rounding.
  time[which(abs(time - horizon) <= sqrt(.Machine$double.eps) * horizon)] <- horizon
  check_horizon_step(spec, time[which(outcomes$status == cause & !is.na(time))])
  single <- inherits(x, "predictive") && length(x) == 1L
  if (single) x <- rep(x, length(time))
  risks <- read_risks(x, spec, "x")
  check_same_rows(length(time), length(risks), "y")
  entry <- outcomes[["entry"]]
  refuse_values(
    entry, entry >= horizon, "y", "times of entry before the `horizon`",
    "Those rows were never at risk by then: leave them out."
  )
  if (!is.null(entry) && inherits(drop_to_vector(x), "predictive")) {
    risks <- -expm1(-since_entry(-log1p(-risks), list(x = drop_to_vector(x), entry = entry)))
  }
  happened <- replace(as.integer(outcomes$status == cause & time <= horizon), is.na(time), NA)
  data <- list(x = risks, y = happened, time = time, ended = outcomes$status > 0L, spec = spec)
  data$entry <- entry
  data$spec$delayed <- if (!is.null(entry)) TRUE
  with_censoring_variables(data, about[["censoring"]])
}

# Rounded `times` of events tell who had one by a whole number of steps, and by no time in between.
check_horizon_step <- function(spec, times) {
  horizon <- spec$horizon
  events <- sum(times <= horizon)
  step <- spec$resolution
  # Times that were rounded down put the events of the step after the horizon on it.
  if (!is.null(step) || is_harmful(sum(times == horizon), events)) {
    check_rounded_up(sum(times == 0), events)
  }
  if (is.null(step)) return(check_between_ties(horizon, times))
  steps <- horizon / step
  if (abs(steps - round(steps)) > 1e-6 * steps) {
    abort(
      "`horizon` must be a whole number of steps of `resolution`, such as ",
      show_values(ceiling(steps) * step), ": rounded times cannot tell which events of the ",
      "last step came before ", show_values(horizon), "."
    )
  }
}

check_between_ties <- function(horizon, times) {
  ends <- c(max(times[times <= horizon], 0), min(times[times > horizon], Inf))
  tied <- sum(times == ends[[2L]])
  # About this many of the tied events may have come before the horizon.
  if (is_harmful(tied * (horizon - ends[[1L]]) / diff(ends), sum(times <= horizon))) {
    abort(
      "`horizon` is ", show_values(horizon), ", and ", count_of(tied, "event"), " in `y` share ",
      "the next time, ", show_values(ends[[2L]]),
      ". If times were rounded, nothing tells which came ",
      "before the horizon: use one that they were rounded to. If they are exact, use ",
      "the last time before it, which has the same outcomes."
    )
  }
}

read_cause <- function(event, outcomes) {
  causes <- outcomes$causes
  event <- check_event(event)
  if (is.null(event) && length(causes) <= 1L) return(1L)
  if (!length(causes)) {
    abort(
      "`event` names one of competing causes, but `y` has only one kind of event. Leave it out, ",
      "or make the status in `Surv()` a factor."
    )
  }
  if (is.null(event)) {
    abort(
      "`event` is missing: say which cause the risks are about. `y` has ", show_values(causes), "."
    )
  }
  if (!event %in% causes) {
    abort(
      "`event` must be one of the causes in `y` (", show_values(causes), "), not ",
      show_values(event), ".",
      if (event %in% outcomes$censored) " That level means censored: see `censored`."
    )
  }
  match(event, causes)
}

read_risks <- function(x, spec, arg) {
  x <- drop_to_vector(x)
  if (!inherits(x, "predictive")) {
    if (inherits(x, "pit_values")) abort("`", arg, "` must be risks or survival curves, not PITs.")
    check_not_classes(x, arg)
    x <- as_numbers(x, arg)
    if (spec$input == "score") return(check_finite(x, arg))
    return(check_unit_interval(x, arg, slack = 1e-14, advice = paste(
      "A Cox model's linear predictor or hazard ratio is not a risk: give",
      "`as_predictive(model, newdata)`, or 1 less the survival at the `horizon`."
    )))
  }
  if (spec$input == "score") {
    abort("`", arg, "` holds curves, but `input = \"score\"` is for numbers.")
  }
  ends <- last_times(check_time_forecasts(x, arg))
  short <- which(ends * (1 + 1e-12) < spec$horizon)
  if (length(short)) {
    abort(
      "`horizon` is ", show_values(spec$horizon), ", beyond the last time of ",
      count_of(length(short), "curve"), " in `", arg, "`: row ", short[[1L]], " ends at ",
      show_values(ends[[short[[1L]]]]), ". Use an earlier horizon."
    )
  }
  stats::pnorm(over_forecasts(x, form_z, spec$horizon))
}

# All rows are checked together, since one group may lack events or follow-up.
#' @export
kind_prepare.horizon <- function(data, scoring = FALSE) {
  data <- merge_tied_rows(data)
  horizon <- data$spec$horizon
  # Follow-up that was cut at the horizon may fall short by a day in years: 1,825 for 1,826.25.
  near <- is_lost(data) & data$time >= 0.999 * horizon
  counts <- group_sums(row_counts(data) * cbind(near, data$time >= horizon), data)
  data$time[near & (counts[, 1L] > counts[, 2L])[row_groups(data)]] <- horizon
  short <- why_unfollowed(data)
  if (!is.null(short)) {
    abort(
      "`horizon` is ", show_values(horizon), ", ", short,
      ". Use an earlier one, in the unit of `y`."
    )
  }
  if (scoring) return(data)
  if (!any(data$y == 1L)) {
    abort(
      "`y` has no events", if (!is.null(data$spec$event)) paste(" of cause", data$spec$event),
      " by the `horizon`, ", show_values(horizon), ". Use a later one, in the unit of `y`."
    )
  }
  check_horizon_unit(data)
  data
}

# Common units of time differ by at least this factor, as days and weeks do.
unit_factor <- 7

check_horizon_unit <- function(data) {
  horizon <- data$spec$horizon
  last <- max(data$time)
  counts <- c(sum(row_weights(data) * data$y), sum(row_weights(data) * as_probabilities(data)$x))
  counts <- counts * row_count(data) / total_weight(data)
  late <- horizon > unit_factor * last
  early <- data$spec$input == "prob" && last > unit_factor * horizon &&
    counts[[2L]] > unit_factor * max(counts[[1L]], 3) && stats::median(data$time) > 3 * horizon
  if (late || early) {
    abort(
      "`horizon` is ", show_values(horizon), ", but the times in `y` run to ", show_values(last),
      ", with ", count_of(round(counts[[1L]]), "event"), " by the horizon where `x` expects ",
      show_count(signif(counts[[2L]], 2L)), ". Give both in the same unit of time. If they are, ",
      if (late) "use the last time as the horizon." else "censor the times in `y` at the horizon."
    )
  }
}
