# nolint start: object_name_linter. It does not know these methods' generics.

# Additive models from mgcv.

#' @rdname as_predictive
#' @export
as_predictive.gam <- function(x, newdata, ..., weights = NULL) {
  check_own_class(x, c("gam", "bam"))
  check_no_dots(...)
  check_newdata(newdata)
  need_package("mgcv")
  check_gam(x)
  predict_gam <- function(...) {
    with_model_errors(stats::predict(x, newdata, type = "response", ...))
  }
  if (x$family$family == "gaulss") {
    if (!is.null(weights)) abort("`weights` is not used: a gaulss model predicts its own spread.")
    if (!nrow(newdata)) return(no_forecasts())
    predicted <- check_predicted_rows(predict_gam(), newdata)
    return(predictive("norm", mean = predicted[, 1L], sd = 1 / predicted[, 2L]))
  }
  glm_forecasts(x, newdata, weights, function(with_errors) {
    predicted <- if (with_errors) predict_gam(se.fit = TRUE) else list(fit = predict_gam())
    check_predicted_rows(predicted$fit, newdata)
    c(predicted, dispersion = x$sig2)
  })
}

check_gam <- function(model) {
  if (!inherits(model, "glm")) {
    abort_not_handled("the additive part of a mixed model, without its random effects")
  }
  if (!is.null(model$call$offset)) {
    abort(
      "`x` was fitted with the argument `offset`, which mgcv leaves out of predictions. ",
      "Put `offset()` in the formula instead."
    )
  }
  if (isTRUE(model$scale.estimated) && grepl("^(poisson|Negative Bin)", model$family$family)) {
    abort_not_handled("a model for counts with a free scale, and so no distribution")
  }
}

# nolint end
