#' Repair probabilistic predictions
#'
#' @param x The predictions.
#' @export
recalibrate <- function(x, y, method = "auto", ..., weights = NULL, by = NULL, na.rm = FALSE,
                        event = NULL, input = NULL) {
  methods <- method_table(task_name(x))
  method <- check_choice(method, names(methods), "method")
  row <- methods[[method]]
  folds <- take_fold_ids(check_options(list(...), option_names(row$fit)))
  data <- read_data(x, if (!missing(y)) y, weights, by, na.rm, event, input, folds$ids)
  task <- find_task(data$task)
  task$check_fit_data(data, method)

  borrows <- !is.null(data$by) && !is.null(row$fit_group)
  pooled <- if (borrows) call_with_options(row$fit, data, folds$options)
  fitted <- map_groups(data, function(group) {
    check_enough_rows(total_weight(group), method, row$min_rows)
    fit <- if (borrows) function(group, ...) row$fit_group(group, pooled, ...) else row$fit
    model <- call_with_options(fit, group, folds$options)
    sample <- thin_rows(group, max(min(sketch_rows, 2e5 %/% NCOL(group$x)), 2000))
    sketch <- task$sketch(sample, row$apply(model %||% pooled, sample$x))
    list(model = model, n = total_weight(group), sketch = c(sketch, n = total_weight(sample)))
  })
  new_fit(data$task, method, data$spec, fitted, pooled)
}

# A fit's plots and in-sample errors rest on at most this many rows, and fewer if they are wide.
sketch_rows <- 20000L

# Named methods warn below this many rows.
few_rows <- 10

check_enough_rows <- function(n, method, min_rows) {
  advice <- "Use more rows, or method \"auto\", which is safe on few."
  if (n < min_rows) {
    abort(
      "`x` has too few rows: method \"", method, "\" needs at least ", min_rows, ", not ",
      show_count(n), ". ", advice
    )
  }
  if (n < few_rows && !method %in% c("none", "auto")) {
    warn("`x` has fewer than ", few_rows, " rows, so the fit is mostly noise. ", advice)
  }
}

#' Recalibrate new predictions
#'
#' Applies a fit from [recalibrate()] to predictions of the kind that it was fitted to.
#'
#' @param object A `recalibration`, from [recalibrate()].
#' @param newdata New predictions: a [predictive] vector or [pit_values] for a fit to
#'   distributions, a numeric vector for a binary classifier, and a matrix or data frame with a
#'   column a class for more classes.
#' @param ... Must be empty.
#' @param by A vector or a data frame: the group of each row, if the fit was made with `by`. A
#'   group that the fit never saw is an error.
#' @return Predictions of the same kind and length as `newdata`; a classifier's scores come back as
#'   probabilities. A row that is missing in `newdata` or `by` is missing in the result.
#' @examples
#' set.seed(1)
#' fit <- recalibrate(predictive("norm", mean = rep(0, 200), sd = 1), rnorm(200, sd = 2), "affine")
#' new <- predict(fit, predictive("norm", mean = c(0, 10), sd = 1))
#' quantile(new, c(0.05, 0.95))
#' @export
predict.recalibration <- function(object, newdata, ..., by = NULL) {
  check_no_dots(...)
  check_fit(object)
  if (missing(newdata)) abort("`newdata` is missing: a fit keeps no copy of its predictions.")
  task <- find_task(object$task)
  x <- task$read_new(newdata, object$spec)
  task$deliver(apply_models(object, x, by), newdata, object$spec)
}

apply_models <- function(fit, x, by) {
  apply_model <- fit_method(fit)$apply
  if (is.null(fit$groups)) {
    if (!is.null(by)) abort("`by` is not used: this fit was made without groups.")
    return(apply_model(fit$models[[1L]], x))
  }
  if (is.null(by)) abort("`by` is missing: this fit was made by group, so give each row's group.")
  # Groups that share the pooled model are done together.
  models <- c(fit$models, list(fit$pooled))
  model_of <- replace(seq_along(fit$models), vapply(fit$models, is.null, NA), length(models))
  rows <- rows_by_index(model_of[match_groups(by, fit$groups, NROW(x))], length(models))
  # One model is always run, so that even an empty result has the right shape.
  used <- union(model_of[[1L]], which(lengths(rows) > 0L))
  pieces <- Map(function(model, at) apply_model(model, slice(x, at)), models[used], rows[used])
  combine_rows(pieces, rows[used], NROW(x))
}
