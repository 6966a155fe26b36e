# Error rates of the tests, bands and intervals for censored outcomes, by simulation.
# Usage: Rscript bench/simulate-survival.R [size] [power] [rounded] [horizon] [design] [intervals]

library(recalibrate)
library(survival)
source("bench/targets.R")

runs <- as.integer(Sys.getenv("RUNS", "1000"))

# Weibull times whose log hazard ratio is `slope * x`, and a forecast that takes it to be `x`.
# Censoring is exponential, with the log hazard ratio `drift * x`, and hits the share `censored`.
cohorts <- function(censored, drift = 0, slope = 1) {
  draw <- function(n, rate) {
    x <- rnorm(n)
    time <- (rexp(n) / exp(slope * x))^(1 / 1.3)
    list(x = x, time = time, leaves = rexp(n, rate * exp(drift * x)))
  }
  many <- draw(1e5, 1)
  rate <- quantile(many$leaves / many$time, censored, names = FALSE)
  function(n) {
    rows <- draw(n, rate)
    forecast <- predictive("weibull", shape = 1.3, scale = exp(-rows$x / 1.3))
    c(
      rows,
      list(forecast = forecast, y = Surv(pmin(rows$time, rows$leaves), rows$time <= rows$leaves))
    )
  }
}

# The report's test alone, without its scores and intervals.
curve_p_value <- function(rows, ...) {
  data <- recalibrate:::read_data(rows$forecast, rows$y, list(...))
  # These forecasts' hazards are proportional, so their risks are in the same order at any time.
  recalibrate:::test_curves(data, ppredictive(1, rows$forecast, log.p = TRUE))
}

leaves_band <- function(curve) any(curve$observed < curve$lower | curve$observed > curve$upper)

curve_rates <- function(draw, n, about = function(rows) list()) {
  100 * rowMeans(replicate(runs, {
    rows <- draw(n)
    curve <- do.call(calibration_curve, c(list(rows$forecast, rows$y, points = 50), about(rows)))
    c(do.call(curve_p_value, c(list(rows), about(rows))) < 0.05, leaves_band(curve))
  }))
}

show_size <- function(label, rates, least = 3) {
  target(paste("test,", label), rates[[1L]], 8, least)
  target(paste("band,", label), rates[[2L]], 8)
  if (length(rates) > 2L) target(paste("binned band,", label), rates[[3L]], 8)
}

levels <- c(0.3, 0.55, 0.8)

censoring_label <- function(censored, drift) {
  sprintf("%.0f%% censored, %s", 100 * censored, if (drift) "by x" else "at random")
}

size <- function() {
  for (drift in c(0, 0.7)) {
    for (censored in levels) {
      show_size(censoring_label(censored, drift), curve_rates(cohorts(censored, drift), 400))
    }
  }
}

power <- function() {
  for (drift in c(0, 0.7)) {
    for (censored in levels) {
      draw <- cohorts(censored, drift, slope = 0.7)
      rate <- 100 * mean(replicate(runs / 2, curve_p_value(draw(400)) < 0.05))
      target(paste("power at slope 0.7,", censoring_label(censored, drift)), rate, least = 75)
    }
  }
}

# With `visits`, rows leave only at the end of a step; otherwise at any time, which is rounded up.
rounded_cohorts <- function(censored, steps, visits) {
  draw <- cohorts(censored, 0.7)
  step <- quantile(draw(1e5)$y[, 1L], 0.95, names = FALSE) / steps
  function(n) {
    rows <- draw(n)
    if (visits) rows$leaves <- ceiling(rows$leaves / step) * step
    rows$y <- Surv(ceiling(pmin(rows$time, rows$leaves) / step) * step, rows$time <= rows$leaves)
    c(rows, list(step = step))
  }
}

