# The table of methods. A row holds:
#
#   fit(data, ...)       a model: a plain list. Its arguments after `data` are the user's options
#   apply(model, x)      the recalibrated predictions, in the shape of `x`, NA where `x` is
#   label                the method in a few words
#   coef(model)          a named vector, of the same length for every group
#   describe(model)      lines for print()
#   min_rows             the total weight below which the method refuses to fit
#   fit_group(data, pooled, ...)  if present, fits a group with help from the pooled model, or
#                        returns NULL to use that model as it is
#
# A model may hold `candidates`, a data frame that summary() shows.
method_row <- function(fit, apply, label, coef = function(model) numeric(),
                       describe = function(model) character(), min_rows = 0, fit_group = NULL) {
  list(
    fit = fit, apply = apply, label = label, coef = coef, describe = describe,
    min_rows = min_rows, fit_group = fit_group
  )
}

method_table <- function(task) {
  none <- method_row(function(data) list(), function(model, x) x, "no change")
  switch(task,
    distribution = list(
      auto = auto_distribution_method(),
      none = none,
      temperature = temperature_method(),
      isotonic = isotonic_map_method(),
      affine = affine_method(),
      spline = spline_map_method(),
      conformal = conformal_method(),
      emos = emos_method(),
      idr = idr_method()
    ),

    binary = binary_rows(),
    multiclass = multiclass_rows()
  )
}
