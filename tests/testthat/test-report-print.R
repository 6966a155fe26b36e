# Fixed rows with no sampling noise, so that the snapshots are the same on every platform.
study <- local({
  n <- 1200L
  logit <- qnorm(ppoints(n), -1)[order(private_uniform(n, 21L))]
  time <- qexp(private_uniform(n, 22L), exp(logit))
  data.frame(
    logit, right = plogis(logit), bold = plogis(2 * logit + 1), site = rep_len(letters[1:5], n),
    y = factor(private_uniform(n, 23L) < plogis(logit), labels = c("good", "bad")),
    size = logit + qnorm(private_uniform(n, 24L)) * 1.5, time = pmin(time, 4), status = time < 4
  )
})

expect_print <- function(x, most = 18L) {
  lines <- capture.output(print(x))
  expect_lte(length(lines), most)
  expect_lte(max(nchar(lines)), 80L)
  expect_snapshot_output(writeLines(lines))
}

test_that("reports on risks read as they should", {
  expect_print(calibration_report(y ~ bold, study, event = "bad", threshold = 0.2))
  both <- calibration_report(y ~ bold + right, study, event = "bad")
  expect_print(both)
  expect_print(summary(both), 70L)
  expect_print(calibration_report(y ~ right, study, event = "bad", by = site))
})

test_that("reports on numbers and classes read as they should", {
  spreads <- c(a = 0.5, b = 1, c = 1.25, d = 1.5, e = 1.75, f = 2, g = 3, h = 5)
  x <- lapply(spreads, function(sd) predictive("norm", mean = study$logit, sd = sd))
  expect_print(calibration_report(x$b, study$size))
  expect_print(summary(calibration_report(x$b, study$size)), 35L)
  expect_print(calibration_report(x, study$size))
  below <- cbind(0, pnorm(outer(-study$logit, c(-2, 0), "+")), 1)
  classes <- `colnames<-`(below[, -1L] - below[, -4L], c("low", "middle", "high"))
  grade <- cut(study$size, c(-Inf, -2, 0, Inf), colnames(classes), ordered_result = TRUE)
  expect_print(calibration_report(classes, grade))
  expect_print(calibration_report(classes, grade, cumulative = TRUE))
})

test_that("reports on censored times read as they should", {
  skip_if_not_installed("survival")
  curves <- predictive("exp", rate = 1.3 * exp(study$logit))
  y <- survival::Surv(study$time, study$status)
  expect_print(calibration_report(curves, y))
  expect_print(calibration_report(curves, y, horizon = c(1, 3)))
  expect_print(summary(calibration_report(curves, y, horizon = 3)), 45L)
  expect_print(recalibrate(curves, y, "cox"))
})

test_that("fits and scans read as they should", {
  expect_print(recalibrate(y ~ bold, study, "platt", event = "bad"))
  expect_print(recalibrate(y ~ bold, study, event = "bad"))
  expect_print(recalibrate(y ~ bold + right, study, event = "bad"))
  x <- predictive("norm", mean = study$logit)
  expect_print(recalibrate(x, study$size))
  expect_print(recalibrate(x, study$size, "affine", by = study["site"]))
  expect_print(calibration_scan(x, study$size + (study$site == "b"), study["site"]))
})
