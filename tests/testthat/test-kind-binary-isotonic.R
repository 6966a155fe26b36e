test_that("plain isotonic regression matches values worked out on paper", {
  fitted <- function(x, y, ...) predict(plain_fit(x, y, "isotonic", ...), x)
  expect_equal(fitted(c(0.2, 0.2, 0.2, 0.6), c(1, 1, 0, 0)), rep(0.5, 4))
  expect_equal(fitted(c(0.7, 0.3, 0.7, 0.3), c(1, 1, 1, 0)), c(1, 0.5, 1, 0.5))
  expect_equal(fitted(c(0.2, 0.5, 0.8), c(1, 0, 1), weights = c(1, 3, 2)), c(0.25, 0.25, 1))
  expect_equal(fitted(1:5 / 6, c(0, 1, 1, 0, 1), weights = c(1, 0, 0, 1, 1)), c(0, 0, 0, 0, 1))
  expect_equal(predict(plain_fit(p8, y8, "isotonic"), c(0, 0.5, 1)), c(0.25, 0.5, 0.75))
})

test_that("by default the fit rises strictly, inside (0, 1)", {
  x <- c(0.1, 0.2, 0.3, 0.7, 0.8, 0.9)
  y <- c(0, 0, 1, 0, 1, 1)
  expect_equal(predict(plain_fit(x, y, "isotonic"), x), c(0, 0, 0.5, 0.5, 1, 1))
  fit <- quietly(recalibrate(x, y, "isotonic"))
  expect_equal(predict(fit, c(0.15, 0.5, 0.85)), c(0.2, 0.5, 0.8))
  expect_true(all(diff(c(0, predict(fit, 1:9 / 10), 1)) > 0))
})

test_that("the bucketed fit and look-up equal sorting, for scores of any shape", {
  set.seed(1)
  shapes <- list(
    runif, rcauchy, function(n) plogis(rnorm(n, 0, 30)), function(n) round(runif(n), 2),
    function(n) 1e9 + rnorm(n), function(n) sort(rexp(n), decreasing = TRUE),
    function(n) sample(c(-0, 0.3, 1), n, TRUE) + rbinom(n, 1, 0.5) * 1e-12 * runif(n),
    function(n) sample(c(-1, 1), n, TRUE) * 10^runif(n, -320, 308)
  )
  for (shape in shapes) {
    for (n in c(40, 700, 30000)) {
      x <- shape(n)
      y <- rbinom(n, 1, 0.1 + 0.8 * rank(x) / n)
      for (weights in list(NULL, 1 + rexp(n)^3)) {
        fit <- plain_fit(x, y, "isotonic", input = "score", weights = weights)
        expect_lt(max(abs(predict(fit, x) - pav(y, x, weights = weights))), 1e-12)
      }
    }
  }
})

test_that("a table in which every row is its own block is fitted exactly", {
  p <- 1:5000 / 5001
  fit <- plain_fit(c(p, p), rep(0:1, each = 5000), "isotonic", weights = c(5000:1, 1:5000))
  expect_equal(predict(fit, p), p)
})

test_that("predictions between the points equal approx()", {
  set.seed(2)
  sample <- binary_sample(3000)
  fit <- recalibrate(sample$p, sample$y, "isotonic")
  new <- c(0, 1, runif(5000), runif(500)^40)
  model <- fit$models[[1]]
  expect_equal(predict(fit, new), approx(model$knots, model$values, new, rule = 2)$y)
})
