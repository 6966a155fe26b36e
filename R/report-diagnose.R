# What the three diagnostics share: named lists of forecasts, groups and options.

is_forecast_list <- function(x) {
  is.list(x) && !is.object(x)
}

# A list of `data`, one for each forecast in `x`, all on the same rows. It has names if `x` is a
# list of forecasts.
read_forecasts <- function(x, y, about, na.rm) {
  if (missing(x)) abort("`x` is missing: give the predictions.")
  forecasts <- if (is_forecast_list(x)) check_forecast_names(x) else list(x)
  sets <- once_each(lapply(forecasts, read_rows, y, about))
  if (length(unique(lapply(sets, `[[`, "task"))) > 1L) {
    abort("`x` mixes kinds of prediction. Compare distributions and classifiers separately.")
  }
  if (length(unique(lapply(sets, function(data) NROW(data$x)))) > 1L) {
    abort("The forecasts in `x` must have the same length, so that they are judged alike.")
  }
  sets <- kind_align(sets)
  once_each(lapply(sets, keep_rows, usable_rows(sets, na.rm)))
}

# `sets` with the dependence that their rows show. Forecasts that are compared share their rows, so
# what one of them shows holds for all.
with_shown_dependence <- function(sets) {
  check_weight_type(sets[[1L]])
  for (data in sets) {
    shown <- setdiff_named(with_undeclared(data), data)
    if (length(shown)) break
  }
  warn_undeclared(shown)
  lapply(sets, c, shown)
}

warn_untested <- function(data) {
  reason <- why_untested(data)
  if (is.null(reason)) return(invisible())
  warn(
    "Not tested, and no intervals or bands: ", reason, ".",
    if (isTRUE(data$repeated)) paste0(" ", dependence_advice)
  )
}

check_forecast_names <- function(x) {
  names <- names(x)
  if (!length(x) || is.null(names) || any(is.na(names) | names == "" | duplicated(names))) {
    abort("A list in `x` needs a distinct name for each forecast: `list(raw = , fixed = )`.")
  }
  x
}

# For each forecast, for each group: the result of the kind's method for `job`. A report also has
# the rows that it was made from, as `data`.
diagnose <- function(sets, job, options) {
  fn <- list(error = kind_error, curve = kind_curve, report = kind_report)[[job]]
  check_options(options, kind_traits(sets[[1L]])$options[[job]])
  if (job != "error") sets <- with_shown_dependence(sets)
  once_each(lapply(sets, map_groups, function(data) {
    if (job == "error") return(call_with_options(fn, data, options))
    data <- with_memory(data)
    warn_untested(data)
    c(call_with_options(fn, data, options), if (job == "report") list(data = data))
  }))
}

# One data frame from a table for each forecast and group.
stack_diagnoses <- function(tables, sets, class) {
  groups <- sets[[1L]]$spec$groups
  stacked <- lapply(tables, stack_groups, groups)
  if ("forecast" %in% names(groups)) {
    abort("`by` has a column `forecast`, a name that the result needs. Rename it.")
  }
  forecasts <- if (!is.null(names(sets))) list(forecast = names(sets))
  structure(
    stack_groups(stacked, forecasts),
    class = c(class, "data.frame"), task = sets[[1L]]$task, groups = names(groups)
  )
}
