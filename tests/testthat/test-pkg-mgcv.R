skip_if_not_installed("mgcv")

test_that("each family gives the model's own likelihood or spread", {
  set.seed(1)
  data <- data.frame(x = runif(150), exposure = runif(150, 1, 3))
  data$count <- rnbinom(150, 3, mu = data$exposure * exp(1 + sin(4 * data$x)))
  data$y <- rgamma(150, 5, 5 / exp(data$x))
  log_score <- function(model, y) sum(dpredictive(y, as_predictive(model, data), log = TRUE))

  for (family in list(poisson(), mgcv::nb(), mgcv::negbin(2.345678))) {
    model <- mgcv::gam(count ~ s(x) + offset(log(exposure)), family, data)
    expect_equal(log_score(model, data$count), c(logLik(model)), tolerance = 1e-6)
  }
  # Some versions of mgcv warn of a last step that gains nothing.
  model <- suppressWarnings(mgcv::gam(list(y ~ s(x), ~x), mgcv::gaulss(), data))
  expect_equal(log_score(model, data$y), c(logLik(model)), tolerance = 1e-6)
  expect_equal(is.na(as_predictive(model, data.frame(x = c(NA, 0.5)))), c(TRUE, FALSE))
  expect_length(as_predictive(model, data[1L, ]), 1L)

  model <- mgcv::gam(y ~ s(x), Gamma("log"), data)
  expected <- dgamma(data$y, 1 / model$sig2, scale = fitted(model) * model$sig2, log = TRUE)
  expect_equal(log_score(model, data$y), sum(expected))
})

test_that("without smooths, a gaussian model is a linear one", {
  new <- data.frame(wt = c(2, NA, 9))
  expected <- predict(lm(mpg ~ wt, mtcars, weights = cyl), new, interval = "pred", weights = 4)
  for (fitter in list(mgcv::gam, mgcv::bam)) {
    x <- as_predictive(fitter(mpg ~ wt, data = mtcars, weights = cyl), new, weights = 4)
    expect_equal(quantiles_of(x, c(0.5, 0.025, 0.975)), unname(expected), tolerance = 1e-5)
  }
})

test_that("models whose predictions leave something out are refused", {
  refused <- function(model, pattern) {
    expect_error(as_predictive(model, mtcars), pattern, class = "recalibrate_error")
  }
  refused(mgcv::gam(carb ~ wt, poisson, mtcars, offset = log(cyl)), "offset")
  refused(mgcv::gam(carb ~ wt, poisson, mtcars, scale = -1), "free scale")
  refused(mgcv::gam(mpg ~ wt, mgcv::scat(), mtcars), "family \"Scaled t")
  refused(mgcv::gamm(mpg ~ s(wt, k = 4), data = mtcars, random = list(cyl = ~1))$gam, "mixed")
})

test_that("fits that share a family keep their own theta", {
  set.seed(1)
  data <- transform(data.frame(x = runif(200)), k = rnbinom(200, 2, mu = exp(1 + x)))
  shared <- mgcv::nb()
  first <- mgcv::gam(k ~ s(x), shared, data)
  expected <- dnbinom(9, first$family$getTheta(TRUE), mu = c(fitted(first)))
  mgcv::gam(k ~ s(x), shared, transform(data, k = rnbinom(200, 20, mu = 30)))
  expect_equal(dpredictive(9, as_predictive(first, data)), expected, tolerance = 1e-6)
})

test_that("a stated scale is followed, or refused for counts", {
  for (fitter in list(mgcv::gam, mgcv::bam)) {
    expect_error(as_predictive(fitter(carb ~ wt, poisson, mtcars, scale = 4), mtcars), "scale of 4")
    x <- as_predictive(fitter(mpg ~ wt, data = mtcars, scale = 4), data.frame(t(colMeans(mtcars))))
    expect_equal(qpredictive(0.99, x), qnorm(0.99, mean(mtcars$mpg), sqrt(4 + 4 / 32)))
  }
})

test_that("rows that the model knows nothing of get no forecast", {
  data <- transform(mtcars, cyl = factor(cyl), twice = 2 * wt)
  model <- mgcv::gam(mpg ~ wt + s(cyl, bs = "re"), data = data)
  expect_error(as_predictive(model, data.frame(wt = 3, cyl = "5")), "never saw: \"5\"")
  new <- data.frame(wt = 3, twice = c(6, 7, NA), cyl = "4")
  for (formula in c(mpg ~ wt + twice + s(cyl, bs = "re"), mpg ~ s(wt) + twice)) {
    model <- mgcv::gam(formula, data = data)
    expect_warning(x <- as_predictive(model, new), "determine 1 row")
    expect_equal(is.na(x), c(FALSE, TRUE, TRUE))
  }
  expect_error(as_predictive(mgcv::gam(mtcars$mpg ~ mtcars$wt), data), "outside `newdata`")
})

test_that("additive models conform", {
  set.seed(1)
  rows <- transform(simulated_predictors(2500), g = factor(g))
  curve <- 1 + sin(3 * rows$x) + (rows$g == "b") / 2
  conforms <- function(y, fitter, formula, ...) {
    rows$y <- y
    model <- fitter(formula, data = rows[1:1500, ], ...)
    own <- function(new) as.matrix(predict(model, new, type = "response"))[, 1L]
    expect_conforming_adapter(function(new) as_predictive(model, new), rows[-(1:1500), ], own)
  }
  formula <- y ~ s(x, bs = "cr") + g + offset(log(exposure))
  mu <- rows$exposure * exp(curve)
  conforms(rnorm(2500, log(mu)), mgcv::gam, formula)
  conforms(curve + c(arima.sim(list(ar = 0.5), 2500)), mgcv::bam, y ~ s(x) + g, rho = 0.5)
  conforms(rnbinom(2500, 2, mu = mu), mgcv::bam, formula, family = mgcv::nb())
  conforms(rpois(2500, mu), mgcv::bam, formula, family = poisson, discrete = TRUE)
  conforms(
    rnorm(2500, curve, exp(rows$x)), mgcv::gam, list(y ~ s(x, bs = "cr") + g, ~x),
    family = mgcv::gaulss()
  )
})
