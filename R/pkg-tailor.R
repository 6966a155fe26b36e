#' Recalibrate inside a tidymodels workflow
#'
#' Adds [recalibrate()] to a `tailor::tailor()`, so that `fit_resamples()`, `tune_grid()` and
#' `last_fit()` set rows aside for it, fit it and apply it. For classes it repairs the
#' probabilities, and the predicted class follows them. For numbers it replaces the prediction by
#' the mean of the repaired forecast; for intervals, use `recalibrate(workflow, rows)`.
#'
#' Put it before any adjustment of the predicted class, such as a threshold. It relies on the layout
#' of tailor 0.1, and stops if it finds another.
#'
#' @param x A `tailor`.
#' @param method A string: the method's name, as for [recalibrate()].
#' @param ... The method's options, by name.
#' @return The `tailor`, with one more adjustment.
#' @seealso `vignette("tidymodels")`
#' @examples
#' \dontrun{
#' # Needs tidymodels
#' post <- tailor() |> adjust_recalibrate()
#' flow <- workflow(class ~ ., logistic_reg(), post)
#' fit_resamples(flow, vfold_cv(cells[-1], 5))
#' }
#' @export
adjust_recalibrate <- function(x, method = "auto", ...) {
  if (missing(x) || !inherits(x, "tailor")) abort("`x` must be a `tailor::tailor()`.")
  if (!is.character(method) || length(method) != 1L) {
    abort("`method` must be one string, such as \"auto\". It cannot be tuned.")
  }
  check_tailor_layout(is.list(x[["adjustments"]]) && is.character(x[["type"]]))
  outputs <- vapply(x$adjustments, function(step) toString(step[["outputs"]]), "")
  if ("class" %in% outputs) {
    abort("`adjust_recalibrate()` must come before the adjustments of the predicted class.")
  }
  step <- list(
    inputs = "everything", outputs = "everything", arguments = list(method = method, ...),
    results = list(), trained = FALSE, requires_fit = TRUE
  )
  class(step) <- c("recalibrating", "adjustment")
  x$adjustments <- c(x$adjustments, list(step))
  x
}

check_tailor_layout <- function(as_known) {
  if (!as_known) {
    abort("This version of tailor has a layout that `adjust_recalibrate()` does not know.")
  }
}

# The columns of `data` that hold the predictions.
tailor_predictions <- function(data, tailor) {
  columns <- tailor[["columns"]]
  check_tailor_layout(is.character(columns$outcome) && is.character(columns$estimate))
  if (identical(tailor$type, "regression")) return(point_forecasts(data[[columns$estimate]]))
  if (length(columns$probabilities) < 2L) {
    abort("`adjust_recalibrate()` needs each class's probability: select them in `probabilities`.")
  }
  as.data.frame(data)[columns$probabilities]
}

#' @exportS3Method generics::fit
fit.recalibrating <- function(object, data, tailor = NULL, ...) {
  x <- tailor_predictions(data, tailor)
  y <- data[[tailor$columns$outcome]]
  # tailor takes the columns in the order of the levels, whatever their names.
  if (is.data.frame(x)) names(x) <- paste0(".pred_", tailor_classes(names(x), levels(y)))
  fit <- call_with_options(function(x, ...) recalibrate(x, y, ...), x, object$arguments)
  replace(object, c("results", "trained"), list(list(fit = fit), TRUE))
}

tailor_classes <- function(columns, levels) {
  named <- sub("^[.]pred_", "", columns)
  if (setequal(named, levels) || length(columns) != length(levels)) named else levels
}

#' @export
predict.recalibrating <- function(object, new_data, tailor, ...) {
  fit <- object$results$fit
  x <- tailor_predictions(new_data, tailor)
  estimate <- tailor$columns$estimate
  if (!is.data.frame(x)) return(replace(new_data, estimate, predict(fit, x, type = "numeric")))
  chances <- predict(fit, stats::setNames(x, fit$spec$classes))
  new_data[names(x)] <- chances
  classes <- fit$spec$classes[max.col(chances, "first")]
  new_data[[estimate]] <- factor(classes, levels(tailor$ptype[[tailor$columns$outcome]]))
  new_data
}

#' @export
print.recalibrating <- function(x, ...) {
  method <- show_values(x$arguments$method)
  writeLines(paste0("* Recalibrate by method ", method, ".", if (x$trained) " [trained]"))
  invisible(x)
}

#' @exportS3Method generics::required_pkgs
required_pkgs.recalibrating <- function(x, ...) {
  "recalibrate"
}

#' @exportS3Method generics::tunable
tunable.recalibrating <- function(x, ...) {
  none <- character()
  plain_tibble(
    list(name = none, call_info = list(), source = none, component = none, component_id = none)
  )
}
