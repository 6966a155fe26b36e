skip_if_not_installed("distributional")

plain_families <- function() {
  c(
    predictive("norm", mean = 1, sd = 2), predictive("t", df = 5, location = 1, scale = 2),
    predictive("logis", location = 1, scale = 2), predictive("lnorm", meanlog = 1, sdlog = 0.5),
    predictive("gamma", shape = 3, scale = 2), predictive("weibull", shape = 3, scale = 2),
    predictive("exp", rate = 2), predictive("beta", shape1 = 2, shape2 = 3),
    predictive("pois", lambda = 2), predictive("nbinom", size = 3, mu = 1),
    predictive("binom", size = 5, prob = 0.3), predictive("point", location = 1)
  )
}

test_that("every form goes out exactly, and comes back", {
  x <- c(plain_families(), assorted_forecasts(), predictive("nbinom", size = 1e15, mu = 1))
  out <- as_distributional(x)
  expect_equal(is.na(out), is.na(x))
  expect_equal(distributional::cdf(out, 1), ppredictive(1, x))
  expect_equal(density(out, 1), dpredictive(1, x))
  expect_equal(quantile(out, 0.37), qpredictive(0.37, x))
  expect_equal(mean(out), mean(x))
  expect_equal(as_predictive(out), x)
  expect_identical(as_predictive(as_distributional(x[0])), x[0])
  expect_named(as_predictive(as_distributional(c(a = x[1], b = x[16]))), c("a", "b"))
  expect_false("predictive" %in% family(out[1:12]))
  expect_equal(format(out[16]), format(x[16]))

  set.seed(1)
  draws <- distributional::generate(out[c(16, 19)], 4000)
  expect_equal(vapply(draws, mean, 1), mean(x[c(16, 19)]), tolerance = 0.05)
  expect_type(draws[[2L]], "integer")
})

test_that("variances count atoms, and diverge where they should", {
  x <- c(predictive("norm", lower = 0), predictive("t", df = c(5, 2), lower = -1e200))
  expect_equal(
    distributional::variance(as_distributional(x)), c(1 / 2 - 1 / (2 * pi), 5 / 3, Inf),
    tolerance = 1e-5
  )
})

test_that("samples, percentiles and mixtures come in", {
  normal <- distributional::dist_normal
  x <- c(
    distributional::dist_sample(list(c(3, 1, 2), c(1, 2, 3, 4, 9))), distributional::dist_missing(),
    distributional::dist_percentile(list(c(1, 2, 4)), list(c(10, 50, 90)))
  )
  expect_equal(median(as_predictive(x)), c(2, 3, NA, 2))
  x <- distributional::dist_mixture(normal(1:3, 1), normal(4:6, 2), weights = c(0.25, 0.75))
  expect_equal(ppredictive(3, as_predictive(x)), distributional::cdf(x, 3))
})

test_that("what has no exact form is refused, with a way that works", {
  others <- list(
    distributional::dist_uniform(0, 1), distributional::dist_student_t(3, ncp = 1),
    distributional::dist_truncated(distributional::dist_normal(), 0),
    distributional::dist_mixture(
      distributional::dist_normal(), distributional::dist_poisson(1), weights = c(0.5, 0.5)
    )
  )
  for (x in others) {
    expect_error(as_predictive(x), "predictive_quantiles", class = "recalibrate_error")
  }
  probs <- 1:199 / 200
  x <- predictive_quantiles(do.call(rbind, quantile(others[[1L]], probs)), probs)
  expect_equal(ppredictive(0.123, x), 0.123)
  expect_error(as_predictive(distributional::dist_sample(list(diag(2)))), "multivariate")
  expect_error(as_distributional(1:3), "vector of forecasts", class = "recalibrate_error")
})
