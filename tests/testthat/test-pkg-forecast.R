test_that("the predictions of arima() are normal", {
  predicted <- predict(arima(lh, c(1, 0, 0)), n.ahead = 3)
  expected <- c(predicted$pred + qnorm(0.9) * predicted$se)
  expect_equal(qpredictive(0.9, as_predictive(predicted)), expected)
  expect_error(as_predictive(arima(lh)), "n.ahead", class = "recalibrate_error")
  other <- predict(lm(dist ~ speed, cars), se.fit = TRUE)
  expect_error(as_predictive(other), "predictive\\(", class = "recalibrate_error")
})

test_that("forecast objects give their own intervals, also at levels that they do not hold", {
  skip_if_not_installed("forecast")
  y <- window(USAccDeaths, end = c(1975, 12))
  arima <- function(level, ...) {
    forecast::forecast(forecast::Arima(y, c(1, 0, 0), ...), h = 3, level = level)
  }
  cases <- list(
    norm = arima,
    norm = function(level) forecast::ses(y, 3, level),
    norm = function(level) forecast::thetaf(y, 3, level),
    t = function(level) forecast::meanf(y, 3, level),
    t = function(level) forecast::forecast(forecast::tslm(y ~ trend), h = 3, level = level),
    lnorm = function(level) arima(level, lambda = 0, biasadj = TRUE),
    lnorm = function(level) forecast::naive(y, 3, level, lambda = 0),
    quantiles = function(level) arima(level, lambda = 0.3),
    quantiles = function(level) arima(level, lambda = -0.5, biasadj = TRUE),
    quantiles = function(level) forecast::meanf(y, 3, level, lambda = 0)
  )
  for (i in seq_along(cases)) {
    x <- as_predictive(cases[[i]](c(80, 95)))
    expect_match(format(x), paste0("^", names(cases)[[i]]))
    other <- cases[[i]](c(50, 95, 99))
    expected <- matrix(c(other$lower, other$upper), 3L)
    expect_equal(quantiles_of(x, c(0.25, 0.025, 0.005, 0.75, 0.975, 0.995)), expected)
  }
  expect_match(format(as_predictive(arima(90))), "^norm")

  set.seed(1)
  for (level in list(80, c(80, 95))) {
    simulated <- forecast::naive(y, 2, level, bootstrap = TRUE, npaths = 50)
    expect_warning(x <- as_predictive(simulated), if (length(level) == 1L) "one interval" else NA)
    expect_match(format(x), "^quantiles")
    expect_equal(qpredictive(0.9, x), as.vector(simulated$upper)[1:2])
  }
  expect_error(as_predictive(forecast::ses(y, PI = FALSE)), "without intervals")
})

test_that("one level says as much as two, with or without the adjustment for bias", {
  skip_if_not_installed("forecast")
  probs <- c(0.001, 0.5, 0.9)
  for (lambda in c(0, 0.5)) {
    for (biasadj in c(FALSE, TRUE)) {
      cases <- list(
        function(...) {
          model <- forecast::Arima(lynx, c(2, 0, 0), lambda = lambda, biasadj = biasadj)
          forecast::forecast(model, h = 5, ...)
        },
        function(...) forecast::ses(lynx, 5, lambda = lambda, biasadj = biasadj, ...),
        function(...) {
          model <- forecast::tslm(lynx ~ trend, lambda = lambda)
          forecast::forecast(model, h = 5, biasadj = biasadj, ...)
        }
      )
      for (case in cases) {
        expect_silent(one <- as_predictive(case(level = 95)))
        two <- case(level = c(80, 99.8))
        expect_equal(c(quantiles_of(one, probs[-2L])), c(two$lower[, 2L], two$upper[, 1L]))
      }
    }
  }
  model <- forecast::Arima(lynx, c(2, 0, 0), lambda = 0, biasadj = TRUE)
  x <- as_predictive(forecast::forecast(model, h = 5, level = 95))
  expect_equal(signif(qpredictive(probs, x[5L]), 3L), c(12.4, 404, 1710))
  set.seed(1)
  simulated <- forecast::forecast(model, h = 2, level = 95, bootstrap = TRUE, npaths = 20)
  expect_warning(x <- as_predictive(simulated), "one interval", class = "recalibrate_warning")
  expect_equal(qpredictive(0.001, x), c(0, 0))
  expect_error(as_predictive(model), "Give `forecast::forecast", class = "recalibrate_error")
})

test_that("a log that the object does not record is found from its intervals", {
  skip_if_not_installed("forecast")
  model <- forecast::Arima(log(lynx), c(1, 0, 0))
  x <- as_predictive(forecast::forecast(model, 2, lambda = 0, biasadj = FALSE))
  latent <- predict(model, n.ahead = 2)
  expect_equal(qpredictive(0.01, x), c(qlnorm(0.01, latent$pred, latent$se)))
})

test_that("an infinite upper end leaves the rest of its row in use", {
  skip_if_not_installed("forecast")
  model <- forecast::ets(lynx, lambda = -0.2)
  expect_true(anyNA(forecast::forecast(model, h = 8)$upper))
  expect_silent(x <- as_predictive(forecast::forecast(model, h = 8)))
  other <- forecast::forecast(model, h = 8, level = c(50, 99))
  expect_equal(quantiles_of(x, c(0.25, 0.005)), matrix(other$lower, 8L))
  expect_equal(qpredictive(0.75, x), c(other$upper[, 1L]))
  expect_equal(qpredictive(0.995, x[1L]), other$upper[[1L, 2L]])

  alone <- forecast::forecast(model, h = 8, level = 95)
  expect_warning(x <- as_predictive(alone), "two finite ends in 4 rows")
  expect_equal(is.na(x), 1:8 > 4L)
})

test_that("time series forecasts are calibrated, and follow their horizon", {
  skip_if_not_installed("forecast")
  set.seed(1)
  model <- forecast::Arima(exp(arima.sim(list(ar = 0.7), 200)), c(1, 0, 0), lambda = 0)
  x <- as_predictive(forecast::forecast(model, h = 4, level = 90, biasadj = TRUE))
  paths <- data.frame(x = 1:4, y = c(replicate(300, simulate(model, 4))))
  expect_lt(calibration_excess(rep(x, 300), paths, c(0.05, 0.25, 0.5, 0.75, 0.95)), 0.02)
})

test_that("ranges and lists are refused for what they are", {
  skip_if_not_installed("forecast")
  x <- forecast::naive(lynx, 2)
  expect_error(as_predictive(list(x, x)), "list of forecasts", class = "recalibrate_error")
  x$level <- c(80, 100)
  expect_error(as_predictive(x), "range at level 100", class = "recalibrate_error")
})
