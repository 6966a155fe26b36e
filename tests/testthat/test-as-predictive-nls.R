test_that("a curve that is linear gives lm()'s forecasts, however it is written", {
  data <- transform(mtcars, cyl = factor(cyl))
  new <- data.frame(wt = c(1, NA, 9), cyl = c("8", "6", "6"), b = 0)
  expected <- predict(
    lm(mpg ~ cyl + wt, data, weights = gear), new, interval = "prediction", weights = 4
  )
  indexed <- nls(mpg ~ a[cyl] + b * wt, data, list(a = c(30, 30, 30), b = -3), weights = gear)
  x <- as_predictive(indexed, new, weights = 4)
  expect_equal(quantiles_of(x, c(0.5, 0.025, 0.975)), unname(expected), tolerance = 1e-6)
  expect_refusal(as_predictive(indexed, new), "with weights")
  expect_error(as_predictive(indexed, data.frame(wt = 1, cyl = "5"), weights = 1), "never saw")
})

test_that("self-starting and partly linear fits agree with the plain one", {
  treated <- Puromycin[Puromycin$state == "treated", ]
  new <- data.frame(conc = c(0.01, 0.5, 5))
  ends <- function(...) quantiles_of(as_predictive(nls(data = treated, ...), new), c(0.05, 0.95))
  expected <- ends(rate ~ top * conc / (k + conc), start = list(top = 200, k = 0.1))
  expect_equal(ends(rate ~ SSmicmen(conc, top, k)), expected, tolerance = 1e-4)
  partly <- ends(rate ~ conc / (k + conc), start = list(k = 0.1), algorithm = "plinear")
  expect_equal(partly, expected, tolerance = 1e-4)
})

test_that("the training rows that nls() keeps never stand in for `newdata`", {
  power <- 2
  model <- nls(mpg ~ a + b * wt^power + hp / d, mtcars, list(a = 30, b = -1, d = -30))
  expect_equal(mean(as_predictive(model, mtcars)), c(fitted(model)))
  for (columns in c("wt", "qsec")) {
    expect_error(as_predictive(model, mtcars[columns]), "outside `newdata`")
  }
  expect_error(as_predictive(nls(~ mpg - a, mtcars, list(a = 1)), mtcars), "no outcome")
})

test_that("nonlinear least squares conforms", {
  set.seed(1)
  rows <- transform(simulated_predictors(3000), y = rnorm(3000, 3 * exp(x) / exposure))
  model <- nls(y ~ a * exp(b * x) / exposure, rows[1:1500, ], list(a = 2, b = 0.5))
  expect_conforming_adapter(
    function(new) as_predictive(model, new), rows[-(1:1500), ], function(new) predict(model, new)
  )
})
