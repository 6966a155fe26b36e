# The table of methods. A row is all that the rest of the package knows of a method:
#
#   fit(data, ...)     a model: a plain list
#   options            the names of the user's options, which `fit` takes after `data`
#   apply(model, x)    the recalibrated predictions, in the shape of `x`, NA where `x` is. A method
#                      that takes covariates gets them too, as `covariates`
#   label              the method in a few words
#   coef(model)        a named vector, of the same length for every group
#   se(model)          optional: standard errors like coef(), or NULL if the model holds none
#   describe(model)    lines for print()
#   equation(model)    optional: lines from which a reader can compute a prediction
#   min_rows           the total weight below which the method refuses to fit
#   needs              any of "forecasts" (bare PITs will not do) and "covariates"
#   takes              any of "points", "covariates", "far outcomes" (one wild row cannot spoil it),
#                      "impossible outcomes", "few rows", "any weights" (their kind changes
#                      nothing), "penalty" (even with `shrink = FALSE`), and "design" (it honours
#                      clusters and dates)
#   is_map(model)      is the result a monotone function of one number, a PIT or a score?
#   candidates         a named list of the ways that it enters "auto": see select-evaluate.R
#   pooling            if groups borrow from the fit to all rows, a list of
#     fit(data, pooled, ...)  for each group, only how it departs from `pooled`: a list, a vector of
#                             numbers, or NULL for not at all
#     attach(model, pooled)   the model that apply() takes. Vectors come as a matrix, with one row,
#                             or one for each row of `x`
#
# A model may hold `candidates`, a data frame that summary() shows.
method_row <- function(fit, apply, label, coef = function(model) numeric(),
                       describe = function(model) character(), min_rows = 0, needs = character(),
                       takes = character(), is_map = function(model) FALSE,
                       candidates = list(), pooling = NULL, options = option_names(fit),
                       se = NULL, equation = NULL) {
  list(
    fit = fit, apply = apply, label = label, coef = coef, describe = describe, min_rows = min_rows,
    needs = needs, takes = takes, is_map = is_map, candidates = candidates, pooling = pooling,
    options = options, se = se, equation = equation
  )
}

# A row's `se`, for a model that keeps them in the order of `coef`.
own_errors <- function(coef) {
  function(model) if (!is.null(model[["se"]])) stats::setNames(model$se, names(coef(model)))
}

# The row of a method that the user named, with its `name`.
find_method <- function(task, name) {
  methods <- kind_methods(task)
  with_advice <- function(error) {
    abort(paste(c(conditionMessage(error), kind_traits(task)$method_advice), collapse = " "))
  }
  name <- tryCatch(check_choice(name, names(methods), "method"), recalibrate_error = with_advice)
  c(methods[[name]], list(name = name))
}

method_candidates <- function(task) {
  do.call(c, unname(lapply(kind_methods(task), `[[`, "candidates")))
}

# The methods that take `what`, for a message.
methods_taking <- function(task, what) {
  taking <- Filter(function(method) what %in% method$takes, kind_methods(task))
  show_values(setdiff(names(taking), "none"), 20L)
}

# `rows` holds `x` and perhaps `covariates`.
apply_method <- function(method, model, rows) {
  if (is.null(rows$covariates)) return(method$apply(model, rows$x))
  method$apply(model, rows$x, covariates = rows$covariates)
}
