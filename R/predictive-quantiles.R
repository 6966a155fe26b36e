#' Forecasts from quantiles or draws
#'
#' `predictive_quantiles()` takes quantiles at known levels, as from quantile regression or a
#' forecast hub. `predictive_draws()` takes ensemble members or posterior draws.
#'
#' @section Rules:
#' * **Draws.** The \eqn{m} sorted draws are read as quantiles at the levels \eqn{i / (m + 1)}.
#' * **Interpolation.** The distribution function is linear between the quantiles, and gives each of
#'   them back exactly.
#' * **Ties.** Equal quantiles make an atom, which holds the probability between their levels. A
#'   forecast with no spread at all is a point, and calls every other outcome impossible.
#' * **Tails.** Beyond the outer quantiles the probability falls exponentially. Its scale is that
#'   of the stretch from the nearest quartile to the outer quantile, and at least a quarter of the
#'   whole forecast's slope against the logit of the level.
#' * **Crossing.** Quantiles that cross are sorted, with one warning.
#' * **Missing values.** A forecast with any missing value is missing.
#'
#' @param x A numeric matrix or data frame with a row for each forecast and at least two columns,
#'   or a numeric vector for one forecast.
#' @param probs A numeric vector: the level of each column, in any order, strictly inside (0, 1).
#' @param ... Must be empty.
#' @param draws_in A string: whether a forecast's draws run along the `"columns"` of `x` or, as in
#'   most Bayesian software, down its `"rows"`.
#' @inheritParams predictive
#' @param discrete A flag: is the outcome a whole number? If so, the forecast is rounded to the
#'   nearest one, and stays whole when recalibrated.
#' @return A vector of class [predictive].
#' @examples
#' q <- rbind(c(8, 10, 13), c(0, 0, 4))
#' x <- predictive_quantiles(q, probs = c(0.1, 0.5, 0.9), lower = 0)
#' ppredictive(c(9, 0), x)
#'
#' set.seed(1)
#' draws <- matrix(rpois(3 * 200, 4), nrow = 200)
#' quantile(predictive_draws(draws, draws_in = "rows", lower = 0, discrete = TRUE))
#' @export
predictive_quantiles <- function(x, probs, ..., lower = -Inf, upper = Inf, discrete = FALSE) {
  check_no_dots(...)
  values <- read_values(x)
  probs <- check_levels(probs, "probs")
  if (length(probs) != ncol(values)) {
    abort(
      "`probs` has ", count_of(length(probs), "level"), ", but `x` has ", ncol(values), " columns."
    )
  }
  if (is.unsorted(probs)) values <- values[, order(probs), drop = FALSE]
  probs <- sort(probs)
  refuse_values(probs[-1L], diff(probs) < 1e-12, "probs", "distinct")
  build <- function(data) {
    sorted <- .Call(ffi_sort_rows, data$x)
    if (sorted$unsorted > 0) {
      warn(
        "The quantiles in `x` cross in ", count_of(sorted$unsorted, "row"), ", and were sorted. ",
        "If that is unexpected, check that `probs` is in the order of the columns."
      )
    }
    new_quantiles_form(sorted$values, probs, "quantiles")
  }
  new_forecasts(list(x = values), build, lower, upper, discrete)
}

#' @rdname predictive_quantiles
#' @export
predictive_draws <- function(x, ..., draws_in = c("columns", "rows"), lower = -Inf, upper = Inf,
                             discrete = FALSE) {
  check_no_dots(...)
  values <- read_values(x, check_choice(draws_in, c("columns", "rows"), "draws_in") == "rows")
  levels <- seq_len(ncol(values)) / (ncol(values) + 1)
  build <- function(data) new_quantiles_form(.Call(ffi_sort_rows, data$x)$values, levels, "draws")
  new_forecasts(list(x = values), build, lower, upper, discrete)
}

read_values <- function(x, transpose = FALSE) {
  if (missing(x)) abort("`x` is missing: give a matrix with a row for each forecast.")
  values <- check_parameter(as_component_matrix(x, "x"), "x", parameter("real"))
  if (transpose && length(dim(x)) == 2L) values <- t(values)
  if (ncol(values) < 2L) {
    abort(
      "`x` must hold at least two values for each forecast, not ", ncol(values), ". ",
      "For single values, use `predictive(\"point\", location = )`."
    )
  }
  values
}

# `source` is "quantiles" or "draws": ties mean different things to their tests.
new_quantiles_form <- function(values, levels, source) {
  spec <- list(levels = levels, levels_z = stats::qnorm(levels), source = source)
  new_form("quantiles", list(values = values), spec)
}

quantiles_kernel <- function(operation, form, rows, x) {
  spec <- form$spec
  .Call(
    ffi_quantiles, operations[[operation]], form$data$values, spec$levels, spec$levels_z, rows, x
  )
}

quantiles_form <- function() {
  c(kernel_operations(quantiles_kernel), list(
    breaks = function(form, rows) shared_breaks(rows, thin_breaks(form$spec$levels_z)),
    traits = function(form) c(atoms = TRUE, sampled = TRUE),
    format = function(form, rows, digits) {
      median <- format_number(form_quantile(form, rows, numeric(length(rows))), digits)
      paste0(form$spec$source, "(", length(form$spec$levels), ", median ", median, ")")
    }
  ))
}
