# The fit: a plain list with a format number, sealed by a fingerprint of its contents.

# Raise this, and migrate in check_fit() and forecast_blocks(), when a stored field changes.
storage_format <- 1L

fit_fields <- c("format", "task", "method", "spec", "groups", "models", "pooled", "n", "sketches")

# `fitted` has an entry for each group, or one for all rows. A NULL model stands for `pooled`.
new_fit <- function(task, method, spec, fitted, pooled) {
  fit <- list(
    format = storage_format, task = task, method = method,
    spec = spec[names(spec) != "groups"], groups = spec$groups,
    models = lapply(fitted, `[[`, "model"), pooled = pooled,
    n = vapply(fitted, `[[`, 1, "n"),
    sketches = lapply(fitted, `[[`, "sketch")
  )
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

# One check of the seal stands in for a validator for each kind of model.
check_fit <- function(fit, arg = "object") {
  if (missing(fit) || !inherits(fit, "recalibration") || !is.list(fit)) {
    abort("`", arg, "` must be a fit from `recalibrate()`.")
  }
  fit <- unclass(fit)
  check_format(fit[["format"]], arg)
  if (!identical(fit[["seal"]], fingerprint(fit[fit_fields]))) {
    abort("`", arg, "` has been changed or damaged since `recalibrate()` made it. Fit it again.")
  }
}

fit_method <- function(fit) {
  method_table(fit$task)[[fit$method]]
}

# The model of each group.
fit_models <- function(fit) {
  lapply(fit$models, `%||%`, fit$pooled)
}
