# Repairing risks at a horizon.

# The binary methods, fitted to the known outcomes with censoring weights.
#' @export
kind_methods.horizon <- function(kind) {
  lapply(binary_rows(), function(row) {
    row$fit <- with_rows_from(row$fit, function(data) {
      rows <- horizon_fit_rows(check_followed(data))
      check_two_classes(rows$y)
      rows
    })
    if (!is.null(row$pooling)) row$pooling$fit <- with_rows_from(row$pooling$fit, grouped_fit_rows)
    row
  })
}

# `fit`, with the same options, for data that `convert` has to make ready.
with_rows_from <- function(fit, convert) {
  wrapped <- function(data, ...) {
    given <- setdiff(names(match.call())[-1L], "data")
    call_with_options(fit, convert(data), mget(given, environment()))
  }
  formals(wrapped) <- formals(fit)
  wrapped
}

# `convert(rows)` for each group, joined again. Each keeps at least one row of every group.
convert_groups <- function(data, convert) {
  data$row <- seq_along(data$x)
  pieces <- map_groups(data, convert)
  gather <- function(field) unlist(lapply(pieces, field))
  rows <- take_rows(data, gather(function(piece) piece$row))
  rows$weights <- gather(row_weights)
  rows[c("task", "row", "time", "ended")] <- list("binary", NULL, NULL, NULL)
  rows$weighting <- gather(function(piece) piece$weighting)[1L]
  Filter(Negate(is.null), rows)
}

# A group that is not followed to the horizon says nothing of the risk by then, so it keeps one row
# of next to no weight, and gets the pooled fit.
or_token_row <- function(convert) {
  function(rows) {
    if (is_followed(rows)) return(convert(rows))
    list(x = rows$x[[1L]], row = rows$row[[1L]], weights = 1e-9)
  }
}

grouped_fit_rows <- function(data) {
  convert_groups(data, or_token_row(horizon_fit_rows))
}

#' @export
kind_sketch.horizon <- function(data, after) {
  data$after <- after
  sketch <- function(convert) {
    rows <- convert_groups(data, or_token_row(function(rows) convert(as_probabilities(rows))))
    kind_sketch.binary(rows, rows$after)
  }
  weighted <- sketch(
    function(rows) known_outcomes(rows, stratified_weights(rows, risk_strata(rows)))
  )
  replace(weighted, "tables", sketch(horizon_null_rows)["tables"])
}
