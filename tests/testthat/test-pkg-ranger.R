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
