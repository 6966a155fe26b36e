#' Repair probabilistic predictions
#'
#' Learns from past predictions and their outcomes how to make the stated uncertainty honest.
#' [predict()][predict.recalibration] then applies the repair to new predictions.
#'
#' Use rows that the model was **not trained on**: a model looks better on its own training rows,
#' and calibrating there makes new predictions worse. Hold rows out, or use [out_of_fold()].
#'
#' | `x` | `y` | Methods |
#' |---|---|---|
#' | a [predictive] vector, or point predictions | numbers | [distribution-methods] |
#' | [pit_values] | left out | the maps among [distribution-methods] |
#' | a numeric vector: a binary classifier | logical, 0/1, factor or text | [classifier-methods] |
#' | a matrix or data frame, a column a class | factor or text | [classifier-methods] |
#' | forecasts of a time, or risks at a `horizon` | a `Surv` object | [survival-methods] |
#' | a named list of any one of these | the same | [pooling], and then those |
#'
#' Plain numbers are point predictions if `y` has many values.
#'
#' A named method always means the same estimator. What `"auto"` chooses may improve between
#' releases; a saved fit keeps predicting the same. No fit uses R's random number generator.
#'
#' @section Three ways in:
#' Every verb of the package takes its input in these ways.
#'
#' ```r
#' recalibrate(p, y)                  # vectors
#' recalibrate(y ~ p, d, by = site)   # a formula; also d |> recalibrate(y ~ p)
#' recalibrate(model, d)              # a fitted model, and rows that it has not seen
#' ```
#'
#' With a data frame, `weights`, `by`, `cluster`, `issued`, `known`, `series` and `imputation` are
#' looked up in it first, and `covariates` may be a formula such as `~ age + sex`. dplyr's groups
#' become `by`. `predict()` then takes new rows, and finds its columns by name.
#'
#' Each term on the right is one forecast: `y ~ old + new` compares or pools two, and
#' `y ~ cbind(a, b, c)` is one forecast of three classes. `y ~ .` finds tidymodels' `.pred` columns:
#' see `vignette("tidymodels")`.
#'
#' A model may be any that [as_predictive()] knows, or a classifier: a binomial `glm()` or `gam()`,
#' `multinom()`, `polr()`, a ranger forest, rms's `lrm()` or `cph()`, caret's `train()`, a parsnip
#' fit or a workflow. The fit holds it, and `predict()` runs both. Where a model shows that the rows
#' are its own training rows, that is an error.
#'
#' @section Weights:
#' * `"frequency"`: weight 3 is three rows, so a table of counts can stand in for its rows.
#' * `"sampling"`: survey, case-control, importance or decay weights. Their scale means nothing.
#'   Each row stays whole in cross-validation, and shrinkage, tests and standard errors rest on the
#'   effective number of rows, which uneven weights make smaller.
#'
#' Fractional weights are sampling weights. Whole ones could be either, so they need `weight_type`
#' wherever it changes the result. hardhat's two classes of case weights declare their own kind.
#' Weight 0 leaves a row out.
#'
#' @section Dated and clustered rows:
#' Rows that err together hold less evidence than their number suggests, and a passing episode then
#' looks like a lasting fault. Give `issued` and `known` for forecasts through time, and `cluster`
#' for patients of one hospital, pupils of one school and the like. How long errors last is
#' estimated from the rows. Dates as `cluster` will not do, since neighbouring dates err together
#' too.
#'
#' | To | It takes | Otherwise |
#' |---|---|---|
#' | Test, or give intervals and bands | 6 clusters, or 6 independent dates | "not tested" |
#' | Repair with `"auto"` | 6 clusters, or 12 independent dates | The forecasts are left alone |
#'
#' Named methods fit the same with or without these arguments. A fit made once goes stale:
#' [recalibrate_online()] follows a stream of forecasts.
#'
#' Three kinds of dependence are noticed without being declared. If neighbouring rows err alike,
#' their order is taken for time, with a warning. One smooth trend down the table is taken for
#' sorting instead, and rare events can hide the dependence, so give dates where there are any. Rows
#' that repeat in outcome and `covariates` count as one cluster. If each outcome occurs under
#' several forecasts, as in a table of several models or horizons, `"auto"` stops and a report is
#' not tested.
#'
#' @section Imputed data:
#' Give the completed data sets in one long table, each with its rows in the same order, and say
#' which is which in `imputation`; or give a `mids` object from mice as the data. Impute with the
#' outcome among the predictors. One repair is fitted to all the sets, with each patient counted
#' once and kept in one fold. Standard errors, and the diagnostics, are pooled by Rubin's rules.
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
#' One that was made from a model also holds that model, with whatever rows the model kept.
#' Save it with [saveRDS()]; later versions of the package read it. It carries a checksum, so a
#' fit that has been edited or damaged is refused, where it might have predicted wrongly.
#'
#' @param x The predictions: a [predictive] vector, [pit_values], a numeric vector, a numeric matrix
#'   or data frame, or a named list of them. A single forecast stands for every outcome. Or a
#'   formula, or a fitted model: see the ways in, in [recalibrate()].
#' @param y The outcomes: a vector with one for each prediction. Beside a formula or a model, the
#'   data frame.
#' @param method A string: the method's name.
#' @param ... The method's options, by name. An unused one is an error.
#' @param data A data frame, for a formula or a model in `x`, if it is not given as `y`.
#' @param imputation A vector of labels: each row's imputed data set, in long format.
#' @param weights A numeric vector of values from 0 to 1e15, or `NULL` for all 1.
#' @param weight_type A string, `"frequency"` or `"sampling"`, which whole weights need. See the
#'   section on weights in [recalibrate()].
#' @param cluster A vector of labels: rows that share one may err together.
#' @param issued,known Vectors of numbers, dates, times, or text such as `"2024-01-31"`: when each
#'   forecast was made, and the later moment when its outcome became known. Give both or neither.
#' @param covariates A data frame of numbers, flags, factors or text, with a row for each
#'   prediction: the repair may then vary with them, as [local-method] describes. `predict()` needs
#'   them again.
#' @param horizon A number, for a `Surv` outcome: judge or repair the risk of the event by this
#'   time. The diagnostics take several.
#' @param resolution A number, for a `Surv` outcome: the step to which its times were rounded up.
#' @param censored A string, for a `Surv` outcome whose status is a factor: the level that means
#'   censored, or `NA` if none does. See [survival-methods].
#' @param censoring A data frame or a one-sided formula, for a `Surv` outcome at a `horizon`:
#'   further variables that censoring may depend on. `~ 1` gives one Kaplan-Meier curve.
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
#' # A Poisson model of ozone is too sure of itself
#' set.seed(1)
#' rows <- split(na.omit(airquality), sample(rep(1:3, 37)))
#' fit <- recalibrate(glm(Ozone ~ Temp + Wind, poisson, rows[[1]]), rows[[2]])
#' fit
#' quantile(predict(fit, head(rows[[3]], 3)), c(0.05, 0.95))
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
  with_summaries(fit, data)
}

# Shares and sketches read one `sample` and its repair, which are made only if either needs them.
with_summaries <- function(fit, data, sample = thin_rows(data, sketch_size(data)),
                           after = apply_fit(fit, sample)) {
  fit$spec$shares <- fit_shares(fit, data, sample, after)
  fit$sketches <- if (is.null(data$by)) sketch_groups(fit, sample, after) else sketch_fit(fit, data)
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
