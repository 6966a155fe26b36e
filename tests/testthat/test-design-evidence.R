# What the rows are worth: inputs on which a right forecast must be cleared and left alone.

test_that("whole weights must say their kind, and as sampling weights clear right risks", {
  skip_on_cran()
  set.seed(1)
  p <- runif(400L)
  y <- runif(400L) < p
  for (weights in list(sample(9L, 400L, TRUE), sample(500:5000, 400L))) {
    for (verb in list(calibration_report, calibration_curve, recalibrate)) {
      expect_refusal(verb(p, y, weights = weights), "weight_type")
    }
    expect_lte(alarm_rate(40L, function() {
      calibration_report(p, runif(400L) < p, weights = weights, weight_type = "sampling")
    }), 0.15)
  }
})

test_that("outcomes that occur under several forecasts are no new evidence", {
  set.seed(2)
  rows <- shared_hub("example_hub")
  rows <- rows[sample(which(rows$role == "calibrate")), ]
  expect_refusal(recalibrate(y ~ x, rows), "several rows.*`issued` and `known`")
  expect_caution(report <- calibration_report(y ~ x, rows), "Not tested")
  expect_identical(c(report$p_value, confint(report, "crps")$lower), c(NA_real_, NA_real_))
  expect_gt(report$crps, 0)
})

test_that("repeats of cross-validation count once", {
  skip_on_cran()
  set.seed(3)
  m <- rnorm(300L)
  y <- m + rnorm(300L)
  noise <- data.frame(matrix(rnorm(1500L), 300L))
  i <- rep(1:300, 5L)
  x <- points_at(m[i] + rnorm(1500L, 0, 0.1))
  fit <- recalibrate(x, y[i], covariates = noise[i, ])
  new <- predict(fit, points_at(m), covariates = noise[300:1, ])
  expect_equal(true_coverage(new, function(q) pnorm(q, m)), 0.9, tolerance = 0.04)
})

test_that("dependence through time is estimated, with dates or without", {
  skip_on_cran()
  set.seed(4)
  errors <- function(n) as.numeric(arima.sim(list(ar = 0.8), n, sd = 0.6))
  dated <- function() {
    calibration_report(standard_normal(), errors(300L), issued = 1:300, known = 2:301)
  }
  expect_lte(alarm_rate(60L, dated), 0.12)
  panel <- function() {
    calibration_report(standard_normal(), 0.8 * rep(errors(100L), each = 5L) + rnorm(500L, 0, 0.6))
  }
  expect_lte(alarm_rate(40L, panel), 0.13)
})

test_that("with clusters and dates, the test is the more cautious of the two", {
  set.seed(5)
  cluster <- rep(1:8, 100L)
  day <- rep(1:100, each = 8L)
  y <- c(1.3, 0.9, 0.8, 0.4, 0.3, 0, -0.4, -0.9)[cluster] + rnorm(800L, 0, 0.7)
  p_value <- function(...) calibration_report(standard_normal(), y, ...)$p_value
  expect_lt(p_value(issued = day, known = day + 1), 0.001)
  expect_gt(p_value(cluster = cluster), 0.1)
  expect_equal(
    p_value(cluster = cluster, issued = day, known = day + 1), p_value(cluster = cluster)
  )
})

test_that("a few dates of a real hub teach no shift, to any kind", {
  rows <- shared_hub("flusight_models")
  days <- as.Date(rows$issued) - as.Date("2025-02-12")
  rows <- rows[rows$model == "FluSight-ensemble" & days >= -120 & days < 0, ]
  fit <- recalibrate(y ~ x, rows, issued = issued, known = known)
  expect_identical(predict(fit, rows$x), rows$x)
  expect_match(printed(fit), "left alone: a repair needs 12 independent dates")
  p <- 1 - ppredictive(500, rows$x)
  expect_identical(
    predict(recalibrate(p, rows$y > 500, issued = rows$issued, known = rows$known), p), p
  )
})

