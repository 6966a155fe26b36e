# Class probabilities, and point predictions, from models that have no predictive distribution.

# `predict(rows)` for the rows that have all of the model's predictors, and NA for the others.
predict_complete <- function(rows, terms, predict, offset = NULL, frame = NULL) {
  check_predictors(rows, terms, offset, frame)
  used <- intersect(c(all.vars(stats::delete.response(terms)), all.vars(offset)), names(rows))
  predict_rows(rows, used, predict)
}

predict_rows <- function(rows, used, predict) {
  complete <- which(!missing_rows(rows[used]))
  if (!length(complete)) {
    abort(
      "No row of the data has all of the model's predictors, ", show_names(used), ".",
      class = "recalibrate_no_rows"
    )
  }
  some <- slice(rows, complete)
  predicted <- check_predicted_rows(with_model_errors(predict(some)), some)
  predicted <- if (length(dim(predicted)) == 2L) as.matrix(predicted) else as.vector(predicted)
  if (is.matrix(predicted)) rownames(predicted) <- NULL
  combine_rows(list(predicted), list(complete), nrow(rows))
}

is_binomial <- function(model) {
  stats::family(model)$family %in% c("binomial", "quasibinomial")
}

# The chance of the second class. The training rows say which that is: new ones may order their
# levels in another way.
binomial_chances <- function(chances, outcome) {
  if (NCOL(outcome) > 1L || nlevels(outcome) > 2L) {
    abort(
      "The model's outcome is ",
      if (is.factor(outcome)) "a factor of over two levels" else "counts",
      ". Give its probabilities, with a row for each case or with counts as `weights`, and an ",
      "outcome of two classes."
    )
  }
  structure(chances, classes = levels(outcome) %||% c("0", "1"))
}

#' @export
model_predictions.glm <- function(model, rows) {
  if (!is_binomial(model)) return(as_predictive(model, rows))
  if (inherits(model, "gam")) need_package("mgcv") else check_own_class(model, "glm")
  frame <- model[["model"]]
  if (is.null(frame) && attr(model$terms, "dataClasses")[[1L]] %in% c("factor", "ordered")) {
    frame <- with_model_errors(stats::model.frame(model))
  }
  predict <- function(rows) stats::predict(model, rows, type = "response")
  offset <- if (!inherits(model, "gam")) model$call[["offset"]]
  binomial_chances(predict_complete(rows, model$terms, predict, offset, frame), frame[[1L]])
}

#' @export
model_predictions.merMod <- function(model, rows) {
  need_package("lme4")
  mixed_predictions(model, rows)
}

#' @export
model_predictions.glmmTMB <- function(model, rows) {
  need_package("glmmTMB")
  mixed_predictions(model, rows)
}

mixed_predictions <- function(model, rows) {
  if (!is_binomial(model)) return(as_predictive(model, rows))
  frame <- stats::model.frame(model)
  predict <- function(rows) stats::predict(model, rows, type = "response", allow.new.levels = TRUE)
  binomial_chances(predict_complete(rows, stats::terms(frame), predict), frame[[1L]])
}

#' @export
model_predictions.multinom <- function(model, rows) {
  need_package("nnet")
  level_chances(model, rows)
}

#' @export
model_predictions.polr <- function(model, rows) {
  need_package("MASS")
  level_chances(model, rows)
}

# predict() gives a vector for one row, and for two classes.
level_chances <- function(model, rows) {
  classes <- model$lev %||% model$lab
  chances <- predict_complete(rows, model$terms, function(rows) {
    p <- stats::predict(model, rows, type = "probs")
    if (length(p) == nrow(rows)) p else matrix(p, nrow(rows), dimnames = list(NULL, classes))
  })
  if (is.matrix(chances)) chances else structure(chances, classes = classes)
}

#' @export
model_predictions.ranger <- function(model, rows) {
  need_package("ranger")
  regression <- identical(model$treetype, "Regression")
  if (identical(model$treetype, "Classification")) {
    abort("The forest predicts classes without probabilities. Grow it with `probability = TRUE`.")
  }
  if (identical(model$treetype, "Survival") || !is.null(model$random.node.values)) {
    return(as_predictive(model, rows))
  }
  rows <- forest_predictors(model, rows)
  predicted <- predict_rows(rows, names(rows), function(rows) {
    keeping_seed(stats::predict(model, data = rows))$predictions
  })
  if (regression) return(point_forecasts(predicted))
  # An outcome that is no factor leaves the columns unnamed, in the order of their first rows.
  colnames(predicted) <- colnames(predicted) %||% label_text(model$forest$class.values)
  if (is.null(model$forest$levels)) predicted[, order(model$forest$class.values)] else predicted
}

# A forest keeps its formula only as it was written in the call.
#' @export
model_outcome.ranger <- function(model, rows) {
  need_package("ranger")
  call <- tryCatch(match.call(ranger::ranger, model$call), error = function(error) NULL)
  formula <- if (is_call_to(call$formula, "~")) {
    stats::as.formula(call$formula, list2env(list(Surv = survival_outcome), parent = globalenv()))
  } else if (is.null(model[["status.variable.name"]]) && model$treetype != "Survival") {
    name <- model[["dependent.variable.name"]] %||% call$dependent.variable.name
    if (is.character(name)) outcome_formula(name)
  }
  formula_outcome(formula, model, rows)
}

survival_outcome <- function(...) {
  survival::Surv(...)
}

#' @export
model_outcome.survfit <- function(model, rows) {
  code <- model$call$formula
  env <- list2env(list(Surv = survival_outcome), parent = globalenv())
  formula_outcome(if (is_call_to(code, "~")) stats::as.formula(code, env), model, rows)
}

#' @export
model_predictions.train <- function(model, rows) {
  need_package("caret")
  classes <- identical(model$modelType, "Classification")
  predict <- function(rows) stats::predict(model, rows, type = if (classes) "prob" else "raw")
  # A formula drops incomplete rows in silence, while a recipe may fill them in.
  predicted <- if (is.null(model[["terms"]])) {
    predict_rows(rows, character(), predict)
  } else {
    predict_complete(rows, model$terms, predict)
  }
  if (classes) predicted else point_forecasts(predicted)
}

#' @export
model_outcome.train <- function(model, rows) {
  roles <- model[["recipe"]]$var_info
  formula <- model[["terms"]] %||% outcome_formula(roles$variable[roles$role %in% "outcome"])
  formula_outcome(formula, model, rows)
}
