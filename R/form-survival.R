#' Forecasts from survival curves
#'
#' Makes forecasts of the time until an event, from the chance of surviving to each of some times,
#' or from a fitted survival model. Judge and repair them with a censored outcome: see
#' [survival-methods].
#'
#' A curve starts at 1 and takes the values given. Between its times the hazard (the rate of the
#' event among those still waiting) is constant, except that a fall to 0 is a straight line. A fall
#' at time 0 is spread over the first interval. Values that exceed 1 by rounding are taken as 1. A
#' curve that rises by up to 0.02, as a neural network's may, is held level there, with a warning.
#'
#' A curve is known only up to its last time. Beyond that its probabilities and densities are `NA`,
#' and so are the quantiles that it does not reach and its mean, unless it has fallen to 0.
#' `ppredictive(t, x)` is the risk of the event by time `t`, and with `lower.tail = FALSE` the
#' survival. To change the unit of time, divide: `x / 365.25`.
#'
#' @section Models:
#' | Model | Forecast |
#' |---|---|
#' | `survival::coxph()`, with or without strata | the curves of `survfit(x, newdata)` |
#' | `rms::cph()`, fitted with `x = TRUE, y = TRUE` | the same |
#' | `survival::survfit()` | its curves; with `newdata`, that of each row's stratum |
#' | `survival::survreg()` | its distribution, such as a Weibull, which has no last time |
#' | `ranger::ranger()` of a `Surv` outcome | the forest's curves |
#'
#' The rules for `newdata` are those of [as_predictive()]. A Cox model's forecasts share one
#' baseline curve for each stratum, so their memory grows with rows plus times. For a model of
#' competing risks, give its risks at one `horizon` as plain numbers.
#'
#' Estimated curves fall in steps, and their probabilities, quantiles and means are those of the
#' steps. A new event almost never falls on one, so densities and log scores use a smoothed hazard,
#' and tests and repairs of whole curves join the steps by a constant hazard.
#'
#' @param x For `predictive_survival()`, a numeric matrix or data frame of survival probabilities,
#'   with a row for each forecast and a column for each time; a vector is one forecast. For
#'   `as_predictive()`, a fitted model.
#' @param times A numeric vector: the distinct time of each column, 0 or more.
#' @param newdata A data frame of predictors, from rows that the model was not fitted to.
#' @param ... Must be empty.
#' @return A vector of class [predictive]. A row with a missing value is a missing forecast.
#' @examples
#' x <- predictive_survival(rbind(c(0.9, 0.7, 0.6), c(0.7, 0.4, 0.2)), times = c(1, 3, 5))
#' x
#' ppredictive(3, x)
#' median(x)
#' plot(x)
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' model <- survival::coxph(survival::Surv(time, status) ~ age + sex, survival::lung)
#' as_predictive(model, data.frame(age = c(50, 75), sex = 2))
#' @export
predictive_survival <- function(x, times) {
  if (missing(x)) abort("`x` is missing: give a matrix with a row for each forecast.")
  survival <- check_unit_interval(as_component_matrix(x, "x"), "x", slack = rounding_rise)
  times <- check_curve_times(as_numbers(times, "times"), survival)
  if (is.unsorted(times)) survival <- survival[, order(times), drop = FALSE]
  times <- sort(times)
  hazard <- -log(level_rises(survival, times))
  curve_forecasts(hazard[, times > 0, drop = FALSE], times[times > 0], estimated = FALSE)
}

check_curve_times <- function(times, survival) {
  if (length(times) != ncol(survival)) {
    abort(
      "`times` has ", count_of(length(times), "time"), ", but `x` has ",
      count_of(ncol(survival), "column"), ".",
      if (length(times) == nrow(survival)) " If each curve is a column, give `t(x)`."
    )
  }
  refuse_values(
    times, is.na(times) | times < 0 | times > max_value, "times", "finite and 0 or more"
  )
  if (!any(times > 0)) abort("`times` must hold a time above 0.")
  refuse_values(times, duplicated(times), "times", "distinct")
}

# An error this small comes from arithmetic in single precision.
rounding_rise <- 1e-6

# A model that predicts each time apart may let a curve rise a little. More is a mistake.
max_rise <- 0.02

