# Repairing risks at a horizon.

# The binary methods, fitted to the known outcomes with censoring weights.
#' @export
kind_methods.horizon <- function(kind) {
  lapply(binary_rows(), function(row) {
    fit <- row$fit
    row$fit <- function(data, ...) {
      if (!is.null(why_unfollowed(data))) return(warn_unfollowed())
      rows <- at_effective_size(known_outcomes(data))
      check_two_classes(rows$y)
      fit(rows, ...)
    }
    fit_groups <- row$pooling$fit
    if (!is.null(fit_groups)) {
      row$pooling$fit <- function(data, ...) fit_groups(known_in_groups(data), ...)
    }
    row
  })
}

# Only a group can get this far unfollowed. A model of NULL gives it the pooled fit.
warn_unfollowed <- function() {
  warn("Too few rows are followed to the `horizon`, so these get the fit to all groups together.")
  NULL
}

# known_outcomes() with each group's own weights, at their effective size. A group that is not
# followed says nothing of the risk, so it keeps one row of next to no weight.
known_in_groups <- function(data) {
  data$row <- seq_along(data$x)
  copies <- can_copy(data)
  pieces <- map_groups(data, function(rows) {
    if (!is.null(why_unfollowed(rows))) return(list(row = rows$row[[1L]], weights = 1e-9))
    at_effective_size(known_outcomes(rows, copies = copies))
  })
  rows <- data[!names(data) %in% c("time", "ended", "risks", "censoring", "row")]
  rows <- take_rows(rows, unlist(lapply(pieces, `[[`, "row")))
  rows$weights <- unlist(lapply(pieces, row_weights))
  rows$task <- "binary"
  if (any(vapply(pieces, is_sampled, NA))) rows$weighting <- "sampling"
  rows
}

#' @export
kind_sketch.horizon <- function(data, after) {
  rows <- known_in_groups(c(data, list(after = after)))
  kind_sketch.binary(rows, rows$after)
}
