# The plain spread that point predictions get when nothing more can be learnt, or is asked for: a
# Student t about the point, as in the prediction interval for a normal sample.

# The fewest rows that leave the t a mean, after a shift.
min_spread_rows <- 3

# With `shift`, the points also move by their mean error, if that is beyond its margin of error.
fit_plain_spread <- function(data, shift = FALSE) {
  check_weight_type(data)
  data <- at_effective_size(with_features(data))
  n <- total_weight(data)
  if (n < min_spread_rows * (1 - 1e-9)) {
    abort(
      "`x` has too few rows to give point predictions a spread: that needs ", min_spread_rows,
      ", not ", show_count(signif(n, 3L)), ". Use more rows, or forecasts that state their spread."
    )
  }
  errors <- data$y - data$centre
  unit <- max(abs(errors))
  if (unit == 0) {
    abort(
      "The point predictions in `x` equal `y` in every row, so they show no spread. ",
      "Use rows that the model was not trained on."
    )
  }
  errors <- errors / unit
  bias <- weighted_mean(errors, data$weights)
  error <- mean_error(errors, data)
  moved <- shift && isTRUE(error$se > 1e-9 && abs(bias) > error_margin(error))
  variance <- weighted_mean((errors - moved * bias)^2, data$weights)
  # The shift's own variance is missing from the residuals, and adds to a new row's error.
  if (moved) variance <- variance + 2 * error$se^2
  units <- vapply(independent_units(data), max, 1)
  list(
    shift = moved * bias * unit, scale = sqrt(variance) * unit, df = max(min(n - moved, units), 2)
  )
}

plain_spread_form <- function(model, features, counts = FALSE) {
  n <- length(features$centre)
  data <- list(
    df = rep(model$df, n), location = clamp(features$centre + model$shift, -max_value, max_value),
    scale = rep(clamp(model$scale, 1 / max_value, max_value), n)
  )
  within_limits(new_form("family", data, list(family = "t")), features, counts)
}

# Method "none": forecasts stay as they are, and points stay the medians.
unchanged_method <- function() {
  method_row(
    function(data) {
      if (are_points(data)) list(spread = fit_plain_spread(without_far_outcomes(data))) else list()
    },
    function(model, x) {
      if (is.null(model[["spread"]])) return(x)
      rebuild_forecasts(x, function(form, own) plain_spread_form(model$spread, own, own$counts))
    },
    "no change", is_map = function(model) is.null(model[["spread"]]),
    describe = function(model) if (!is.null(model[["spread"]])) "The points get a plain t spread.",
    takes = c("points", "far outcomes", "impossible outcomes", "few rows", "any weights")
  )
}
