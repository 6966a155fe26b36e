skip_if_not_installed("survival")

# Age is the time scale: people enter at 40 to 60 if they are alive, and are followed for a while.
cohort <- function(n, follow = runif(n, 5, 45)) {
  scale <- 70 * exp(rnorm(n, sd = 0.15))
  rows <- data.frame(scale, age = rweibull(n, 5, scale), entry = runif(n, 40, 60))
  rows$exit <- pmin(rows$age, rows$entry + follow)
  rows <- rows[rows$age > rows$entry, ]
  rows$y <- survival::Surv(rows$entry, rows$exit, rows$exit == rows$age)
  rows$x <- predictive("weibull", shape = 5, scale = rows$scale)
  rows
}

test_that("curves are judged given survival to their entry", {
  set.seed(1)
  rows <- cohort(3000L)
  report <- calibration_report(y ~ x, rows)
  exposure <- with(rows, (exit / scale)^5 - (entry / scale)^5)
  expect_equal(report$expected, sum(exposure))
  hazard <- with(rows, 5 * exit^4 / scale^5)
  expect_equal(report$log_score, mean(exposure - rows$y[, "status"] * log(hazard)))
  expect_equal(c(report$slope, report$shape), c(1, 1), tolerance = 0.06)
  expect_gt(report$p_value, 0.05)
  ignored <- calibration_report(rows$x, survival::Surv(rows$exit, rows$y[, "status"]))
  expect_lt(ignored$p_value, 1e-6)
  wrong <- predictive("weibull", shape = 3.5, scale = rows$scale * 1.2)
  repaired <- predict(recalibrate(wrong, rows$y), wrong[1:3])
  expect_equal(ppredictive(70, repaired), ppredictive(70, rows$x[1:3]), tolerance = 0.06)
})

test_that("Harrell's concordance is survival's, with ties, weights and entry", {
  set.seed(2)
  rows <- cohort(300L)
  rows$scale <- round(rows$scale, -1L)
  x <- predictive("weibull", shape = 5, scale = rows$scale)
  exit <- round(rows$exit + 0.5, 1L)
  status <- rows$y[, "status"]
  counts <- sample(3L, nrow(rows), TRUE)
  entry <- round(rows$entry, 1L)
  for (y in list(survival::Surv(exit, status), survival::Surv(entry, exit, status))) {
    own <- confint(calibration_report(x, y), "concordance")
    peer <- survival::concordance(y ~ rows$scale)
    expect_equal(own$estimate, peer$concordance)
    expect_equal(own$se, sqrt(peer$var), tolerance = 0.01)
    weighted <- calibration_report(x, y, weights = counts, weight_type = "frequency")
    expect_equal(
      weighted$concordance, survival::concordance(y ~ rows$scale, weights = counts)$concordance
    )
  }
})

test_that("a risk by a horizon is that from entry", {
  set.seed(3)
  rows <- cohort(6000L)
  report <- calibration_report(y ~ x, rows, horizon = 65)
  risk <- with(rows, -expm1((entry / scale)^5 - (65 / scale)^5))
  complete <- calibration_report(risk, rows$age <= 65)
  expect_equal(report$expected, sum(risk))
  measures <- c("oe_ratio", "slope", "auc", "brier")
  expect_equal(c(report)[measures], c(complete)[measures], tolerance = 0.04)
  expect_refusal(calibration_report(y ~ x, rows, horizon = 55), "entry before the `horizon`")
  expect_refusal(
    predict(recalibrate(y ~ x, rows, "platt", horizon = 65), rows), "from each row's entry"
  )
  brief <- cohort(2000L, 10)
  expect_refusal(calibration_report(y ~ x, brief, horizon = 65), "than any row is followed")
})

test_that("several horizons are the single ones, stacked", {
  set.seed(4)
  rows <- cohort(600L)
  both <- calibration_report(y ~ x, rows, horizon = c(62, 70))
  single <- calibration_report(y ~ x, rows, horizon = 70)
  expect_identical(both$horizon, c(62, 70))
  expect_equal(c(both[2L, -1L]), c(single))
  expect_equal(confint(both[2L, ])$lower, confint(single)$lower)
  curve <- calibration_curve(y ~ x, rows, horizon = c(62, 70), type = "smooth")
  expect_named(curve_panels(curve), c("horizon = 62", "horizon = 70"))
  risks <- outer(
    rows$scale, c(62, 70), function(scale, t) -expm1((rows$entry / scale)^5 - (t / scale)^5)
  )
  expect_equal(calibration_report(risks, rows$y, horizon = c(62, 70))$slope, both$slope)
  expect_refusal(calibration_report(risks[, 1L], rows$y, horizon = c(62, 70)), "column for each")
})
