test_that("a mean past the limit for counts is refused", {
  predictors <- list(mean = list(value = c(1, 50), between = 1), dispersion = list(value = 0))
  expect_error(log_link_forecasts("poisson", predictors, 0), "row 2", class = "recalibrate_error")
})

test_that("a new group's mixture is the integral over its effect, for small and large counts", {
  cdfs <- list(
    poisson = function(y, mu, phi) ppois(y, mu),
    nbinom = function(y, mu, phi) pnbinom(y, phi, mu = mu),
    nbinom1 = function(y, mu, phi) pnbinom(y, mu / phi, mu = mu),
    Gamma = function(y, mu, phi) pgamma(y, phi, phi / mu)
  )
  grid <- expand.grid(mu = c(0.3, 20, 5000), sd = c(0.1, 1, 2), phi = c(0.8, 5, 300))
  predictors <- list(
    mean = list(value = log(grid$mu), between = grid$sd^2), dispersion = list(value = log(grid$phi))
  )
  z <- qnorm(ppoints(2000))
  for (family in names(cdfs)) {
    x <- log_link_forecasts(family, predictors, 0)
    expect_equal(mean(x) / (grid$mu * exp(grid$sd^2 / 2)), rep(1, nrow(grid)), tolerance = 1e-5)
    for (y in asplit(quantiles_of(x, c(0.03, 0.4, 0.9)), 2L)) {
      exact <- rowMeans(cdfs[[family]](c(y), grid$mu * exp(grid$sd %o% z), grid$phi))
      errors <- abs(ppredictive(c(y), x) - exact)
      expect_lt(max(errors[grid$sd <= 1]), 0.001)
      expect_lt(max(errors), 0.01)
    }
  }
})
