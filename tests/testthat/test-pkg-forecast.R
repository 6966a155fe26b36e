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
    x <- as_predictive(simulated)
    expect_match(format(x), "^quantiles")
    expect_equal(qpredictive(0.9, x), as.vector(simulated$upper)[1:2])
  }
  expect_error(as_predictive(forecast::ses(y, PI = FALSE)), "without intervals")
})
