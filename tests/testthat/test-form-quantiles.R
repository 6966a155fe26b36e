test_that("quantiles come back exactly, and are joined linearly", {
  levels <- c(0.025, 0.1, 0.3, 0.5, 0.7, 0.9, 0.975)
  values <- c(-3, 0.1, 1, 2, 2.5, 7, 11)
  x <- predictive_quantiles(values, levels)
  expect_identical(qpredictive(levels, x), values)
  expect_equal(ppredictive(c(0.5, 3), x), approx(values, levels, c(0.5, 3))$y)
  expect_identical(predictive_quantiles(rev(values), rev(levels)), x)
})

test_that("tails are exponential, with the slope from the quartile", {
  x <- predictive_quantiles(c(0, 2, 3, 4, 10), c(0.05, 0.25, 0.5, 0.75, 0.95))
  expect_equal(ppredictive(-2, x), 0.01)
  expect_equal(ppredictive(16, x, lower.tail = FALSE), 0.01)
  expect_equal(dpredictive(-40, x), 0.05 * 5^-20 * log(5) / 2)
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

test_that("counts beyond the draws or quantiles keep a small chance", {
  zeros <- predictive_draws(rbind(rep(0, 100)), discrete = TRUE, lower = 0)
  expect_equal(ppredictive(0, zeros), 101 / 102)
  expect_equal(dpredictive(1:2, zeros), (1 - exp(-4 / 3)) * exp(c(0, -4 / 3)) / 102)
  expect_identical(qpredictive(c(0.001, 0.99, 0.995), zeros), c(0, 0, 1))
  expect_equal(mean(zeros), sum(0:60 * dpredictive(0:60, zeros)), tolerance = 1e-5)
  coin <- predictive_draws(rep(5:6, 50L), discrete = TRUE)
  expect_equal(ppredictive(4:6, coin), c(1 / 102, 0.5, 101 / 102))
  hub <- predictive_quantiles(c(0, 0, 0), c(0.25, 0.5, 0.75), discrete = TRUE, lower = 0)
  expect_equal(ppredictive(0, hub), 0.995)
  # Tails that reach the next counts are left alone.
  wide <- c(3, 9, 14, 20, 31)
  expect_equal(
    ppredictive(0:40, predictive_draws(wide, discrete = TRUE)),
    ppredictive(0:40 + 0.5, predictive_draws(wide))
  )
})

test_that("levels on one side of the median give NA for the other", {
  probs <- c(0.9, 0.95, 0.99)
  x <- predictive_quantiles(qnorm(probs), probs)
  expect_equal(qpredictive(c(0.5, 0.89, probs), x), c(NA, NA, qnorm(probs)))
  expect_equal(ppredictive(c(0, qnorm(0.9)), x), c(NA, 0.9))
  expect_equal(c(quantile(-x, c(0.1, 0.11))), c(qnorm(0.1), NA))
  expect_equal(is.na(dpredictive(c(0, 2), x)), c(TRUE, FALSE))
  expect_true(all(is.na(c(mean(x), mean(bent(x)), proper_score(x, 0, "crps"), confint(x)[[1L]]))))
  expect_equal(proper_score(x, 0, "pinball"), mean((1 - probs) * qnorm(probs)))
  expect_equal(format(x), "quantiles(3, median NA)")
  set.seed(1)
  y <- rnorm(2000L, sd = 1.5)
  report <- calibration_report(x, y)
  expect_lt(report$p_value, 0.001)
  expect_true(is.na(report$crps))
  expect_equal(qpredictive(0.95, predict(recalibrate(x, y), x)), 1.5 * qnorm(0.95), tolerance = 0.1)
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
