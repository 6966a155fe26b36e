# The table of methods. A row is all that the rest of the package knows of a method:
#
#   fit(data, ...)     a model: a plain list. Its arguments after `data` are the user's options
#   apply(model, x)    the recalibrated predictions, in the shape of `x`, NA where `x` is. A method
#                      that takes covariates gets them too, as `covariates`
#   label              the method in a few words
#   coef(model)        a named vector, of the same length for every group
#   describe(model)    lines for print()
#   min_rows           the total weight below which the method refuses to fit
#   needs              any of "forecasts" (bare PITs will not do) and "covariates"
#   takes              any of "points", "covariates", "far outcomes" (one wild row cannot spoil it),
#                      "impossible outcomes", "few rows", and "design" (it honours clusters, dates
#                      and undeclared sampling weights)
#   is_map(model)      is the result a monotone function of one number, a PIT or a score?
#   views              plots of its own, beside the task's
#   fit_views(fit)     more of them, which depend on the fit
#   candidates         a named list of the ways that it enters "auto": see evaluate.R
#   pooling            if groups borrow from the fit to all rows, a list of
#     fit(data, pooled, ...)  for each group, only how it departs from `pooled`: a list, a vector of
#                             numbers, or NULL for not at all
#     attach(model, pooled)   the model that apply() takes. Vectors come as a matrix, with one row,
#                             or one for each row of `x`
#
# A model may hold `candidates`, a data frame that summary() shows.
method_row <- function(fit, apply, label, coef = function(model) numeric(),
                       describe = function(model) character(), min_rows = 0, needs = character(),
                       takes = character(), is_map = function(model) FALSE, views = list(),
                       fit_views = function(fit) list(), candidates = list(), pooling = NULL) {
  list(
    fit = fit, apply = apply, label = label, coef = coef, describe = describe, min_rows = min_rows,
    needs = needs, takes = takes, is_map = is_map, views = views, fit_views = fit_views,
    candidates = candidates, pooling = pooling
  )
}

method_table <- function(task) {
  switch(task,
    distribution = list(
      auto = with_local_candidate(auto_distribution_method(), local_distribution_repair()),
      none = unchanged_method(),
      temperature = temperature_method(),
      isotonic = isotonic_map_method(),
      affine = affine_method(),
      spline = spline_map_method(),
      conformal = conformal_method(),
      emos = emos_method(),
      idr = idr_method(),
      local = local_method(unchanged_method(), local_distribution_repair())
    ),
    binary = with_local_binary(binary_rows()),
    multiclass = multiclass_rows(),
    survival = survival_rows(),
    horizon = horizon_rows()
  )
}

with_local_binary <- function(rows) {
  rows$auto <- with_local_candidate(rows$auto, local_binary_repair())
  c(rows, list(local = local_method(rows$spline, local_binary_repair())))
}

# The row of a method that the user named, with its `name`.
find_method <- function(task, name) {
  methods <- method_table(task)
  with_advice <- function(error) {
    abort(paste(c(conditionMessage(error), find_task(task)$method_advice), collapse = " "))
  }
  name <- tryCatch(check_choice(name, names(methods), "method"), recalibrate_error = with_advice)
  c(methods[[name]], list(name = name))
}

method_candidates <- function(task) {
  do.call(c, unname(lapply(method_table(task), `[[`, "candidates")))
}

# The methods that take `what`, for a message.
methods_taking <- function(task, what) {
  taking <- Filter(function(method) what %in% method$takes, method_table(task))
  show_values(setdiff(names(taking), "none"), 20L)
}

# `rows` holds `x` and perhaps `covariates`.
apply_method <- function(method, model, rows) {
  if (is.null(rows$covariates)) return(method$apply(model, rows$x))
  method$apply(model, rows$x, covariates = rows$covariates)
}
