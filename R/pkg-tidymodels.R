# What tidymodels makes: tables of predictions, tuning results, parsnip's fits and workflows.

is_pred_column <- function(names) {
  names == ".pred" | startsWith(names, ".pred_")
}

# Predictions beside other columns, as from collect_predictions() and augment().
is_tidy_predictions <- function(x) {
  if (!is.data.frame(x) || is.null(names(x))) return(FALSE)
  predicted <- is_pred_column(names(x))
  any(predicted) && !all(predicted)
}

# The columns that hold a table's one forecast.
pred_columns <- function(rows) {
  names <- names(rows)[is_pred_column(names(rows))]
  whole <- intersect(c(".pred_quantile", ".pred"), names)
  if (length(whole)) return(whole[[1L]])
  chances <- Filter(function(name) is.numeric(rows[[name]]), names)
  if (length(names) && !length(chances)) check_not_classes(rows[[names[[1L]]]], names[[1L]])
  chances
}

# A table of predictions as `x`. Its outcome is named by `y`, or is the one column that can be it.
tidy_way <- function(x, frame, has_y, caller) {
  code <- substitute(y, frame)
  if (has_y && !(is.name(code) && as.character(code) %in% names(x))) {
    y <- second_argument(x, frame)
    if (needs_rows(y)) return(way_with_rows(y, x, caller))
    named <- is.character(y) && length(y) == 1L && y %in% names(x)
    code <- if (named) as.name(y) else quote(.outcome)
    if (!named) check_same_rows(NROW(y), nrow(x), "y")
    if (!named) x$.outcome <- y
  }
  if (!has_y) code <- as.name(attr(x, "outcome") %||% tidy_outcome(x))
  way_with_rows(stats::as.formula(call("~", code, quote(.)), caller), x, caller)
}

tidy_outcome <- function(rows) {
  predicted <- pred_columns(rows)
  others <- rows[!is_pred_column(names(rows)) & !grepl("^([.]|id[0-9]*$)", names(rows))]
  suits <- if (length(predicted) > 1L) {
    function(x) is.factor(x) && setequal(paste0(".pred_", levels(x)), predicted)
  } else {
    function(x) is.numeric(x) && (inherits(x, "Surv") || !is_tuned(x, rows[[".config"]]))
  }
  names <- names(Filter(suits, others))
  if (length(names) != 1L) {
    abort(
      "Cannot tell which column is the outcome",
      if (length(names)) paste0(": it may be ", show_values(names)), ". Name it: `outcome ~ .`."
    )
  }
  names
}

# A tuning parameter has one value in each configuration.
is_tuned <- function(x, config) {
  !is.null(config) && length(unique(paste(x, config))) == length(unique(config))
}

#' @export
as_rows.tune_results <- function(x) {
  need_package("tune")
  if (!".predictions" %in% names(x)) {
    abort("The results hold no predictions. Run them again with `save_pred = TRUE` in `control`.")
  }
  structure(getExportedValue("tune", "collect_predictions")(x), outcome = attr(x, "outcomes"))
}

# A row that resampling predicted several times is one case.
with_resampling <- function(given, rows) {
  if (!is_tidy_predictions(rows)) return(given)
  configs <- unique(rows[[".config"]])
  if (length(configs) > 1L && !".config" %in% names(given$about[["by"]])) {
    abort(
      "The predictions mix ", count_of(length(configs), "model"), ", which `.config` tells apart. ",
      "Keep one, as with `collect_predictions(results, parameters = select_best(results))`, or ",
      "compare them with `by = .config`."
    )
  }
  cases <- rows[intersect(c(".row", ".config"), names(rows))]
  if (".row" %in% names(cases) && anyDuplicated(group_names(cases))) {
    given$about$cluster <- given$about[["cluster"]] %||% cases$.row
  }
  given
}

# The event that a column such as `.pred_yes` is about, if the user named none.
column_event <- function(name, x, y, event) {
  if (!is.null(event) || NCOL(x) > 1L || !startsWith(name, ".pred_")) return(NULL)
  if (is.factor(y) || is.character(y)) intersect(substring(name, 7L), c(levels(y), y))
}

# The `.pred` of a censored model: a table of survival chances for each row.
is_nested_survival <- function(x) {
  is.list(x) && !is.data.frame(x) && length(x) > 0L && is.data.frame(x[[1L]]) &&
    all(c(".eval_time", ".pred_survival") %in% names(x[[1L]]))
}

nested_survival_forecasts <- function(x) {
  times <- x[[1L]]$.eval_time
  if (!all(vapply(x, function(row) identical(row[[".eval_time"]], times), NA))) {
    abort("The rows of `.pred` have different `.eval_time`s. Predict them all at the same times.")
  }
  predictive_survival(do.call(rbind, lapply(x, `[[`, ".pred_survival")), times)
}

