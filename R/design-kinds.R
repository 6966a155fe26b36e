# What a kind of prediction supplies, as S3 methods. Shared code does all the inference, and never
# tests a kind's name. That name is the field `task` of the rows (see design-rows.R) and of a fit.
# A default method does nothing, or refuses by the kind's title.

as_kind <- function(x) {
  `class<-`(list(), if (is.list(x)) x$task else x)
}

# The name of the kind. An outcome with a class of its own decides; otherwise the prediction does.
find_kind <- function(x, y, about) {
  if (missing(x)) abort("`x` is missing: give the predictions.")
  kind_of_outcome(drop_to_vector(y), drop_to_vector(x), about)
}

kind_of_outcome <- function(y, x, about) UseMethod("kind_of_outcome")

#' @export
kind_of_outcome.default <- function(y, x, about) kind_of_prediction(x, y, about)

kind_of_prediction <- function(x, y, about) UseMethod("kind_of_prediction")

# A list of
#
#   title          what is predicted
#   subject        the same in a report's heading, and perhaps what to call an unnamed event
#   estimators     a clause that names how a report's measures were estimated
#   arguments      those of `kind_arguments` that it reads
#   options        for each of `error`, `curve`, `report` and `timeline`, the user's options
#   curve_style    how its curve is drawn: see plot-curve.R
#   views          the name of the plots of its fits: see plot-fit.R
#   method_advice  optional: a sentence for the error about an unknown method
#   missing_advice optional: a sentence for the error about missing outcomes
#   scan_note      optional: what to print below a scan
#   table_input    optional: turns numbers into the input of a map, for recalibration_table()
kind_traits <- function(kind) UseMethod("kind_traits", as_kind(kind))

refuse_kind <- function(kind, what, advice = NULL) {
  abort(what, " is not for ", kind_traits(kind)$title, ".", if (!is.null(advice)) " ", advice)
}

# Reading ----

# A list of `x`, `y`, `spec` and any fields of its own, checked, with missing values left in.
kind_read <- function(kind, x, y, about) UseMethod("kind_read", as_kind(kind))

# The rows of forecasts that are compared, made comparable.
kind_align <- function(sets) UseMethod("kind_align", as_kind(sets[[1L]]))

#' @export
kind_align.default <- function(sets) sets

# `data` made ready, once missing and weightless rows are gone. Scoring rules may need less.
kind_prepare <- function(data, scoring = FALSE) UseMethod("kind_prepare", as_kind(data))

#' @export
kind_prepare.default <- function(data, scoring = FALSE) data

# Each row's squared residual about the mean, up to a factor.
kind_residual_variance <- function(data) UseMethod("kind_residual_variance", as_kind(data))

#' @export
kind_residual_variance.default <- function(data) 1

# A matrix with a row for each row, whose columns show errors of level and of spread. How these go
# together through time says how much evidence the rows hold. A column named `proxy` only hints at
# that, so it must show more.
kind_residuals <- function(data) UseMethod("kind_residuals", as_kind(data))

#' @export
kind_residuals.default <- function(data) NULL

# A list of the parts of the outcome, by any of which a table may have been sorted.
kind_outcome_parts <- function(data) UseMethod("kind_outcome_parts", as_kind(data))

#' @export
kind_outcome_parts.default <- function(data) list(data$y)

# A number for each row that orders the predictions.
kind_centres <- function(data) UseMethod("kind_centres", as_kind(data))

#' @export
kind_centres.default <- function(data) {
  if (inherits(data$x, "predictive")) return(over_forecasts(data$x, form_quantile, 0))
  if (is.matrix(data$x)) data$x[, 1L] else as.double(unclass(data$x))
}

# Repairing ----

# The table of methods: a named list of method_row()s.
kind_methods <- function(kind) UseMethod("kind_methods", as_kind(kind))

#' @export
kind_methods.default <- function(kind) refuse_kind(kind, "`recalibrate()`")

# `data` made ready for `method`. Raises what a fit objects to and the diagnostics accept.
kind_prepare_fit <- function(data, method) UseMethod("kind_prepare_fit", as_kind(data))

#' @export
kind_prepare_fit.default <- function(data, method) data

# `data` as a sample from a population with this event rate.
kind_at_prevalence <- function(data, prevalence) UseMethod("kind_at_prevalence", as_kind(data))

#' @export
kind_at_prevalence.default <- function(data, prevalence) {
  refuse_kind(data, "`prevalence`", "Give sampling `weights` instead.")
}

# What summaries and plots need of the rows, before and `after` a repair: see select-sketch.R.
kind_sketch <- function(data, after) UseMethod("kind_sketch", as_kind(data))

# The calibration curves `before` and `after`, as data frames, from one group's sketch.
kind_sketch_curves <- function(fit, sketch) UseMethod("kind_sketch_curves", as_kind(fit))

