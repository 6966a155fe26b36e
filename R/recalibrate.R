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
#' | forecasts of a time, or risks at a `horizon` | a `Surv` object | [survival-methods] |
#'
#' A named method always means the same estimator. What `"auto"` chooses may improve between
#' releases; a saved fit keeps predicting the same. No fit uses R's random number generator.
#'
#' @section Weights:
#' Say which kind they are with `weight_type`.
#'
#' * `"frequency"`: weight 3 is three rows, so a table of counts can stand in for its rows.
#' * `"sampling"`: survey, case-control, importance or decay weights. Their scale means nothing.
#'   Each row stays whole in cross-validation, and shrinkage, tests and standard errors rest on the
#'   effective number of rows, which uneven weights make smaller.
#'
#' Left out, whole weights are frequencies, with a warning if they hardly look it. Fractional ones
#' are sampling weights to `"auto"` and to the diagnostics, while named methods take their total as
#' the number of rows (after scaling them to average at least 1). hardhat's two classes of case
#' weights declare their own kind. Weight 0 leaves a row out.
#'
#' @section Dated and clustered rows:
#' Rows that err together hold less evidence than their number suggests, and a passing episode then
#' looks like a lasting fault. Give `issued` and `known` for forecasts through time, and `cluster`
#' for patients of one hospital, pupils of one school and the like. `"auto"` then cross-validates
#' on whole blocks of dates or whole clusters, and the diagnostics count those as the independent
#' units; given both, they take the more cautious result. Dates as `cluster` will not do, since
#' forecasts from neighbouring dates err together too. Named methods fit the same with or without
#' these arguments.
#'
#' If neighbouring rows of distributions err alike and these arguments do not account for it, there
#' is a warning. A fit made once also goes stale: [recalibrate_online()] follows a stream of
#' forecasts.
#'
#' @section Groups:
#' With `by`, a named method fits each group alone, and names any group that is too small for it
#' or has under 10 rows.
#' `"auto"` starts from a fit to all rows and departs from it only as far as a group's own rows
#' justify, so small groups are safe. For a group that the fit never saw, `predict()` can use the
#' fit to all rows: see its argument `unseen`.
#'
#' @section Saving a fit:
#' A fit is a plain list with a format number, and holds no more of the data than its map needs.
#' Save it with [saveRDS()]; later versions of the package read it. It carries a checksum, so a
#' fit that has been edited or damaged is refused, where it might have predicted wrongly.
#'
#' @param x The predictions: a [predictive] vector, [pit_values], a numeric vector, or a numeric
#'   matrix or data frame. A single forecast stands for every outcome.
#' @param y The outcomes: a vector with one for each prediction.
#' @param method A string: the method's name.
#' @param ... The method's options, by name. An unused one is an error.
#' @param data A data frame, for a formula or a model in `x`: see the ways in, in [recalibrate()].
#' @param imputation A vector of labels: each row's imputed data set, in long format.
#' @param weights A numeric vector of values from 0 to 1e15, or `NULL` for all 1.
#' @param weight_type A string, `"frequency"` or `"sampling"`; or `NULL` to judge by the weights.
#'   See the section on weights in [recalibrate()].
#' @param cluster A vector of labels: rows that share one may err together.
#' @param issued,known Vectors of numbers, dates, times, or text such as `"2024-01-31"`: when each
#'   forecast was made, and the later moment when its outcome became known. Give both or neither.
#' @param covariates A data frame of numbers, flags, factors or text, with a row for each
#'   prediction: the repair may then vary with them, as [local-method] describes. `predict()` needs
#'   them again.
#' @param horizon A number, for a `Surv` outcome: judge or repair the risk of the event by this
#'   time.
#' @param resolution A number, for a `Surv` outcome: the step to which its times were rounded up.
#' @param censored A string, for a `Surv` outcome whose status is a factor: the level that means
#'   censored.
#' @param censoring A data frame, for a `Surv` outcome at a `horizon`: further variables that
#'   censoring may depend on.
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
recalibrate <- function(x, y, method = "auto", ..., data = NULL, weights = NULL, by = NULL,
                        na.rm = FALSE, event = NULL, input = NULL, weight_type = NULL,
                        cluster = NULL, issued = NULL, known = NULL, covariates = NULL,
                        horizon = NULL, resolution = NULL, censored = NULL, censoring = NULL,
                        imputation = NULL) {
  given <- read_call(environment(), parent.frame())
  given$about$method <- method
  first <- if (is_forecast_list(given$x)) check_forecast_names(given$x)[[1L]] else given$x
  method <- find_method(find_kind(first, given$y, given$about), method)
  options <- check_options(list(...), c(method$options, intersect("prevalence", method$takes)))
  folds <- take_fold_ids(options[names(options) != "prevalence"])
  given$about$folds <- folds$ids
  read <- function(given) {
    rows <- read_given(given, if (is_forecast_list(given$x)) read_pooled else read_data, na.rm)
    prepare_fit(rows, method, options)
  }
  imputations <- read_imputations(given)
  rows <- as_one_set(read(with_patients(given, imputations)), imputations$count)
  fit <- fit_rows(rows, method, folds$options)
  if (!is.null(imputations) && !is.null(method$se)) {
    fit <- with_pooled_errors(fit, method, lapply(imputed_sets(given, imputations), function(set) {
      suppressWarnings(fit_groups(read(set), method, folds$options), "recalibrate_warning")
    }))
  }
  with_source(new_fit(fit), given)
}

prepare_fit <- function(data, method, options) {
  check_covariate_use(data, method)
  data <- kind_prepare_fit(data, method)
  plain <- isFALSE(options[["shrink"]]) && !"penalty" %in% method$takes
  if (!plain && !"any weights" %in% method$takes) check_weight_type(data)
  if ("design" %in% method$takes) data <- with_repair_evidence(data)
  data$spec$n <- group_counts(data)
  if (is.null(options[["prevalence"]])) data else kind_at_prevalence(data, options$prevalence)
}

fit_rows <- function(data, method, options) {
  fit <- c(
    list(
      task = data$task, method = method$name, groups = data$spec$groups, n = data$spec$n,
      spec = data$spec[!names(data$spec) %in% c("groups", "n")]
    ),
    fit_groups(data, method, options)
  )
  fit$spec$covariates <- names(data$covariates)
  fit$spec$shares <- fit_shares(fit, data)
  fit$sketches <- sketch_fit(fit, data)
  fit
}

check_covariate_use <- function(data, method) {
  if (is.null(data$covariates) && "covariates" %in% method$needs) {
    abort("Method \"", method$name, "\" needs `covariates`: a data frame with a row a prediction.")
  }
  if (!is.null(data$covariates) && !"covariates" %in% method$takes) {
    others <- methods_taking(data$task, "covariates")
    abort(
      "Method \"", method$name, "\" for ", kind_traits(data$task)$title, " takes no `covariates`. ",
      if (nzchar(others)) paste0("Use one of ", others, ".") else "Use `by` for a few groups."
    )
  }
}
