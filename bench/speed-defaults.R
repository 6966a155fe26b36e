# The time that the default takes at everyday sizes, beside an earlier version in the same run.
# Usage: Rscript bench/speed-defaults.R LIBRARY [PATTERN]   (a library that holds that version)

source("bench/measure.R")
source("bench/targets.R")

# Each case draws its rows, and returns the job to time.
with_covariates <- function(n, covariates) {
  effect <- rowSums(sapply(covariates[1:2], function(x) sin(2 * as.double(x))))
  x <- predictive("norm", mean = rnorm(n))
  y <- rnorm(n, mean(x) + effect / 2, exp(effect / 4))
  function() recalibrate(x, y, covariates = covariates)
}

numbers <- function(n) data.frame(matrix(rnorm(9L * n), n))

counts <- function(repair) {
  mu <- exp(rnorm(2000L, 2))
  y <- rnbinom(2000L, mu = 1.3 * mu, size = 3)
  x <- repair(predictive("pois", lambda = mu), y)
  function() list(calibration_report(x, y), mean(x))
}

cases <- list(
  `nine covariates, 8,000 rows` = list(3, function() with_covariates(8000L, numbers(8000L))),
  `nine covariates, 50,000 rows` = list(3, function() with_covariates(50000L, numbers(50000L))),
  `a covariate of 969 levels` = list(3, function() {
    with_covariates(8000L, data.frame(u = rnorm(8000L), place = factor(sample(969L, 8000L, TRUE))))
  }),
  `300 groups of 22 that differ` = list(3, function() {
    by <- rep(1:300, each = 22L)
    y <- rnorm(6600L, rnorm(300L)[by], exp(rnorm(300L, 0, 0.4))[by])
    x <- predictive("norm", mean = rnorm(6600L, 0, 0.3))
    function() recalibrate(x, y, by = by)
  }),
  `100 classes by 5,000 rows` = list(3, function() {
    logits <- matrix(rnorm(5e5, sd = 3), 5000L, dimnames = list(NULL, paste0("c", 1:100)))
    y <- colnames(logits)[max.col(logits / 1.5 - log(rexp(5e5)))]
    p <- proportions(exp(logits), 1L)
    function() recalibrate(p, y)
  }),
  `two classes, 500 rows` = list(2, function() {
    z <- rnorm(500L)
    y <- runif(500L) < plogis(z / 2)
    function() recalibrate(plogis(z), y)
  }),
  `report and mean, online counts` = list(2, function() {
    counts(function(x, y) recalibrate_online(x, y, seq_along(y), seq_along(y) + 1))
  }),
  `report and mean, blended counts` = list(2, function() {
    counts(function(x, y) predict(recalibrate(x, y), x))
  })
)

# One session can load only one version.
seconds <- function(case, library) {
  parallel::mccollect(parallel::mcparallel({
    library(recalibrate, lib.loc = library)
    set.seed(1)
    job <- case()
    first <- cpu_seconds(job)
    if (first > 2) first else best_seconds(job)
  }))[[1L]]
}

given <- c(commandArgs(trailingOnly = TRUE), ".")
for (name in grep(given[[2L]], names(cases), value = TRUE)) {
  both <- sapply(list(NULL, given[[1L]]), seconds, case = cases[[name]][[2L]])
  target(
    name, both[[2L]] / both[[1L]], least = cases[[name]][[1L]],
    note = sprintf("%.3g s, %.3g s", both[[1L]], both[[2L]])
  )
}