#' @export
as_predictive.data.frame <- function(x, ...) {
  column <- if (any(is_pred_column(names(x)))) pred_columns(x)
  if (length(column) != 1L) abort_other_class(x)
  if (is.list(x[[column]])) as_predictive(x[[column]], ...) else point_forecasts(x[[column]])
}

#' @export
as_predictive.quantile_pred <- function(x, ...) {
  need_package("hardhat")
  predictive_quantiles(as.matrix(x), attr(x, "quantile_levels"), ...)
}

#' @export
as_predictive.model_fit <- function(x, newdata, ...) {
  if (x$spec$mode == "classification") abort_other_class(x)
  need_package("parsnip")
  check_newdata(newdata)
  engine <- class(x$fit)[[1L]]
  states_spread <- engine %in% c("lm", "glm", "negbin", "gam", "survreg", "coxph") ||
    (engine == "ranger" && !is.null(x$fit$random.node.values))
  if (states_spread) return(as_predictive(x$fit, as.data.frame(newdata), ...))
  if (x$spec$mode == "censored regression") {
    abort("Give `predict(x, newdata, type = \"survival\", eval_time = )` in place of the model.")
  }
  as_predictive(with_model_errors(stats::predict(x, newdata)), ...)
}

#' @export
as_predictive.workflow <- function(x, newdata, ...) {
  check_newdata(newdata)
  if (is_classifier(x)) abort_other_class(x)
  predictors <- forge_rows(x, newdata)$predictors
  if (!length(x$post$actions)) return(as_predictive(x$fit$fit, predictors, ...))
  as_predictive(with_model_errors(stats::predict(x, newdata)), ...)
}

# The rows after the workflow's formula or recipe.
forge_rows <- function(workflow, rows, outcomes = FALSE) {
  need_package("workflows")
  if (!isTRUE(workflow$trained)) {
    abort("The workflow has not been fitted. Call `fit()` on it first.")
  }
  with_model_errors(hardhat::forge(rows, workflow$pre$mold$blueprint, outcomes = outcomes))
}

#' @export
model_predictions.model_fit <- function(model, rows) {
  if (!is_classifier(model)) return(as_predictive(model, rows))
  need_package(if (inherits(model, "workflow")) "workflows" else "parsnip")
  as.matrix(check_predicted_rows(with_model_errors(stats::predict(model, rows, "prob")), rows))
}

#' @export
model_predictions.workflow <- model_predictions.model_fit

#' @export
model_outcome.model_fit <- function(model, rows) {
  formula_outcome(outcome_formula(model$preproc$y_var), model, rows)
}

#' @export
model_outcome.workflow <- function(model, rows) {
  outcomes <- forge_rows(model, rows, TRUE)$outcomes
  if (length(outcomes) != 1L) abort("The workflow must have one outcome.")
  columns <- names(model$pre$mold$blueprint$ptypes$outcomes)
  list(y = outcomes[[1L]], name = names(outcomes), columns = columns)
}

#' @export
training_rows.workflow <- function(model, rows, predicted) {
  mold <- model$pre$mold
  shared_inputs(mold$predictors, forge_rows(model, rows)$predictors, mold$outcomes[[1L]])
}

tidy_types <- c("prob", "class", "numeric", "pred_int", "quantile")

# predict()'s result as tidymodels' columns. `chances` has a named column for each class, if the
# result is a classifier's.
tidy_columns <- function(result, chances, type, level, quantile_levels) {
  suited <- if (inherits(result, "predictive")) tidy_types[3:5] else if (!is.null(chances)) {
    tidy_types[1:2]
  }
  if (!length(suited)) abort("`type` is for classes and for forecasts of a number. Leave it out.")
  classes <- colnames(chances)
  plain_tibble(switch(check_choice(type, suited, "type"),
    prob = stats::setNames(as.data.frame(unname(chances)), paste0(".pred_", classes)),
    class = list(.pred_class = factor(classes[max.col(chances, "first")], classes)),
    numeric = list(.pred = unname(mean(result))),
    pred_int = {
      ends <- unname(stats::confint(result, level = level))
      list(.pred_lower = ends[, 1L], .pred_upper = ends[, 2L])
    },
    quantile = list(.pred_quantile = as_quantile_pred(result, quantile_levels))
  ))
}

as_quantile_pred <- function(x, levels) {
  need_package("hardhat")
  if (!"quantile_pred" %in% getNamespaceExports("hardhat")) {
    abort("`type = \"quantile\"` needs hardhat 1.4.1 or later. Update it, or use `quantile()`.")
  }
  levels <- sort(check_levels(levels, "quantile_levels"))
  getExportedValue("hardhat", "quantile_pred")(unname(quantile.predictive(x, levels)), levels)
}
