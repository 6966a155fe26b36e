# Rows that would mislead a fit to distributions: a few far from all others, or many that err alike.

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

# Weaker correlation than this between neighbouring PITs does a fit little harm.
neighbour_correlation <- 0.3

# Do the PITs of neighbouring rows go together, in a way that clusters, groups and covariates do not
# explain?
neighbours_err_alike <- function(data) {
  n <- min(NROW(data$x), 20000L)
  if (!is.null(data$issued) || n < 30L) return(FALSE)
  data <- with_scores(if (n < NROW(data$x)) take_rows(data, seq_len(n)) else data)
  centre <- function() with_features(data)$centre
  ranks <- rank(if (are_points(data)) data$y - centre() else z_midway(data$z, data$upper))
  groups <- row_groups(data)
  centred <- ranks - (group_sums(ranks, data) / group_sums(rep(1, n), data))[groups]
  apart <- function(ids) if (is.null(ids)) TRUE else diff(ids) != 0
  # A row that is merely repeated is no neighbour.
  pairs <- which(diff(ranks) != 0 & apart(data$cluster) & apart(data$folds))
  alike <- function(x) {
    correlation <- mean(x[pairs] * x[pairs + 1L]) / mean(x^2)
    isTRUE(correlation > max(neighbour_correlation, 3 / sqrt(length(pairs))))
  }
  if (!alike(centred)) return(FALSE)
  if (!is.null(data$covariates) && !alike(less_covariate_effects(centred, data))) return(FALSE)
  # Rows that were sorted by their outcome or forecast err alike for that reason.
  keys <- c(list(ranks), if (has_forecasts(data)) list(data$y, centre()))
  !any(vapply(keys, is_mostly_sorted, NA))
}

# Also true of a table that is sorted within each of its parts.
is_mostly_sorted <- function(x) {
  steps <- sign(diff(x))
  abs(sum(steps)) > 0.8 * sum(abs(steps))
}

warn_dependent <- function(consequence = "Tests and bands then find faults that are not there.") {
  warn(
    "Neighbouring rows err alike, as forecasts through time do. ", consequence,
    " Give `issued` and `known`, or for clustered rows `cluster`. To follow forecasts through ",
    "time, see `recalibrate_online()` and `vignette(\"time\")`."
  )
}

# Without dates, runs of rows are the best guess at them.
with_row_runs <- function(data) {
  if (!neighbours_err_alike(data)) return(data)
  warn_dependent("The fit takes eight runs of rows for blocks of dates, which is only a guess.")
  data$issued <- date_runs(seq_len(NROW(data$x)), min_blocks)
  data$known <- data$issued + 1
  data
}
