# A task is a kind of prediction. It supplies what the shared code cannot know:
#
#   title                    what is predicted, for print()
#   read(x, y, event, input) a list of `x`, `y` and `spec`, checked, with missing values left in
#   prepare(data)            `data` made ready, once missing and weightless rows are gone
#   check_fit_data(data, method)  raises what recalibrate() objects to and the diagnostics accept
#   describe(spec)           lines for print()
#   read_new(newdata, spec)  `newdata` in the shape of `data$x`
#   deliver(x, newdata, spec) a method's output in the shape of `newdata`
#   sketch(data, after)      a summary of fixed size: `error` (before, after) and what plots need
#   sketch_curves(sketch)    the calibration curves `before` and `after`, as data frames
#   views(fit)               a named list of functions `(view, ...)` that each draw one panel
#   error(data, ...)         one number
#   curve(data, ...)         a list of columns, with `predicted`, `observed`, `lower` and `upper`
#   curve_style              a list: `xlab`, `ylab` and `draw(rows, colour, baseline, series)`
#   report(data, ...)        a list: `row`, the report's columns; `losses`, each score by row;
#                            `norm`, the norm of its `error`
#
# The arguments of error(), curve() and report() after `data` are the user's options.

task_name <- function(x) {
  if (missing(x)) abort("`x` is missing: give the predictions.")
  x <- drop_to_vector(x)
  if (inherits(x, c("predictive", "pit_values"))) return("distribution")
  if (length(dim(x)) == 2L && ncol(x) > 1L) "multiclass" else "binary"
}

find_task <- function(name) {
  switch(name,
    distribution = distribution_task(),
    binary = binary_task(),
    multiclass = multiclass_task()
  )
}
