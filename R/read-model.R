# Fitted models as predictions. A class of model supplies up to three methods; the defaults serve
# whatever as_predictive() knows.

is_model <- function(x) {
  is.object(x) && (is.list(x) || isS4(x)) && !is_other_forecast(x) &&
    !inherits(x, c("data.frame", "predictive", "Matrix", "POSIXlt", "vctrs_vctr", "mids"))
}

# Forecasts of a number, or class probabilities: a column for each class, or from a model of two
# classes perhaps a vector, for the second of its attribute `classes`.
model_predictions <- function(model, rows) UseMethod("model_predictions")

#' @export
model_predictions.default <- function(model, rows) {
  as_predictive(model, rows)
}

# The outcomes `y` of `rows`, the outcome's `name`, and the `columns` that it is made from.
model_outcome <- function(model, rows) UseMethod("model_outcome")

#' @export
model_outcome.default <- function(model, rows) {
  formula_outcome(tryCatch(stats::formula(model), error = function(error) NULL), model, rows)
}

#' @export
model_outcome.recalibration <- function(model, rows) {
  abort(
    "A fit from recalibrate() is not a model. Put its predictions in a column, as in ",
    "`rows$repaired <- predict(fit, rows)`, and give the formula `outcome ~ repaired`."
  )
}

#' @export
model_predictions.recalibration <- model_outcome.recalibration

formula_outcome <- function(formula, model, rows) {
  if (!inherits(formula, "formula") || length(formula) != 3L) {
    abort(
      "The model, ", show_type(model), ", does not say what its outcome is. Name that in a ",
      "formula, as in `outcome ~ model`."
    )
  }
  term <- as_terms(list(formula[[2L]]))
  env <- environment(formula) %||% baseenv()
  # The workspace may hold the training rows' outcomes, so only single numbers may come from there.
  is_constant <- function(name) is.atomic(get0(name, env)) && length(get0(name, env)) == 1L
  absent <- Filter(Negate(is_constant), setdiff(term_columns(term), names(rows)))
  if (length(absent)) abort_no_columns(absent, rows, "For the model's outcome, the data have")
  list(y = term_value(term[[1L]], rows, env), name = names(term), columns = term_columns(term))
}

outcome_formula <- function(name) {
  if (length(name) == 1L) stats::as.formula(call("~", as.name(name), 1), baseenv())
}

# Like read_formula(), for a model or a named list that has some.
read_models <- function(way) {
  x <- if (is_model(way$x)) list(model = way$x) else check_forecast_names(way$x)
  outcomes <- lapply(Filter(is_model, x), model_outcome, way$rows)
  values <- lapply(outcomes, function(outcome) as.vector(outcome$y))
  if (!all(vapply(values, function(y) isTRUE(all.equal(y, values[[1L]])), NA))) {
    names <- unique(vapply(outcomes, `[[`, "", "name"))
    abort(
      "The models have different outcomes, ", show_names(names),
      ", so they cannot be compared. Bring their predictions to one scale, and give those."
    )
  }
  first <- outcomes[[1L]]
  list(x = x, y = first$y, outcome = first$name, taken = first$columns)
}

# One forecast's `x`, and the `event` that it is known to be about.
run_if_model <- function(x, name, rows, y, event) {
  if (!is_model(x)) return(list(x = own_forecasts(x), event = column_event(name, x, y, event)))
  if (is.null(rows)) abort(show_names(name), " is a model, so give its rows as `data`.")
  predicted <- model_predictions(x, rows)
  check_unseen_rows(x, rows, predicted, y)
  made <- list(model = x, classes = !inherits(predicted, "predictive"))
  classes <- attr(predicted, "classes")
  if (!is.null(classes)) {
    made$event <- check_event(event) %||% if (!is.logical(y) && !all(classes == 0:1)) classes[[2L]]
    aliases <- if (all(classes == 0:1)) "FALSE"
    if (isTRUE(made$event %in% c(classes[[1L]], aliases))) made$source <- list(complement = TRUE)
  }
  c(made, list(x = event_chances(predicted, made$source)))
}

event_chances <- function(predicted, source) {
  if (is.null(attr(predicted, "classes"))) return(predicted)
  if (isTRUE(source$complement)) 1 - as.vector(predicted) else as.vector(predicted)
}

# What a model needs to predict in another session: the functions in its formula that came from
# attached packages or the workspace, and for a Cox model the rows of its baseline curves.
self_contained <- function(model) {
  terms <- if (is.list(model)) model[["terms"]]
  if (!inherits(terms, "terms") || is.null(environment(terms))) return(model)
  further <- c(attr(terms, "specials")$strata, attr(terms, "offset"))
  if (inherits(model, "coxph") && length(further) && is.null(model[["model"]])) {
    model$model <- tryCatch(stats::model.frame(model), error = function(error) NULL)
  }
  names <- setdiff(all.names(terms), c(all.vars(terms), names(baseenv()), "offset", "poly"))
  found <- mget(names, environment(terms), "function", list(NULL), inherits = TRUE)
  found <- Filter(Negate(is.null), found)
  if (length(found)) environment(model$terms) <- list2env(found, parent = environment(terms))
  model
}
