# Reading a `Surv` outcome, and the forecasts that may meet one.

# The `time`, NA where either column is; the `status`, which is 0 if censored and otherwise the
# number of the cause; and the names of the `causes`, if they have any.
read_surv <- function(y) {
  y <- drop_to_vector(y)
  if (!inherits(y, "Surv")) {
    abort(
      "`horizon` is for censored times, so `y` must be `survival::Surv(time, status)`, not ",
      show_type(y), ". If every outcome by the horizon is known, give those and leave `horizon` ",
      "out."
    )
  }
  type <- attr(y, "type")
  if (!isTRUE(type %in% c("right", "mright")) || !identical(ncol(y), 2L)) {
    abort(
      "`y` must be right-censored, as from `Surv(time, status)`, but its type is ",
      show_values(type), ". Left and interval censoring, and delayed entry, are not handled."
    )
  }
  time <- as.double(unclass(y)[, 1L])
  status <- as.integer(unclass(y)[, 2L])
  refuse_values(
    time, time < 0 | time > max_value, "y", "times that are finite and not negative",
    "Count them from the moment of the forecast."
  )
  misread <- grep("^(cens|alive$|0$)", attr(y, "states"), ignore.case = TRUE, value = TRUE)
  if (length(misread)) {
    warn(
      "`y` counts ", show_values(misread), " as an event. `Surv()` takes the first level of the ",
      "status to mean censored: if that is this one, `relevel()` the factor."
    )
  }
  list(
    time = replace(time, is.na(status), NA), status = replace(status, is.na(status), 0L),
    causes = attr(y, "states")
  )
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
