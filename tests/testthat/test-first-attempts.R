# What a new user tries first must work, or say what to do.

test_that("rows that a model cannot predict are missing, even when no row is complete", {
  skip_if_not_installed("nnet")
  odd <- iris[c(TRUE, FALSE), ]
  even <- iris[c(FALSE, TRUE), ]
  blank <- transform(iris[1L, ], Sepal.Width = NA_real_)
  fit <- function(model) suppressWarnings(recalibrate(model, even), "recalibrate_warning")

  classes <- fit(nnet::multinom(Species ~ Sepal.Width, odd, trace = FALSE))
  among_others <- predict(classes, rbind(blank, even))
  expect_identical(predict(classes, blank), among_others[1L, , drop = FALSE])
  expect_identical(dim(predict(classes, even[0L, ])), c(0L, 3L))
  event <- fit(glm(Sepal.Length > 6 ~ Sepal.Width, binomial, odd))
  expect_identical(predict(event, blank), NA_real_)
  expect_true(is.na(predict(fit(lm(Sepal.Length ~ Sepal.Width, odd)), blank)))
})

test_that("stacked imputations are refused until the call tells them apart", {
  set.seed(1)
  rows <- data.frame(p = runif(200L))
  rows$y <- runif(200L) < rows$p
  long <- cbind(.imp = rep(1:3, each = 200L), rows)
  expect_error(calibration_report(y ~ p, long), "imputation = .imp", class = "recalibrate_error")
  expect_error(recalibrate(y ~ p, long), "imputation = .imp", class = "recalibrate_error")
  expect_equal(calibration_report(y ~ p, long, imputation = .imp)$n, 200)
  expect_equal(calibration_report(y ~ p, long, by = .imp)$n, rep(200, 3L))
  expect_equal(calibration_report(y ~ p, long[long$.imp == 2L, ])$n, 200)
})

test_that("a fit given as a model is refused with advice that works", {
  set.seed(1)
  rows <- data.frame(p = runif(200L))
  rows$y <- runif(200L) < rows$p^2
  fit <- recalibrate(y ~ p, rows, method = "platt")
  expect_error(calibration_report(fit, rows), "predict(fit, rows)", fixed = TRUE)
  expect_error(calibration_report(y ~ fit, rows), "predict(fit, rows)", fixed = TRUE)
  rows$repaired <- predict(fit, rows)
  expect_equal(calibration_report(y ~ repaired, rows)$slope, 1, tolerance = 0.1)
})

test_that("a report on points says that they have no spread, and shows their RMSE", {
  set.seed(1)
  x <- rnorm(100L)
  lines <- capture.output(calibration_report(x, x + rep(c(-2, 2), 50L)[sample(100L)]))
  expect_match(lines, "point predictions state no uncertainty", all = FALSE)
  expect_match(lines, "^RMSE +2\\.00", all = FALSE)
})

test_that("weights() of a pooled fit are those that it prints, in the list's order", {
  set.seed(1)
  y <- rnorm(300L)
  members <- lapply(c(vague = 3, sharp = 0.3), function(sd) {
    predictive("norm", mean = y + rnorm(300L, 0, sd), sd = sd)
  })
  weights <- weights(recalibrate(members, y))
  expect_named(weights, c("vague", "sharp"))
  expect_equal(sum(weights), 1)
  expect_gt(weights[["sharp"]], 0.8)
  expect_error(weights(recalibrate(members$sharp, y)), "no pool", class = "recalibrate_error")
})

test_that("one far centre does not carry the default's curve beyond the rest", {
  set.seed(1)
  centre <- c(runif(700L, 1, 4), 8)
  y <- c(centre[-701L] + 0.15 * (centre[-701L] - 1)^2 + rnorm(700L, 0, 0.1), 4)
  fit <- recalibrate(predictive("norm", mean = centre, sd = 0.3), y)
  medians <- median(predict(fit, predictive("norm", mean = c(4, 6, 8), sd = 0.3)))
  expect_equal(medians[[1L]], 5.35, tolerance = 0.03)
  # The curve's own slope at 4 is 1.9, and it would go on rising.
  expect_lt(max(diff(medians)) / 2, 1.6)
})

test_that("a table without the predictions, or without rows, is refused in words", {
  set.seed(1)
  fit <- recalibrate(predictive("norm", mean = 1:30), rnorm(30L, 1:30))
  expect_refusal(predict(fit, data.frame(a = 1:2, b = c("x", "y"))), "newdata")
  expect_refusal(calibration_report(lm(dist ~ speed, cars), cars[0L, ]), "rows")
})

test_that("a fill value does not set the plain spread of points", {
  set.seed(1)
  y <- rnorm(60L, 1:60)
  expect_warning(fit <- recalibrate(c(1:60, 5), c(y, 9.97e36), "none"), "leaves out row 61")
  expect_equal(quantile(predict(fit, 3)), quantile(predict(recalibrate(1:60 + 0, y, "none"), 3)))
})
