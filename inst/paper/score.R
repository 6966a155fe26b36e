# The second step: recalibrate one model's cached forecasts by each method, and score the results.

paper_methods <- list(
  base = list(method = "none"),
  isotonic = list(method = "isotonic"),
  temperature = list(method = "temperature", objective = "paper", points = 10),
  temperature_calibration = list(method = "temperature", objective = "calibration"),
  temperature_likelihood = list(method = "temperature", objective = "likelihood"),
  affine = list(method = "affine"),
  spline = list(method = "spline"),
  auto = list(method = "auto")
)

curve_levels <- 1:19 / 20

as_cases <- function(forecasts, rows) {
  chosen <- forecasts[rows, ]
  list(
    x = recalibrate::predictive("norm", mean = chosen$mean, sd = chosen$sd), y = chosen$y,
    residual = chosen$y - chosen$mean, z = (chosen$y - chosen$mean) / chosen$sd
  )
}

fit_method <- function(method, cases) {
  do.call(recalibrate::recalibrate, c(list(cases$x, cases$y), paper_methods[[method]]))
}

# The paper's "calibration error (%)" is 100 times a sum over ten levels.
paper_error <- function(x, y) 1000 * recalibrate::calibration_error(x, y, points = 10)

long_form <- function(method, values) {
  data.frame(measure = names(values), method = method, value = unname(values))
}

score_method <- function(method, calibration, test) {
  fit <- fit_method(method, calibration)
  repaired <- stats::predict(fit, test$x)
  u <- recalibrate::ppredictive(test$y, repaired)
  curve <- stats::setNames(stats::ecdf(u)(curve_levels), paste0("p", curve_levels))
  long_form(method, c(
    calibration_error = paper_error(repaired, test$y),
    nll = -mean(recalibrate::dpredictive(test$y, repaired, log = TRUE)),
    temperature = if (startsWith(method, "temperature")) stats::coef(fit)[["temperature"]],
    coverage_90 = 100 * mean(u > 0.05 & u <= 0.95),
    fitted_rows_error = paper_error(stats::predict(fit, calibration$x), calibration$y),
    if (method %in% c("base", "isotonic", "temperature")) curve
  ))
}

# The same network and test rows, calibrated on training rows in place of held-out ones.
score_on_training_rows <- function(method, train, test) {
  repaired <- stats::predict(fit_method(method, train), test$x)
  long_form(method, c(error_from_training_rows = paper_error(repaired, test$y)))
}

# The change in NLL if the isotonic slope is read from the gap after the one that holds each PIT,
# with 1e-8 added to every gap, as in the first author's code for another paper.
score_next_gap <- function(calibration, test) {
  knots <- c(0, sort(stats::pnorm(calibration$z)), 1)
  gaps <- diff(knots) + 1e-8
  after <- pmin(findInterval(stats::pnorm(test$z), knots) + 1, length(gaps))
  long_form("isotonic", c(next_gap_nll_change = mean(log(length(gaps) * gaps[after]))))
}

# `trained` is what train_job() returned.
score_job <- function(trained) {
  cases <- lapply(trained$rows, as_cases, forecasts = trained$forecasts)
  base <- long_form("base", c(
    rmse = sqrt(mean(cases$test$residual^2)), test_rows = length(cases$test$y),
    train_z_sd = stats::sd(cases$train$z), test_z_sd = stats::sd(cases$test$z),
    test_z_offset = abs(mean(cases$test$z))
  ))
  scores <- lapply(names(paper_methods), score_method, cases$calibration, cases$test)
  contrast <- if (!identical(trained$rows$train, trained$rows$calibration)) {
    lapply(c("isotonic", "spline"), score_on_training_rows, cases$train, cases$test)
  }
  do.call(rbind, c(list(base, score_next_gap(cases$calibration, cases$test)), scores, contrast))
}

# The printed objective, and the error that u^T really leaves, on one model's calibration rows.
objective_profile <- function(trained) {
  cases <- as_cases(trained$forecasts, trained$rows$calibration)
  observed <- stats::ecdf(recalibrate::ppredictive(cases$y, cases$x))
  p <- 1:10 / 10
  temperature <- 2^seq(-1, 1, by = 0.05)
  error <- function(share) 1000 * mean((share - p)^2)
  data.frame(
    temperature = temperature,
    printed = vapply(temperature, function(t) error(observed(p)^t), 0),
    actual = vapply(temperature, function(t) error(observed(p^(1 / t))), 0)
  )
}
