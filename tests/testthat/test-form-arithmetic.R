levels <- c(0.001, 0.1, 0.5, 0.77, 0.999)

expect_same_distribution <- function(x, expected) {
  y <- c(qpredictive(levels, expected), -Inf, -1e6, 0, 1e6, Inf)
  testthat::expect_equal(quantile(x, c(0, levels, 1)), quantile(expected, c(0, levels, 1)))
  testthat::expect_equal(ppredictive(y, x), ppredictive(y, expected))
  testthat::expect_equal(dpredictive(y[1:7], x), dpredictive(y[1:7], expected))
  testthat::expect_equal(mean(x), mean(expected), tolerance = 1e-5)
  testthat::expect_equal(crps_of(x, y[1:5]), crps_of(expected, y[1:5]), tolerance = 1e-4)
}

test_that("transformations with a family of their own agree with it", {
  normal <- predictive("norm", mean = 1, sd = 0.5)
  lognormal <- function(m, s) predictive("lnorm", meanlog = m, sdlog = s)
  expect_same_distribution(exp(normal), lognormal(1, 0.5))
  expect_same_distribution(expm1(normal) + 1, lognormal(1, 0.5))
  expect_same_distribution(10^normal, lognormal(log(10), log(10) / 2))
  expect_same_distribution(0.5^normal, lognormal(-log(2), log(2) / 2))
  expect_same_distribution(log(lognormal(1, 0.5)), normal)
  expect_same_distribution(log1p(lognormal(1, 0.5) - 1), normal)
  expect_same_distribution(log2(lognormal(1, 0.5)) * log(2), normal)
  expect_same_distribution(log10(lognormal(1, 0.5)) * log(10), normal)
  expect_same_distribution(log(lognormal(1, 0.5), base = exp(-1)), -normal)
  expect_same_distribution((3 - normal) / -4, predictive("norm", mean = -0.5, sd = 0.125))
  expect_same_distribution(3 / lognormal(1, 0.5), lognormal(log(3) - 1, 0.5))
  expect_same_distribution(lognormal(1, 0.5)^-2, lognormal(-2, 1))
  expect_same_distribution(lognormal(1, 0.5)^3, lognormal(3, 1.5))
  expect_same_distribution(sqrt(predictive("exp")), predictive("weibull", shape = 2))
  expect_same_distribution(
    1 - predictive("beta", shape1 = 2, shape2 = 5), predictive("beta", shape1 = 5, shape2 = 2)
  )
  # A forecast below zero has monotone powers too.
  expect_same_distribution((-lognormal(1, 0.5))^2, lognormal(2, 1))
  expect_same_distribution(-(-lognormal(1, 0.5))^-1, lognormal(-1, 0.5))
  expect_same_distribution(-1 / -lognormal(1, 0.5), lognormal(-1, 0.5))
  expect_equal(mean(normal^3), 1 + 3 * 0.25, tolerance = 1e-5)
  expect_identical(log(exp(normal)), normal)
})

test_that("counts turned over keep their steps on the right side", {
  x <- 5 - predictive("binom", size = 5, prob = 0.25)
  expect_same_distribution(x, predictive("binom", size = 5, prob = 0.75))
  expect_identical(qpredictive(ppredictive(0:5, x), x), as.double(0:5))
  two <- -predictive("point", location = c(1.5, 2.5), mixing = c(0.5, 0.5))
  expect_identical(qpredictive(c(0.49, 0.5, 0.51), two), c(-2.5, -2.5, -1.5))
  expect_identical(median(-predictive_quantiles(c(-1, 0, 3), c(0.1, 0.5, 0.9))), 0)
})

