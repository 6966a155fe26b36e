#' Prediction intervals
#'
#' The central interval of each forecast: the outcome should fall below it, and above it, with a
#' chance of at most `(1 - level) / 2`. It is an interval for the outcome, not for a parameter. Its
#' ends belong to it, so for counts it holds more than `level` of the probability.
#'
#' @param object A [predictive] vector of n forecasts.
#' @param parm The forecasts wanted, as a vector of positions or names; by default all.
#' @param level A number strictly between 0 and 1.
#' @param ... Must be empty.
#' @return An n by 2 matrix: the lower and upper ends.
#' @seealso [quantile.predictive()] for any other levels.
#' @examples
#' confint(predictive("norm", mean = c(10, 20), sd = 2), level = 0.9)
#' @importFrom stats confint
#' @export
confint.predictive <- function(object, parm, level = 0.95, ...) {
  check_no_dots(...)
  check_predictive(object, "object")
  level <- check_levels(level, "level")
  if (length(level) > 1L) abort("`level` must be one number. For more, use `quantile()`.")
  if (!missing(parm)) {
    if (is.numeric(parm)) {
      refuse_values(parm, parm != round(parm), "parm", "whole", "For a level, write `level =`.")
    }
    unknown <- is.na(stats::setNames(seq_along(object), names(object))[parm])
    if (any(unknown)) {
      abort("`parm` must be positions or names of the ", count_of(length(object), "forecast"), ".")
    }
    object <- object[parm]
  }
  tail <- (1 - level) / 2
  ends <- quantile_matrix(object, stats::qnorm(tail) * c(1, -1), known_quantile)
  dimnames(ends) <- list(names(object), sprintf("%.7g %%", 100 * c(tail, 1 - tail)))
  ends
}
