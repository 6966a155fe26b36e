skip_if_not_installed("ranger")

test_that("a quantile forest gives its own quantiles, and leaves the seed alone", {
  set.seed(1)
  model <- ranger::ranger(Sepal.Length ~ ., iris, quantreg = TRUE, num.trees = 50, num.threads = 1)
  new <- iris[c(1, 60, 120), ]
  expected <- predict(model, new, type = "quantiles", quantiles = c(0.05, 0.5, 0.9))$predictions
  new$Petal.Width[[2L]] <- NA
  expected[2L, ] <- NA
  seed <- .Random.seed
  expect_equal(quantiles_of(as_predictive(model, new), c(0.05, 0.5, 0.9)), unname(expected))
  expect_identical(.Random.seed, seed)

  alone <- as_predictive(model, new[3L, ], probs = c(0.9, 0.5))
  expect_equal(qpredictive(0.9, alone), expected[[3L, 3L]])
  model$forest$covariate.levels <- NULL
  expect_error(as_predictive(model, droplevels(new[3L, ])), "fewer levels of `Species`")
  expect_length(as_predictive(model, new[0L, ]), 0L)
  expect_error(as_predictive(model, new[1:2]), "lacks.*Petal", class = "recalibrate_error")
})

test_that("other forests are refused", {
  model <- ranger::ranger(mpg ~ wt, mtcars, num.trees = 5, num.threads = 1)
  expect_error(as_predictive(model, mtcars), "quantreg = TRUE", class = "recalibrate_error")
})

test_that("a level never gets another level's forecast", {
  set.seed(1)
  data <- data.frame(g = rep(c("a", "b", "c", "d"), 30), x = runif(120))
  data$y <- rnorm(120, c(0, 30, 10, 20))
  grow <- function(...) {
    ranger::ranger(y ~ ., data, quantreg = TRUE, num.trees = 30, mtry = 2, num.threads = 1, ...)
  }
  forests <- list(
    grow(respect.unordered.factors = "partition"), grow(splitrule = "extratrees"), grow()
  )
  for (forest in forests) {
    forest$forest$covariate.levels <- NULL
    for (level in c("a", "c")) {
      expect_error(as_predictive(forest, data[data$g != level, ]), "fewer levels of `g`")
    }
    expect_refusal(as_predictive(forest, data), "is text")
    expect_silent(x <- as_predictive(forest, transform(data, g = factor(g))[2:3, ]))
    expect_equal(median(x), c(30, 10), tolerance = 0.1)
  }
  expect_error(as_predictive(forests[[1L]], data.frame(g = 2, x = 1)), "holds numbers|never saw")
  forest <- grow(respect.unordered.factors = "order")
  expect_equal(median(as_predictive(forest, data[2:3, ])), c(30, 10), tolerance = 0.1)
  expect_error(as_predictive(forest, data.frame(g = "e", x = 1)), "never saw: \"e\"")
  expect_error(as_predictive(forest, data.frame(g = "a", x = "0,5")), "`x` holds labels")
})

test_that("quantile forests conform", {
  set.seed(1)
  rows <- transform(simulated_predictors(2000), y = rnorm(2000, 2 * x + (g == "b"), 2 + x))
  model <- ranger::ranger(
    y ~ x + g, rows[1:1200, ], quantreg = TRUE, num.trees = 150, min.node.size = 100,
    respect.unordered.factors = "order", num.threads = 1
  )
  expect_conforming_adapter(
    function(new) as_predictive(model, new), rows[-(1:1200), ],
    function(new) predict(model, new, type = "quantiles")$predictions,
    function(x) quantile(x, c(0.1, 0.5, 0.9))
  )
})
