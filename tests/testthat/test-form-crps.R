test_that("every family's closed form agrees with the integral of its quantiles", {
  cases <- list(
    predictive("norm", mean = 1e9, sd = 2), predictive("logis", location = 1, scale = 2),
    predictive("t", df = c(1.3, 4, 1e7, Inf), location = 1, scale = 3),
    predictive("lnorm", meanlog = 1, sdlog = c(1e-6, 0.5, 2)), predictive("exp", rate = 0.2),
    predictive("gamma", shape = c(0.3, 4, 1e10), scale = 3),
    predictive("weibull", shape = c(0.5, 3, 1e4), scale = 2),
    predictive("beta", shape1 = c(0.7, 2, 1e6), shape2 = c(0.9, 30, 2e6)),
    predictive("nbinom", size = c(0.5, 7, 1e12), mu = c(3, 900, 40)),
    predictive("binom", size = c(1, 12, 1e8), prob = c(0.5, 0.98, 0.3)),
    predictive("norm", mean = c(-3, 0, 8), sd = c(1, 2, 0.5), mixing = c(0.2, 0.5, 0.3))
  )
  integral <- function(form, rows, y) integrate_form(form, rows, y, TRUE)
  for (x in cases) {
    for (y in c(list(-1.5), lapply(c(0.02, 0.6, 0.9999), qpredictive, x))) {
      ratio <- crps_by_row(x, y) / over_forecasts(x, integral, y)
      expect_equal(ratio, rep(1, length(x)), tolerance = 5e-5, label = format(x[1]))
    }
  }
})

test_that("counts with no spread are points", {
  expect_equal(crps_by_row(predictive("pois", lambda = 0), 0:2), 0:2)
  sure <- predictive("binom", size = c(0, 4, 4), prob = c(0.3, 0, 1))
  expect_equal(crps_by_row(sure, 3), c(3, 3, 1))
  expect_equal(crps_by_row(predictive("binom", size = 1, prob = 0.3), 0:1), c(0.09, 0.49))
})

test_that("the compiled formulas keep the digits of R's special functions", {
  set.seed(1)
  a <- c(exp(runif(40L, -6, 6)), 15.999, 16)
  b <- rev(a)
  y <- runif(42L)
  expect_equal(
    crps_by_row(predictive("gamma", shape = a), y),
    y * (2 * pgamma(y, a) - 1) - a * (2 * pgamma(y, a + 1) - 1) - 1 / beta(0.5, a),
    tolerance = 1e-13
  )
  z <- (y - a) / b
  normal <- predictive("norm", mean = a, sd = b)
  expected <- b * (z * (2 * pnorm(z) - 1) + 2 * dnorm(z) - 1 / sqrt(pi))
  expect_equal(crps_by_row(normal, y), expected, tolerance = 1e-13)
  expect_equal(proper_score(normal, y, "log"), -dnorm(y, a, b, log = TRUE), tolerance = 1e-13)
})