test_that("outcomes land on their atoms despite rounding", {
  k <- 0:40
  counts <- predictive("pois", lambda = 12)
  for (fn in list(function(v) v / 10, function(v) 0.1 * v + 1e3, log1p, sqrt, function(v) 0.9^v,
                  function(v) 7 / (v + 0.3), function(v) v^2)) {
    x <- fn(counts)
    expect_equal(dpredictive(fn(k), x), dpois(k, 12))
    expect_identical(dpredictive(fn(k + 0.4), x), 0 * k)
    rises <- fn(1) > fn(0)
    expect_equal(ppredictive(fn(k), x), if (rises) ppois(k, 12) else 1 - ppois(k - 1, 12))
    all <- fn(0:80)
    chance <- dpois(0:80, 12)
    expect_equal(mean(x), sum(all * chance), tolerance = 1e-5)
    spread <- sum(abs(outer(all, all, `-`)) * outer(chance, chance))
    expect_equal(crps_of(x, fn(9)), sum(abs(all - fn(9)) * chance) - spread / 2, tolerance = 1e-4)
  }
  floors <- c(0.1, 0.3, 3, 5, 7)
  censored <- 1000 * exp(predictive("norm", lower = log(floors)))
  expect_equal(dpredictive(1000 * floors, censored), plnorm(floors))
  expect_equal(dpredictive(8000, censored), rep(dlnorm(8) / 1000, 5L))
  expect_equal(pit_scores(pit_values(censored, 1000 * floors)), list(
    z = rep(-Inf, 5L), upper = log(floors)
  ))
})

test_that("counts stay counts only where they stay whole", {
  counts <- predictive("pois", lambda = 3)
  whole <- function(x) vapply(as.list(x), has_trait, NA, "counts")
  expect_identical(whole(counts * c(2, -1, 0.5)), c(TRUE, TRUE, FALSE))
  expect_identical(whole(counts + c(2, 0.5)), c(TRUE, FALSE))
  expect_identical(whole(c(counts^2, 2^counts, 2^(counts - 1), sqrt(counts), counts / 2)),
                   c(TRUE, TRUE, FALSE, FALSE, FALSE))
  expect_identical(expm1(log1p(counts)), counts)
})

test_that("each row takes its own number, and keeps its name", {
  x <- stats::setNames(c(predictive("exp", rate = 1:4), NA), letters[1:5])
  a <- c(2, -3, 0, NA, 1)
  expect_equal(mean(x * a), mean(x) * a)
  expect_equal(median(x^a), replace(median(x)^a, 4:5, NA))
  expect_equal(median(c(1, 2, 0.5, NA, 1)^x), replace(c(1, 2, 0.5, 1, 1)^median(x), 4:5, NA))
  expect_equal(mean(standard_normal() + 1:3), 1:3)
  expect_equal(mean((x[1:2] * c(2, -2)) * c(2, -2)), 4 * mean(x[1:2]))
  expect_length(exp(x[0L]) * 2, 0L)
  expect_identical(+x, x)
})

test_that("points and draws move as their values do", {
  points <- predictive("point", location = c(-2, 0, 3))
  expect_identical(mean(points^2), c(4, 0, 9))
  expect_identical(median(1 / points[-2L]), 1 / c(-2, 3))
  expect_equal(crps_of(exp(points[3L]), 1), exp(3) - 1, tolerance = 1e-6)
  values <- c(0.3, 1, 1, 2.5, 4)
  draws <- predictive_draws(values, lower = 0)
  expect_equal(qpredictive(1:5 / 6, sqrt(draws)), sqrt(values))
  expect_equal(qpredictive(1:5 / 6, 2^-draws), rev(2^-values))
  expect_equal(dpredictive(exp(1), exp(draws)), dpredictive(1, draws))
})

test_that("infinite means are Inf, and finite ones are not", {
  expect_identical(mean(exp(predictive("t", df = c(3, 5000), scale = 0.1))), c(Inf, Inf))
  expect_identical(mean(1 - 0.5^predictive("t", df = 200)), -Inf)
  expect_equal(mean(exp(predictive("exp", rate = c(0.5, 1, 3)))), c(Inf, Inf, 1.5),
               tolerance = 1e-5)
  expect_equal(mean(1 / predictive("gamma", shape = c(0.5, 1, 3))), c(Inf, Inf, 0.5),
               tolerance = 1e-5)
  expect_equal(mean(log(predictive("gamma", shape = 0.1))), digamma(0.1), tolerance = 1e-5)
  expect_equal(mean(exp(predictive("norm", sd = 4))), exp(8), tolerance = 1e-5)
  counts <- predictive("pois", lambda = c(2, 30))
  expect_equal(log(mean(exp(counts))), c(2, 30) * expm1(1), tolerance = 1e-6)
  expect_equal(log(mean(2^counts)), c(2, 30), tolerance = 1e-6)
  expect_lt(mean(exp(predictive("t", df = 3, upper = 2))), exp(2))
})

