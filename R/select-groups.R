# Fitting by group.

# A list of `models`, one for each group or one for all rows; with groups, also the `pooled` model.
fit_groups <- function(data, method, options) {
  grouped <- !is.null(data$by)
  fit_one <- function(rows) {
    rows <- at_effective_size(rows)
    check_enough_rows(total_weight(rows), method, grouped)
    call_with_options(method$fit, rows, options)
  }
  if (!grouped) return(list(models = list(fit_one(data))))
  if (is.null(method$pooling)) {
    models <- map_groups(data, fit_one)
    # Only groups that the fit never saw would use it, so its troubles need not be raised.
    pooled <- try_fit(suppressWarnings(fit_one(data), classes = "recalibrate_warning"))
    return(list(models = models, pooled = pooled))
  }
  pooled <- fit_one(data)
  fit <- function(data, ...) method$pooling$fit(data, pooled, ...)
  list(models = call_with_options(fit, at_effective_size(data, TRUE), options), pooled = pooled)
}

check_enough_rows <- function(n, method, grouped) {
  advice <- "Use more rows, or method \"auto\", which is safe on few."
  if (n < method$min_rows * (1 - 1e-9)) {
    abort(
      "`x` has too few rows: method \"", method$name, "\" needs at least ", method$min_rows,
      ", not ", show_count(signif(n, 3L)), ". ", advice
    )
  }
  if (grouped && n < few_rows && !"few rows" %in% method$takes) {
    warn("`x` has fewer than ", few_rows, " rows, so the fit is mostly noise. ", advice)
  }
}
