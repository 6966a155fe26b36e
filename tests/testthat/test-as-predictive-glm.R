ends <- function(x) unname(quantile(x, c(0.05, 0.95)))

lm_ends <- function(model, newdata, ...) {
  unname(predict(model, newdata, interval = "prediction", level = 0.9, ...)[, -1L])
}

test_that("lm gives its own prediction intervals, with offsets and missing rows", {
  new <- transform(mtcars[1:6, ], wt = replace(wt, 2L, NA))
  models <- list(
    lm(mpg ~ wt + factor(cyl), mtcars), aov(mpg ~ wt + factor(cyl), mtcars),
    lm(mpg ~ wt + offset(qsec), mtcars), lm(mpg ~ wt, mtcars, offset = qsec),
    lm(Ozone ~ wt, transform(airquality, wt = Wind), na.action = na.exclude)
  )
  for (model in models) expect_equal(ends(as_predictive(model, new)), lm_ends(model, new))
  expect_length(as_predictive(models[[1L]], new[0L, ]), 0L)
  expect_equal(mean(as_predictive(lm(mpg ~ 0 + offset(qsec), mtcars), new)), new$qsec)
})

test_that("precision weights set the spread of new rows", {
  model <- lm(mpg ~ wt, mtcars, weights = cyl)
  expected <- lm_ends(model, mtcars, weights = mtcars$cyl)
  expect_equal(ends(as_predictive(model, mtcars, weights = mtcars$cyl)), expected)
  same <- glm(mpg ~ wt, gaussian, mtcars, weights = cyl)
  expect_equal(ends(as_predictive(same, mtcars, weights = mtcars$cyl)), expected)
  expect_refusal(as_predictive(model, mtcars), "with weights")
  expect_error(as_predictive(model, mtcars, weights = 1:2), "same length")
  expect_error(as_predictive(model, mtcars, weights = 0), "positive")
})

test_that("a rank-deficient model forecasts only the rows that it determines", {
  data <- transform(mtcars, twice = 2 * wt)
  new <- data.frame(wt = c(2, 3, NA), twice = c(4, 7, 1), hp = 100)
  model <- lm(mpg ~ wt + twice + hp, data)
  expect_silent(as_predictive(model, data))
  expect_warning(x <- as_predictive(model, new), "determine 1 row", class = "recalibrate_warning")
  expect_equal(is.na(x), c(FALSE, TRUE, TRUE))
  expect_equal(ends(x)[1L, ], lm_ends(lm(mpg ~ wt + hp, data), new)[1L, ])
})

test_that("glm families follow their links, offsets and dispersion", {
  model <- glm(carb ~ wt + offset(log(cyl)), poisson, mtcars)
  expect_equal(sum(dpredictive(mtcars$carb, as_predictive(model, mtcars), TRUE)), c(logLik(model)))
  expect_error(as_predictive(model, mtcars, weights = 2), "offset")
  expect_identical(as_predictive(update(model, y = FALSE), mtcars), as_predictive(model, mtcars))

  model <- glm(mpg ~ wt, Gamma, mtcars, weights = cyl)
  shape <- mtcars$cyl / summary(model)$dispersion
  expect_equal(
    qpredictive(0.9, as_predictive(model, mtcars, weights = mtcars$cyl)),
    qgamma(0.9, shape, shape / fitted(model))
  )
  model <- glm(mpg ~ wt, gaussian("log"), mtcars)
  expect_equal(mean(as_predictive(model, mtcars)), unname(fitted(model)))
  model <- glm(carb ~ wt, poisson("identity"), mtcars)
  expect_error(as_predictive(model, data.frame(wt = -50)), "predicted mean is positive")
})

test_that("negative binomial models give their own likelihood", {
  skip_if_not_installed("MASS")
  data <- MASS::quine
  model <- MASS::glm.nb(Days ~ Sex + Age, data)
  expect_equal(sum(dpredictive(data$Days, as_predictive(model, data), TRUE)), c(logLik(model)))
  model <- glm(Days ~ Age, MASS::negative.binomial(1.234567), data)
  expect_equal(
    dpredictive(3, as_predictive(model, data)), dnbinom(3, 1.234567, mu = unname(fitted(model)))
  )
  expect_error(as_predictive(MASS::rlm(mpg ~ wt, mtcars), mtcars), "\"rlm\".*predictive\\(")
})

