# The risk of an event by one horizon, against censored outcomes. It is a binary classifier's task:
# `x` is the risk, and `y` is 1 for the event by the horizon. `time` is the follow-up, and `ended`
# is TRUE where an event of any cause ended it.

#' @export
kind_traits.horizon <- function(kind) {
  utils::modifyList(kind_traits("binary"), list(
    title = "risks at a horizon", arguments = c("horizon", "event", "input", "resolution"),
    options = list(curve = c("type", "bins")),
    method_advice = "With a `horizon`, the methods are those for a binary classifier."
  ))
}

#' @export
kind_prepare_fit.horizon <- function(data, method) {
  forget_seen(check_horizon(data))
}

#' @export
kind_residual_variance.horizon <- function(data) {
  kind_residual_variance.binary(data)
}

#' @export
kind_read_new.horizon <- function(fit, newdata) {
  read_risks(newdata, fit$spec, "newdata")
}

#' @export
kind_deliver.horizon <- function(fit, x, newdata) {
  x
}

#' @export
kind_find_columns.horizon <- function(fit, table) {
  list(vapply(table, inherits, NA, "predictive"), names(table) == ".pred")
}

#' @export
kind_sketch_curves.horizon <- function(fit, sketch) {
  kind_sketch_curves.binary(fit, sketch)
}

#' @export
kind_error.horizon <- function(data, bins = 10L, norm = "absolute", ...) {
  horizon_error(as_probabilities(check_horizon(data)), bins, norm)
}

#' @export
kind_describe.horizon <- function(fit) {
  spec <- fit$spec
  paste0(
    "Horizon: ", show_values(spec$horizon),
    if (!is.null(spec$event)) paste0("; event: ", spec$event),
    "; input: ", input_words[[spec$input]]
  )
}

#' @export
kind_read.horizon <- function(kind, x, y, about) {
  outcomes <- read_surv(y)
  spec <- list(input = check_input(about$input), horizon = check_duration(about$horizon, "horizon"))
  cause <- read_cause(about$event, outcomes$causes)
  if (length(outcomes$causes)) spec$event <- show_values(outcomes$causes[[cause]])
  if (length(outcomes$causes) > 1L) spec$competing <- show_values(outcomes$causes[-cause])
  check_horizon_step(spec$horizon, about$resolution, outcomes)
  single <- inherits(x, "predictive") && length(x) == 1L
  x <- read_risks(x, spec, "x")
  if (single) x <- rep(x, length(outcomes$time))
  check_same_rows(length(outcomes$time), length(x), "y")
  happened <- as.integer(outcomes$status == cause & outcomes$time <= spec$horizon)
  list(
    x = x, y = replace(happened, is.na(outcomes$time), NA), time = outcomes$time,
    ended = outcomes$status > 0L, spec = spec
  )
}

# Rounded times tell who had the event by a whole number of steps, and by no time in between.
check_horizon_step <- function(horizon, resolution, outcomes) {
  if (is.null(resolution)) return(warn_between_ties(horizon, outcomes$time[outcomes$status > 0L]))
  steps <- horizon / check_duration(resolution, "resolution")
  if (abs(steps - round(steps)) > 1e-6 * steps) {
    abort(
      "`horizon` must be a whole number of steps of `resolution`, such as ",
      show_values(ceiling(steps) * resolution), ": rounded times cannot tell which events of the ",
      "last step came before ", show_values(horizon), "."
    )
  }
}

warn_between_ties <- function(horizon, times) {
  later <- times[which(times > horizon)]
  tied <- sum(later == min(later, Inf))
  if (tied < 5L) return(invisible())
  ends <- c(max(times[times <= horizon], 0, na.rm = TRUE), min(later))
  # About this many of the tied events may have come before the horizon.
  missed <- tied * (horizon - ends[[1L]]) / diff(ends)
  if (missed > harmful_rounding * sqrt(sum(times <= horizon, na.rm = TRUE))) {
    warn(
      "`horizon` is ", show_values(horizon), ", and ", count_of(tied, "event"), " in `y` share ",
      "the next time, ", show_values(ends[[2L]]), ". If times were rounded up, some came before ",
      "the horizon, and right risks look too high. Use a horizon that the times were rounded to."
    )
  }
}

read_cause <- function(event, causes) {
  event <- check_event(event)
  if (is.null(event) && length(causes) <= 1L) return(1L)
  if (!length(causes)) {
    abort(
      "`event` names one of competing causes, but `y` has only one kind of event. Leave it out, ",
      "or make the status in `Surv()` a factor whose first level means censored."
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
      show_values(event), ". `Surv()` takes the first level of the status to mean censored."
    )
  }
  match(event, causes)
}

read_risks <- function(x, spec, arg) {
  x <- drop_to_vector(x)
  if (!inherits(x, "predictive")) {
    if (inherits(x, "pit_values")) abort("`", arg, "` must be risks or survival curves, not PITs.")
    check_not_classes(x, arg)
    return(check_predictions(as_numbers(x, arg), spec$input, arg))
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

# One row can be scored, and one group can lack events, so prepare() only notes what all rows show.
#' @export
kind_prepare.horizon <- function(data, scoring = FALSE) {
  data <- merge_tied_rows(data)
  data$spec$seen <- list(events = any(data$y == 1L), last = max(data$time))
  data
}

check_horizon <- function(data) {
  spec <- data$spec
  if (spec$seen$last < spec$horizon) abort_beyond_follow_up(spec$horizon, spec$seen$last)
  if (!spec$seen$events) {
    abort(
      "`y` has no events", if (!is.null(spec$event)) paste(" of cause", spec$event),
      " by the `horizon`, ", show_values(spec$horizon), ". Use a later one, in the unit of `y`."
    )
  }
  check_followed(data)
}

# Rows that have all had an event need no further follow-up.
is_followed <- function(data) {
  last <- max(data$time)
  last >= data$spec$horizon || all(data$ended[data$time == last])
}

check_followed <- function(data) {
  if (!is_followed(data)) abort_beyond_follow_up(data$spec$horizon, max(data$time))
  data
}

abort_beyond_follow_up <- function(horizon, last) {
  abort(
    "`horizon` is ", show_values(horizon), ", beyond the follow-up in `y`, which ends at ",
    show_values(last), ". Use an earlier one, in the unit of `y`."
  )
}
