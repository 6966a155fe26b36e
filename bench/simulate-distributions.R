# Checks by simulation what the help pages promise for distributions.
#
#   Rscript bench/simulate-distributions.R [coverage] [skewed] [harm] [size] [conformal]

library(recalibrate)
source("bench/targets.R")

standard <- function(n) predictive("norm", mean = rep(0, n), sd = 1)

# Errors with a mean of 0 and a variance of 1.
errors <- list(
  normal = predictive("norm"), t4 = predictive("t", df = 4, scale = sqrt(1 / 2)),
  gamma = predictive("gamma", shape = 4, rate = 2) - 2
)
states <- list(
  points = function(m) predictive("point", location = m),
  narrow = function(m) predictive("norm", mean = m, sd = 1 / 1.5),
  wide = function(m) predictive("norm", mean = m, sd = 1.5)
)

# The true chances below the repaired quantiles at `levels`, for forecasts at the centres `new`.
true_levels <- function(state, error, m, new, levels) {
  fit <- recalibrate(state(m), m + rpredictive(length(m), error))
  gaps <- quantile(predict(fit, state(new)), levels) - new
  array(ppredictive(c(gaps), error), dim(gaps))
}

coverage <- function(repeats = 60L) {
  cases <- expand.grid(n = c(20L, 30L, 50L, 100L, 1000L), state = names(states))
  shares <- mapply(function(n, state) {
    below <- rowMeans(sapply(rep(errors, repeats %/% (1 + 3 * (n > 100))), function(error) {
      levels <- c(0.01, 0.05, 0.25, 0.75, 0.95, 0.99)
      colMeans(true_levels(states[[state]], error, rnorm(n), qnorm(ppoints(15L)), levels))
    }))
    c(
      `50%` = below[[4L]] - below[[3L]], `90%` = below[[5L]] - below[[2L]],
      `98%` = below[[6L]] - below[[1L]]
    )
  }, cases$n, as.character(cases$state))
  print(cbind(cases, round(100 * t(shares), 1L)), row.names = FALSE)
}

# With centres from 1 no outcome is negative, so zero is taken for a bound, which at 0.9 it is not.
skewed <- function(repeats = 60L) {
  for (from in c(1, 11)) {
    below <- rowMeans(dims = 2L, replicate(repeats, true_levels(
      states$points, predictive("exp") - 1, from + runif(1000L, 0, 9), from + c(-0.1, 0:9, 9.1),
      c(0.05, 0.95)
    )))
    label <- paste("skewed errors, centres from", from)
    target(paste0(label, ": misses"), abs(0:1 - colMeans(below)), 0.065, 0.035)
    target(paste0(label, ": ends"), (below[, 2L] - below[, 1L])[c(1:2, 11:12)], least = 0.86)
  }
  draw <- function() {
    transform(data.frame(x = runif(2000L, -3, 3)), y = tanh(2 * x) + rnorm(2000L, 0, 0.1))
  }
  target("a curved bias: CRPS", mean(replicate(5L, {
    rows <- draw()
    mean(proper_score(predict(recalibrate(lm(y ~ x, draw()), draw()), rows), rows$y, "crps"))
  })), 0.06)
}

harm <- function(repeats = 400L, n = 120L) {
  # Evenly spread outcomes give the expected log score with little noise of their own.
  z <- qnorm(ppoints(1000L))
  costs <- replicate(repeats, {
    centres <- rnorm(n)
    fit <- recalibrate(predictive("norm", mean = centres), rnorm(n, centres))
    centres <- rnorm(length(z))
    new <- predict(fit, predictive("norm", mean = centres))
    mean(dnorm(z, log = TRUE) - dpredictive(centres + z, new, log = TRUE))
  })
  target("right forecasts left alone", mean(abs(costs) < 1e-12), least = 0.87)
  target("n times the log score that they lose", n * mean(costs), 0.15)
  accurate <- function(y) plogis(6 * rnorm(length(y), 6 * (y - 0.5)))
  p <- accurate(rep(0:1, 10000L))
  loss <- function(q) -mean(p * log(q) + (1 - p) * log1p(-q))
  target("a very accurate classifier's log loss, over raw", mean(replicate(repeats / 2, {
    y <- rbinom(100L, 1L, 0.5)
    loss(predict(recalibrate(accurate(y), y), p)) / loss(pmin(p, 1 - 2^-53))
  })), 1.05)
}

from_own <- function(x) list(x = x, y = rpredictive(length(x), x))

# Each gives correct forecasts and their outcomes.
nulls <- list(
  `low counts` = function() from_own(predictive("pois", lambda = runif(100L, 0.1, 1))),
  atoms = function() from_own(predictive("norm", mean = rnorm(100L), lower = 0)),
  `10 exchangeable counts` = function() {
    values <- matrix(rpois(200L * 11L, 1), 200L)
    list(x = predictive_draws(values[, -1L], lower = 0, discrete = TRUE), y = values[, 1L])
  },
  `10 exchangeable rain draws` = function() {
    values <- pmax(matrix(rnorm(200L * 11L, rnorm(200L)), 200L), 0)
    list(x = predictive_draws(values[, -1L], lower = 0), y = values[, 1L])
  }
)

# The forms of forecast that the grid lacks.
size <- function(repeats = 500L) {
  for (name in names(nulls)) {
    rejected <- replicate(repeats, do.call(calibration_report, nulls[[name]]())$p_value < 0.05)
    target(paste("test rejects:", name), mean(rejected), 0.075)
  }
}

# Each repeat's coverage is exact; their mean may fall short by three standard errors of noise.
conformal <- function(repeats = 2000L) {
  for (n in c(10L, 19L, 25L, 100L)) {
    covered <- replicate(repeats, {
      fit <- recalibrate(standard(n), rexp(n), "conformal")
      p <- pexp(quantile(predict(fit, standard(1L)), c(0.05, 0.1, 0.9, 0.95)))
      c(central = p[[4L]] - p[[1L]], upper = p[[3L]], lower = 1 - p[[2L]])
    })
    for (side in rownames(covered)) {
      least <- round(0.9 - 3 * sd(covered[side, ]) / sqrt(repeats), 4L)
      target(paste("conformal 90%", side, "coverage, n =", n), mean(covered[side, ]), 1, least)
    }
  }
}

studies <- mget(c("coverage", "skewed", "harm", "size", "conformal"))
run_studies(studies, 2020L)