test_that("one date is an error, and two dates or five clusters are not tested", {
  set.seed(6)
  p <- runif(500L)
  expect_refusal(
    recalibrate(p, runif(500L) < p, issued = rep(1, 500L), known = rep(2, 500L)), "single date"
  )
  y <- rnorm(100L, 20)
  designs <- list(
    list(issued = rep(1:2, 50L), known = rep(2:3, 50L)), list(cluster = rep(1:5, 20L))
  )
  for (design in designs) {
    report <- quietly(do.call(calibration_report, c(list(standard_normal(), y), design)))
    expect_identical(
      c(report)[c("fault", "p_value", "coverage_90")],
      list(fault = "not tested", p_value = NA_real_, coverage_90 = 0)
    )
  }
})

test_that("rows that are sorted by outcome or by forecast are as when shuffled", {
  skip_if_not_installed("MASS")
  set.seed(7)
  rows <- MASS::birthwt
  rows$p <- plogis(1 - 0.014 * rows$lwt)
  shuffled <- calibration_report(low ~ p, rows[sample(nrow(rows)), ])
  for (sorted in list(rows, rows[order(rows$p), ])) {
    expect_equal(expect_silent(calibration_report(low ~ p, sorted)), shuffled)
  }
})

test_that("weighted draws that are right are cleared", {
  skip_on_cran()
  set.seed(8)
  expect_lte(alarm_rate(30L, function() {
    x <- predictive_draws(matrix(rnorm(2e4), 2000L), weights = 1 + 1:10 / 1000)
    calibration_report(x, rnorm(2000L))
  }), 0.14)
})

test_that("two columns are one event, which the result names", {
  set.seed(9)
  p <- runif(200L)
  y <- factor(ifelse(runif(200L) < p, "bad", "good"))
  tidy <- calibration_report(data.frame(.pred_bad = p, .pred_good = 1 - p), y)
  expect_equal(c(tidy$brier, tidy$events), c(mean((p - (y == "bad"))^2), sum(y == "bad")))
  expect_match(printed(tidy), "risk of \"bad\"")
  expect_match(printed(calibration_report(cbind(bad = p, good = 1 - p), y)), "risk of \"good\"")
  twins <- calibration_report(list(a = p, b = p), y, event = "bad")
  expect_identical(confint(twins, "brier_diff")$forecast, "b")
  expect_identical(nrow(confint(rbind(tidy, tidy), "slope")), 2L)
})

test_that("rare events in a few clusters are cleared", {
  skip_on_cran()
  set.seed(10)
  cluster <- rep(1:10, each = 50L)
  expect_lte(alarm_rate(100L, function() {
    m <- rnorm(500L) - 2.3
    calibration_report(
      pnorm(m), m + 0.4 * rnorm(10L)[cluster] + sqrt(0.84) * rnorm(500L) > 0, cluster = cluster
    )
  }), 0.09)
})

test_that("the order of rows is judged among curves that never reach their medians", {
  skip_if_not_installed("survival")
  set.seed(1)
  rate <- rlnorm(400L, -1.5)
  curves <- predictive_survival(exp(-rate %o% 1:3), 1:3)
  time <- rexp(400L, rate * exp(1.5 * sin(1:400 / 15)))
  y <- survival::Surv(pmin(time, 3), time <= 3)
  expect_warning(recalibrate(curves, y), "err alike")
})

test_that("a cohort that is sorted by status or by time is judged as in any other order", {
  skip_if_not_installed("survival")
  set.seed(1)
  rate <- rlnorm(600L, 0, 0.5)
  time <- rexp(600L, 1.5 * rate)
  end <- runif(600L, 0.2, 2)
  y <- survival::Surv(pmin(time, end), time <= end)
  # Some events come after the curves' last time.
  curves <- predictive_survival(exp(-rate %o% (1:6 / 10)), 1:6 / 10)
  p_values <- function(at) {
    c(
      calibration_report(curves[at], y[at])$p_value,
      calibration_report(curves[at], y[at], horizon = 0.3)$p_value
    )
  }
  for (key in list(y[, "status"], y[, "time"], rep(1:3, 200L) + y[, "status"] / 2)) {
    expect_equal(expect_silent(p_values(order(key))), p_values(1:600))
  }
})
