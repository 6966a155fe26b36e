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
#' * **Counts.** With `discrete = TRUE`, a tail too steep to reach the next count is widened, so
#'   that no count within the bounds is impossible. It then holds \eqn{1 / (m + 2)} beyond the
#'   draws, or up to 0.5% beyond the quantiles, and each further count is about a quarter as likely.
#' * **One side only.** Levels that are all below or all above 0.5 say nothing of the rest of the
#'   distribution. Its quantiles, probabilities and densities are `NA`, and so are the mean and the
#'   CRPS. Score the given levels by the rule `"pinball"`.
#' * **Crossing.** Quantiles that cross are sorted, with one warning.
#' * **Weights.** A weighted draw's level is the weight below it, plus half its own, drawn slightly
#'   in to leave room for the tails. Equal weights give exactly the unweighted forecast. Tests of
#'   calibration leave out the levels beyond the outer two or three effective draws. A tail that
#'   holds over a quarter of the probability, and twice what equal weights leave, draws a warning.
#' * **Missing values.** A forecast with any missing value is missing. With `na.rm = TRUE`, one with
#'   at least two draws left is made from those.
#'
#' @section The density:
#' The slope between neighbouring draws is mostly noise. So [dpredictive()] and the log score use a
#' smoothed estimate, which integrates to 1 but agrees with [ppredictive()] only roughly. The same
#' goes for forecasts by `"idr"`, and for recalibrated forecasts made from any of these. Quantiles,
#' PITs, means and the CRPS are never smoothed.
#'
#' Counts and real atoms give their exact probability. A real atom is a bound, a tie that stands
#' out from the forecast's other ties, such as dry days, or an outcome that `"idr"` saw far more
#' often than others. Ties that look like rounding are smoothed.
#'
#' Few values give a rough density, which the log score counts against the forecast. To compare
#' ensembles of different sizes or with other forms, prefer the CRPS.
#'
#' @param x A numeric matrix or data frame with a row for each forecast and at least two columns,
#'   or a numeric vector for one forecast.
#' @param probs A numeric vector: the level of each column, in any order, strictly inside (0, 1).
#' @param ... Must be empty.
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
#'
#' # Importance weights move draws from N(0, 2) to N(1, 1)
#' wide <- rnorm(2000, sd = 2)
#' moved <- predictive_draws(wide, weights = dnorm(wide, 1) / dnorm(wide, sd = 2))
#' quantile(moved)
#' dpredictive(0:2, moved)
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
    # The forecaster has given counts beyond the outer quantiles little chance, if any.
    spare <- min(probs, 1 - probs, 0.01) / 2
    with_spare_chance(new_quantiles_form(sorted$values, probs, "quantiles"), discrete, spare)
  }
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

# For `counts`, a steep tail keeps the chance `spare` for the counts beyond the outer value.
with_spare_chance <- function(form, counts, spare) {
  if (isTRUE(counts)) form$spec$spare <- spare
  form
}

# What the kernels take. Weighted draws hold their levels by row.
quantile_rows <- function(form) {
  spec <- form$spec
  list(
    form$data$values, form$data[["levels"]] %||% spec[["levels"]], spec[["levels_z"]],
    spec[["spare"]] %||% 0
  )
}

quantiles_kernel <- function(operation, form, rows, x) {
  .Call(ffi_quantiles, operations[[operation]], quantile_rows(form), rows, x)
}

# What the kinds "quantiles" and "weighted" share.
quantile_operations <- function() {
  c(kernel_operations(quantiles_kernel), list(
    grid = function(form, rows, z) .Call(ffi_quantiles_grid, quantile_rows(form), rows, z),
    area = function(form, rows, y, lower, upper, squared) {
      .Call(ffi_quantiles_area, quantile_rows(form), rows, y, lower, upper, squared)
    },
    traits = function(form) c(atoms = TRUE, sampled = TRUE),
    format = function(form, rows, digits) {
      median <- format_known(known_quantile(form, rows, numeric(length(rows))), digits)
      name <- form$spec[["source"]] %||% "weighted draws"
      paste0(name, "(", ncol(form$data$values), ", median ", median, ")")
    }
  ))
}

quantiles_form <- function() {
  c(quantile_operations(), list(common_breaks = function(form) {
    z <- thin_breaks(form$spec$levels_z, max_breaks)
    if (is.null(form$spec[["spare"]])) return(z)
    # The spare chance starts with a jump.
    c(z, either_side(c(-1, 1) * stats::qnorm(form$spec$spare)))
  }))
}

# The `levels` and `source` of a form that is quantiles or draws, as given or as adjusted online,
# which leaves the guesses between their levels in place; otherwise NULL.
form_levels <- function(form) {
  if (form$kind %in% c("bounded", "rounded", "unrounded", "transformed") || is_online(form)) {
    own <- unique(Filter(Negate(is.null), lapply(form$parts, form_levels)))
    own <- if (length(own) == 1L) own[[1L]]
    if (!is.null(own) && is_decreasing(form)) own$levels <- rev(1 - own$levels)
    return(own)
  }
  if (isTRUE(form$spec[["source"]] %in% c("quantiles", "draws"))) form$spec[c("levels", "source")]
}
