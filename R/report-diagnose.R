# What the diagnostics share: running a kind's method on each forecast and group.

warn_untested <- function(data) {
  reason <- why_untested(data)
  if (is.null(reason)) return(invisible())
  warn(
    "Not tested, and no intervals or bands: ", reason, ".",
    if (isTRUE(data$repeated)) paste0(" ", dependence_advice)
  )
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
  keys <- names(sets[[1L]]$spec$groups)
  if ("forecast" %in% keys) {
    abort("`by` has a column `forecast`, a name that the result needs. Rename it.")
  }
  stacked <- Map(function(tables, data) stack_groups(tables, data$spec$groups), tables, sets)
  forecasts <- if (!is.null(names(sets))) list(forecast = names(sets))
  structure(
    stack_groups(stacked, forecasts),
    class = c(class, "data.frame"), task = sets[[1L]]$task, groups = keys
  )
}
