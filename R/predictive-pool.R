#' Pool several forecasts
#'
#' One forecast from several, with weights that you give. To learn the weights from past outcomes,
#' give the list to [recalibrate()] or [recalibrate_online()]: see [pooling].
#'
#' A `"linear"` pool averages the members' distribution functions. It is their mixture, and is wider
#' than they are where they disagree. A `"quantile"` pool averages their quantiles, so it keeps
#' their typical width, and one wild member moves all of it. Counts stay whole in both.
#'
#' @param x A list of [predictive] vectors of one length, or of length 1, in any mix of forms. A
#'   member that is missing in a row is left out there, and the others share its weight.
#' @param weights A numeric vector with a weight for each member, or a matrix or data frame with a
#'   row for each forecast and a column for each member. Names are matched to those of `x`. They
#'   need not sum to 1. `NULL` means equal weights.
#' @param type A string: `"linear"` or `"quantile"`.
#' @param object A pool, or a result of [recalibrate_online()].
#' @param ... Must be empty.
#' @return A [predictive] vector, missing where no member with any weight is present.
#'
#'   `weights()` gives a pool's weights, as a matrix with a row for each forecast. `coef()` gives a
#'   data frame with those, and for an online result how each row was repaired: the `shift` and
#'   `stretch` of its normal scores, and the weight of the `regression`.
#' @examples
#' members <- list(a = predictive("norm", mean = c(0, 1)), b = predictive("gamma", shape = 3))
#' quantile(predictive_pool(members, c(a = 2, b = 1)), c(0.05, 0.5, 0.95))
#' quantile(predictive_pool(members, type = "quantile"), c(0.05, 0.5, 0.95))
#' @export
predictive_pool <- function(x, weights = NULL, type = c("linear", "quantile")) {
  type <- check_choice(type, c("linear", "quantile"), "type")
  if (missing(x) || !(is_forecast_list(x) || is.data.frame(x)) || !length(x)) {
    abort("`x` must be a list of forecasts, such as `list(a = , b = )`.")
  }
  x <- as.list(x)
  for (member in x) check_predictive(member, "x[[i]]")
  weights <- read_pool_weights(weights, x)
  sizes <- unique(c(lengths(x), nrow(weights)))
  n <- if (any(sizes != 1L)) setdiff(sizes, 1L) else 1L
  if (length(n) > 1L) {
    abort(
      "The members in `x`, and any rows of `weights`, must have one length, or length 1. They ",
      "have ", show_values(n), "."
    )
  }
  result <- pool_forecasts(x, slice(weights, rep_len(seq_len(nrow(weights)), n)), type)
  `names<-`(result, Find(function(names) length(names) == n, lapply(x, names)))
}

read_pool_weights <- function(weights, x) {
  weights <- weights %||% rep(1, length(x))
  if (is.null(dim(weights))) {
    weights <- matrix(as_numbers(weights, "weights"), 1L, dimnames = list(NULL, names(weights)))
  }
  weights <- as_number_matrix(weights, "weights")
  named <- !is.null(colnames(weights)) && !is.null(names(x))
  if (ncol(weights) != length(x) || (named && !setequal(colnames(weights), names(x)))) {
    abort(
      "`weights` must have a value, or a column, for each of the ", length(x), " members of `x`",
      if (named) paste0(": ", show_values(names(x), 8L)), "."
    )
  }
  refuse_values(weights, !is.finite(weights) | weights < 0, "weights", "finite and 0 or more")
  if (length(weights) && all(weights == 0)) abort("`weights` must not all be 0.")
  if (named && !anyDuplicated(names(x))) weights[, names(x), drop = FALSE] else weights
}