test_that("what is not handled is refused, with the manual way", {
  refused <- function(model, pattern, newdata = mtcars) {
    expect_error(as_predictive(model, newdata), pattern, class = "recalibrate_error")
  }
  refused(lm(cbind(mpg, hp) ~ wt, mtcars), "\"mlm\".*predictive\\(")
  refused(loess(mpg ~ wt, mtcars), "\"loess\".*predictive\\(")
  refused(glm(am ~ wt, binomial, mtcars), "classifier")
  refused(glm(carb ~ wt, quasipoisson, mtcars), "no distribution")
  refused(glm(mpg ~ wt, inverse.gaussian, mtcars), "inverse.gaussian")
  refused(suppressWarnings(glm(mpg ~ wt, poisson, mtcars)), "fractions")
  refused(lm(mpg ~ wt, mtcars[1:2, ]), "degrees of freedom")
  refused(lm(mpg ~ wt, mtcars), "cannot predict", cars)
  refused(lm(mpg ~ wt, mtcars), "data frame", 1:3)
  refused(lm(mpg ~ wt, mtcars, offset = mtcars$qsec), "must all be columns", rbind(mtcars, mtcars))
  expect_error(as_predictive(lm(mpg ~ wt, mtcars)), "`newdata` is missing")
  expect_error(as_predictive(lm(mpg ~ wt, mtcars), mtcars, level = 0.9), "Unused")
})

test_that("linear and generalised linear models conform", {
  skip_if_not_installed("MASS")
  set.seed(1)
  rows <- simulated_predictors(4000)
  mu <- rows$exposure * exp(1 + rows$x + (rows$g == "b") / 2)
  formula <- y ~ x + g + offset(log(exposure))
  conforms <- function(y, fit, weighted = FALSE) {
    rows$y <- y
    model <- fit(rows[1:2000, ])
    expect_conforming_adapter(
      function(new) as_predictive(model, new, weights = if (weighted) new$exposure),
      rows[-(1:2000), ], function(new) predict(model, new, type = "response")
    )
  }
  conforms(rnorm(4000, log(mu), 2), function(d) aov(formula, d))
  conforms(
    rnorm(4000, log(mu), 1 / sqrt(rows$exposure)),
    function(d) lm(formula, d, weights = exposure), TRUE
  )
  conforms(rpois(4000, mu), function(d) glm(y ~ x + g, poisson, d, offset = log(exposure)))
  conforms(rnbinom(4000, 2, mu = mu), function(d) MASS::glm.nb(formula, d))
  conforms(
    rgamma(4000, 2 * rows$exposure, 2 * rows$exposure / mu),
    function(d) glm(formula, Gamma("log"), d, weights = exposure), TRUE
  )
})

test_that("the conformance test fails forecasts that are too narrow, or for other rows", {
  set.seed(1)
  rows <- transform(simulated_predictors(2000), y = rnorm(2000, x))
  excess <- function(mean, sd) {
    calibration_excess(predictive("norm", mean = mean, sd = sd), rows, c(0.05, 0.5, 0.95))
  }
  expect_lt(excess(rows$x, 1), 0)
  expect_gt(excess(rows$x, 0.8), 0.02)
  expect_gt(excess(0, sd(rows$y)), 0.02)
})

test_that("an offset's constants are those of the formula", {
  level <- 3
  for (model in list(
    lm(mpg ~ wt + offset(level * qsec), mtcars), lm(mpg ~ wt, mtcars, offset = level * qsec),
    glm(carb ~ wt + offset(qsec / 10), poisson, mtcars, offset = log(cyl) * level)
  )) {
    expect_equal(mean(as_predictive(model, mtcars)), unname(fitted(model)))
  }
})

test_that("outcomes that the family cannot have are refused, even if the model dropped them", {
  model <- suppressWarnings(glm(mpg ~ wt, poisson, mtcars, y = FALSE))
  expect_error(as_predictive(model, mtcars), "fractions", class = "recalibrate_error")
  model <- suppressWarnings(lm(Species ~ Sepal.Width, iris))
  expect_error(as_predictive(model, iris), "of a factor", class = "recalibrate_error")
})
