# A task is a kind of prediction. The task "binary" is described by the function binary_task(),
# whose list supplies what the shared code cannot know:
#
#   title                    what is predicted, for print()
#   arguments                those of `task_arguments` that it reads
#   read(x, y, about)        a list of `x`, `y` and `spec`, checked, with missing values left in
#   prepare(data)            `data` made ready, once missing and weightless rows are gone
#   prepare_scores(data)     optional: in place of prepare(), if the scoring rules need less
#   prepare_fit(data, method)  `data` made ready for a row of the method table; raises what
#                            recalibrate() objects to and the diagnostics accept
#   check_independence(data) optional: warns if rows err together in ways that `data` does not say
#   align(sets)              optional: the rows of forecasts that are compared, made comparable
#   method_advice            optional: a sentence for the error about an unknown method
#   keys(x)                  a number for each prediction, equal for equal ones; or NULL
#   residual_variance(data)  each row's squared residual about the mean, up to a factor; or 1
#   describe(spec)           lines for print()
#   read_new(newdata, spec)  `newdata` in the shape of `data$x`
#   deliver(x, newdata, spec)  a method's output in the shape of `newdata`
#   find_columns(spec, data)   the ways that a data frame might hold predictions, as logical masks
#   calibrated_columns(calibrated, spec)  predict()'s result as the columns that augment() adds
#   table_input(x)           optional: numbers as the input of a map, for recalibration_table()
#   sketch(data, after)      what summaries and plots need of the rows: see fit-sketch.R
#   sketch_curves(sketch)    the calibration curves `before` and `after`, as data frames
#   views(fit)               a named list of functions `(view, ...)` that each draw one panel
#   error(data, ...)         one number
#   curve(data, ...)         a list of columns, with `predicted`, `observed`, `lower` and `upper`
#   curve_style              how that curve is drawn: see plot-layout.R
#   report(data, ...)        a row of calibration_report(): see report-rows.R
#
# Its scoring rules are listed by binary_rules(): see score.R.
# The arguments of error(), curve() and report() after `data` are the user's options.

# `about$method` is the method that the user named, if any.
task_name <- function(x, y, about) {
  if (missing(x)) abort("`x` is missing: give the predictions.")
  x <- drop_to_vector(x)
  if (!is.null(about$horizon)) return("horizon")
  if (inherits(drop_to_vector(y), "Surv")) return("survival")
  if (inherits(x, c("predictive", "pit_values"))) return("distribution")
  check_not_regression(x, y)
  columns <- NCOL(drop_label_column(plain_shape(x, "x", lone_class(y))))
  if (columns > 2L || (columns == 2L && needs_both_columns(about))) "multiclass" else "binary"
}

# With an `event`, two columns are a binary classifier, unless the method has no binary form.
needs_both_columns <- function(about) {
  if (is.null(about$event)) return(TRUE)
  only_columns <- setdiff(names(method_table("multiclass")), names(method_table("binary")))
  is.character(about$method) && any(about$method %in% only_columns)
}

find_task <- function(name) {
  get(paste0(name, "_task"), topenv(), inherits = FALSE)()
}

# Plain numbers mean a classifier, so a model or its point predictions would get a puzzling error.
check_not_regression <- function(x, y) {
  if (is.list(x) && !is.object(x)) {
    abort(
      "`x` must be one set of predictions, not a list. Take one element at a time, or join pieces ",
      "with `c()`. Only `calibration_report()`, `calibration_curve()` and `calibration_scan()` ",
      "compare a list of them."
    )
  }
  if (is.list(x) && !is.data.frame(x)) {
    abort(
      "`x` must be predictions, not ", show_type(x), ". For a fitted model, use ",
      "`as_predictive(model, newdata)`, or for a classifier its predicted probabilities."
    )
  }
  if (is.numeric(y) && length(unique(y[seq_len(min(length(y), 200L))])) > NCOL(x) + 10L) {
    abort(
      "`y` holds quantities, not classes, but plain numbers in `x` mean a classifier. Make ",
      "forecasts with `as_predictive()` or `predictive()`; for predictions with no spread, ",
      "`predictive(\"point\", location = x)`."
    )
  }
}

one_calibrated_column <- function(calibrated, spec) {
  list(.calibrated = unname(calibrated))
}
