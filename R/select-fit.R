# The fit: a plain list with a format number, and a checksum of its contents.

# `models` has an entry for each group, or one for all rows: see `pooling` in select-methods.R.
fit_fields <- c("format", "task", "method", "spec", "groups", "models", "pooled", "n", "sketches")

# Saved fits and forecasts call their checksum `seal`.
new_fit <- function(fit) {
  fit$format <- storage_format
  fit <- lapply(stats::setNames(nm = fit_fields), function(field) fit[[field]])
  structure(c(fit, seal = fingerprint(fit)), class = "recalibration")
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
  if (fit$format < storage_format) migrate_fit(fit) else fit
}

fit_method <- function(fit) {
  kind_methods(fit$task)[[fit$method]] %||% abort_unknown(fit$method)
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

# `rows` holds `x`, and perhaps `by` and `covariates`.
apply_fit <- function(fit, rows) {
  method <- fit_method(fit)
  if (is.null(fit$groups)) return(apply_method(method, fit$models[[1L]], rows))
  models <- c(fit$models, list(NULL))
  # Groups that share the pooled model are done together, and so are those that adjust it.
  batch <- seq_along(models)
  for (alike in list(vapply(models, is.null, NA), vapply(models, is.numeric, NA))) {
    batch[alike] <- which.max(alike)
  }
  at <- rows_by_index(batch[rows$by], length(models))
  # One model is always run, so that even an empty result has the right shape.
  used <- if (any(lengths(at) > 0L)) which(lengths(at) > 0L) else 1L
  pieces <- lapply(used, function(first) {
    piece <- take_rows(rows, at[[first]])
    model <- models[[first]]
    if (is.numeric(model)) {
      model <- matrix(as.double(unlist(models[piece$by])), ncol = length(model), byrow = TRUE)
    }
    apply_method(method, attach_pooled(model, fit$pooled, method), piece)
  })
  combine_rows(pieces, at[used], NROW(rows$x))
}
