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
  if (inherits(x, "pit_values")) return(check_pit_storage(x))
  new_pits(check_unit_interval(as_numbers(x, "x"), "x"))
}

# `z` and `upper` are the PITs on the normal scale, if they came from there.
new_pits <- function(u, z = NULL, upper = NULL) {
  structure(u, z = z, upper = upper, class = "pit_values")
}

pits_from_z <- function(pits) {
  u <- stats::pnorm(pits$z)
  new_pits(if (is.null(pits$upper)) u else (u + stats::pnorm(pits$upper)) / 2, pits$z, pits$upper)
}

check_pit_storage <- function(x) {
  matches <- function(z) is.null(z) || (is.double(z) && !is.object(z) && length(z) == length(x))
  if (!is.double(x) || !matches(attr(x, "z")) || !matches(attr(x, "upper"))) abort_parted_pits()
  invisible(x)
}

abort_parted_pits <- function() {
  abort(
    "PITs have been damaged: a tool reordered, joined or changed them and left their tails ",
    "behind, as data.table does. Make them after that step, or use `[`, `rbind()` or dplyr."
  )
}

check_pits <- function(x) {
  check_pit_storage(x)
  if (!scores_match(x)) abort_parted_pits()
  check_unit_interval(unclass(x), "x")
  invisible(x)
}

scores_match <- function(x) {
  is.null(attr(x, "z")) || .Call(ffi_scores_match, x, attr(x, "z"), attr(x, "upper"))
}

# A list of `z` and, if any PIT is an interval, `upper`.
pit_scores <- function(x) {
  z <- attr(x, "z") %||% stats::qnorm(x)
  attributes(z) <- NULL
  list(z = z, upper = attr(x, "upper"))
}

forecast_pits <- function(x, y) {
  upper <- over_forecasts(x, form_z, y)
  z <- if (any(has_trait(x, "atoms"))) over_forecasts(x, form_z, y, left = TRUE) else upper
  list(z = z, upper = if (!identical(z, upper)) upper)
}

count_impossible <- function(data) {
  if (is.null(data$z)) {
    scan <- scan_numbers(data$x)
    return(if (scan$min > 0 && scan$max < 1) 0 else sum(data$x == 0 | data$x == 1))
  }
  if (all(is.finite(unlist(scan_numbers(data$z))))) return(0)
  sum(is.infinite(data$z) & data$z == (data$upper %||% data$z), na.rm = TRUE)
}

warn_impossible <- function(count) {
  if (count == 0) return(invisible())
  warn(
    count_of(count, "outcome has", "outcomes have"), " a PIT of exactly 0 or 1, or ",
    "no chance under the forecast. Fits treat these as censored, and their log score is Inf. ",
    "Check the outcomes and the forecasts' bounds."
  )
}
