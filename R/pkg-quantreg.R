# Quantile regressions from quantreg.

#' @rdname as_predictive
#' @export
as_predictive.rqs <- function(x, newdata, ..., lower = -Inf, upper = Inf, discrete = FALSE) {
  check_own_class(x, c("rqs", "lassorqs", "scadrqs"))
  check_no_dots(...)
  check_newdata(newdata)
  need_package("quantreg")
  if (nothing_to_predict(newdata, x$terms)) return(no_forecasts(nrow(newdata)))
  check_predictors(newdata, x$terms, frame = x[["model"]])
  quantiles <- with_model_errors(stats::predict(x, newdata))
  predictive_quantiles(quantiles, x$tau, lower = lower, upper = upper, discrete = discrete)
}

#' @export
as_predictive.rq <- function(x, ...) {
  abort(
    "`x` predicts one quantile, and a distribution needs several. Fit it at more levels, as in ",
    "`rq(formula, tau = 1:19 / 20)`, or join several fits with `predictive_quantiles()`."
  )
}
