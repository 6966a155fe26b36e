# The fit: a plain list with a format number, and a checksum of its contents.

# Raise this, and migrate in fit-migrate.R and forecast_blocks(), when a stored field changes.
storage_format <- 2L

# `models` has an entry for each group, or one for all rows: see `pooling` in methods.R.
fit_fields <- c("format", "task", "method", "spec", "groups", "models", "pooled", "n", "sketches")

# Saved fits and forecasts call their checksum `seal`.
new_fit <- function(fit) {
  fit$format <- storage_format
  fit <- lapply(stats::setNames(nm = fit_fields), function(field) fit[[field]])
  structure(c(fit, seal = fingerprint(fit)), class = "recalibration")
}

# A whole number below 2^48 that depends on the values and shape of nested lists. It is the same on
# every platform, and ignores the last digits of doubles, so saving as text keeps it.
fingerprint <- function(x) {
  .Call(ffi_fingerprint, x)
}

check_format <- function(format, arg) {
  if (is_number(format) && format > storage_format) {
    abort(
      "`", arg, "` was saved in format ", format, " by a newer version of recalibrate; ",
      "this one reads format ", storage_format, ". Update the package."
    )
  }
}

# The fit in the current format. Its checksum stands in for a validator for each kind of model.
check_fit <- function(fit, arg = "object") {
  if (missing(fit) || !inherits(fit, "recalibration") || !is.list(fit)) {
    abort("`", arg, "` must be a fit from `recalibrate()`.")
  }
  fit <- unclass(fit)
  check_format(fit[["format"]], arg)
  if (!identical(fit[["seal"]], fingerprint(fit[fit_fields]))) {
    abort("`", arg, "` has been changed or damaged since `recalibrate()` made it. Fit it again.")
  }
  if (fit$format == 1L) migrate_format_1(fit) else fit
}

fit_method <- function(fit) {
  method_table(fit$task)[[fit$method]] %||% abort_unknown(fit$method)
}

abort_unknown <- function(name) {
  abort("The fit uses ", show_values(name), ", which this version lacks. Update the package.")
}

attach_pooled <- function(model, pooled, method) {
  if (is.null(model)) return(pooled)
  if (is.null(method$pooling) || is.null(pooled)) return(model)
  method$pooling$attach(if (is.list(model) || is.matrix(model)) model else t(model), pooled)
}

# The whole model of each of `groups`.
fit_models <- function(fit, groups = seq_along(fit$models)) {
  lapply(fit$models[groups], attach_pooled, fit$pooled, fit_method(fit))
}

is_map_fit <- function(fit) {
  all(vapply(fit_models(fit), fit_method(fit)$is_map, NA))
}
