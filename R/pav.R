#' Isotonic regression
#'
#' The monotone function of `x` that is nearest to `y` in weighted least squares, by the
#' pool-adjacent-violators algorithm. It takes linear time after sorting `x`, and any finite
#' numbers.
#'
#' @param y A numeric or logical vector, with no missing or infinite values.
#' @param x A numeric vector in any order, or `NULL` if `y` is in order already. Rows with equal `x`
#'   are pooled, so they get the same fitted value. Values that differ only by rounding are equal.
#' @param ... Must be empty.
#' @param weights A numeric vector of values from 0 to 1e15, or `NULL` for equal weights. A row of
#'   weight 0 has no effect on the others, and gets a neighbour's value.
#' @param decreasing A flag: fit a function that never rises, instead of one that never falls?
#' @return A numeric vector: the fitted values, in the order of `y`.
#' @seealso [recalibrate()] with `method = "isotonic"`, for a fit that predicts at new values.
#' @examples
#' pav(c(1, 3, 2, 4))
#'
#' plot(dist ~ speed, cars)
#' lines(cars$speed, pav(cars$dist, cars$speed), type = "s")
#' @export
pav <- function(y, x = NULL, ..., weights = NULL, decreasing = FALSE) {
  check_no_dots(...)
  if (missing(y)) abort("`y` is missing: give a numeric vector.")
  y <- drop_to_vector(y)
  y <- as_complete_numbers(if (is.logical(y)) y + 0 else y, "y")
  if (!is.null(weights)) {
    weights <- as_complete_numbers(check_weights(weights, length(y), "y"), "weights")
    if (scan_numbers(weights)$max == 0) abort("`weights` are all 0: give some row a weight.")
  }
  if (check_flag(decreasing, "decreasing")) return(-pav(-y, x, weights = weights))
  if (is.null(x)) return(.Call(ffi_pav, y, weights))
  x <- as_complete_numbers(x, "x")
  check_same_rows(length(x), length(y), "x", "y")
  x <- merge_tied_rows(list(x = x))$x
  if (!is.unsorted(x, strictly = TRUE)) return(.Call(ffi_pav, y, weights))
  .Call(ffi_pav_along, y, weights, x, order(x, method = "radix"))
}

as_complete_numbers <- function(x, arg) {
  x <- as_numbers(x, arg)
  if (anyNA(x)) refuse_values(x, is.na(x), arg, "finite", "Leave out the rows that are missing.")
  check_finite(x, arg)
}
