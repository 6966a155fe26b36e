base_cases <- list(
  norm = list(mean = 1, sd = 2), logis = list(location = 1, scale = 2),
  lnorm = list(meanlog = 1, sdlog = 0.5), gamma = list(shape = 0.7, rate = 2),
  gamma = list(shape = 9, scale = 2), weibull = list(shape = 1.5, scale = 3), exp = list(rate = 2),
  beta = list(shape1 = 2, shape2 = 5), t = list(df = 4), pois = list(lambda = 3.5),
  nbinom = list(size = 2, mu = 7), nbinom = list(size = 2, prob = 0.3),
  binom = list(size = 12, prob = 0.3)
)

test_that("every family agrees with base R", {
  p <- c(0, 1e-9, 0.01, 0.3, 0.5, 0.9, 1 - 1e-7, 1)
  for (i in seq_along(base_cases)) {
    family <- names(base_cases)[[i]]
    base <- function(prefix, at, ...) {
      do.call(paste0(prefix, family), c(list(at), base_cases[[i]], ...))
    }
    x <- do.call(predictive, c(family, base_cases[[i]]))
    y <- c(base("q", p[2:7]), -1)
    expect_equal(qpredictive(p, x), base("q", p), tolerance = 1e-8, label = family)
    expect_equal(qpredictive(p, x, lower.tail = FALSE), base("q", p, lower.tail = FALSE))
    expect_equal(ppredictive(y, x, log.p = TRUE), base("p", y, log.p = TRUE), label = family)
    expect_equal(ppredictive(y, x, lower.tail = FALSE), base("p", y, lower.tail = FALSE))
    expect_equal(dpredictive(y, x), base("d", y), label = family)
    expect_equal(mean(x), mean(base("q", ppoints(2e4))), tolerance = 2e-3, label = family)
  }
})

test_that("quantiles invert the distribution function far into both tails", {
  log_p <- pnorm(-c(8, 30), log.p = TRUE)
  for (x in list(
    standard_normal(), predictive("t", df = 3), predictive("t", df = 1449), predictive("logis"),
    predictive("gamma", shape = 5), predictive("lnorm"), predictive("weibull", shape = 2),
    predictive("norm", mean = c(-3, 3), sd = c(1, 2), mixing = c(0.5, 0.5)), predictive_draws(1:9)
  )) {
    for (lower in c(TRUE, FALSE)) {
      y <- qpredictive(log_p, x, lower.tail = lower, log.p = TRUE)
      expect_equal(ppredictive(y, x, lower.tail = lower, log.p = TRUE), log_p, tolerance = 1e-10)
    }
  }
  expect_equal(
    qpredictive(pnorm(-1000, log.p = TRUE), standard_normal(), log.p = TRUE), -1000,
    tolerance = 1e-14
  )
})

test_that("the quantile at a count's probability is that count", {
  x <- predictive("pois", lambda = 4)
  expect_identical(qpredictive(ppois(0:15, 4), x), as.double(0:15))
  expect_identical(dpredictive(c(1.5, -1, Inf), x), c(0, 0, 0))
})

test_that("mixtures are weighted sums", {
  x <- predictive("norm", mean = rbind(c(-1, 2), c(0, 5)), sd = c(1, 3), mixing = c(0.3, 0.7))
  expect_equal(ppredictive(1, x), 0.3 * pnorm(1, c(-1, 0)) + 0.7 * pnorm(1, c(2, 5), 3))
  expect_equal(dpredictive(1, x), 0.3 * dnorm(1, c(-1, 0)) + 0.7 * dnorm(1, c(2, 5), 3))
  expect_equal(mean(x), c(1.1, 3.5))
  expect_equal(ppredictive(qpredictive(0.4, x), x), c(0.4, 0.4))
  inflated <- predictive("pois", lambda = c(0, 5), mixing = c(0.4, 0.6))
  expect_equal(dpredictive(0:1, inflated), c(0.4, 0) + 0.6 * dpois(0:1, 5))
  expect_equal(qpredictive(c(0.4, 0.7), inflated), c(0, qpois(0.5, 5)))
  points <- predictive("point", location = c(3, -1, 7), mixing = c(0.5, 0.25, 0.25))
  expect_equal(qpredictive(c(0.25, 0.26, 0.75, 0.76), points), c(-1, 3, 3, 7))
  expect_equal(crps_of(points, 4), (0.5 + 1.25 + 0.75) - (0.125 + 0.0625) * 8, tolerance = 1e-5)
  expect_refusal(predictive("norm", mean = 1:3, mixing = c(0.5, 0.5)), "column for each")
  expect_refusal(predictive("norm", mean = 1:2, mixing = c(0.5, 0.2)), "sum is 1")
})

