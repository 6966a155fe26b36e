skip_if_not_installed("survival")

test_that("the report has the figures of McLernon et al. (2023) and of riskRegression", {
  study <- breast_cancer_study()
  report <- calibration_report(study$curves, study$y, horizon = 5)
  expect_equal(
    c(report$oe_ratio, report$slope, report$brier), c(1.0173902, 1.0562040, 0.2238573),
    tolerance = 1e-7
  )
  expect_lt(max(abs(c(report$ici, report$e50, report$e90) - c(0.03018, 0.02628, 0.07467))), 1e-3)
  expect_equal(report$fault, "nothing detectable")
  cut <- survival::Surv(pmin(study$test$time, 5), study$test$status * (study$test$time <= 5))
  measures <- c("oe_ratio", "slope", "brier", "auc", "p_value")
  expect_equal(
    as.list(calibration_report(study$curves, cut, horizon = 5))[measures], as.list(report)[measures]
  )
})

test_that("censoring weights are as worked out on paper", {
  # The event at time 2 comes before the censoring there, so 1 of 3 rows is censored.
  y <- survival::Surv(c(1, 2, 2, 3, 5), c(1, 0, 1, 1, 0))
  expect_equal(
    proper_score(rep(0.2, 5L), y, "brier", horizon = 4), c(0.64, 0, 0.64, 1.5 * 0.64, 1.5 * 0.04)
  )
  expect_equal(
    proper_score(c(0.5, 1, 0.5, 0.5, 0.5), y, "log", horizon = 4), c(1, 0, 1, 1.5, 1.5) * log(2)
  )
  expect_equal(calibration_report(rep(0.2, 5L), y, horizon = 4)$fault, "not tested")
})

test_that("competing risks agree with survfit() and with Fine and Gray's model", {
  rows <- progression_study()
  report <- calibration_report(rows$risk, rows$y, horizon = 120, event = "progression")
  peer <- summary(survival::survfit(y ~ 1, rows), times = 120)
  expect_equal(report$events / report$n, peer$pstate[[2L]])
  data <- read_data(rows$risk, rows$y, list(horizon = 120, event = "progression"))
  error <- standard_error(pseudo_values(data$y, follow_up(data)), data)
  expect_equal(error, peer$std.err[[2L]], tolerance = 1e-3)
  halves <- calibration_curve(
    rows$risk, rows$y, horizon = 120, event = "progression", type = "count", bins = 2
  )
  rows$high <- rank(rows$risk, ties.method = "first") > halves$n[[1L]]
  expect_equal(
    halves$observed, summary(survival::survfit(y ~ high, rows), times = 120)$pstate[, 2L]
  )

  rows$x <- log(-log1p(-rows$risk))
  long <- survival::finegray(y ~ x, rows, etype = "progression")
  long <- transform(
    long[long$fgstart < 120, ], fgstatus = fgstatus * (fgstop <= 120), fgstop = pmin(fgstop, 120)
  )
  model <- survival::coxph(survival::Surv(fgstart, fgstop, fgstatus) ~ x, long, weights = fgwt)
  expect_equal(report$slope, coef(model)[[1L]], tolerance = 1e-5)
  expect_equal(
    report$intercept, log(max(survival::basehaz(model, centered = FALSE)$hazard)), tolerance = 1e-5
  )
})

test_that("the influence of each row on the hazard regression is its derivative", {
  rows <- progression_study()[1:300, ]
  fit <- function(weights) {
    data <- read_data(rows$risk, rows$y, list(horizon = 100, event = "death"))
    follow <- replace(follow_up(data), "weights", list(weights))
    fit_hazards(
      cbind(log_hazards(data), rows$risk), c(data, weighting = "sampling"), follow, c(0, 0)
    )
  }
  whole <- fit(rep(1, 300L))
  for (row in match(0:2, rows$status * (rows$time < 100))) {
    moved <- fit(replace(rep(1, 300L), row, 1.01))$theta
    expect_equal(
      whole$influence[row, ], 300 * (moved - whole$theta) / 0.01, tolerance = 0.02,
      ignore_attr = TRUE
    )
  }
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
  expect_error(
    recalibrate(rows$forecast, rows$y, "platt", horizon = 0.7, by = group), "\"lost\".*follow-up",
    class = "recalibrate_error"
  )
  smooth <- calibration_curve(rows$forecast, rows$y, horizon = 0.7, type = "smooth")
  truth <- -expm1(-0.7^1.3 * exp(0.5) * (-log1p(-smooth$predicted) / 0.7^1.3)^0.6)
  expect_gt(mean(smooth$lower < truth & truth < smooth$upper), 0.8)
  expect_lt(mean(smooth$upper - smooth$lower), 0.06)
  expect_match(calibration_report(rows$forecast, rows$y, horizon = 0.7)$fault, "biased down")
})

test_that("bands hold right risks under heavy censoring, and not wrong ones", {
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
  expect_caution(calibration_report(risk(2.5), y, horizon = 2.5), "share the next time, 3")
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
  expect_caution(
    calibration_error(pexp(1, rate), survival::Surv(time, status), horizon = 1, event = "other"),
    "counts \"censored\" as an event"
  )
  backwards <- calibration_report(exp(-rate), survival::Surv(time), horizon = 1)
  expect_match(toString(attr(summary(backwards), "sentences")), "not bring more events.*1 - x")
})
