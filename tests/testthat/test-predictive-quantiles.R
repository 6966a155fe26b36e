test_that("quantiles come back exactly, and are joined linearly", {
  levels <- c(0.025, 0.1, 0.3, 0.5, 0.7, 0.9, 0.975)
  values <- c(-3, 0.1, 1, 2, 2.5, 7, 11)
  x <- predictive_quantiles(values, levels)
  expect_identical(qpredictive(levels, x), values)
  expect_equal(ppredictive(c(0.5, 3), x), approx(values, levels, c(0.5, 3))$y)
  expect_equal(dpredictive(1.5, x), 0.2)
  expect_identical(predictive_quantiles(rev(values), rev(levels)), x)
})

test_that("tails are exponential, with the slope from the quartile", {
  x <- predictive_quantiles(c(0, 2, 3, 4, 10), c(0.05, 0.25, 0.5, 0.75, 0.95))
  expect_equal(ppredictive(-2, x), 0.01)
  expect_equal(ppredictive(16, x, lower.tail = FALSE), 0.01)
  expect_equal(dpredictive(-2, x), 0.01 * log(5) / 2)
  # Ties out to the quartile leave a quarter of the overall slope.
  tied <- predictive_quantiles(c(0, 0, 3, 4, 10), c(0.05, 0.25, 0.5, 0.75, 0.95))
  expect_equal(ppredictive(-10 / (2 * qlogis(0.95)) / 4, tied), 0.05 * exp(-1))
})

test_that("ties are atoms, and no spread is a point", {
  x <- predictive_quantiles(c(1, 2, 2, 2, 5), c(0.1, 0.3, 0.5, 0.7, 0.9))
  expect_equal(dpredictive(2, x), 0.4)
  expect_identical(format(pit_values(x, 2)), "[0.3, 0.7]")
  point <- predictive_draws(c(4, 4, 4))
  expect_equal(dpredictive(3:4, point), c(0, 1))
  expect_equal(mean(point), 4)
  expect_caution(pit_values(point, 5), "1 outcome has a PIT of exactly 0 or 1")
})

test_that("crossing quantiles are sorted, with one warning", {
  levels <- c(0.1, 0.5, 0.9)
  expect_caution(
    x <- predictive_quantiles(rbind(c(3, 2, 5), c(9, 8, 7)), levels), "cross in 2 rows"
  )
  expect_equal(unname(quantile(x, levels)), rbind(c(2, 3, 5), 7:9))
})

test_that("draws are quantiles at i / (m + 1), with tails", {
  x <- predictive_draws(c(5:9, 1:4))
  expect_equal(ppredictive(1:9, x), 1:9 / 10)
  u <- as.numeric(pit_values(x, c(-5, 50)))
  expect_true(u[[1L]] > 0 && u[[1L]] < 0.1 && u[[2L]] > 0.9 && u[[2L]] < 1)
  draws <- matrix(sin(1:12), 3L)
  expect_identical(predictive_draws(t(draws), draws_in = "rows"), predictive_draws(draws))
  expect_identical(predictive_draws(as.data.frame(draws)), predictive_draws(draws))
  expect_identical(is.na(predictive_draws(rbind(1:3, c(1, NA, 3)))), c(FALSE, TRUE))
})

test_that("discrete forecasts are whole, and their probabilities sum to 1", {
  x <- predictive_draws(c(0, 0, 1, 3, 3, 8), lower = 0, discrete = TRUE)
  expect_equal(cumsum(dpredictive(0:200, x)), ppredictive(0:200, x))
  expect_equal(sum(dpredictive(0:200, x)), 1)
  expect_identical(qpredictive(ppredictive(0:12, x), x), as.double(0:12))
  expect_equal(mean(x), sum(0:200 * dpredictive(0:200, x)), tolerance = 1e-6)
  expect_equal(dpredictive(0.5, x), 0)
})

test_that("bad quantiles and draws are named", {
  expect_refusal(predictive_quantiles(1:3, c(10, 50, 90)), "divide by 100")
  expect_refusal(predictive_quantiles(1:3, c(0, 0.5, 1)), "strictly between")
  expect_refusal(predictive_quantiles(1:3, c(0.1, 0.5)), "2 levels, but `x` has 3")
  expect_refusal(predictive_quantiles(1:2, c(0.5, 0.5)), "distinct")
  expect_refusal(predictive_draws(cbind(1:5)), "at least two")
  expect_refusal(predictive_draws(c(1, Inf)), "finite")
  expect_refusal(predictive_draws(data.frame(a = 1, b = "1,5")), "`x\\$b`.*1,5")
  expect_refusal(predictive_draws(1:3, lowr = 0), "Unused argument: `lowr`")
})