rounded <- function() {
  cases <- data.frame(censored = c(levels, 0.55), steps = c(8, 8, 8, 20))
  for (visits in c(TRUE, FALSE)) {
    for (i in seq_len(nrow(cases))) {
      draw <- rounded_cohorts(cases$censored[[i]], cases$steps[[i]], visits)
      label <- sprintf(
        "%.0f%% censored %s, %d steps", 100 * cases$censored[[i]],
        if (visits) "at visits" else "within steps", cases$steps[[i]]
      )
      show_size(label, curve_rates(draw, 400, function(rows) list(resolution = rows$step)))
    }
  }
}

# A quarter of the rows are followed beyond the horizon.
horizon_rates <- function(draw, n, about = function(rows) list()) {
  at <- quantile(draw(1e4)$y[, 1L], 0.75, names = FALSE)
  100 * rowMeans(replicate(runs, {
    rows <- draw(n)
    arguments <- c(list(rows$forecast, rows$y, horizon = at), about(rows))
    bands <- vapply(c("isotonic", "count"), function(type) {
      leaves_band(do.call(calibration_curve, c(arguments, type = type)))
    }, NA)
    c(do.call(calibration_report, arguments)$p_value < 0.05, bands)
  }))
}

horizon <- function() {
  for (censored in levels) {
    label <- sprintf("at a horizon, %.0f%% censored by x", 100 * censored)
    show_size(label, horizon_rates(cohorts(censored, 0.7), 400), least = -Inf)
  }
  for (n in c(100, 5000)) {
    label <- paste("at a horizon, 80% censored by x, n =", n)
    show_size(label, horizon_rates(cohorts(0.8, 0.7), n), least = -Inf)
  }
}

# Every event and a fifth of the other rows.
case_cohort <- function(draw) {
  function(n) {
    rows <- draw(n)
    event <- rows$y[, 2L] == 1
    kept <- event | runif(n) < 0.2
    list(forecast = rows$forecast[kept], y = rows$y[kept], weights = ifelse(event, 1, 5)[kept])
  }
}

# Forty clusters share part of the chance in their rows' times, so each forecast is still right.
clustered <- function(draw) {
  function(n) {
    rows <- draw(n)
    rows$cluster <- rep_len(1:40, n)
    z <- sqrt(0.3) * rnorm(40)[rows$cluster] + sqrt(0.7) * rnorm(n)
    time <- qpredictive(pnorm(z), rows$forecast)
    replace(rows, "y", list(Surv(pmin(time, rows$leaves), time <= rows$leaves)))
  }
}

design <- function() {
  draw <- cohorts(0.7, 0.7)
  sampled <- function(weights) {
    function(rows) list(weights = weights(rows), weight_type = "sampling")
  }
  designs <- list(
    `case-cohort` = list(case_cohort(draw), 1000, sampled(function(rows) rows$weights)),
    `uneven weights` = list(draw, 400, sampled(function(rows) rlnorm(400))),
    clusters = list(clustered(draw), 400, function(rows) list(cluster = rows$cluster))
  )
  for (name in names(designs)) {
    show_size(name, do.call(curve_rates, designs[[name]]), -Inf)
    show_size(paste("at a horizon,", name), do.call(horizon_rates, designs[[name]]), -Inf)
  }
}

intervals <- function() {
  draw <- cohorts(0.55)
  measures <- c("oe_ratio", "slope", "citl", "ici", "auc", "brier")
  many <- draw(2e5)
  truth <- c(
    1, 1, 0, 0, calibration_report(many$forecast, many$y, horizon = 0.7)[c("auc", "brier")]
  )
  covered <- replicate(runs, {
    rows <- draw(400)
    limits <- confint(calibration_report(rows$forecast, rows$y, horizon = 0.7), measures)
    limits$lower <= unlist(truth) & unlist(truth) <= limits$upper
  })
  for (i in seq_along(measures)) {
    target(paste("coverage at a horizon,", measures[[i]]), 100 * mean(covered[i, ]), least = 92)
  }
}

run_studies(mget(c("size", "power", "rounded", "horizon", "design", "intervals")))
