test_that("the scale of sampling weights means nothing", {
  set.seed(1)
  sample <- binary_sample(200)
  y <- rnorm(200, 0.5, 1.5)
  weights <- rlnorm(200)
  results <- lapply(c(1e-6, 1e6), function(scale) {
    about <- list(weights = scale * weights, weight_type = "sampling")
    with_weights <- function(fn, ...) do.call(fn, c(list(...), about))
    list(
      predict(with_weights(recalibrate, sample$p, sample$y), sample$p),
      coef(with_weights(recalibrate, sample$p, sample$y, "platt")),
      quantile(predict(with_weights(recalibrate, standard_normal(), y), standard_normal())),
      unlist(
        with_weights(calibration_report, sample$p, sample$y)[c("n", "error_floor", "p_value")]
      ),
      with_weights(calibration_curve, standard_normal(), y)$upper
    )
  })
  expect_equal(results[[1L]], results[[2L]], tolerance = 1e-6)
  expect_identical(results[[1L]][[4L]][["n"]], 200)
})

test_that("fractional weights are sampling weights, to every method", {
  set.seed(2)
  sample <- binary_sample(100)
  weights <- 50 * rlnorm(100)
  p_value <- function(...) calibration_report(sample$p, sample$y, weights = weights, ...)$p_value
  expect_equal(p_value(), p_value(weight_type = "sampling"))
  for (method in c("auto", "platt", "isotonic", "spline")) {
    fitted <- function(...) predict(recalibrate(sample$p, sample$y, method, ...), sample$p)
    expect_equal(fitted(weights = weights), fitted(weights = weights / 7, weight_type = "sampling"))
  }
  expect_refusal(p_value(weight_type = "frequency"), "whole, as frequencies")
  expect_refusal(p_value(weight_type = "survey"), "`weight_type`")
})

test_that("hardhat's case weights declare their kind", {
  skip_if_not_installed("hardhat")
  set.seed(4)
  sample <- binary_sample(100)
  weights <- ifelse(sample$y == 1, 1L, 20L)
  fit <- function(...) recalibrate(sample$p, sample$y, "platt", ...)
  expect_identical(
    fit(weights = hardhat::importance_weights(weights)),
    fit(weights = weights, weight_type = "sampling")
  )
  expect_identical(
    fit(weights = hardhat::frequency_weights(weights)),
    fit(weights = weights, weight_type = "frequency")
  )
})

test_that("decay weights do not make auto repair right forecasts", {
  set.seed(5)
  changed <- replicate(10L, {
    fit <- recalibrate(standard_normal(), rnorm(150), weights = 1000.5 * 0.98^(150:1))
    !identical(predict(fit, standard_normal()), standard_normal())
  })
  expect_lte(sum(changed), 1L)
})

test_that("weights undo undersampling, in the fit and in the test", {
  set.seed(6)
  p_values <- numeric()
  for (i in 1:25) {
    p <- plogis(rnorm(20000, -5, 1.2))
    y <- runif(20000) < p
    kept <- y | runif(20000) < 1 / 99
    about <- list(y = y[kept], weights = ifelse(y, 1, 99)[kept], weight_type = "sampling")
    p_values[[i]] <- do.call(calibration_report, c(list(p[kept]), about))$p_value
  }
  expect_lte(sum(p_values < 0.05), 3L)
  expect_gt(sum(p_values < 0.5), 5L)
  balanced <- plogis(qlogis(p) + log(99))
  fit <- do.call(recalibrate, c(list(balanced[kept]), about))
  expect_lt(log_loss(predict(fit, balanced), y) / log_loss(p, y), 1.08)
})

test_that("a thinned sample follows the weights", {
  set.seed(7)
  data <- list(x = rep(0:1, each = 5000), weights = rep(c(1, 9), each = 5000))
  thinned <- thin_rows(data, 500L)
  expect_equal(weighted_mean(thinned$x, thinned$weights), 0.9, tolerance = 0.005)
  heavy <- thin_rows(list(x = 1:1000, weights = c(999, rep(1, 999))), 100L)
  expect_equal(heavy$weights[[1L]], 50)
})

test_that("the band holds right risks where the classes' weights swap places", {
  skip_on_cran()
  set.seed(12)
  leaves <- replicate(60L, {
    m <- rnorm(3000L)
    severity <- m + rnorm(3000L)
    chance <- 0.05 + 0.45 * plogis(1.5 * (severity - 1))
    kept <- runif(3000L) < chance
    # The likelier class is sometimes the one that is sampled most, and sometimes the other.
    right <- (severity > 0) == (m > 0)
    p <- pnorm(abs(m))
    curve <- quietly(calibration_curve(p[kept], right[kept], weights = 1 / chance[kept]))
    any(curve$observed < curve$lower | curve$observed > curve$upper)
  })
  expect_lte(sum(leaves), 6L)
})

test_that("right risks are cleared when the severest cases are sampled most", {
  skip_on_cran()
  set.seed(11)
  expect_lte(alarm_rate(80L, function() {
    m <- rnorm(3000L)
    severity <- m + rnorm(3000L)
    chance <- ifelse(severity > 2.1, 1, 0.15)
    kept <- runif(3000L) < chance
    calibration_report(pnorm(m - 0.4)[kept], severity[kept] > 0.4, weights = 1 / chance[kept])
  }), 0.11)
})

test_that("a weight that is next to nothing counts as nothing", {
  set.seed(13)
  p <- runif(60L)
  y <- runif(60L) < p
  weights <- c(5e-324, runif(59L, 1, 9))
  curve <- calibration_curve(p, y, weights = weights)
  without <- calibration_curve(p[-1L], y[-1L], weights = weights[-1L])
  expect_equal(curve$observed[-rank(p)[[1L]]], without$observed)
  expect_true(all(curve$lower <= curve$upper))
})
