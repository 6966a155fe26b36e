# Models from rms. Their terms, such as rcs(), keep what they learnt in the model's own design.

rms_predict <- function(model, rows, type) {
  need_package("rms")
  used <- all.vars(stats::delete.response(model$terms))
  absent <- setdiff(intersect(used, model$Design$name), names(rows))
  if (length(absent)) abort_no_columns(absent, rows, "For the model's predictors, the data have")
  predict_rows(rows, intersect(used, names(rows)), type)
}

#' @export
model_predictions.lrm <- function(model, rows) {
  classes <- names(model$freq)
  chances <- rms_predict(model, rows, function(rows) {
    if (length(classes) == 2L) return(stats::predict(model, rows, type = "fitted"))
    p <- stats::predict(model, rows, type = "fitted.ind")
    matrix(p, nrow(rows), dimnames = list(NULL, classes))
  })
  if (is.matrix(chances)) return(chances)
  structure(chances, classes = if (identical(classes, c("FALSE", "TRUE"))) 0:1 else classes)
}

#' @export
training_rows.lrm <- function(model, rows, predicted) {
  last <- model$coefficients[[model$non.slopes]] - model$coefficients[[1L]]
  with_fitted(list(), stats::plogis(model$linear.predictors + last), predicted)
}

#' @export
as_predictive.cph <- function(x, newdata, ...) {
  check_no_dots(...)
  check_newdata(newdata)
  curves <- cph_baselines(x)
  if (!nrow(newdata)) return(no_forecasts())
  linear <- rms_predict(x, as.data.frame(newdata), function(rows) {
    linear <- stats::predict(x, rows, type = "lp")
    cbind(linear, match(as.character(attr(linear, "strata") %||% "all"), names(curves)))
  })
  rows <- split(seq_len(nrow(linear)), linear[, 2L])
  pieces <- Map(function(at, curve) {
    proportional_forecasts(exp(linear[at, 1L]), curve$hazard, curve$times)
  }, rows, curves[as.integer(names(rows))])
  combine_rows(pieces, rows, nrow(linear))
}

# For each stratum, by name, the curve of a row whose linear predictor is 0.
cph_baselines <- function(model) {
  survival <- model[["surv"]]
  if (is.null(survival) && !is.null(model[["y"]]) && !8L %in% model$Design$assume.code) {
    return(cox_baselines(model, list(y = model$y, strata = rep("all", nrow(model$y)))))
  }
  if (is.null(survival)) abort("`x` kept no baseline curves. Fit it with `surv = TRUE`.")
  listed <- function(x) if (is.list(x)) x else list(all = x)
  Map(function(survival, times) {
    list(times = times[times > 0], hazard = -log(survival[times > 0]))
  }, listed(survival), listed(model$time))
}
