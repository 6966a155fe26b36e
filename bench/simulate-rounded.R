# How often the test and the band of whole curves reject right forecasts whose times were rounded
# up, on 400 rows.
# Usage: Rscript bench/simulate-rounded.R [RUNS]
library(recalibrate)
source("bench/targets.R")

runs <- as.integer(c(commandArgs(trailingOnly = TRUE), 300L)[[1L]])

# Sicker rows leave sooner: with `visits` at the end of a step, and otherwise at any time.
alarms <- function(leaving, step, visits) {
  x <- rnorm(400L)
  forecast <- predictive("weibull", shape = 1.3, scale = exp(-x / 1.3))
  time <- rpredictive(400L, forecast)
  leaves <- rexp(400L, leaving * exp(0.7 * x))
  if (visits) leaves <- ceiling(leaves / step) * step
  y <- survival::Surv(ceiling(pmin(time, leaves) / step) * step, time <= leaves)
  curve <- calibration_curve(forecast, y, resolution = step, points = 50L)
  c(
    test = calibration_report(forecast, y, resolution = step)$p_value < 0.05,
    band = any(curve$observed < curve$lower | curve$observed > curve$upper)
  )
}

set.seed(1)
cases <- expand.grid(leaving = c(0.4, 1.2), step = 0.25, visits = c(TRUE, FALSE))
for (i in seq_len(nrow(cases))) {
  rates <- rowMeans(quietly(replicate(runs, do.call(alarms, cases[i, ]))))
  target(paste("test and band,", toString(paste(names(cases), cases[i, ]))), rates, 0.08)
}