# Lines that print() shows about `fit$spec`.
kind_describe <- function(fit) UseMethod("kind_describe", as_kind(fit))

#' @export
kind_describe.default <- function(fit) character()

# `newdata` in the shape of `data$x`.
kind_read_new <- function(fit, newdata) UseMethod("kind_read_new", as_kind(fit))

# A method's output `x`, in the shape of `newdata`.
kind_deliver <- function(fit, x, newdata) UseMethod("kind_deliver", as_kind(fit))

#' @export
kind_deliver.default <- function(fit, x, newdata) `names<-`(x, names(drop_to_vector(newdata)))

# The ways in which a data frame might hold the predictions, as logical masks of its columns.
kind_find_columns <- function(fit, table) UseMethod("kind_find_columns", as_kind(fit))

#' @export
kind_find_columns.default <- function(fit, table) list(names(table) == ".pred")

# predict()'s result as the columns that augment() adds.
kind_added_columns <- function(fit, calibrated) UseMethod("kind_added_columns", as_kind(fit))

#' @export
kind_added_columns.default <- function(fit, calibrated) list(.calibrated = unname(calibrated))

# A classifier's predictions `x` as a matrix with a named column for each class; otherwise NULL.
kind_chances <- function(fit, x) UseMethod("kind_chances", as_kind(fit))

#' @export
kind_chances.default <- function(fit, x) NULL

# The reverse.
kind_from_chances <- function(fit, chances) UseMethod("kind_from_chances", as_kind(fit))

# The column of kind_chances() for each row's outcome.
kind_classes <- function(data) UseMethod("kind_classes", as_kind(data))

#' @export
kind_classes.default <- function(data) NULL

# `data$x`, repaired through time.
kind_online <- function(data, track) UseMethod("kind_online", as_kind(data))

#' @export
kind_online.default <- function(data, track) {
  refuse_kind(data, "`recalibrate_online()`", "Use `recalibrate()`.")
}

# How several forecasts are pooled: see select-pool.R.
kind_pooling <- function(kind) UseMethod("kind_pooling", as_kind(kind))

#' @export
kind_pooling.default <- function(kind) {
  refuse_kind(kind, "Pooling a list", "Give a `horizon`, or use `predictive_pool()`.")
}

# Judging ----

# The scoring rules: a named list of functions that give each row of `data` a loss. Their further
# arguments are the user's options.
kind_rules <- function(kind) UseMethod("kind_rules", as_kind(kind))

#' @export
kind_rules.default <- function(kind) refuse_kind(kind, "`proper_score()`")

# One number, for calibration_error().
kind_error <- function(data, ...) UseMethod("kind_error", as_kind(data))

#' @export
kind_error.default <- function(data, ...) refuse_kind(data, "`calibration_error()`")

# A list of columns, with `predicted`, `observed`, `lower` and `upper`.
kind_curve <- function(data, ...) UseMethod("kind_curve", as_kind(data))

#' @export
kind_curve.default <- function(data, ...) refuse_kind(data, "`calibration_curve()`")

# A row of calibration_report(): see report-rows.R.
kind_report <- function(data, ...) UseMethod("kind_report", as_kind(data))

# For measures that are no mean of losses, and are compared in pairs: a named list of values for
# each row, whose mean is the measure and whose spread gives its standard error.
kind_paired <- function(data, ...) UseMethod("kind_paired", as_kind(data))

#' @export
kind_paired.default <- function(data, ...) list()

# Each row's `residuals` in the forecasts' level, and its `information`. If their ratio in a cluster
# estimates a measure, its `name`.
kind_level <- function(data) UseMethod("kind_level", as_kind(data))

#' @export
kind_level.default <- function(data) {
  list(residuals = kind_residuals(data)[, 1L], information = 1)
}

# For the curve through time, a named list of measures: each row's `observed` share, and its
# `predicted` chance.
kind_timeline <- function(data, ...) UseMethod("kind_timeline", as_kind(data))

#' @export
kind_timeline.default <- function(data, ...) refuse_kind(data, "`type = \"time\"`", "Leave it out.")

# For the anytime-valid test, a list of PITs (`z` and `upper`), of which each row's least likelihood
# ratio has a mean of at most 1 if the forecasts are calibrated; or NULL.
kind_anytime <- function(data) UseMethod("kind_anytime", as_kind(data))

#' @export
kind_anytime.default <- function(data) NULL

# What calibration_scan() sums over groups of rows: see infer-scan.R.
kind_scan <- function(data) UseMethod("kind_scan", as_kind(data))

#' @export
kind_scan.default <- function(data) {
  refuse_kind(
    data, "`calibration_scan()`",
    "Scan one class or event against the rest, or give ranges of a covariate as `by`."
  )
}
