members <- list(a = predictive("norm", mean = 1:4), b = predictive("gamma", shape = 2:5))

test_that("a linear pool averages probabilities, and a quantile pool quantiles", {
  weights <- cbind(1:4, 4:1) / 5
  pool <- predictive_pool(members, weights)
  expect_equal(ppredictive(2, pool), rowSums(weights * cbind(pnorm(2, 1:4), pgamma(2, 2:5))))
  expect_equal(dpredictive(2, pool), rowSums(weights * cbind(dnorm(2, 1:4), dgamma(2, 2:5))))
  expect_equal(mean(pool), rowSums(weights * cbind(1:4, 2:5)))
  expect_equal(ppredictive(qpredictive(0.3, pool), pool), rep(0.3, 4L))
  expect_equal(unname(weights(pool)), weights)
  averaged <- predictive_pool(members, c(1, 3), "quantile")
  expect_equal(qpredictive(0.9, averaged), (qnorm(0.9, 1:4) + 3 * qgamma(0.9, 2:5)) / 4)
  expect_identical(quantile(predictive_pool(rev(members), weights[, 2:1])), quantile(pool))
})

test_that("a pool's quantile lands on an atom that has a density beside it", {
  dry <- predictive("norm", mean = -1, lower = 0)
  pool <- predictive_pool(list(dry, predictive("norm", mean = 0.3)))
  # Below zero lies pnorm(-0.3) / 2 = 0.19, and zero holds a further pnorm(1) / 2 = 0.42.
  expect_identical(qpredictive(c(0.2, 0.4, 0.6), pool), c(0, 0, 0))
  rain <- predictive_pool(list(dry, predictive("norm", mean = 2, lower = 0)))
  expect_identical(qpredictive(c(0.1, 0.3, 0.42), rain), c(0, 0, 0))
})

test_that("a missing member leaves the row to the others", {
  members$a[2:3] <- NA
  members$b[3L] <- NA
  expect_equal(ppredictive(2, predictive_pool(members))[2:3], c(pgamma(2, 3), NA))
  expect_refusal(predictive_pool(members, c(1, -1)), "weights")
})

test_that("weights are learnt, matched by name, and the same in any order", {
  set.seed(1)
  y <- rnorm(400L)
  x <- list(
    poor = standard_normal(400L),
    good = predictive("norm", mean = 0.96 * (y + rnorm(400L, 0, 0.2)), sd = 0.2)
  )
  loss <- function(x) mean(proper_score(x, y, "crps"))
  fit <- recalibrate(x, y)
  expect_lt(loss(predict(fit, rev(x))), 1.02 * loss(x$good))
  expect_identical(quantile(predict(recalibrate(rev(x), y), x)), quantile(predict(fit, x)))
  expect_match(printed(fit), "weights: 1.00 good 0.00 poor")
  expect_plots(plot(fit, "weights"))
  expect_refusal(predict(fit, x["good"]), "lacks the pool's \"poor\"")
  online <- recalibrate_online(x, y, 1:400, 2:401)
  expect_equal(coef(online)$weight_good[c(1L, 400L)], c(0.5, 1), tolerance = 0.01)
  later <- recalibrate_online(x, replace(y, 301:400, 9), 1:400, 2:401)
  expect_identical(quantile(later[1:301]), quantile(online[1:301]))
})

test_that("classifiers that know different things add up", {
  set.seed(2)
  u <- rnorm(3000L)
  v <- rnorm(3000L)
  y <- runif(3000L) < plogis(u + v)
  x <- data.frame(u = plogis(0.83 * u), v = plogis(0.83 * v), y)
  loss <- function(p) mean(proper_score(p, y[-(1:1500)], "log"))
  both <- loss(plogis(u + v)[-(1:1500)])
  expect_lt(loss(predict(recalibrate(y ~ u + v, x[1:1500, ]), x[-(1:1500), ])), 1.015 * both)
  expect_lt(loss(c(recalibrate_online(y ~ u + v, x, 1:3000, 2:3001))[-(1:1500)]), 1.015 * both)
})

test_that("risks at a horizon and many classes are pooled too", {
  skip_if_not_installed("survival")
  set.seed(3)
  rows <- censored_rows(1000L)
  x <- list(right = ppredictive(1, rows$forecast), noise = runif(1000L))
  expect_equal(predict(recalibrate(x, rows$y, horizon = 1), x), x$right, tolerance = 0.08)
  sample <- multiclass_sample(1000L)
  x <- list(right = sample$truth, noise = sample$truth[1000:1, rev(colnames(sample$truth))])
  expect_lt(mean(abs(predict(recalibrate(x, sample$y), x) - sample$truth)), 0.02)
})

test_that("paths take the ranks of their template, and keep their margins", {
  set.seed(4)
  like <- matrix(rnorm(40L), 4L)
  paths <- simulate(members$b, 10L, like = like)
  expect_equal(apply(paths, 1L, rank), apply(like, 1L, rank), ignore_attr = TRUE)
  many <- simulate(members$b, 4000L, like = like)
  expect_equal(unname(rowMeans(many)), 2:5, tolerance = 0.02)
  expect_refusal(simulate(members$b, 5L, like = t(like)), "t\\(like\\)")
})
