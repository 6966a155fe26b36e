#' Tidy a fit
#'
#' Methods for the `tidy()`, `glance()` and `augment()` of broom and generics.
#'
#' @param x A `recalibration`, from [recalibrate()]. `tidy()` also takes a [calibration_curve()] or
#'   a [calibration_report()].
#' @param newdata A data frame that holds the new predictions among its columns; or the predictions
#'   alone, as for [predict.recalibration()].
#' @param ... Must be empty.
#' @param columns A character vector: the columns of `newdata` that hold the predictions. By default
#'   its one column of forecasts or PITs, or the columns that are named after the fit's classes or
#'   event, with or without tidymodels' prefix `.pred_`.
#' @param by A vector or a data frame: each row's group, for a fit by group. By default the columns
#'   of `newdata` that have the names of the fit's grouping columns. A fit's covariates are taken
#'   from `newdata` too.
#' @inheritParams predict.recalibration
#' @return A tibble.
#' * `tidy()` has a row for each coefficient: the groups' columns, `term` and `estimate`, and
#'   `std.error` for the methods that give one.
#' * `glance()` has one row: `task`, `method`, `nobs`, the number of `groups`, and the in-sample
#'   [calibration_error()] as `error_before` and `error_after`, averaged over groups by their size.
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
  tables <- lapply(lapply(fit_models(x), fit_method(x)$coef), function(coefs) {
    list(term = as.character(names(coefs)), estimate = as.double(coefs))
  })
  errors <- coefficient_errors(x)
  for (i in seq_along(errors)) tables[[i]]$std.error <- as.double(errors[[i]])
  plain_tibble(stack_groups(tables, x$groups))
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
                                  unseen = c("error", "pooled")) {
  check_no_dots(...)
  check_fit(x, "x")
  calibrated_columns <- function(predictions, covariates = NULL) {
    calibrated <- predict(x, predictions, by = by, unseen = unseen, covariates = covariates)
    kind_added_columns(x, calibrated)
  }
  if (missing(newdata)) abort("`newdata` is missing: a fit keeps no copy of its predictions.")
  if (!is.data.frame(newdata)) {
    if (!is.null(columns)) abort("`columns` is not used, since `newdata` is not a data frame.")
    added <- calibrated_columns(newdata)
    given <- if (is.matrix(newdata)) as.data.frame(unclass(newdata)) else list(.pred = newdata)
    return(plain_tibble(c(given, added)))
  }
  data <- plain_tibble(newdata)
  columns <- check_choices(columns %||% prediction_columns(x, data), names(data), "columns")
  groups <- names(x$groups)
  if (is.null(by) && length(groups) && all(groups %in% names(data))) by <- data[groups]
  added <- calibrated_columns(data[columns], if (!is.null(x$spec$covariates)) data)
  plain_tibble(c(as.list(data)[!names(data) %in% names(added)], added))
}

prediction_columns <- function(fit, data) {
  if (length(data) == 1L) return(names(data))
  found <- Find(any, kind_find_columns(fit, data))
  if (sum(found) != max(length(fit$spec$classes), 1L)) {
    abort("Cannot tell which columns of `newdata` hold the predictions. Name them in `columns`.")
  }
  names(data)[found]
}
