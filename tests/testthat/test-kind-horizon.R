skip_if_not_installed("survival")

test_that("with one censoring curve, the report has the figures of McLernon et al. (2023)", {
  study <- breast_cancer_study()
  report <- calibration_report(study$curves, study$y, horizon = 5, censoring = ~1)
  expect_equal(
    c(report$oe_ratio, report$cox_slope, report$brier), c(1.0173902, 1.0562040, 0.2238573),
    tolerance = 1e-7
  )
  expect_equal(report$fault, "nothing detectable")
  cut <- survival::Surv(pmin(study$test$time, 5), study$test$status * (study$test$time <= 5))
  measures <- c("oe_ratio", "slope", "cox_slope", "brier", "auc", "p_value")
  judge <- function(y) as.list(calibration_report(study$curves, y, horizon = 5))[measures]
  expect_equal(judge(cut), judge(study$y))
})

test_that("censoring weights are as worked out on paper", {
  # The event at time 2 comes before the censoring there, so 1 of 3 rows is censored.
  y <- survival::Surv(c(1, 2, 2, 3, 5), c(1, 0, 1, 1, 0))
  expect_equal(
    proper_score(rep(0.2, 5L), y, "brier", horizon = 4), c(0.64, 0, 0.64, 1.5 * 0.64, 1.5 * 0.04)
  )
  expect_equal(
    proper_score(c(0.5, 1, 0.5, 0.5, 0.5), y, "log", horizon = 4, censoring = ~1),
    c(1, 0, 1, 1.5, 1.5) * log(2)
  )
  expect_equal(calibration_report(rep(0.2, 5L), y, horizon = 4)$fault, "not tested")
})

test_that("competing risks agree with survfit(), in the estimate and its standard error", {
  rows <- progression_study()
  report <- calibration_report(
    rows$risk, rows$y, horizon = 120, event = "progression", censoring = ~1
  )
  peer <- summary(survival::survfit(y ~ 1, rows), times = 120)
  expect_equal(report$observed / report$n, peer$pstate[[2L]])
  expect_equal(report$events, sum(rows$status == 1 & rows$time <= 120))
  expect_equal(report$at_risk, sum(rows$time >= 120))
  data <- read_data(rows$risk, rows$y, list(horizon = 120, event = "progression", censoring = ~1))
  error <- mean_error(horizon_weights(data)$pseudo_values(data$y), data)$se
  expect_equal(error / peer$std.err[[2L]], 1, tolerance = 1e-3)
})

test_that("each row's pseudo-value is its influence on the weighted mean", {
  set.seed(6)
  rows <- censored_rows(400L)
  data <- read_data(rows$forecast, rows$y, list(horizon = 0.7))
  observed <- function(weights) {
    data$weights <- weights
    weighted.mean(horizon_weights(data)$weights * data$y, weights)
  }
  influence <- horizon_weights(data)$pseudo_values(data$y) - observed(rep(1, 400L))
  slopes <- vapply(1:25, function(row) {
    400 * (observed(replace(rep(1, 400L), row, 1.0001)) - observed(rep(1, 400L))) / 1e-4
  }, 1)
  expect_lt(max(abs(influence[1:25] - slopes)), 0.05)
})

test_that("without censoring, every method is the binary one", {
  set.seed(1)
  rows <- censored_rows(300L, shift = 0.4)
  risk <- ppredictive(0.7, rows$forecast)
  for (method in names(kind_methods("horizon"))) {
    fit <- recalibrate(rows$forecast, survival::Surv(rows$time), method, horizon = 0.7)
    expected <- predict(recalibrate(risk, rows$time <= 0.7, method), risk)
    expect_equal(predict(fit, rows$forecast), expected)
    expect_equal(predict(fit, risk), expected)
  }
})

