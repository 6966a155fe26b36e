#' Probability integral transforms
#'
#' An outcome's PIT is its forecast's distribution function at that outcome. The PITs of a
#' calibrated forecast are uniform on (0, 1).
#'
#' At a count or an atom the PIT is the interval from \eqn{P(Y < y)} to \eqn{P(Y \le y)}. Fits and
#' diagnostics use the whole interval, never a random point in it. PITs made from forecasts also
#' keep both tails, where the probability itself rounds to 0 or 1.
#'
#' A PIT of exactly 0 or 1, or an outcome that its forecast calls impossible, draws one warning. In
#' fits it is censored: taken to be at least as extreme as every other PIT. Its log score is `Inf`.
#'
#' PITs can be a column in base R and dplyr. data.table, `pmin()` and `pmax()` move or change their
#' values without their tails and intervals, and using the result is an error. With those, make the
#' PITs last, or keep `as.numeric()` of them. `ifelse()` and `unlist()` give such plain numbers.
#'
#' @param x A [predictive] vector, or a numeric vector of your own PITs, which are kept exactly.
#' @param y For forecasts, a numeric vector of outcomes: one for each, or any number for a single
#'   forecast. Left out for your own PITs.
#' @return A vector of class `pit_values`, for [recalibrate()] and the diagnostics. `as.numeric()`
#'   gives the PITs, with an interval's midpoint in its place.
#' @examples
#' pit_values(predictive("norm", mean = 0, sd = 1), c(-1, 0, 2))
#' pit_values(predictive("pois", lambda = 2), 0:2)
#' calibration_error(pit_values(c(0.1, 0.4, 0.6, 0.9)))
#' @export
pit_values <- function(x, y) {
  if (missing(x)) abort("`x` is missing: give forecasts and outcomes, or PITs.")
  x <- drop_to_vector(x)
  if (inherits(x, "predictive")) {
    data <- with_scores(read_distributions(x, if (!missing(y)) y))
    warn_impossible(count_impossible(data))
    return(pits_from_z(data))
  }
  if (!missing(y)) {
    abort("`y` is given, so `x` must be forecasts from `predictive()`. For PITs, leave `y` out.")
  }
  as_pits(x)
}
