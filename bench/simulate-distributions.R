# Checks by simulation what the help pages promise for distributions.
#
#   Rscript bench/simulate-distributions.R [repair] [harm] [size] [band] [conformal]

library(recalibrate)
source("bench/targets.R")

standard <- function(n) predictive("norm", mean = rep(0, n), sd = 1)

# The forecast is standard normal, and the outcomes are not.
truths <- list(
  biased = predictive("norm", mean = 0.7, sd = 1),
  narrow = predictive("norm", mean = 0, sd = 2),
  wide = predictive("norm", mean = 0, sd = 0.5),
  skewed = predictive("gamma", shape = 4, rate = 2),
  heavy = predictive("t", df = 3),
  bimodal = predictive("norm", mean = c(-1.5, 1.5), sd = 0.5, mixing = c(0.5, 0.5))
)

repair <- function(repeats = 30L, n = 2000L, n_test = 20000L) {
  for (name in names(truths)) {
    runs <- replicate(repeats, {
      y <- rpredictive(n, truths[[name]])
      test <- rpredictive(n_test, truths[[name]])
      best <- mean(dpredictive(test, truths[[name]], log = TRUE))
      methods <- c("isotonic", "spline", "auto")
      vapply(methods, FUN.VALUE = c(excess = 0, error = 0), function(method) {
        new <- predict(recalibrate(standard(n), y, method), standard(1L))
        c(best - mean(dpredictive(test, new, log = TRUE)), calibration_error(new, test))
      })
    })
    means <- rowMeans(runs, dims = 2L)
    for (method in c("spline", "auto")) {
      target(paste(name, method, "log score over the truth's"), means["excess", method], 0.01)
      ratio <- means["error", method] / means["error", "isotonic"]
      target(paste(name, method, "error over isotonic's"), ratio, 1.1)
    }
  }
}

harm <- function(repeats = 400L) {
  # Evenly spread outcomes give the expected log score with little noise of their own.
  z <- qnorm(ppoints(2000L))
  for (n in c(50L, 200L, 1000L)) {
    costs <- replicate(repeats, {
      centres <- rnorm(n, sd = 2)
      fit <- recalibrate(predictive("norm", mean = centres), rnorm(n, centres))
      centres <- rnorm(length(z), sd = 2)
      new <- predict(fit, predictive("norm", mean = centres))
      mean(dnorm(z, log = TRUE) - dpredictive(centres + z, new, log = TRUE))
    })
    target(paste("n times auto's cost on right forecasts, n =", n), n * mean(costs), 0.5)
  }
}

from_own <- function(x) list(x = x, y = rpredictive(length(x), x))

# Each gives correct forecasts and their outcomes.
nulls <- list(
  `normal, n = 30` = function() from_own(standard(30L)),
  `normal, n = 1000` = function() from_own(standard(1000L)),
  `low counts` = function() from_own(predictive("pois", lambda = runif(100L, 0.1, 1))),
  atoms = function() from_own(predictive("norm", mean = rnorm(100L), lower = 0)),
  `5 exchangeable draws` = function() {
    values <- matrix(rexp(100L * 6L), 100L)
    list(x = predictive_draws(values[, -1L]), y = values[, 1L])
  },
  `10 exchangeable counts` = function() {
    values <- matrix(rpois(200L * 11L, 1), 200L)
    list(x = predictive_draws(values[, -1L], lower = 0, discrete = TRUE), y = values[, 1L])
  },
  `10 exchangeable rain draws` = function() {
    values <- pmax(matrix(rnorm(200L * 11L, rnorm(200L)), 200L), 0)
    list(x = predictive_draws(values[, -1L], lower = 0), y = values[, 1L])
  },
  `5 quantiles` = function() {
    levels <- c(0.05, 0.25, 0.5, 0.75, 0.95)
    list(x = rep(predictive_quantiles(qlnorm(levels), levels), 200L), y = rlnorm(200L))
  }
)

clustered <- function() {
  date <- rep(1:25, each = 10L)
  list(x = standard(250L), y = (rnorm(25L)[date] + rnorm(250L)) / sqrt(2), cluster = date)
}

size <- function(repeats = 1000L) {
  designs <- c(nulls, `25 clusters` = clustered)
  for (name in names(designs)) {
    rejected <- replicate(repeats, do.call(calibration_report, designs[[name]]())$p_value < 0.05)
    target(paste("test rejects:", name), mean(rejected), 0.07, 0.03)
  }
}

band <- function(repeats = 1000L) {
  for (name in names(nulls)) {
    left <- replicate(repeats, {
      curve <- do.call(calibration_curve, nulls[[name]]())
      any(curve$observed < curve$lower | curve$observed > curve$upper)
    })
    target(paste("band is left:", name), mean(left), 0.07, 0.03)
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

studies <- list(repair = repair, harm = harm, size = size, band = band, conformal = conformal)
run_studies(studies, 2020L)