# Each curve's lowest value so far.
level_rises <- function(survival, times) {
  lowest <- survival
  for (k in seq_along(times)[-1L]) lowest[, k] <- pmin(survival[, k], lowest[, k - 1L])
  rises <- survival - lowest
  rows <- which(row_max(rises) > rounding_rise)
  if (!length(rows)) return(lowest)
  if (mean(survival[, length(times)] - survival[, 1L], na.rm = TRUE) > 0) {
    abort(
      "`x` must hold survival probabilities, which fall with time, but its curves rise. For ",
      "risks of the event, give `1 - x`."
    )
  }
  worst <- arrayInd(which.max(rises), dim(rises))
  where <- paste0(
    "row ", worst[[1L]], " has risen by ", show_values(signif(rises[worst], 2L)), " at time ",
    show_values(times[[worst[[2L]]]])
  )
  if (rises[worst] > max_rise) {
    abort(
      "`x` must hold survival probabilities, which never rise with time, but ", where, ". Check ",
      "that `times` is in the order of the columns, and that each value is the chance of ",
      "surviving from the start."
    )
  }
  warn("In `x`, ", count_of(length(rows), "curve"), " rose and had to be held level: ", where, ".")
  lowest
}

# The form holds cumulative hazards, -log(survival), at the increasing `spec$times`: as the matrix
# `data$hazard`, or as `spec$baseline` times `data$risk`. `spec$estimated` marks curves whose steps
# are the events of a sample. They are read as steps if `spec$stepped`, and may then fall at time 0.
# A curve that is given survival to `spec$start` has no density before it.
curve_forecasts <- function(hazard, times, estimated = TRUE, start = NULL) {
  spec <- c(list(times = times, estimated = estimated), if (estimated) list(stepped = TRUE))
  spec$start <- start
  build <- function(data) new_form("survival", data, spec)
  new_forecasts(list(hazard = unname(hazard)), build, -Inf, Inf)
}

proportional_forecasts <- function(risk, baseline, times) {
  spec <- list(times = times, estimated = TRUE, stepped = TRUE, baseline = baseline)
  build <- function(data) new_form("survival", data, spec)
  new_forecasts(list(risk = clamp(risk, 1e-100, 1e100)), build, -Inf, Inf)
}

survival_form <- function() {
  joined <- hazard_operations(curve_hazard, curve_time, curve_rate)
  list(
    hazard = curve_hazard, log_density = joined$log_density,
    z = function(form, rows, y, left) {
      z_from_hazard((if (is_stepped(form)) step_hazard else curve_hazard)(form, rows, y, left))
    },
    quantile = function(form, rows, z) {
      (if (is_stepped(form)) step_time else curve_time)(form, rows, hazard_from_z(z))
    },
    breaks = function(form, rows) {
      knots <- shared_breaks(rows, thin_breaks(seq_along(form$spec$times)))
      z_from_hazard(over_columns(knot_hazard, form, rows, knots))
    },
    traits = function(form) c(atoms = is_stepped(form)),
    mean = curve_mean, format = format_curve("survival")
  )
}

is_stepped <- function(form) {
  isTRUE(form$spec[["stepped"]])
}

# The form with a constant hazard between the steps of every curve in it.
join_steps <- function(form) {
  form$parts[] <- lapply(form$parts, join_steps)
  if (!is_stepped(form)) return(form)
  form$spec$stepped <- NULL
  later <- form$spec$times > 0
  if (all(later)) return(form)
  form$spec$times <- form$spec$times[later]
  form$spec$baseline <- form$spec[["baseline"]][later]
  if (is.null(form$spec[["baseline"]])) form$data$hazard <- form$data$hazard[, later, drop = FALSE]
  form
}

step_hazard <- function(form, rows, t, left) {
  times <- form$spec$times
  hazard <- knot_hazard(form, rows, findInterval(t, times, left.open = left))
  replace(hazard, is_past_end(form, t) & hazard < Inf, NA)
}

step_time <- function(form, rows, hazard) {
  time <- form$spec$times[first_knot(form, rows, hazard)]
  replace(time, hazard == 0, 0)
}

# A change of unit can move the last time by its last digits.
is_past_end <- function(form, t) {
  t > form$spec$times[[length(form$spec$times)]] * (1 + 1e-12)
}

# The cumulative hazard at the `k`th time, where 0 is the start.
knot_hazard <- function(form, rows, k) {
  baseline <- form$spec[["baseline"]]
  if (!is.null(baseline)) return(form$data$risk[rows] * c(0, baseline)[k + 1L])
  replace(form$data$hazard[cbind(rows, pmax.int(k, 1L))], k == 0L, 0)
}

