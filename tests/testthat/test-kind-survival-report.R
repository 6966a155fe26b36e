skip_if_not_installed("survival")

test_that("events, exposures and scores are as worked out on paper", {
  x <- predictive("exp", rate = c(1, 2, 1, 0.5))
  y <- survival::Surv(c(1, 1, 3, 4), c(1, 0, 1, 0))
  report <- calibration_report(x, y)
  expect_equal(c(report$events, report$expected, report$oe_ratio), c(2, 8, 0.25))
  curve <- calibration_curve(x, y, points = 1)
  expect_equal(c(curve$predicted, curve$observed), c(8, 2))
  expect_equal(calibration_curve(x, y, points = 3)$observed, c(0, 1, 2))
  # With one point, the band is close to Poisson's central 95%.
  expect_equal(c(curve$lower, curve$upper), qpois(c(0.025, 0.975), 8), tolerance = 0.12)
  expect_equal(calibration_error(x, y, points = 2, norm = "max"), 6 / 8)
  expect_equal(proper_score(x, y, "log"), c(1, 2, 3, 2))
  expect_equal(proper_score(x[2L], y[2L], "log"), 2)
  expect_equal(
    proper_score(x, y, "log", resolution = 1), c(0, 2, 2, 2) - c(1, 0, 1, 0) * log(pexp(1))
  )
  # Given the step, an event's exposure is the mean of an exponential that is cut off there.
  expect_equal(calibration_report(x, y, resolution = 1)$expected, 6 + 2 * (1 - 1 / expm1(1)))
})

test_that("outcomes are censored where the first of the compared curves ends", {
  y <- survival::Surv(c(1, 3, 5), c(1, 1, 1))
  both <- list(whole = predictive("exp"), short = predictive_survival(exp(-2), 2))
  report <- calibration_report(both, y)
  expect_equal(c(report$events, report$expected, report$log_score_diff), c(1, 1, 5, 5, 0, 0))
})

test_that("without censoring, the integrated Brier score is the CRPS up to its limit", {
  time <- c(0.2, 0.5, 1.5, 2)
  theirs <- vapply(time, function(t) {
    integrate(function(u) pexp(u)^2, 0, t)$value + integrate(function(u) exp(-2 * u), t, 2)$value
  }, 1)
  ours <- proper_score(predictive("exp"), survival::Surv(time), "brier", until = 2)
  expect_equal(ours, theirs / 2, tolerance = 1e-3)
})

test_that("the test of curves keeps its size, and names each fault", {
  set.seed(1)
  p_values <- replicate(100L, {
    rows <- censored_rows(150L)
    leaves <- ceiling(rows$leaves * 4) / 4
    rounded <- survival::Surv(ceiling(pmin(rows$time, leaves) * 4) / 4, rows$time <= leaves)
    c(
      test_curves(read_data(rows$forecast, rows$y), rows$x),
      test_curves(read_data(rows$forecast, rounded, list(resolution = 0.25)), rows$x)
    )
  })
  expect_lt(max(abs(rowMeans(p_values) - 0.5)), 0.09)
  expect_lte(max(rowSums(p_values < 0.05)), 11L)
  fault <- function(...) {
    rows <- censored_rows(1500L, ...)
    calibration_report(rows$forecast, rows$y)$fault
  }
  expect_equal(fault(shift = -0.3), "risk too high")
  expect_match(fault(slope = 0.7), "overconfident")
  expect_match(fault(shape = 1.6), "wrong shape")
})

