# Reading a `Surv` outcome, and the forecasts that may meet one.

# The `time`, NA where any column is; any delayed `entry`; the `status`, which is 0 if censored and
# otherwise the number of the cause; and for a factor, the names of the `causes` and of the
# `censored` levels.
read_surv <- function(y, censored = NULL) {
  y <- drop_to_vector(y)
  if (!inherits(y, "Surv")) {
    abort(
      "`horizon` is for censored times, so `y` must be `survival::Surv(time, status)`, not ",
      show_type(y), ". If every outcome by the horizon is known, give those and leave `horizon` ",
      "out."
    )
  }
  type <- attr(y, "type")
  columns <- c(right = 2L, mright = 2L, counting = 3L, mcounting = 3L)[type]
  if (!isTRUE(ncol(y) == columns)) {
    abort(
      "`y` must be right-censored, as from `Surv(time, status)` or `Surv(entry, exit, status)`, ",
      "but its type is ", show_values(type), ". Left and interval censoring are not handled."
    )
  }
  time <- as.double(unclass(y)[, columns - 1L])
  status <- as.integer(unclass(y)[, columns])
  entry <- if (columns == 3L) as.double(unclass(y)[, 1L])
  refuse_values(entry, entry < 0, "y", "times of entry that are not negative")
  time[is.na(entry)] <- NA
  refuse_values(
    time, time < 0 | time > max_value, "y", "times that are finite and not negative",
    "Count them from the moment of the forecast."
  )
  outcomes <- list(time = replace(time, is.na(status), NA))
  if (any(entry > 0, na.rm = TRUE)) outcomes$entry <- replace(entry, is.na(entry), 0)
  if (type %in% c("right", "counting")) {
    check_numeric_status(status[!is.na(time)], censored)
    return(c(outcomes, list(status = replace(status, is.na(status), 0L))))
  }
  levels <- status_levels(y)
  censored <- check_censored(censored, levels)
  causes <- levels[!levels %in% censored]
  status <- match(levels, causes, 0L)[status + 1L]
  c(
    outcomes,
    list(status = replace(status, is.na(status), 0L), causes = causes, censored = censored)
  )
}

status_advice <- paste(
  "`Surv()` turns a status coded 0, 1, 2 into NA, censored and event. For such codes use",
  "`Surv(time, factor(status))`."
)

# Records seldom have a time and no status, so more than this share of them is a slip in the coding.
max_missing_status <- 0.1

check_numeric_status <- function(status, censored) {
  if (!is.null(censored)) {
    abort(
      "`censored` names a level of a factor, but the status in `y` is a number or a flag. Leave ",
      "it ",
      "out, or use `Surv(time, factor(status))`."
    )
  }
  missing <- sum(is.na(status))
  if (missing > max(max_missing_status * length(status), 1)) {
    abort(
      "`y` has a time but no status in ", count_of(missing, "row"), ". ", status_advice,
      " If the status is truly unknown, leave those rows out."
    )
  }
}

# Surv() keeps the first level only among the attributes of its input. Numbers have none.
status_levels <- function(y) {
  states <- attr(y, "states")
  levels <- attr(y, "inputAttributes")$event$levels
  if (identical(levels[-1L], states)) return(levels)
  c(if (identical(states[1L], "1")) "0" else "(first level)", states)
}

censored_pattern <- "^(0|false|cens|censor.*|none|no[ _.-]?event|event[ _.-]?free|alive)$"

plainly_censored <- function(levels) {
  plain <- which(grepl(censored_pattern, trimws(levels), ignore.case = TRUE))
  if (identical(plain, 1L)) return(levels[[1L]])
  abort(
    "`censored` is missing: say which level of the status in `y` means censored. It has ",
    show_values(levels), ". If none does, use `censored = NA`."
  )
}

check_censored <- function(censored, levels) {
  if (is.null(censored)) return(plainly_censored(levels))
  named <- if (is.atomic(censored)) unique(as.character(censored))
  if (identical(named, NA_character_)) return(character())
  if (!length(named) || !all(named %in% levels)) {
    abort(
      "`censored` must be among the levels of the status in `y` (", show_values(levels),
      "), or NA if none means censored."
    )
  }
  if (all(levels %in% named)) abort("`censored` names every level of the status in `y`.")
  named
}

# What a result says of a factor status: its `event`, `competing` and `censored` levels.
status_spec <- function(outcomes, cause = 1L) {
  levels <- list(
    event = outcomes$causes[cause], competing = outcomes$causes[-cause],
    censored = outcomes$censored
  )
  lapply(Filter(length, levels), show_values)
}

# An error of this many standard errors in the expected events adds a point to a test's size.
harmful_rounding <- 0.3

# A few events may tie by chance.
is_harmful <- function(misplaced, events) {
  misplaced >= 5 && misplaced > harmful_rounding * sqrt(events)
}

rounding_advice <- paste(
  "If times were rounded down, first add a step to those of events. If rows were censored between",
  "steps, and not at visits, put their times in the middle of the step."
)

# Times that were rounded up are never 0.
check_rounded_up <- function(instant, events) {
  if (is_harmful(instant, events)) {
    abort(
      "`y` has ", count_of(instant, "event"), " at time 0, so its times seem to be rounded down, ",
      "and events would count a step too early. Add a step to the times of events, and half a ",
      "step ",
      "to censored times, and give the step as `resolution`."
    )
  }
}

check_duration <- function(x, arg) {
  if (!is_number(x) || x <= 0 || x > max_value) {
    abort("`", arg, "` must be one positive number, in the unit of the times in `y`.")
  }
  as.double(x)
}

# A normal forecast of a time may spill a little below 0; one of its logarithm does so wholesale.
max_negative_share <- 0.1

check_time_forecasts <- function(x, arg) {
  forecast_positions(check_predictive(x, arg))
  if (length(forecast_blocks(x)) && are_points(list(x = x))) {
    abort(
      "`", arg, "` holds point forecasts, which give no risk or survival to compare with censored ",
      "times. Use a survival model's curves: see `?predictive_survival`."
    )
  }
  negative <- stats::pnorm(over_forecasts(x, form_z, 0, left = TRUE))
  negative[which(last_times(x) <= 0)] <- 1
  share <- mean(negative, na.rm = TRUE)
  if (isTRUE(share > max_negative_share)) {
    abort(
      "`", arg, "` must forecast a positive time, but it gives negative ones a chance of ",
      round(100 * share), "% on average. For forecasts of the logarithm of the time, give `exp(",
      arg, ")`."
    )
  }
  x
}

# For whatever takes forecasts of a number and plain outcomes.
refuse_censoring <- function(x, y) {
  if (inherits(drop_to_vector(y), "Surv")) {
    abort(
      "`y` holds censored times, which have no PITs. `calibration_report()`, ",
      "`calibration_curve()` and `recalibrate()` take them with the forecasts."
    )
  }
  if (has_curves(x) && any(last_times(x) < Inf, na.rm = TRUE)) {
    abort(
      "`x` holds survival curves, which say nothing beyond their last time, so `y` must be ",
      "`survival::Surv(time, status)`. If no time is censored, `Surv(time)` will do."
    )
  }
}

# A sentence on the levels of a factor status; NULL for a plain one.
describe_levels <- function(spec) {
  if (is.null(spec[["event"]])) return(NULL)
  paste0(
    "The event was ", spec$event,
    if (!is.null(spec$competing)) paste(", competing with", spec$competing),
    "; ", spec[["censored"]] %||% "no level", " meant censored."
  )
}
