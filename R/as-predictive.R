#' Forecasts from a fitted model
#'
#' Turns a model's predictions for new rows into a [predictive] vector.
#'
#' @section Models:
#' With \eqn{\mu} the predicted mean, \eqn{s} its standard error, \eqn{\phi} the model's dispersion
#' and \eqn{w} the new row's weight:
#'
#' | Model | Forecast |
#' |---|---|
#' | `lm()`, `aov()`; gaussian `glm()` | t, with the residual degrees of freedom and scale \eqn{\sqrt{s^2 + \phi / w}} |
#' | Poisson `glm()` | Poisson with mean \eqn{\mu} |
#' | Gamma `glm()` | gamma with mean \eqn{\mu} and shape \eqn{w / \phi} |
#' | `MASS::glm.nb()` | negative binomial with mean \eqn{\mu} and size \eqn{\theta} |
#'
#' For `lm()` the quantiles are the ends of `predict(interval = "prediction")`. Only the t allows
#' for error in the coefficients. The forecast is of the formula's left side: after
#' `lm(log(y) ~ x)`, the outcomes to compare it with are `log(y)`.
#'
#' A row with a missing predictor gives a missing forecast. So, with a warning, does a row that a
#' rank-deficient `lm()` or `glm()` cannot determine.
#'
#' Any other class or family is an error, even if it inherits from one of these. Give its
#' predictions to [predictive()], [predictive_quantiles()] or [predictive_draws()].
#'
#' @param x A fitted model.
#' @param newdata A data frame of predictors. Use rows that the model was not fitted to: on its
#'   own rows it looks better than it is. See also [out_of_fold()].
#' @param ... Must be empty.
#' @param weights A numeric vector of length 1 or n: the new rows' precision weights, in the sense
#'   of the model's own `weights`, for gaussian and Gamma models. By default 1, with a warning if
#'   the model was weighted.
#' @return A vector of class [predictive].
#' @examples
#' model <- lm(dist ~ speed, cars[c(TRUE, FALSE), ])
#' held_out <- cars[c(FALSE, TRUE), ]
#' forecasts <- as_predictive(model, held_out)
#' head(quantile(forecasts, c(0.05, 0.95)))
#' calibration_report(forecasts, held_out$dist)
#' @export
as_predictive <- function(x, ...) {
  if (missing(x)) abort("`x` is missing: give a fitted model, or another package's forecasts.")
  UseMethod("as_predictive")
}

#' @export
as_predictive.default <- function(x, ...) {
  abort_not_handled(show_type(x))
}

#' @export
as_predictive.predictive <- function(x, ...) {
  check_no_dots(...)
  check_predictive(x, "x")
  x
}

manual_way <- paste(
  "Make the forecasts from its predictions, as in `predictive(\"norm\", mean = , sd = )`,",
  "`predictive_quantiles(quantiles, probs)` or `predictive_draws(draws)`."
)

abort_not_handled <- function(what, advice = manual_way) {
  abort("`x` is ", what, ", which `as_predictive()` does not handle. ", advice)
}

# A subclass may mean another distribution, as "rlm" does with "lm".
check_own_class <- function(x, classes) {
  if (!class(x)[[1L]] %in% classes) abort_not_handled(show_type(x))
}

check_newdata <- function(newdata) {
  if (missing(newdata)) {
    abort("`newdata` is missing: give a data frame of rows that the model was not fitted to.")
  }
  if (!is.data.frame(newdata)) abort("`newdata` must be a data frame, not ", show_type(newdata), ".")
}

# Runs another package's `code` on `newdata`.
with_model_errors <- function(code) {
  tryCatch(code, error = function(error) {
    abort("The model in `x` cannot predict for `newdata`: ", conditionMessage(error))
  })
}

# A variable that `newdata` lacks may be found in the workspace, with the training rows' values.
check_predicted_rows <- function(predicted, newdata) {
  if (NROW(predicted) != nrow(newdata)) {
    abort(
      "`newdata` has ", count_of(nrow(newdata), "row"), ", but the model gave ",
      count_of(NROW(predicted), "prediction"), ". Its variables must all be columns of `newdata`."
    )
  }
  predicted
}

no_forecasts <- function(n = 0L) {
  new_predictive(list(), rep(NA_integer_, n))
}
