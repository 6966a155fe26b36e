timeline <- function(x, y, issued, known = issued + 1, ...) {
  calibration_curve(x, y, type = "time", issued = issued, known = known, ...)
}

test_that("each window has its coverage and bias, as worked out on paper", {
  day <- as.Date("2024-01-01") + 0:7
  y <- c(0.1, -0.1, 0.2, 3, 3, 3, -3, 0.5)
  curve <- timeline(predictive("norm", mean = 0), y, day, windows = 2, level = 0.8)
  expect_s3_class(curve, c("calibration_timeline", "calibration_curve"))
  expect_identical(curve$measure, rep(c("Inside the 80% interval", "Below the median"), each = 2L))
  expect_equal(curve$issued, rep(day[c(2L, 6L)] + 0.5, 2L))
  expect_equal(curve$observed, c(0.75, 0.25, 0.25, 0.25))
  expect_equal(curve$lower[1:2], rep(0.8 - qnorm(0.975) * 0.2, 2L))
  curve <- timeline(c(0.2, 0.4, 0.5, 0.9), c(0, 1, 1, 1), 1:4, windows = 2, weights = c(3, 1, 1, 1))
  expect_equal(c(curve$predicted, curve$observed), c(0.25, 0.7, 0.25, 1))
})

test_that("right forecasts stay in the band, though they are counts that overlap and share dates", {
  set.seed(1)
  z <- rep(diff(cumsum(rnorm(4003L)), lag = 3L) / sqrt(3), 4L)
  x <- predictive("pois", lambda = 2)
  curve <- timeline(x, qpois(pnorm(z), 2), rep(1:4000, 4L), rep(1:4000, 4L) + 3, windows = 50)
  expect_gte(mean(curve$lower <= curve$observed & curve$observed <= curve$upper), 0.95)
  expect_lt(max(curve$upper - curve$lower), 0.5)
})

test_that("timelines are drawn, for several forecasts and groups", {
  set.seed(2)
  cases <- online_cases()[c("normal", "binary", "classes")]
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  time <- as.POSIXct("2024-01-01", "UTC") + 3600 * 1:150
  curves <- lapply(cases, function(case) {
    timeline(list(a = case$x, b = case$x), case$y, time, by = rep(1:2, 75L))
  })
  for (curve in curves) expect_identical(plot(curve), curve)
  expect_s3_class(curves$normal$issued, "POSIXct")
  expect_equal(timeline_layers(curves$binary)$observed, with(curves$binary, observed - predicted))
  skip_if_not_installed("ggplot2")
  panels <- function(curve) nrow(ggplot2::ggplot_build(ggplot2::autoplot(curve))$layout$layout)
  expect_identical(vapply(curves[1:2], panels, 1L), c(normal = 4L, binary = 2L))
})

test_that("bad input gets a clear error", {
  refused <- function(code, message) expect_error(code, message, class = "recalibrate_error")
  x <- predictive("norm", mean = 0)
  refused(calibration_curve(x, 1:3, type = "time"), "needs `issued`")
  refused(timeline(x, 1:3, 1:3, level = c(0.5, 0.9)), "one number")
  refused(timeline(x, 1:3, 1:3, windows = 0), "`windows`")
  refused(timeline(c(0.2, 0.3), 0:1, 1:2, level = 0.5), "Unused")
  refused(plot(timeline(x, 1:3, 1:3)[1:2]), "all its columns")
})

test_that("a timeline has a dozen points, and joins none across a break", {
  set.seed(9)
  day <- c(1:30, 101:130)
  curve <- calibration_curve(
    runif(60L), runif(60L) < 0.5, type = "time", issued = day, known = day + 1
  )
  expect_gte(nrow(curve), 12L)
  expect_identical(curve$period, 1L + (curve$issued > 100))
  expect_false(any(curve$issued > 30 & curve$issued < 101))
  expect_length(drawn(plot(curve))$lines, 2L)
})
