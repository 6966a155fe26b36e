#' Forecasts from a model, or from another package
#'
#' Turns a fitted model's predictions for new rows, or another package's forecasts, into a
#' [predictive] vector. Any class or family that is not listed here is an error, even if it inherits
#' from one that is: give its predictions to [predictive()], [predictive_quantiles()] or
#' [predictive_draws()].
#'
#' @section Models:
#' These need `newdata`. With \eqn{\mu} the predicted mean, \eqn{s} its standard error, \eqn{\phi}
#' the model's dispersion and \eqn{w} the new row's weight:
#'
#' | Model | Forecast |
#' |---|---|
#' | `lm()`, `aov()`, `nls()`; gaussian `glm()` | t, with scale \eqn{\sqrt{s^2 + \phi / w}} |
#' | Poisson `glm()` | Poisson with mean \eqn{\mu} |
#' | Gamma `glm()` | gamma with mean \eqn{\mu} and shape \eqn{w / \phi} |
#' | `MASS::glm.nb()` | negative binomial with mean \eqn{\mu} and size \eqn{\theta} |
#' | `mgcv::gam()`, `bam()` | as above, for those families and `nb()`; normal for `gaulss()` |
#' | `ranger::ranger(quantreg = TRUE)` | the forest's quantiles at `probs` |
#' | `quantreg::rq()`, with several `tau` | the quantiles at `tau` |
#' | lme4, glmmTMB | see [predictive_mixed] |
#' | Survival models and forests | see [predictive_survival] |
#'
#' The t has the residual degrees of freedom, so for `lm()` its quantiles are the ends of
#' `predict(interval = "prediction")`; with a known `scale` in mgcv it is a normal. Counts and
#' gammas do not allow for error in the coefficients. For `nls()`, \eqn{s} comes from the gradient
#' of the curve. Weights in a model for counts are taken as numbers of cases.
#'
#' The forecast is of the formula's left side: after `lm(log(y) ~ x)`, compare it with `log(y)`, or
#' take `exp()` of it. A classifier needs no conversion: give its probabilities to [recalibrate()].
#'
#' @section New rows:
#' * Every predictor and offset must come from columns of `newdata`, of the type that the model was
#'   fitted to. So `lm(d$y ~ d$x)` is an error. Constants, such as a `degree`, may be elsewhere.
#' * A term that depends on the other rows, such as `I(x - mean(x))`, is an error.
#' * A row with a missing predictor gives a missing forecast. So, with a warning, does a row that a
#'   rank-deficient model cannot determine.
#' * A level that the model never saw is an error, except as a group in a mixed model.
#' * Forests from older versions of ranger keep their factors' levels only under
#'   `respect.unordered.factors = "order"`. Otherwise give factors with the original levels, in
#'   order. Text is an error, and so are too few levels where the splits show it.
#'
#' @section Other packages' forecasts:
#' * **`predict()` of `arima()`**, `ar()` or `StructTS()`, a list of `pred` and `se`: normal.
#' * **forecast**: the normal, t or log-normal distribution that has the object's intervals. Other
#'   Box-Cox forecasts become about 200 exact quantiles, less the highest where a negative `lambda`
#'   makes them infinite. If the intervals fit none of these, as when they were simulated, their
#'   ends are the quantiles; `fan = TRUE` gives more of them, and a single interval gets a warning.
#' * **posterior**: `draws` of any format, or an `rvar`, give a forecast for each variable or
#'   element, with chains pooled. Weighted draws keep their weights.
#' * **distributional**: the families that [predictive()] has, mixtures within one family, and
#'   whatever came from [as_distributional()]. Samples and percentiles are read by the rules of
#'   [predictive_quantiles()].
#'
#' @param x A fitted model, or another package's forecasts.
#' @param newdata A data frame of predictors. Use rows that the model was not fitted to: on its
#'   own rows it looks better than it is. See also [out_of_fold()].
#' @param ... Must be empty.
#' @param weights A numeric vector of length 1 or n: the new rows' precision weights, in the sense
#'   of the model's own `weights`, for gaussian and Gamma models. They are needed if the model was
#'   weighted, and otherwise 1.
#' @param probs A numeric vector: the levels at which to take a forest's quantiles.
#' @param variable A character vector: the variables that are predictions, such as `"y_rep"` for
#'   `y_rep[1]`, `y_rep[2]` and so on. By default all.
#' @inheritParams predictive_quantiles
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
  abort_other_class(x)
}

#' @export
as_predictive.predictive <- function(x, ...) {
  check_no_dots(...)
  forecast_positions(check_predictive(x, "x"))
  x
}
