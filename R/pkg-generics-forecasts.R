#' Quantiles of forecasts as a long table
#'
#' A method for the `tidy()` of broom and generics: the shape that ggplot2 and forecast hubs take.
#'
#' @inheritParams quantile.predictive
#' @param x A [predictive] vector of n forecasts.
#' @return A tibble with k rows for each forecast in turn: `row`, its place in `x`; its `name`, if
#'   `x` has names; `level`, from `probs`; and the `quantile` at that level.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' generics::tidy(predictive("pois", lambda = c(3, 30)), probs = c(0.1, 0.5, 0.9))
#' @name tidy.predictive
#' @exportS3Method generics::tidy
tidy.predictive <- function(x, probs = c(0.05, 0.25, 0.5, 0.75, 0.95),
                            ...) {
  quantiles <- quantile.predictive(x, probs, ...)
  row <- rep(seq_along(x), each = ncol(quantiles))
  plain_tibble(c(
    list(row = row), if (!is.null(names(x))) list(name = names(x)[row]),
    list(level = rep(as_numbers(probs, "probs"), length(x)), quantile = as.vector(t(quantiles)))
  ))
}