test_that("frequency weights are rows, and clusters of copies add nothing", {
  set.seed(2)
  rows <- censored_rows(200L, shift = 0.1)
  counts <- rep(1:4, 50L)
  copies <- rep(1:200, counts)
  for (horizon in list(NULL, 0.8)) {
    report <- function(at, ..., weight_type = "frequency") {
      calibration_report(
        rows$forecast[at], rows$y[at], horizon = horizon, weight_type = weight_type, ...
      )
    }
    expect_equal(
      confint(report(1:200, weights = counts)), confint(report(copies)), tolerance = 1e-3
    )
    expect_equal(report(1:200, weights = counts)$p_value, report(copies)$p_value)
    width <- function(report) diff(unlist(confint(report, "oe_ratio")[c("lower", "upper")]))
    # Four times the rows make more strata for the censoring weights.
    clustered <- report(rep(1:200, 4L), cluster = rep(1:200, 4L))
    expect_equal(width(clustered), width(report(1:200)), tolerance = 0.03)
    expect_equal(
      width(report(1:200, weights = rep(9, 200L), weight_type = "sampling")), width(report(1:200))
    )
  }
})

test_that("a group with no events is reported beside the others", {
  set.seed(3)
  rows <- censored_rows(200L)
  quiet <- seq_len(200L) %in% which(rows$y[, 2L] == 0 & rows$y[, 1L] > 0.5)[1:6]
  for (horizon in list(NULL, 0.5)) {
    report <- calibration_report(rows$forecast, rows$y, by = quiet, horizon = horizon)
    expect_equal(report$oe_ratio[[2L]], 0)
    expect_equal(is.na(report$slope), c(FALSE, TRUE))
  }
})

test_that("what cannot be judged is refused for the right reason", {
  surv <- survival::Surv
  x <- predictive("exp", rate = 1:3)
  y <- surv(1:3, c(1, 0, 1))
  causes <- surv(1:3, factor(0:2))
  refused <- function(code, pattern) expect_error(code, pattern, class = "recalibrate_error")
  for (verb in list(recalibrate, calibration_report, calibration_curve, calibration_error)) {
    refused(verb(x, surv(1:3, c(0, 0, 0))), "no events")
    refused(verb(x, y, horizon = 0.5), "no events")
    refused(verb(x, y, horizon = 4), "beyond the follow-up")
  }
  refused(recalibrate(x, surv(c(-1, 1, 2), c(1, 1, 1))), "negative")
  refused(recalibrate(x, surv(-1:1, 1:3, c(1, 0, 1))), "entry that are not negative")
  refused(recalibrate(x, surv(1:3, c(1, 0, 1), type = "left")), "right-censored")
  refused(recalibrate(x, surv(c(1, 2, 3), c(1, NA, 1))), "missing values in 1 row")
  refused(recalibrate(x, y, "spline"), "cannot take censored")
  refused(recalibrate(x, y, covariates = data.frame(a = 1:3)), "takes no `covariates`")
  refused(recalibrate(1:3 / 4, y), "horizon")
  refused(recalibrate(1:3 / 4, c(0, 1, 1), horizon = 2), "Surv")
  refused(recalibrate(x, y, horizon = c(1, 2)), "one positive number")
  refused(recalibrate(x, y, resolution = 0), "one positive number")
  refused(recalibrate(x, causes), "competing")
  refused(recalibrate(x, causes, horizon = 2), "`event` is missing")
  refused(recalibrate(x, causes, horizon = 2, event = "0"), "means censored")
  refused(recalibrate(x, y, horizon = 2, event = "1"), "only one kind")
  refused(recalibrate(log(x), y), "exp\\(x\\)")
  refused(recalibrate(predictive("point", location = 2), y), "point forecasts")
  refused(recalibrate(predictive_survival(0.5, 0.9), y), "same unit")
  refused(recalibrate(predictive_survival(0.5, 0.9), y, horizon = 2), "last time")
  refused(pit_values(x, y), "censored")
})

test_that("curves in another unit of time are refused", {
  set.seed(33)
  years <- rexp(200L)
  x <- predictive("exp", rate = rep(1, 200L))
  expect_refusal(calibration_error(x, survival::Surv(365 * years)), "same unit of time")
  expect_refusal(calibration_error(x, survival::Surv(years / 365)), "same unit of time")
  expect_silent(calibration_error(x, survival::Surv(3 * years)))
})
