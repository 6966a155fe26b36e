# nolint start: object_name_linter. It does not know these methods' generics.

# Time series: what predict() gives for arima() and its kin, and the forecast package's objects.

#' @export
as_predictive.list <- function(x, ...) {
  if (!identical(names(x), c("pred", "se"))) {
    abort_not_handled("a list other than the `pred` and `se` of a time series model")
  }
  check_no_dots(...)
  predictive("norm", mean = as_numbers(x$pred, "x$pred"), sd = as_numbers(x$se, "x$se"))
}

#' @export
as_predictive.Arima <- function(x, ...) {
  abort("`x` is a time series model. Give `predict(x, n.ahead = )` or `forecast(x)` instead.")
}

#' @rdname as_predictive
#' @export
as_predictive.forecast <- function(x, ...) {
  check_no_dots(...)
  if (!is.list(x) || is.null(x[["lower"]]) || is.null(x[["level"]])) {
    abort_not_handled(
      "a forecast without intervals",
      "Ask for them with `PI = TRUE`, or use `predictive(\"point\", location = x$mean)`."
    )
  }
  ends <- matrix(c(x$lower, x$upper), length(x$mean))
  probs <- 0.5 + c(-x$level, x$level) / 200
  df <- interval_df(x)
  plain <- symmetric_forecast(ends, as.vector(x$mean), probs, df)
  if (!is.null(plain)) {
    if (df == Inf) return(predictive("norm", mean = plain$centre, sd = plain$scale))
    return(predictive("t", df = df, location = plain$centre, scale = plain$scale))
  }
  box_cox_forecasts(x, ends, probs, df) %||% predictive_quantiles(ends, probs)
}

# tslm() and meanf() make their intervals from a t, and the other models from a normal.
interval_df <- function(x) {
  if (inherits(x[["model"]], "lm")) return(x$model$df.residual)
  if (identical(x[["method"]], "Mean")) length(x[["x"]]) - 1 else Inf
}

# The `centre` and `scale` of the t whose quantiles are `ends`, or NULL if there is none. The object
# does not say whether its intervals were simulated or transformed, so only they can tell.
symmetric_forecast <- function(ends, point, probs, df) {
  standard <- stats::qt(probs, df)
  centre <- rowMeans(ends)
  scale <- drop((ends - centre) %*% standard) / sum(standard^2)
  # Any one interval is symmetric about something, so then the point forecast must agree.
  gaps <- if (length(probs) > 2L) ends - centre - scale %o% standard else point - centre
  fits <- abs(gaps) <= 1e-8 * scale + 1e-13 * abs(centre) & scale > 0
  if (all(fits, na.rm = TRUE) && !all(is.na(fits))) list(centre = centre, scale = scale)
}

box_cox_forecasts <- function(x, ends, probs, df) {
  lambda <- as.vector(x[["lambda"]] %||% if (is.list(x[["model"]])) x$model[["lambda"]])
  if (!is_number(lambda)) return(NULL)
  need_package("forecast")
  point <- forecast::BoxCox(as.vector(x$mean), lambda)
  latent <- symmetric_forecast(forecast::BoxCox(ends, lambda), point, probs, df)
  if (is.null(latent)) return(NULL)
  if (lambda == 0 && df == Inf) {
    return(predictive("lnorm", meanlog = latent$centre, sdlog = latent$scale))
  }
  levels <- sort(unique(round(c(probs, 0.001, 1:199 / 200, 0.999), 10L)))
  quantiles <- latent$centre + latent$scale %o% stats::qt(levels, df)
  quantiles <- forecast::InvBoxCox(quantiles, lambda)
  # With a negative lambda, the highest levels may have no quantile.
  exist <- colSums(is.na(quantiles) & !is.na(latent$centre)) == 0
  predictive_quantiles(quantiles[, exist, drop = FALSE], levels[exist])
}

# nolint end
