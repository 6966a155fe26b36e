test_that("equal weights change nothing, and a weight of 0 drops a draw", {
  x <- matrix(sin(1:15), 3L)
  plain <- predictive_draws(x, lower = -0.9)
  expect_identical(predictive_draws(x, weights = x * 0 + 1:3 / 7, lower = -0.9), plain)
  expect_identical(predictive_draws(x, weights = rep(1e300, 5L), lower = -0.9), plain)
  expect_identical(predictive_draws(x, weights = c(2, 0, 2, 2, 2)), predictive_draws(x[, -2L]))
  expect_identical(
    predictive_draws(x, weights = c(1, 0, 2, 3, 4)), predictive_draws(x[, -2L], weights = 1:4)
  )
  weights <- matrix(1:15, 3L)
  expect_identical(
    predictive_draws(t(x), draws_in = "rows", weights = t(weights)),
    predictive_draws(x, weights = weights)
  )
  expect_length(predictive_draws(x[0L, ], weights = 1:5, na.rm = TRUE), 0L)
})

test_that("weighted draws have the levels worked out on paper, in any order", {
  # The middles of the weights are 0.05, 0.2, 0.45 and 0.8, and the tails add 0.05 and 0.2.
  x <- predictive_draws(c(7, 1, 3, 2), weights = c(4, 1, 3, 2))
  levels <- c(0.1, 0.25, 0.5, 0.85) / 1.25
  expect_equal(ppredictive(c(1, 2, 3, 7), x), levels)
  expect_equal(qpredictive(c(levels, 0.54), x), c(1, 2, 3, 7, 5))
  expect_match(format(x), "weighted draws(4, ", fixed = TRUE)
  expect_equal(
    predictive_draws(c(0, 0, 1, 2), weights = 1:4),
    predictive_draws(c(0, 0, 2, 1), weights = c(2, 1, 4, 3))
  )
})

test_that("importance weights give the target distribution, however wide the draws", {
  wide <- qnorm(ppoints(4000L), sd = 10)
  x <- predictive_draws(wide, weights = exp(-(wide - 1)^2 / 2 + wide^2 / 200))
  expect_equal(qpredictive(pnorm(-3:3), x), -2:4, tolerance = 0.005)
  expect_equal(mean(x), 1, tolerance = 0.001)
  expect_equal(dpredictive(0:2, x), dnorm(-1:1), tolerance = 0.01)
})

test_that("right weighted draws have uniform PITs, and shifted ones do not", {
  set.seed(1)
  p_values <- replicate(40L, {
    draws <- matrix(rnorm(200L * 100L, 0.4, 1.2), 200L)
    x <- predictive_draws(draws, weights = dnorm(draws) / dnorm(draws, 0.4, 1.2))
    y <- rnorm(200L)
    vapply(c(0, 0.4), function(shift) ks.test(ppredictive(y + shift, x), "punif")$p.value, 1)
  })
  # The mean of 40 uniform values has a standard error of 0.046.
  expect_equal(mean(p_values[1L, ]), 0.5, tolerance = 0.25)
  expect_gt(mean(p_values[2L, ] < 0.05), 0.9)
})

test_that("few weighted draws are judged only at the levels that they reach", {
  levels <- 1:100 / 100
  reached <- function(x) levels_within_draws(levels, forecast_pieces(x))
  # 24 nearly equal weights cut the line into 25 parts.
  few <- predictive_draws(1:24, weights = 1 + 1:24 / 1000, lower = 0)
  expect_equal(reached(few), c(11:89, 100) / 100)
  expect_identical(reached(predictive_draws(1:2000, weights = 1:2000)), levels)
  expect_identical(reached(standard_normal()), levels)
})

test_that("missing members are dropped on request, row by row", {
  x <- rbind(c(1, NA, 3, 8), c(4, 2, 6, 5), NA, c(NA, 9, 7, 8), c(NA, 1, NA, 2))
  lower <- c(0, 3, 0, -Inf, 1)
  ragged <- predictive_draws(x, lower = lower, na.rm = TRUE)
  for (i in c(1L, 2L, 4L, 5L)) {
    alone <- predictive_draws(na.omit(x[i, ]), lower = lower[[i]])
    expect_identical(quantile(ragged[i]), quantile(alone))
  }
  expect_identical(is.na(ragged), 1:5 == 3L)
  expect_length(forecast_blocks(ragged), 3L)
  expect_identical(is.na(predictive_draws(x)), 1:5 != 2L)
  expect_true(is.na(predictive_draws(1:4, weights = c(1, NA, 2, 3))))
  expect_identical(
    predictive_draws(1:4, weights = c(1, NA, 2, 3), na.rm = TRUE),
    predictive_draws(c(1, 3, 4), weights = 1:3)
  )
  expect_caution(lone <- predictive_draws(rbind(1:2, c(NA, 1)), na.rm = TRUE), "only one draw")
  expect_identical(is.na(lone), c(FALSE, TRUE))
})

test_that("bad weights are named", {
  x <- matrix(1:6, 2L)
  expect_refusal(predictive_draws(x, weights = log(x / 9)), "log weights")
  expect_refusal(predictive_draws(x, weights = t(x)), "2 by 3 like `x`.*is 3 by 2")
  expect_refusal(predictive_draws(x, weights = 1:2), "each of the 3 draws.*length 2")
  expect_refusal(predictive_draws(x, weights = x * 1:0), "all 0 for 1 forecast")
  expect_refusal(predictive_draws(x, na.rm = NA), "`na.rm`")
})

test_that("weight that piles up on an outer draw gets a warning", {
  expect_caution(predictive_draws(c(10, 20, 30), weights = c(0.8, 0.15, 0.05)), "up to 56%")
  expect_caution(predictive_draws(1:100, weights = c(rep(1, 99L), 99)), "highest draw")
  expect_silent(predictive_draws(1:100, weights = c(rep(1, 50L), 99, rep(1, 49L))))
})
