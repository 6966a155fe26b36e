# Right risks in worlds that break the usual assumptions, and codings that could mislead.
skip_if_not_installed("survival")
surv <- survival::Surv

test_that("without censoring the report is the binary one, though hazards are not proportional", {
  set.seed(1)
  m <- rnorm(3000L, 2)
  time <- rlnorm(3000L, m, 0.8)
  risk <- plnorm(5, m, 0.8)
  binary <- calibration_report(risk, time <= 5, threshold = 0.2)
  report <- calibration_report(risk, surv(time), horizon = 5, threshold = 0.2)
  expect_equal(c(report)[names(binary)], c(binary))
  expect_equal(confint(report, c("slope", "ici", "auc")), confint(binary, c("slope", "ici", "auc")))
  expect_gt(report$cox_slope, 1.1)
})

test_that("an update has a slope of 1 on its own rows", {
  study <- breast_cancer_study()
  fit <- recalibrate(study$curves, study$y, "platt", horizon = 5, shrink = FALSE)
  report <- calibration_report(predict(fit, study$curves), study$y, horizon = 5)
  expect_equal(c(report$slope, report$citl), c(1, 0), tolerance = 1e-5)
})

test_that("censoring that rises with the risk biases nothing", {
  set.seed(2)
  rate <- exp(rnorm(20000L) - 2)
  time <- rexp(20000L, rate)
  end <- rexp(20000L, rate)
  measures <- c("oe_ratio", "slope", "brier", "auc")
  report <- calibration_report(pexp(3, rate), surv(pmin(time, end), time <= end), horizon = 3)
  complete <- calibration_report(pexp(3, rate), time <= 3)
  for (measure in measures) expect_equal(report[[measure]], complete[[measure]], tolerance = 0.02)
})

test_that("censoring by further variables gives Score()'s Brier score and AUC", {
  skip_if_not_installed("riskRegression")
  set.seed(3)
  rows <- data.frame(known = rnorm(3000L), frail = rnorm(3000L))
  time <- rexp(3000L, exp(rows$known + rows$frail - 1))
  end <- rexp(3000L, exp(rows$frail - 1.5))
  rows[c("time", "status", "risk")] <- list(
    pmin(time, end), 1 * (time <= end), plogis(rows$known - 0.7)
  )
  formula <- Hist(time, status) ~ frail + known
  environment(formula) <- asNamespace("riskRegression")
  peer <- riskRegression::Score(
    list(rows$risk), formula, rows, times = 1, cens.model = "cox", se.fit = FALSE,
    null.model = FALSE
  )
  report <- calibration_report(surv(time, status) ~ risk, rows, horizon = 1, censoring = ~frail)
  expect_equal(report$brier, peer$Brier$score$Brier, tolerance = 0.01)
  expect_equal(report$auc, peer$AUC$score$AUC, tolerance = 0.005)
  blind <- calibration_report(surv(time, status) ~ risk, rows, horizon = 1)
  expect_gt(abs(blind$observed / sum(time <= 1) - 1), 2 * abs(report$observed / sum(time <= 1) - 1))
})

test_that("a status whose censored level is not plain must name it", {
  set.seed(4)
  dead <- runif(200L) < 0.9
  time <- ifelse(dead, runif(200L), 2)
  risk <- rep(0.9, 200L)
  judge <- function(status, ...) calibration_report(risk, surv(time, status), horizon = 1, ...)
  for (labels in list(c("LIVING", "DECEASED"), c("no event", "death"))) {
    status <- factor(labels[1L + dead])
    expect_refusal(judge(status), "`censored` is missing")
    report <- judge(status, censored = labels[[1L]])
    expect_equal(report$events, sum(dead))
    expect_match(
      printed(report), paste0("was \"", labels[[2L]], "\"; \"", labels[[1L]], "\" meant censored")
    )
  }
  expect_refusal(
    judge(factor(c("relapse", "death")[1L + dead]), event = "relapse"), "`censored = NA`"
  )
  codes <- sample(0:2, 200L, TRUE)
  expect_refusal(suppressWarnings(judge(codes, na.rm = TRUE)), "factor\\(status\\)")
  expect_equal(judge(factor(codes), event = "1")$events, sum(codes == 1L & dead))
})

test_that("rounded times give the right result or an error", {
  set.seed(5)
  rate <- exp(rnorm(3000L, -1.6, 0.5))
  time <- rexp(3000L, rate)
  curves <- predictive("exp", rate = rate)
  up <- surv(pmin(ceiling(time), 10), time <= 10)
  expect_refusal(recalibrate(curves, up), "resolution = 1")
  expect_equal(
    ppredictive(1, predict(recalibrate(curves, up, resolution = 1), curves)), pexp(1, rate),
    tolerance = 0.03
  )
  down <- surv(pmin(floor(time), 10), time < 10)
  expect_refusal(recalibrate(curves, down, resolution = 1), "rounded down")
  expect_refusal(recalibrate(curves, down, horizon = 2), "rounded down")
})

test_that("follow-up that ends with every outcome known is enough", {
  set.seed(6)
  risk <- runif(300L, 0.2, 0.8)
  event <- runif(300L) < risk
  expected <- calibration_report(risk, event)$slope
  stays <- surv(
    runif(300L, 1, 25), factor(ifelse(event, "died", "home"), c("censored", "died", "home"))
  )
  expect_equal(calibration_report(risk, stays, horizon = 28, event = "died")$slope, expected)
  for (end in c(5 - 1e-13, 1826 / 365.25)) {
    time <- replace(
      ifelse(event, runif(300L, 0, 4.9), end), which(!event)[seq_len(3L * (end < 4.9999))], 6
    )
    expect_equal(calibration_report(risk, surv(time, event), horizon = 5)$slope, expected)
  }
})

test_that("a centre with short follow-up affects only itself", {
  rows <- survival::lung[survival::lung$inst %in% c(1, 12, 33), ]
  rows$risk <- plogis(rows$age / 30 - 1.5)
  report <- quietly(calibration_report(surv(time, status) ~ risk, rows, horizon = 365, by = inst))
  expect_identical(report$fault[[3L]], "not tested")
  expect_equal(
    report$brier[[1L]],
    calibration_report(surv(time, status) ~ risk, rows[rows$inst == 1, ], horizon = 365)$brier
  )
})

test_that("a horizon in other units, and a linear predictor, are named", {
  rows <- survival::gbsg
  y <- surv(rows$rfstime, rows$status)
  expect_refusal(recalibrate(rep(0.5, nrow(rows)), y, horizon = 5), "unit of")
  expect_refusal(calibration_report(scale(rows$nodes), y, horizon = 1826), "linear predictor")
  report <- calibration_report(rep(0.5, nrow(rows)), y, horizon = 1826)
  expect_equal(c(report$events, report$at_risk), c(285, sum(rows$rfstime >= 1826)))
})

test_that("on 40 rows, right risks are cleared though the well leave soonest", {
  skip_on_cran()
  set.seed(9)
  expect_lte(alarm_rate(150L, function() {
    m <- rnorm(40L)
    time <- rlnorm(40L, m)
    leaves <- rlnorm(40L, 0.4 - 0.7 * m)
    calibration_report(plnorm(1, m), surv(pmin(time, leaves), time <= leaves), horizon = 1)
  }), 0.09)
})
