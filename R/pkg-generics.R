#' Tidy a fit
#'
#' Methods for the `tidy()`, `glance()` and `augment()` of broom and generics.
#'
#' @param x A `recalibration`, from [recalibrate()]. `tidy()` and `glance()` also take a
#'   [calibration_report()], a [calibration_curve()] or a [calibration_scan()].
#' @param newdata,new_data A data frame that holds the new predictions among its columns; or the
#'   predictions alone, as for [predict.recalibration()].
#' @param ... Must be empty.
#' @param columns A character vector: the columns of `newdata` that hold the predictions. By default
#'   its one column of forecasts or PITs, or the columns that are named after the fit's classes or
#'   event, with or without tidymodels' prefix `.pred_`.
#' @inheritParams predict.recalibration
#' @return A tibble.
#' * `tidy()` has a row for each coefficient: the groups' columns, `term` and `estimate`, and
#'   `std.error` for the methods that give one. For `"auto"` and for pools the terms are the
#'   weights of what was blended. Of a diagnostic, it is the same table as a plain tibble.
#' * `glance()` has one row: `task`, `method`, `nobs`, the number of `groups`, and the in-sample
#'   [calibration_error()] as `error_before` and `error_after`, averaged over groups by their size.
#'   For `"auto"` the columns `cv_` have the cross-validated loss and coverage of 90% intervals,
#'   before and after. Of a report it has the printed measures; of a scan, the clearest finding; of
#'   a curve, its largest gaps from the diagonal, or from treating all or none.
#' * `augment()` is `newdata` with the recalibrated predictions added as `.calibrated`. With a
#'   column a class, it adds `.calibrated_` and each class's name, and the most probable class as
#'   `.calibrated_class`. To replace `.pred_` columns rather than add to them, use `predict()`.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' set.seed(1)
#' data <- data.frame(.pred_yes = runif(200))
#' data$truth <- ifelse(runif(200) < data$.pred_yes^2, "yes", "no")
#' fit <- recalibrate(data$.pred_yes, data$truth, "platt", event = "yes")
#' generics::tidy(fit)
#' generics::glance(fit)
#' generics::augment(fit, head(data))
#' @name tidy.recalibration
#' @exportS3Method generics::tidy
tidy.recalibration <- function(x, ...) {
  check_no_dots(...)
  x <- check_fit(x, "x")
  errors <- coefficient_errors(x)
  tables <- lapply(seq_along(x$models), function(group) {
    model <- fit_models(x, group)[[1L]]
    members <- if (is.list(model)) names(model[["members"]])
    shares <- if (length(members)) stats::setNames(model$weights, weight_terms(members))
    terms <- c(fit_method(x)$coef(model), shares, pool_terms(x, group))
    table <- list(term = as.character(names(terms)), estimate = as.double(terms))
    if (!is.null(errors)) table$std.error <- as.double(errors[[group]])[seq_along(terms)]
    table
  })
  plain_tibble(stack_groups(tables, x$groups))
}

weight_terms <- function(members) {
  paste0("weight_", sub("^none$", "raw", members))
}

#' @exportS3Method generics::tidy
tidy.calibration_curve <- function(x, ...) {
  check_no_dots(...)
  plain_tibble(x)
}

#' @exportS3Method generics::tidy
tidy.calibration_report <- function(x, ...) {
  check_no_dots(...)
  plain_tibble(x)
}

#' @exportS3Method generics::tidy
tidy.calibration_scan <- tidy.calibration_curve

#' @exportS3Method generics::tidy
tidy.calibration_bootstrap <- tidy.calibration_curve

#' @exportS3Method generics::glance
glance.calibration_report <- function(x, ...) {
  check_no_dots(...)
  kept <- c(names(report_keys(x)), "n", headline_measures(names(x)), "p_value", "fault")
  plain_tibble(as.list(x)[intersect(kept, names(x))])
}

#' @exportS3Method generics::glance
glance.calibration_scan <- function(x, ...) {
  check_no_dots(...)
  worst <- as.list(x[which.min(x$p_value), ])
  counts <- list(covariates = nrow(x), flagged = sum(x$p_value <= scan_level, na.rm = TRUE))
  plain_tibble(c(counts, worst))
}

#' @exportS3Method generics::glance
glance.calibration_curve <- function(x, ...) {
  check_no_dots(...)
  decision <- inherits(x, "decision_curve")
  columns <- as.list(x)[if (decision) c("net_benefit", "treat_all") else c("observed", "predicted")]
  keys <- report_keys(x)
  if (!nrow(x) || !all(vapply(columns, is.numeric, NA)) || anyNA(keys, recursive = TRUE)) {
    abort("`x` must be a curve from `calibration_curve()`, with all its columns and some rows.")
  }
  gaps <- columns[[1L]] - if (decision) pmax(columns[[2L]], 0) else columns[[2L]]
  ids <- if (length(keys)) index_groups(keys) else list(index = rep(1L, nrow(x)))
  tables <- lapply(rows_by_index(ids$index, max(ids$index)), function(rows) {
    list(points = length(rows), lowest_gap = min(gaps[rows]), highest_gap = max(gaps[rows]))
  })
  plain_tibble(stack_groups(tables, ids$table))
}

#' @rdname tidy.recalibration
#' @exportS3Method generics::glance
glance.recalibration <- function(x, ...) {
  check_no_dots(...)
  x <- check_fit(x, "x")
  error <- function(stage) weighted_mean(x$sketches$error[, stage], x$n)
  plain_tibble(c(
    list(task = x$task, method = x$method, nobs = sum(x$n), groups = length(x$n)),
    list(error_before = error(1L), error_after = error(2L)), as.list(fit_validation(x))
  ))
}

#' @rdname tidy.recalibration
#' @exportS3Method generics::augment
augment.recalibration <- function(x, newdata, ..., columns = NULL, by = NULL,
                                  unseen = c("error", "pooled"), covariates = NULL, new_data) {
  check_no_dots(...)
  fit <- check_fit(x, "x")
  if (missing(newdata) && !missing(new_data)) newdata <- new_data
  if (missing(newdata)) abort("`newdata` is missing: a fit keeps no copy of its predictions.")
  given <- augmented_predictions(fit, newdata, columns, parent.frame())
  result <- predict_new(fit, newdata, environment(), parent.frame(), given = given)
  added <- kind_added_columns(fit, result$delivered)
  if (is.matrix(newdata)) newdata <- as.data.frame(unclass(newdata))
  if (!is.data.frame(newdata) && !is_forecast_list(newdata)) newdata <- list(.pred = newdata)
  plain_tibble(c(setdiff_named(as.list(newdata), added), added))
}

# The predictions in `columns`, or NULL if the fit can find its own.
augmented_predictions <- function(fit, newdata, columns, env) {
  table <- is.data.frame(newdata)
  if (!is.null(columns)) {
    if (!table) abort("`columns` is not used: `newdata` is not a data frame.")
    given <- newdata[check_choices(columns, names(newdata), "columns")]
    return(new_predictions(given, fit, env, NULL, NULL))
  }
  plain <- is.null(fit[["model"]] %||% fit[["source"]][["x"]] %||% fit$spec[["pool"]])
  if (table && plain && is.null(prediction_columns(fit, newdata))) {
    abort("Cannot tell which columns of `newdata` hold the predictions. Name them in `columns`.")
  }
}
