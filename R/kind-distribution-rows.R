# Rows that would mislead a fit to distributions: a few that lie far from all others.

# No outcome within this many standard deviations of its forecast is far, whatever its units.
far_z <- 5

far_outcomes <- function(data) {
  if (is.null(data$z) || max(abs(unlist(scan_numbers(data$z)))) < far_z) return(integer())
  z <- pmax(data$z, -(data$upper %||% data$z), 0)
  far <- far_rows(replace(z, z == Inf, 0), far_outcome_gap, data$y %||% z)
  if (has_forecasts(data)) {
    # Where most outcomes are zero, the others are compared among themselves.
    varied <- which(data$y != stats::median(data$y))
    miss <- abs(data$y - over_forecasts(data$x, form_quantile, 0))[varied]
    missed <- varied[far_rows(miss, far_outcome_gap, data$y[varied])]
    far <- union(far, missed[z[missed] > far_z])
  }
  # Rows that make up much of their group are no accident.
  weights <- row_weights(data)
  sums <- group_sums(cbind(weights, replace(0 * weights, far, weights[far])), data)
  sort(far[(sums[, 2L] <= sums[, 1L] / 5)[row_groups(data)[far]]])
}

without_far_outcomes <- function(data) {
  far <- far_outcomes(data)
  if (!length(far)) return(data)
  warn(
    "The fit leaves out ", if (length(far) > 1L) "rows " else "row ",
    show_values(row_positions(data)[far]), ", where the forecast misses over ", far_outcome_gap,
    " times as far as in any other row",
    if (!is.null(data$y)) paste("; `y` is", show_values(data$y[far], 3L)),
    ". If that is a code for a missing value, make it NA."
  )
  drop_other_rows(data, seq_along(data$z)[-far])
}

without_far_forecasts <- function(data) {
  size <- abs(data$centre - stats::median(data$centre)) + data$spread
  far <- far_rows(size, far_forecast_gap)
  few <- length(far) && sum(row_weights(data)[far]) <= total_weight(data) / 10
  if (few) take_rows(data, -far) else data
}