test_that("bounds censor", {
  x <- predictive("norm", mean = 1, lower = 0, upper = 2)
  expect_equal(ppredictive(c(-0.1, 0, 1, 2), x), c(0, pnorm(-1), 0.5, 1))
  expect_equal(dpredictive(c(-1, 0, 1, 2, 3), x), c(0, pnorm(-1), dnorm(0), pnorm(-1), 0))
  expect_equal(qpredictive(c(0, 0.1, 0.9, 1), x), c(0, 0, 2, 2))
  expect_equal(mean(predictive("norm", lower = 0)), dnorm(0), tolerance = 1e-6)
  expect_equal(dpredictive(3, predictive("pois", lambda = 2, upper = 3)), 1 - ppois(2, 2))
  expect_refusal(predictive("norm", lower = 1, upper = 0), "`lower` must be at most `upper`")
  expect_refusal(predictive("pois", lambda = 1, lower = 0.5), "whole")
})

test_that("bad parameters are named", {
  expect_refusal(predictive("normal"), "`family` must be one of")
  expect_refusal(predictive("norm", mu = 1), "Unused argument: `mu`")
  expect_refusal(predictive("norm", 1, 2), "must be named")
  expect_refusal(predictive("norm", mean = NULL), "needs `mean`")
  expect_refusal(predictive("norm", sd = c(1, -1)), "`sd` must be positive.*row 2")
  expect_refusal(predictive("norm", sd = 0), "\"point\"")
  expect_refusal(predictive("norm", mean = Inf), "`mean` must be finite")
  expect_refusal(predictive("norm", mean = 1:3, sd = 1:2), "`mean` has 3 and `sd` has 2")
  expect_refusal(predictive("norm", mean = c("0,73", "1")), "`mean`.*0,73")
  expect_refusal(predictive("norm", mean = factor(1:2)), "`mean`.*factor")
  expect_refusal(predictive("gamma", shape = 1, rate = 1, scale = 1), "not both")
  expect_refusal(predictive("binom", size = 1.5, prob = 0.5), "whole")
})

test_that("data as people read it in give the same forecasts", {
  x <- predictive("norm", mean = c(1, 2, 3))
  means <- list(1:3, c(a = 1, b = 2, c = 3), cbind(1:3), data.frame(m = 1:3), I(1:3), ts(1:3))
  for (mean in means) {
    expect_identical(predictive("norm", mean = mean), x)
  }
})

test_that("one forecast or none give the usual shapes", {
  for (n in 0:1) {
    x <- standard_normal(n)
    expect_identical(dim(quantile(x, c(0.1, 0.9))), c(n, 2L))
    expect_identical(dim(simulate(x, 3)), c(n, 3L))
    expect_length(mean(x), n)
    expect_length(ppredictive(0, x), n)
    expect_length(pit_values(x, numeric(n)), n)
  }
  expect_length(dpredictive(numeric(), standard_normal()), 0L)
  expect_length(predictive_draws(matrix(0, 0L, 5L)), 0L)
})

test_that("a missing value stays in its row", {
  x <- predictive("norm", mean = c(0, NA, 0), sd = c(1, 1, 2))
  expect_identical(is.na(x), c(FALSE, TRUE, FALSE))
  expect_equal(ppredictive(c(NA, 0, 2), x), c(NA, NA, pnorm(1)))
  expect_equal(unname(quantile(x, c(0.5, NA))), cbind(c(0, NA, 0), NA))
  expect_equal(median(x), c(0, NA, 0))
  expect_identical(is.na(simulate(x, 1)[, 1L]), is.na(x))
})

test_that("d, p, q and r refuse what they cannot pair or read", {
  x <- standard_normal(3L)
  expect_refusal(dpredictive(1:2, x), "length 2.*length 3")
  expect_refusal(qpredictive(95, x), "divide by 100")
  expect_refusal(qpredictive(0.5, x, log.p = TRUE), "at most 0")
  expect_refusal(ppredictive(1, 1:3), "`dist` must be a vector of forecasts")
  expect_refusal(rpredictive(2, x), "simulate")
  expect_refusal(simulate(x, 1e9), "limit")
})

test_that("draws follow the forecast, and a seed leaves the generator alone", {
  set.seed(1)
  expect_gt(ks.test(rpredictive(2000, predictive("gamma", shape = 2)), "pgamma", 2)$p.value, 0.01)
  x <- predictive("norm", mean = c(0, 100))
  before <- .Random.seed
  draws <- simulate(x, 500, seed = 7)
  expect_identical(.Random.seed, before)
  expect_identical(simulate(x, 500, seed = 7), draws)
  expect_equal(rowMeans(draws), c(0, 100), tolerance = 0.005)
})

test_that("the quantiles of a t are those of qt(), as its degrees of freedom change by row", {
  set.seed(1)
  df <- sample(c(1, 1.3, 4, 30, 1e7), 500L, TRUE)
  p <- pnorm(-runif(500L, 0.01, 9))
  for (lower in c(TRUE, FALSE)) {
    found <- qpredictive(p, predictive("t", df = df), lower)
    expect_lt(max(abs(found / qt(p, df, lower.tail = lower) - 1)), 1e-11)
  }
})
