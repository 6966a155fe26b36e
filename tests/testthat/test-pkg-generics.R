skip_if_not_installed("generics")

test_that("a fit by group is tidied, and finds its columns", {
  set.seed(1)
  data <- data.frame(site = rep(c("a", "b"), c(40, 80)), y = rnorm(120, sd = 2))
  data$forecast <- predictive("norm", mean = rep(0, 120))
  fit <- recalibrate(data$forecast, data$y, "affine", by = data["site"])
  expect_equal(as.data.frame(generics::tidy(fit)), data.frame(
    site = c("a", "a", "b", "b"), term = c("shift", "stretch"), estimate = c(t(coef(fit)))
  ))
  glanced <- generics::glance(fit)
  expect_equal(c(glanced$nobs, glanced$groups), c(120, 2))
  expect_equal(glanced$error_before, sum(summary(fit)$errors$before * c(1, 2) / 3))
  augmented <- generics::augment(fit, data)
  expect_identical(augmented$.calibrated, predict(fit, data$forecast, by = data$site))
  expect_identical(generics::augment(fit, augmented), augmented)
  expect_named(generics::augment(fit, data$forecast, by = data$site), c(".pred", ".calibrated"))
  data$other <- data$forecast
  expect_error(generics::augment(fit, data), "`columns`", class = "recalibrate_error")
  expect_named(generics::augment(fit, data, columns = "other"), c(names(data), ".calibrated"))

  expect_equal(dim(generics::tidy(recalibrate(data$forecast, data$y, "isotonic"))), c(0, 2))
  report <- calibration_report(data$forecast, data$y)
  expect_equal(generics::tidy(report)$error, report$error)
  expect_s3_class(generics::tidy(calibration_curve(data$forecast, data$y)), "tbl_df")
})

test_that("tidymodels' frames go through augment()", {
  set.seed(1)
  p <- prop.table(matrix(rexp(300), 100, dimnames = list(NULL, c("x", "y", "z"))), 1L)
  truth <- factor(apply(p^2, 1L, function(weights) sample(colnames(p), 1L, prob = weights)))
  data <- data.frame(truth, .pred_z = p[, 3L], .pred_class = truth, .pred_x = p[, 1L], x = 1)
  data$.pred_y <- p[, 2L]
  fit <- recalibrate(p, truth, "vector")
  augmented <- generics::augment(fit, data)
  expected <- predict(fit, p)
  expect_equal(as.data.frame(augmented)[names(data)], data)
  expect_equal(unname(as.matrix(augmented[paste0(".calibrated_", colnames(p))])), unname(expected))
  expect_equal(as.integer(augmented$.calibrated_class), apply(expected, 1L, which.max))
  expect_equal(generics::augment(fit, p)$.calibrated_z, expected[, "z"])

  binary <- recalibrate(p[, "y"], ifelse(truth == "y", "y", "other"), "platt", event = "y")
  expect_equal(generics::augment(binary, data)$.calibrated, predict(binary, p[, "y"]))
  expect_error(generics::augment(fit, data[1:3]), "`columns`", class = "recalibrate_error")
})