test_that("what is not monotone is refused, with the way out", {
  normal <- predictive("norm", mean = 100)
  for (call in expression(log(normal), sqrt(normal), normal^2, normal^0.5, normal^-1, 1 / normal,
                          log1p(normal), 0 / normal)) {
    expect_refusal(eval(call), "`lower` bound")
  }
  expect_refusal(log(predictive("pois", lambda = 50)), "log1p")
  expect_refusal(normal - normal, "joint draws")
  expect_refusal(normal > 1, "ppredictive")
  expect_refusal(round(normal), "discrete")
  expect_refusal(normal / 0, "divisor")
  expect_refusal((-2)^normal, "positive")
  expect_refusal(log(exp(normal), 1), "`base`")
  expect_refusal(normal + "1", "only by numbers")
  expect_refusal(normal * Inf, "finite")
  expect_refusal(c(normal, normal) + 1:3, "2 forecasts and 3 numbers")
  expect_refusal(exp(10 * normal), "1e300")
})

test_that("transformed forecasts are checked and repaired like any other", {
  set.seed(1)
  for (case in example_forms(60L)) {
    pits <- as.double(quietly(pit_values(case$x, case$y)))
    expect_equal(as.double(quietly(pit_values(exp(case$x / 3), exp(case$y / 3)))), pits)
    expect_equal(as.double(quietly(pit_values(2 - case$x, 2 - case$y))), 1 - pits)
  }
  set.seed(2)
  centre <- runif(300L)
  x <- predictive("norm", mean = centre, sd = 0.2)
  y <- rnorm(300L, centre, 0.4)
  expect_equal(
    quantile(predict(recalibrate(exp(x), exp(y), "spline"), exp(x))),
    quantile(exp(predict(recalibrate(x, y, "spline"), x))), tolerance = 1e-6
  )
  ends <- confint(predict(recalibrate(exp(x), exp(y)), exp(x)), level = 0.9)
  expect_equal(mean(ends[, 1L] < exp(y) & exp(y) < ends[, 2L]), 0.9, tolerance = 0.05)
  expect_gte(min(ends), 0)
})

test_that("a transformed forecast prints as its formula", {
  x <- predictive("exp")
  expect_identical(
    format(c(exp(x), 2 * (x - 1), 3 - x, 1 / sqrt(x))),
    c("exp(exp(1))", "2 * (exp(1) - 1)", "-exp(1) + 3", "1 / sqrt(exp(1))")
  )
})

test_that("the exponential of draws has the mean of their exponentials", {
  set.seed(1)
  draws <- matrix(rnorm(300L * 100L, sd = 1.5), 300L)
  x <- exp(predictive_draws(draws))
  expect_equal(mean(x), mean(predictive_draws(exp(draws), lower = 0)))
  expect_equal(median(mean(x)), exp(1.5^2 / 2), tolerance = 0.1)
  weighted <- predictive_draws(draws, weights = 1 + 1:100 / 100)
  for (other in list(bent(x), exp(bent(predictive_draws(draws))), 10^(weighted / log(10)) + 1)) {
    expect_true(all(is.finite(mean(other))))
  }
  wide <- exp(predictive_draws(3 * draws))
  expect_true(all(is.finite(proper_score(wide, rep(1, 300L), "crps"))))
})

test_that("rounded rates are moved onto their counts, or refused", {
  set.seed(1)
  people <- round(runif(50L, 1e4, 1e5))
  counts <- rpois(50L, 20)
  x <- 1000 * predictive("pois", lambda = 20) / people
  rates <- 1000 * counts / people
  for (y in list(as.double(as.character(rates)), round(rates, 4L))) {
    expect_equal(dpredictive(onto_scaled_counts(bent(x), y), x), dpois(counts, 20))
  }
  expect_error(onto_scaled_counts(x, round(rates, 1L)), "whole counts", class = "recalibrate_error")
})
