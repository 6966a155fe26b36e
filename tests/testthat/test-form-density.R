# The integral of one forecast's density and of its `atoms`, and the number of its modes.
density_shape <- function(x, from, to, atoms = numeric()) {
  step <- (to - from) / 5000
  density <- dpredictive(from + step * (1:5000 - 0.4567), x)
  shown <- density[density > 0.02 * max(density)]
  list(
    total = sum(density) * step + sum(dpredictive(atoms, x)),
    modes = sum(diff(sign(diff(c(0, shown, 0)))) < 0)
  )
}

# How much worse the log score is than that of the true `density`.
log_score_loss <- function(x, y, density) {
  mean(density(y, log = TRUE) - dpredictive(y, x, log = TRUE))
}

test_that("draws from the truth score nearly as well as the truth", {
  set.seed(1)
  y <- rnorm(1000L)
  expect_lt(abs(log_score_loss(predictive_draws(matrix(rnorm(1e6), 1000L)), y, dnorm)), 0.02)
  expect_lt(log_score_loss(predictive_draws(matrix(rnorm(5e4), 1000L)), y, dnorm), 0.08)
  expect_lt(log_score_loss(predictive_draws(matrix(rnorm(1e4), 1000L)), y, dnorm), 0.3)
  rounded <- predictive_draws(matrix(round(rnorm(2e5), 1L), 1000L))
  expect_lt(abs(log_score_loss(rounded, y, dnorm)), 0.04)
  expect_lt(abs(log_score_loss(rounded, round(y, 1L), dnorm)), 0.04)
  expect_lt(log_score_loss(predictive_draws(matrix(rlnorm(5e5), 1000L)), exp(y), dlnorm), 0.05)
  positive <- predictive_draws(matrix(rexp(5e5), 1000L), lower = 0)
  expect_lt(log_score_loss(positive, rexp(1000L), dexp), 0.05)
  two <- function(n) rnorm(n, 8 * (runif(n) < 0.5))
  true <- function(y, log) log((dnorm(y) + dnorm(y, 8)) / 2)
  expect_lt(log_score_loss(predictive_draws(matrix(two(5e5), 1000L)), two(1000L), true), 0.06)
})

test_that("quantiles give the density that they came from", {
  for (count in c(3L, 7L, 23L, 199L)) {
    levels <- seq_len(count) / (count + 1)
    x <- predictive_quantiles(qnorm(levels), levels)
    # The tails hold 2 / (count + 1), and are exponential.
    expect_lt(log_score_loss(x, qnorm(ppoints(500L)), dnorm), 0.4 / (count + 1))
    expect_equal(density_shape(x, -15, 15), list(total = 1, modes = 1), tolerance = 1e-4)
  }
  skewed <- predictive_quantiles(qgamma(levels, 3), levels)
  expect_equal(dpredictive(1:7, skewed), dgamma(1:7, 3), tolerance = 0.03)
})

test_that("draws, IDR, their maps and their blends have a smooth density that integrates to 1", {
  set.seed(2)
  centre <- runif(500L, -2, 2)
  all <- predictive("norm", mean = centre)
  y <- rnorm(500L, centre)
  normal <- predictive("norm", mean = 0.3)
  idr <- predict(recalibrate(all, y, "idr"), normal)
  draws <- predictive_draws(rnorm(1000L))
  steps <- predictive_quantiles(quantile(idr, 1:49 / 50), 1:49 / 50)
  forms <- list(
    draws = draws, few = predictive_draws(rnorm(10L)), mapped = bent(draws), idr = idr,
    rounded = predictive_draws(round(rnorm(500L), 1L)), mapped_idr = bent(idr),
    weighted = predictive_draws(rnorm(500L), weights = rexp(500L)),
    isotonic = predict(recalibrate(all, y, "isotonic"), draws),
    blend = blend_of(list(normal, steps), c(0.3, 0.7)),
    mapped_blend = bent(blend_of(list(draws, steps), c(0.5, 0.5)))
  )
  for (name in names(forms)) {
    shape <- density_shape(forms[[name]], -20, 20)
    expect_equal(shape$total, 1, tolerance = 1e-3, label = name)
    expect_lte(shape$modes, 2L, label = name)
    cumulative <- cumsum(dpredictive(seq(-9.995, 1, by = 0.01), forms[[name]])) / 100
    expect_lt(abs(cumulative[[1100L]] - ppredictive(1, forms[[name]])), 0.07, label = name)
  }
  new <- runif(1000L, -1.95, 1.95)
  repaired <- predict(recalibrate(all, y, "idr"), predictive("norm", mean = new))
  true <- function(y, log) dnorm(y, new, log = log)
  expect_lt(log_score_loss(repaired, rnorm(1000L, new), true), 0.12)
})

test_that("bounds and dry days keep their probability, and the rest has a density", {
  set.seed(3)
  rain <- function(n) rbinom(n, 1L, 0.6) * round(rgamma(n, 2), 1L)
  values <- rain(300L)
  centre <- runif(600L)
  fit <- recalibrate(predictive("point", location = centre), rain(600L) * (1 + centre), "idr")
  bounded <- predictive_draws(values, lower = 0)
  forms <- list(
    bounded, predictive_draws(values), bent(bounded),
    predict(fit, predictive("point", location = 0.5)),
    blend_of(list(bounded, predictive("norm", mean = 1, lower = 0)), c(0.5, 0.5))
  )
  for (x in forms) {
    expect_equal(dpredictive(0, x), diff(ppredictive(c(-1e-12, 0), x)), tolerance = 1e-6)
    expect_gt(dpredictive(0, x), 0.1)
    expect_equal(density_shape(x, -10, 40, 0)$total, 1, tolerance = 0.002)
    expect_equal(dpredictive(1.5, x), dpredictive(1.501, x), tolerance = 0.01)
  }
  expect_identical(dpredictive(-0.1, bounded), 0)
  both <- predictive_draws(rnorm(200L), lower = -1, upper = 1.5)
  expect_equal(density_shape(both, -1, 1.5, c(-1, 1.5))$total, 1, tolerance = 1e-4)
})

test_that("IDR of counts, or of two values, gives probabilities", {
  set.seed(5)
  x <- predictive("point", location = 1:60)
  for (y in list(rpois(60L, 1:60 / 10), rep(c(0.5, 1.5), 30L))) {
    new <- predict(recalibrate(x, y, "idr"), x[30])
    values <- sort(unique(y))
    expect_equal(dpredictive(values, new), diff(c(0, ppredictive(values, new))))
    expect_identical(dpredictive(1.2, new), 0)
  }
})

test_that("the density follows units and rows, and survives wild draws", {
  set.seed(4)
  values <- matrix(rgamma(300L, 2), 3L)
  x <- predictive_draws(values)
  y <- c(0.5, 2, 30)
  density <- dpredictive(y, x)
  for (unit in c(1e-200, 1e200)) {
    expect_equal(dpredictive((y + 7) * unit, predictive_draws((values + 7) * unit)) * unit, density)
  }
  expect_identical(dpredictive(y[c(3, 1, 3, 2)], x[c(3, 1, 3, 2)]), density[c(3, 1, 3, 2)])
  expect_identical(dpredictive(c(-Inf, NA, Inf), x), c(0, NA, 0))
  wild <- predictive_draws(cbind(values, 1e30))
  expect_equal(dpredictive(2, wild), dpredictive(2, x), tolerance = 0.25)
})
