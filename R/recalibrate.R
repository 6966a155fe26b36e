#' Repair probabilistic predictions
#'
#' Learns from past predictions and their outcomes how to make the stated uncertainty honest.
#' [predict()][predict.recalibration] then applies the repair to new predictions.
#'
#' Use rows that the model was **not trained on**: a model looks better on its own training rows,
#' and calibrating there makes new predictions worse. Hold rows out, or use [out_of_fold()].
#'
#' The type of `x` decides what is calibrated; nothing is guessed from its values.
#'
#' | `x` | `y` | Methods |
#' |---|---|---|
#' | a [predictive] vector | numbers | [distribution-methods] |
#' | [pit_values] | left out | the maps among [distribution-methods] |
#' | a numeric vector: a binary classifier | logical, 0/1, factor or text | [classifier-methods] |
#' | a matrix or data frame, a column a class | factor or text | [classifier-methods] |
#'
#' A named method always means the same estimator. What `"auto"` chooses may improve between
#' releases; a saved fit keeps predicting the same. No fit uses R's random number generator.
#'
#' @section Weights:
#' Weights are frequencies. For a named method, weight 3 equals three rows and weight 0 no row, so a
#' table of counts can stand in for its rows. Cross-validation splits a row's weight across folds.
#' Positive weights that average under 1 are scaled to average 1.
#'
#' @section Groups:
#' With `by`, a named method fits each group alone, and names any group that is too small for it
#' or has under 10 rows.
#' `"auto"` starts from a fit to all rows and departs from it only as far as a group's own rows
#' justify, so small groups are safe.
#'
#' @section Saving a fit:
#' A fit is a plain list with a format number, and holds no more of the data than its map needs.
#' Save it with [saveRDS()]; later versions of the package read it. It carries a fingerprint, so a
#' fit that has been edited or damaged is refused, where it might have predicted wrongly.
#'
#' @param x The predictions: a [predictive] vector, [pit_values], a numeric vector, or a numeric
#'   matrix or data frame. A single forecast stands for every outcome.
#' @param y The outcomes: a vector with one for each prediction.
#' @param method A string: the method's name.
#' @param ... The method's options, by name. An unused one is an error.
#' @param weights A numeric vector of frequencies from 0 to 1e15, or `NULL` for all 1.
#' @param by A vector, or a data frame of vectors: each row's group. `predict()` needs it again.
#' @param na.rm A flag: leave out rows with missing values? Otherwise they are an error.
#' @param event A string: for a binary classifier whose `y` is a factor or text, the class that `x`
#'   is about. It is required then, because `glm()` takes the second level and tidymodels the first.
#' @param input A string, for classifiers: `"prob"` for probabilities, which `NULL` also means, or
#'   `"score"` for decision values or logits. The fit remembers it.
#' @return A fit of class [recalibration], with `print()`, `summary()`, `coef()`, `nobs()`,
#'   [plot()][plot.recalibration] and [predict()][predict.recalibration] methods. Errors inherit
#'   from `recalibrate_error`, and warnings from `recalibrate_warning`.
#' @seealso [calibration_report()] to see whether a repair is needed, and whether it worked.
#' @examples
#' # Poisson forecasts of how many stations report an earthquake are too sure of themselves
#' part <- rep(c("train", "calibrate", "test"), length.out = nrow(quakes))
#' rows <- split(quakes, part)
#' model <- glm(stations ~ mag, poisson, rows$train)
#'
#' fit <- recalibrate(as_predictive(model, rows$calibrate), rows$calibrate$stations)
#' fit
#' raw <- as_predictive(model, rows$test)
#' calibration_report(list(raw = raw, repaired = predict(fit, raw)), rows$test$stations)
#'
#' # A classifier: the same verb
#' set.seed(1)
#' p <- runif(500)
#' label <- ifelse(runif(500) < p^2, "spam", "ham")
#' fit <- recalibrate(p, label, event = "spam")
#' predict(fit, c(0.1, 0.5, 0.9))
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
  if (method == "auto") announce_stage(data, "Comparing candidates for")

  borrows <- !is.null(data$by) && !is.null(row$fit_group)
  pooled <- if (borrows) call_with_options(row$fit, data, folds$options)
  fitted <- map_groups(data, function(group) {
    check_enough_rows(total_weight(group), method, row$min_rows, !is.null(data$by))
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

# Named methods warn about a group with fewer rows, which is easy to overlook.
few_rows <- 10

check_enough_rows <- function(n, method, min_rows, grouped) {
  advice <- "Use more rows, or method \"auto\", which is safe on few."
  if (n < min_rows) {
    abort(
      "`x` has too few rows: method \"", method, "\" needs at least ", min_rows, ", not ",
      show_count(n), ". ", advice
    )
  }
  if (grouped && n < few_rows && !method %in% c("none", "auto")) {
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
