# Standard normal forecasts of outcomes whose noise grows with `age`.
growing_noise <- function(n) {
  covariates <- data.frame(age = stats::runif(n, 20, 90))
  list(
    x = standard_normal(n), y = stats::rnorm(n, sd = covariates$age / 50), covariates = covariates
  )
}

# Probabilities that are too low for smokers, and too high for the others.
missed_smoking <- function(n) {
  logit <- stats::rnorm(n, -0.5)
  smoker <- stats::runif(n) < 0.4
  truth <- stats::plogis(logit + 1.5 * (smoker - 0.4))
  list(
    x = stats::plogis(logit), y = stats::rbinom(n, 1L, truth), truth = truth,
    covariates = data.frame(smoker = smoker)
  )
}

fit_case <- function(case, ...) {
  recalibrate(case$x, case$y, ..., covariates = case$covariates)
}

scan_case <- function(case, ...) {
  calibration_scan(case$x, case$y, case$covariates, ...)
}

uses_local <- function(fit) {
  !is.null((fit$pooled %||% fit$models[[1L]])[["local"]])
}
