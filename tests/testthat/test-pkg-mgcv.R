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
  model <- mgcv::gam(list(y ~ s(x), ~x), mgcv::gaulss(), data)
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
