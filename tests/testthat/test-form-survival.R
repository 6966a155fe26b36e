two_curves <- function() predictive_survival(rbind(c(0.8, 0.8, 0.2), c(0.9, 0.7, 0.6)), c(1, 2, 4))

test_that("a curve has the values given, a constant hazard between them, and ends", {
  x <- two_curves()
  expect_equal(ppredictive(c(-1, 0, 0.5, 1, 1.5, 3, 4, 4.1), x[1], lower.tail = FALSE),
               c(1, 1, sqrt(0.8), 0.8, 0.8, 0.4, 0.2, NA))
  expect_equal(qpredictive(c(0, 0.2, 0.6, 0.8, 0.81, 1), x[1]), c(0, 1, 3, 4, NA, NA))
  expect_equal(dpredictive(c(-1, 1.5, 3, 5), x[1]), c(0, 0, 0.4 * log(2), NA))
  expect_equal(median(x), c(2 + log2(1.6), NA))
  expect_equal(mean(x), c(NA_real_, NA))
  expect_equal(format(x), c("survival(median 2.68, 20% at 4)", "survival(60% at 4)"))
  expect_equal(ppredictive(4 / 365.25, x / 365.25), c(0.8, 0.4))
})

test_that("a curve that falls to 0 is known everywhere", {
  x <- predictive_survival(rbind(c(0.5, 0, 0), c(0.5, 0.4, 0.1)), c(1, 3, 4))
  expect_equal(ppredictive(c(2, 3, 9), x[1]), c(0.75, 1, 1))
  expect_equal(qpredictive(c(0.75, 1), x[1]), c(2, 3))
  expect_equal(dpredictive(c(2, 3.5, 9), x[1]), c(0.25, 0, 0))
  expect_equal(mean(x), c(0.5 / log(2) + 0.5, NA))
})

test_that("curves are vectors like any other", {
  x <- c(two_curves(), NA, predictive("exp"), predictive_survival(c(0.3, NA), 1:2))
  expect_equal(ppredictive(1, rev(x)), c(NA, pexp(1), NA, 0.1, 0.2))
  expect_equal(predictive_survival(data.frame(a = 0.5, b = 1, c = 0.7), c(2, 0, 1)),
               predictive_survival(c(0.7, 0.5), 1:2))
  expect_length(predictive_survival(matrix(0, 0L, 2L), 1:2), 0L)
})

test_that("bad curves are refused by name", {
  refused <- function(code, pattern) expect_error(code, pattern, class = "recalibrate_error")
  refused(predictive_survival(c(0.2, 0.5), 1:2), "1 - x")
  refused(predictive_survival(c(80, 50), 1:2), "percentages")
  refused(predictive_survival(matrix(0.5, 3L, 2L), 1:3), "t\\(x\\)")
  refused(predictive_survival(c(0.8, 0.5), c(-1, 2)), "`times`")
  refused(predictive_survival(c(0.8, 0.5), c(2, 2)), "distinct")
  refused(predictive_survival(1, 0), "above 0")
  refused(calibration_report(two_curves(), c(1, 2)), "Surv\\(time\\)")
})

test_that("the density of an estimated curve follows the hazard, not the steps", {
  set.seed(1)
  times <- sort(rexp(2000L))[1:1800]
  x <- proportional_forecasts(2, cumsum(1 / (2000:201)), times)
  at <- seq(0.2, 2, 0.1)
  expect_lt(max(abs(log(dpredictive(at, x) / dexp(at, 2)))), 0.35)
  expect_equal(
    integrate(dpredictive, 0, 2, dist = x, rel.tol = 1e-2)$value, ppredictive(2, x),
    tolerance = 0.02
  )
})

test_that("rounding above 1 and slight rises are mended, and other rises named", {
  expect_equal(predictive_survival(c(1 + 1.2e-7, 0.5), 1:2), predictive_survival(c(1, 0.5), 1:2))
  expect_warning(x <- predictive_survival(c(0.9, 0.7, 0.703, 0.4), 1:4), "by 0.003 at time 3")
  expect_equal(ppredictive(1:4, x), c(0.1, 0.3, 0.3, 0.6))
  refused <- function(code, pattern) expect_error(code, pattern, class = "recalibrate_error")
  refused(predictive_survival(c(0.9, 0.5, 0.7, 0.4), 1:4), "risen by 0.2 at time 3")
  refused(predictive_survival(c(0.001, 0.002, 0.004), 1:3), "1 - x")
})

test_that("a form answers for all its parts, in any order", {
  quantiles <- predictive_quantiles(rbind(1:3, 2:4), 1:3 / 4)
  parts <- list(predictive("exp", rate = 1:2), quantiles, two_curves())
  for (order in list(1:3, 3:1)) {
    x <- blend_of(parts[order], rep(1 / 3, 3L))
    expect_true(has_trait(x, "sampled"))
    expect_equal(last_times(x), c(4, 4))
    expect_equal(given_levels(forecast_blocks(x)[[1L]]), 1:3 / 4)
  }
})