test_that("a repair finds the true risks when censoring depends on them", {
  set.seed(2)
  rows <- censored_rows(5000L, shift = 0.5, slope = 0.6)
  truth <- pexp(0.7^1.3, exp(0.5 + 0.6 * rows$x))
  group <- rep(c("a", "b"), 2500L)
  group[which(rows$y[, 1L] < 0.1 & rows$y[, 2L] == 0)[1:3]] <- "lost"
  for (by in list(NULL, group)) {
    fit <- recalibrate(rows$forecast, rows$y, horizon = 0.7, by = by)
    expect_equal(nobs(fit), 5000)
    expect_lt(mean(abs(predict(fit, rows$forecast, by = by) - truth)), 0.02)
  }
  expect_caution(
    recalibrate(rows$forecast, rows$y, "platt", horizon = 0.7, by = group), "\"lost\".*followed"
  )
  expect_match(calibration_report(rows$forecast, rows$y, horizon = 0.7)$fault, "biased down")
})

test_that("the smooth curve's band holds the true risk 95% of the time", {
  skip_on_cran()
  set.seed(7)
  held <- replicate(80L, {
    rows <- censored_rows(500L)
    smooth <- quietly(calibration_curve(rows$forecast, rows$y, horizon = 0.7, type = "smooth"))
    with(smooth, mean(lower <= predicted & predicted <= upper))
  })
  expect_gt(mean(held), 0.91)
  expect_lt(mean(held), 0.98)
})

test_that("bands hold right risks under heavy censoring, and not wrong ones", {
  skip_on_cran()
  set.seed(4)
  leaves <- function(shift) {
    rows <- censored_rows(300L, shift)
    leaves <- rows$leaves / 5
    y <- survival::Surv(pmin(rows$time, leaves), rows$time <= leaves)
    vapply(c("isotonic", "count"), function(type) {
      curve <- calibration_curve(rows$forecast, y, horizon = 0.5, type = type)
      any(curve$observed < curve$lower | curve$observed > curve$upper)
    }, NA)
  }
  expect_lte(max(rowSums(replicate(60L, leaves(0)))), 6L)
  expect_true(all(replicate(3L, leaves(1.5))))
})

test_that("fits and curves can be drawn", {
  set.seed(3)
  rows <- censored_rows(200L, shift = 0.5)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  for (horizon in list(NULL, 0.7)) {
    fit <- recalibrate(rows$forecast, rows$y, horizon = horizon)
    expect_identical(plot(fit), fit)
    expect_equal(
      summary(fit)$errors$before, calibration_error(rows$forecast, rows$y, horizon = horizon)
    )
    curve <- calibration_curve(rows$forecast, rows$y, horizon = horizon)
    expect_identical(plot(curve), curve)
  }
})

test_that("a horizon must not fall between rounded times", {
  set.seed(31)
  y <- survival::Surv(ceiling(rexp(800L, 0.2)))
  risk <- function(horizon) rep(pexp(horizon, 0.2), 800L)
  expect_refusal(calibration_report(risk(2.5), y, horizon = 2.5), "share the next time, 3")
  expect_refusal(calibration_report(risk(2.5), y, horizon = 2.5, resolution = 1), "such as 3")
  expect_identical(
    calibration_report(risk(3), y, horizon = 3, resolution = 1),
    expect_silent(calibration_report(risk(3), y, horizon = 3))
  )
})

test_that("slips in the status and in the direction of the risks are pointed out", {
  set.seed(32)
  rate <- exp(rnorm(400L))
  time <- rexp(400L, rate)
  status <- factor(sample(c("censored", "cancer", "other"), 400L, TRUE))
  expect_refusal(
    calibration_error(pexp(1, rate), survival::Surv(time, status), horizon = 1, event = "other"),
    "`censored` is missing"
  )
  backwards <- calibration_report(exp(-rate), survival::Surv(time), horizon = 1)
  expect_match(toString(attr(summary(backwards), "sentences")), "were reversed.*1 - x")
})