# The `k`th interval of each row: its `start` and `width`, and the hazard `low` that has built up by
# then and its `rise`.
curve_interval <- function(form, rows, k) {
  times <- c(0, form$spec$times)
  low <- knot_hazard(form, rows, k - 1L)
  rise <- replace(knot_hazard(form, rows, k) - low, low == Inf, 0)
  list(start = times[k], width = times[k + 1L] - times[k], low = low, rise = rise)
}

# The interval that holds each time, with the `share` of it that has passed: NA beyond the last
# time, unless the curve has fallen to 0.
locate_times <- function(form, rows, t) {
  times <- form$spec$times
  k <- pmin.int(findInterval(t, times, left.open = TRUE) + 1L, length(times))
  at <- curve_interval(form, rows, k)
  at$share <- clamp((t - at$start) / at$width, 0, 1)
  at$share[is_past_end(form, t) & at$low + at$rise < Inf] <- NA
  at
}

curve_hazard <- function(form, rows, t, left = FALSE) {
  at <- locate_times(form, rows, t)
  to_zero <- which(at$rise == Inf)
  at$low + replace(at$share * at$rise, to_zero, -log1p(-at$share[to_zero]))
}

# The first of the times by which the cumulative hazard reaches `hazard`, by its place, or NA.
first_knot <- function(form, rows, hazard) {
  below <- integer(length(rows))
  k <- below + length(form$spec$times)
  # The normal scale loses the last digits of a level, which must not carry it over a flat stretch.
  wanted <- hazard * (1 - 1e-11)
  for (step in seq_len(ceiling(log2(length(form$spec$times))))) {
    middle <- (below + k + 1L) %/% 2L
    reached <- knot_hazard(form, rows, middle) >= wanted
    k[reached] <- middle[reached]
    below[!reached] <- middle[!reached]
  }
  replace(k, knot_hazard(form, rows, k) < wanted, NA)
}

curve_time <- function(form, rows, hazard) {
  at <- curve_interval(form, rows, first_knot(form, rows, hazard))
  share <- ifelse(at$rise == Inf, -expm1(at$low - hazard), (hazard - at$low) / at$rise)
  share[hazard == 0] <- 0
  at$start + at$width * pmin.int(share, 1)
}

# An estimated curve's hazard is averaged over this much, on either side, of the square root of its
# share of the whole: about a tenth of the events, and fewer near the start.
rate_window <- 0.05

curve_rate <- function(form, rows, t) {
  at <- locate_times(form, rows, t)
  rate <- ifelse(at$rise == Inf, 1 / (1 - at$share), at$rise + 0 * at$share) / at$width
  start <- form$spec[["start"]] %||% 0
  if (form$spec$estimated) {
    last <- length(form$spec$times)
    whole <- knot_hazard(form, rows, rep(last, length(rows)))
    # Only the last step of an estimate can reach 0.
    whole[whole == Inf] <- knot_hazard(form, rows, rep(last - 1L, length(rows)))[whole == Inf]
    open <- which(!is.na(rate) & at$rise < Inf & whole > 0 & whole < Inf)
    root <- sqrt((at$low + at$share * at$rise)[open] / whole[open])
    ends <- whole[open] * clamp(outer(root, c(-1, 1) * rate_window, `+`), 0, 1)^2
    times <- pmax(over_columns(curve_time, form, rows[open], ends), start)
    rate[open] <- (ends[, 2L] - ends[, 1L]) / (pmax(times[, 2L], t[open]) - times[, 1L])
  }
  replace(rate, t < start, 0)
}

# The area under a curve that falls to 0.
curve_mean <- function(form, rows) {
  last <- length(form$spec$times)
  whole <- rows[knot_hazard(form, rows, rep(last, length(rows))) == Inf]
  area <- 0
  for (k in seq_len(last * (length(whole) > 0L))) {
    at <- curve_interval(form, whole, rep(k, length(whole)))
    height <- ifelse(at$rise == Inf, 0.5, ifelse(at$rise > 0, -expm1(-at$rise) / at$rise, 1))
    area <- area + at$width * exp(-at$low) * if (is_stepped(form)) 1 else height
  }
  area[match(rows, whole)]
}
