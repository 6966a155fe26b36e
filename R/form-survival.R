#' Forecasts from survival curves
#'
#' Makes forecasts of the time until an event, from the chance of surviving to each of some times,
#' or from a fitted survival model. Judge and repair them with a censored outcome: see
#' [survival-methods].
#'
#' A curve starts at 1 and takes the values given. Between its times the hazard (the rate of the
#' event among those still waiting) is constant, except that a fall to 0 is a straight line. A fall
#' at time 0 is spread over the first interval.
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
#' | `survival::survfit()` | its curves; with `newdata`, that of each row's stratum |
#' | `survival::survreg()` | its distribution, such as a Weibull, which has no last time |
#' | `ranger::ranger()` of a `Surv` outcome | the forest's curves |
#'
#' The rules for `newdata` are those of [as_predictive()]. A Cox model's forecasts share one
#' baseline curve for each stratum, so their memory grows with rows plus times. Estimated curves
#' fall in steps, so their density is a smoothed estimate that agrees with `ppredictive()` only
#' roughly. For a model of competing risks, give its risks at one `horizon` as plain numbers.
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
  survival <- check_unit_interval(as_component_matrix(x, "x"), "x")
  times <- check_curve_times(as_numbers(times, "times"), survival)
  if (is.unsorted(times)) survival <- survival[, order(times), drop = FALSE]
  curve_forecasts(-log(check_falling(survival)), sort(times), estimated = FALSE)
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

# A rise this small comes from arithmetic in single precision, and is levelled.
rounding_rise <- 1e-6

check_falling <- function(survival) {
  for (k in seq_len(ncol(survival))[-1L]) {
    rise <- survival[, k] - survival[, k - 1L]
    if (any(rise > rounding_rise, na.rm = TRUE)) {
      abort(
        "`x` must hold survival probabilities, which never rise with time, but row ",
        which(rise > rounding_rise)[[1L]], " does. For risks of the event, give `1 - x`."
      )
    }
    survival[which(rise > 0), k] <- survival[which(rise > 0), k - 1L]
  }
  survival
}

# The form holds cumulative hazards, -log(survival), at the positive `spec$times`: as the matrix
# `data$hazard`, or as `spec$baseline` times `data$risk`. `spec$estimated` marks curves whose steps
# are the events of a sample.
curve_forecasts <- function(hazard, times, estimated = TRUE) {
  spec <- list(times = times[times > 0], estimated = estimated)
  build <- function(data) new_form("survival", data, spec)
  if (times[[1L]] <= 0) hazard <- hazard[, times > 0, drop = FALSE]
  new_forecasts(list(hazard = unname(hazard)), build, -Inf, Inf)
}

proportional_forecasts <- function(risk, baseline, times) {
  spec <- list(times = times[times > 0], estimated = TRUE, baseline = baseline[times > 0])
  build <- function(data) new_form("survival", data, spec)
  new_forecasts(list(risk = clamp(risk, 1e-100, 1e100)), build, -Inf, Inf)
}

survival_form <- function() {
  c(hazard_operations(curve_hazard, curve_time, curve_rate), list(
    breaks = function(form, rows) {
      knots <- shared_breaks(rows, thin_breaks(seq_along(form$spec$times)))
      z_from_hazard(over_columns(knot_hazard, form, rows, knots))
    },
    mean = curve_mean, format = format_curve("survival")
  ))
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
  # A change of unit can move the last time by its last digits.
  at$share[t > times[[length(times)]] * (1 + 1e-12) & at$low + at$rise < Inf] <- NA
  at
}

curve_hazard <- function(form, rows, t, left = FALSE) {
  at <- locate_times(form, rows, t)
  to_zero <- which(at$rise == Inf)
  at$low + replace(at$share * at$rise, to_zero, -log1p(-at$share[to_zero]))
}

# The first time at which the cumulative hazard reaches `hazard`, or NA.
curve_time <- function(form, rows, hazard) {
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
  at <- curve_interval(form, rows, k)
  share <- ifelse(at$rise == Inf, -expm1(at$low - hazard), (hazard - at$low) / at$rise)
  share[hazard == 0] <- 0
  replace(at$start + at$width * pmin.int(share, 1), at$low + at$rise < wanted, NA)
}

# An estimated curve's hazard is averaged over this much, on either side, of the square root of its
# share of the whole: about a tenth of the events, and fewer near the start.
rate_window <- 0.05

curve_rate <- function(form, rows, t) {
  at <- locate_times(form, rows, t)
  rate <- ifelse(at$rise == Inf, 1 / (1 - at$share), at$rise + 0 * at$share) / at$width
  if (form$spec$estimated) {
    last <- length(form$spec$times)
    whole <- knot_hazard(form, rows, rep(last, length(rows)))
    # Only the last step of an estimate can reach 0.
    whole[whole == Inf] <- knot_hazard(form, rows, rep(last - 1L, length(rows)))[whole == Inf]
    open <- which(!is.na(rate) & at$rise < Inf & whole > 0 & whole < Inf)
    root <- sqrt((at$low + at$share * at$rise)[open] / whole[open])
    ends <- whole[open] * clamp(outer(root, c(-1, 1) * rate_window, `+`), 0, 1)^2
    times <- over_columns(curve_time, form, rows[open], ends)
    rate[open] <- (ends[, 2L] - ends[, 1L]) / (pmax(times[, 2L], t[open]) - times[, 1L])
  }
  replace(rate, t < 0, 0)
}

# The area under a curve that falls to 0.
curve_mean <- function(form, rows) {
  last <- length(form$spec$times)
  whole <- rows[knot_hazard(form, rows, rep(last, length(rows))) == Inf]
  area <- 0
  for (k in seq_len(last * (length(whole) > 0L))) {
    at <- curve_interval(form, whole, rep(k, length(whole)))
    height <- ifelse(at$rise == Inf, 0.5, ifelse(at$rise > 0, -expm1(-at$rise) / at$rise, 1))
    area <- area + at$width * exp(-at$low) * height
  }
  area[match(rows, whole)]
}
