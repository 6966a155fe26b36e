test_that("EMOS's loss is the t likelihood, and its derivatives match", {
  set.seed(1)
  terms <- matrix(rnorm(16), 4L)
  lower <- c(0.3, -Inf, 1, 2)
  upper <- c(0.3, -1, 2, Inf)
  theta <- c(0.1, 0.9, 0.2, -0.3, 0.4, 0.1)
  loss <- function(theta) .Call(ffi_emos_loss, theta, 5, terms, lower, upper, NULL)
  location <- drop(cbind(1, terms[, 1:2]) %*% theta[1:3])
  scale <- exp(drop(cbind(1, terms[, 3:4]) %*% theta[4:6]))
  masses <- pt((upper - location) / scale, 5) - pt((lower - location) / scale, 5)
  masses[[1L]] <- dt((0.3 - location[[1L]]) / scale[[1L]], 5) / scale[[1L]]
  expect_equal(loss(theta)$value, -sum(log(masses)))
  expect_derivatives(loss, theta)
})

test_that("EMOS turns biased point forecasts into calibrated distributions", {
  set.seed(2)
  centre <- runif(3000, 0, 10)
  y <- 5 + 2 * centre + rnorm(3000, sd = 0.5 + 0.2 * centre)
  fit <- expect_silent(recalibrate(predictive("point", location = centre), y, "emos"))
  expect_equal(coef(fit)[c("intercept", "slope")], c(intercept = 5, slope = 2), tolerance = 0.05)
  new <- predict(fit, predictive("point", location = c(2, 8)))
  expected <- cbind(qnorm(0.1, c(9, 21), c(0.9, 2.1)), qnorm(0.9, c(9, 21), c(0.9, 2.1)))
  expect_equal(unname(quantile(new, c(0.1, 0.9))), expected, tolerance = 0.02)
  expect_refusal(predict(fit, pit_values(0.5)), "not PITs")
  expect_refusal(recalibrate(pit_values(ppoints(50)), method = "emos"), "not PITs")
  expect_refusal(recalibrate(predictive("point", location = centre), y, "spline"), "no spread")
  expect_refusal(recalibrate(standard_normal(), rep(1, 30), "emos"), "one value")
})

test_that("EMOS on many rows does not depend on their order", {
  set.seed(3)
  centre <- rnorm(21000)
  y <- centre + rt(21000, 5)
  fit <- function(rows) {
    coef(recalibrate(predictive("point", location = centre[rows]), y[rows], "emos"))
  }
  expect_equal(fit(order(y)), fit(seq_along(y)), tolerance = 1e-6)
})

test_that("neither method explodes on zeros or on orders of magnitude", {
  skip_on_cran()
  set.seed(4)
  size <- 10^runif(800, -2, 4)
  outcomes <- list(
    zeros = ifelse(runif(800) < 0.8, 0, size * rlnorm(800)), spread = size * rlnorm(800, 0, 0.5)
  )
  train <- 1:400
  for (y in outcomes) {
    for (lower in c(0, -Inf)) {
      x <- predictive_draws(size * matrix(rlnorm(8000, 0, 0.3), 800), lower = lower)
      for (method in c("emos", "idr", "auto")) {
        fit <- recalibrate(x[train], y[train], method)
        new <- quietly(predict(fit, x[-train]))
        expect_lt(crps_of(new, y[-train]), 1.3 * crps_of(x[-train], y[-train]))
        expect_equal(
          mean(ppredictive(0, new) - ppredictive(-1e-9, new)) + 1, mean(y == 0) + 1,
          tolerance = 0.05
        )
      }
    }
  }
})

test_that("a bent link gives a proper distribution", {
  set.seed(5)
  size <- 10^runif(300, 0, 3)
  fit <- recalibrate(
    predictive("point", location = size, lower = 0), size * exp(rt(300, 4) / 2), "emos"
  )
  expect_output(print(fit), "asinh")
  new <- predict(fit, predictive("point", location = 50, lower = 0))
  y <- c(20, 100, 5000)
  expect_equal(qpredictive(ppredictive(y, new), new), y)
  slopes <- (ppredictive(y * 1.0001, new) - ppredictive(y * 0.9999, new)) / (2e-4 * y)
  expect_equal(dpredictive(y, new) / slopes, rep(1, 3), tolerance = 1e-5)
  expected <- integrate(ppredictive, 0, Inf, dist = new, lower.tail = FALSE)$value
  expect_equal(mean(new), expected, tolerance = 1e-4)
  expect_match(format(new), "^emos")
})

test_that("IDR is the antitonic regression of each threshold's indicator", {
  set.seed(6)
  centre <- c(runif(60), rep(0.5, 5))
  y <- round(rnorm(65, 3 * centre), 1)
  x <- predictive("norm", mean = centre, sd = runif(65))
  fit <- recalibrate(x, y, "idr")
  new <- predict(fit, x)
  distinct <- 1:60
  alone <- predict(recalibrate(x[distinct], y[distinct], "idr"), x[order(centre[distinct])])
  for (threshold in unique(y)) {
    expect_equal(
      ppredictive(threshold, new), pav(as.numeric(y <= threshold), centre, decreasing = TRUE)
    )
    expect_equal(
      ppredictive(threshold, alone), 1 - isoreg(centre[distinct], y[distinct] > threshold)$yf
    )
  }
  support <- sort(unique(y))
  expect_equal(
    mean(new[1]), sum(support * diff(c(0, ppredictive(support, new[1])))), tolerance = 1e-6
  )
  expect_identical(qpredictive(ppredictive(y, new) * (1 - 1e-15), new), y)
  expect_caution(predict(fit, predictive("norm", mean = c(0.5, 2))), "1 forecast.*extrapolate")
})

test_that("IDR keeps to its most thresholds", {
  set.seed(7)
  fit <- recalibrate(
    predictive("point", location = 1:500), rnorm(500, 1:500), "idr", thresholds = 20
  )
  expect_output(print(fit), "Thresholds: 20")
  expect_refusal(recalibrate(standard_normal(), 1:20, "idr", thresholds = 1e5), "10,000")
})
