# Observed against expected events. If a forecast is right, then on the scale of its own cumulative
# hazard h every row has its event at rate 1, whenever it is censored. So the events up to any h
# should match the rows' total exposure up to that h.

# Each row's `observed` and `expected` events up to the cumulative hazard `h`. An event that is
# known only to lie in an interval counts by its distribution there, if the forecast is right.
events_until <- function(data, h) {
  observed <- as.double(data$status & data$high <= h)
  expected <- pmin.int(data$low, h)
  at <- which(data$high > data$low & data$low < h)
  width <- data$high[at] - data$low[at]
  passed <- pmin.int(h - data$low[at], width)
  observed[at] <- expm1(-passed) / expm1(-width)
  expected[at] <- expected[at] + clamp(observed[at] - passed / expm1(width), 0, passed)
  list(observed = observed, expected = expected)
}

exposures <- function(data) {
  events_until(data, Inf)$expected
}

# The cumulative hazards by which these `shares` of all events are expected.
exposure_cuts <- function(data, shares) {
  tally <- tally_values(c(0, exposures(data)), c(0, row_weights(data)))
  remaining <- total_weight(data) - tally$cumulative
  expected <- cumsum(c(0, diff(tally$value) * pmax(remaining[-length(remaining)], 0)))
  total <- expected[[length(expected)]]
  if (total == 0) return(rep(Inf, length(shares)))
  cuts <- stats::approx(expected, tally$value, shares * total, ties = "ordered")$y
  replace(cuts, shares == 1, Inf)
}

# The totals `observed` and `expected` at each of `cuts`.
event_totals <- function(data, cuts) {
  weights <- row_weights(data)
  rows <- data[c("status", "low", "high")]
  sums <- vapply(cuts, function(h) {
    vapply(events_until(rows, h), function(events) sum(weights * events), 1)
  }, numeric(2L))
  list(observed = sums[1L, ], expected = sums[2L, ])
}

even_cuts <- function(data, points) {
  exposure_cuts(data, even_levels(check_count(points, "points", 1L, max_points)))
}

# The gaps are shares of all the events expected.
event_error <- function(totals, norm) {
  gap_norm((totals$observed - totals$expected) / max(totals$expected, 1e-100), norm)
}

#' @export
kind_error.survival <- function(data, points = 100L, norm = "squared", ...) {
  event_error(event_totals(data, even_cuts(data, points)), norm)
}

# The mean error of a right forecast on independent rows, whose gaps are Brownian motion.
null_event_error <- function(data, totals, norm) {
  total <- max(totals$expected, 1e-100)
  variances <- total_variance(data) / total * (totals$expected / total) / total
  switch(norm,
    squared = mean(variances),
    absolute = mean(sqrt(2 / pi * variances)),
    max = sqrt(pi / 2 * max(variances))
  )
}

# The variance of all events less all exposure, if the forecasts are right.
total_variance <- function(data) {
  expected <- exposures(data)
  drop(event_covariance(cbind(data$status - expected), function(w) sum(w * expected), data))
}

#' @export
kind_curve.survival <- function(data, points = 100L, ...) {
  cuts <- even_cuts(data, points)
  totals <- event_totals(data, cuts)
  fewest <- totals$expected
  if (!is.null(data$spec$resolution)) {
    earlier <- event_totals(censored_earlier(data), cuts)$expected
    fewest <- fewest - censoring_lag * (fewest - earlier)
  }
  if (!can_test(data)) return(event_curve(totals))
  variance <- total_variance(data)
  terms <- total_weight(data) * kind_residuals.survival(data)
  sizes <- pmax(variance / max(totals$expected, 1e-100), event_sizes(data, cuts, totals))
  shocks <- shared_shocks(terms, data, variance * c(1, 1 / 4))
  event_curve(totals, event_band(totals$expected, sizes, shocks), fewest)
}

# What an event up to each cut weighs in the variance. Sampling weights may depend on its time.
event_sizes <- function(data, cuts, totals) {
  if (!is_sampled(data)) return(0)
  squares <- event_totals(replace(data, "weights", list(data$weights^2)), cuts)$observed
  at <- pmax(seq_along(cuts), ceiling(length(cuts) / 5))
  squares[at] / pmax(totals$observed[at], 1e-100)
}

# A right forecast's gaps are those of a Poisson process whose events have these `sizes`, plus the
# `shocks` to its level and tilt that rows share.
event_band <- function(expected, sizes, shocks = NULL) {
  variances <- cummax(pmax(sizes * expected, 1e-100))
  steps <- stats::qnorm(private_uniform(length(expected) * band_draws, 8L)) *
    sqrt(diff(c(0, variances)))
  gaps <- .Call(ffi_running_sums, matrix(steps, length(expected)), integer(length(expected)), FALSE)
  gaps <- skew_gaps(gaps, variances, sizes)
  if (!is.null(shocks)) {
    # A shock that brings more events brings them sooner too, and the earliest most of all.
    shocks[2L, ] <- abs(shocks[2L, ]) * sign(shocks[1L, ])
    shares <- expected / max(expected, 1e-100)
    gaps <- gaps + cbind(shares, (sqrt(shares) - shares) / (sqrt(0.5) - 0.5)) %*% shocks
  }
  # No typical gap is less than one event.
  simultaneous_band(gaps, pmax(sizes, 1e-100))
}

event_curve <- function(totals, band = list(above = NA_real_, below = NA_real_),
                        fewest = totals$expected) {
  list(
    predicted = totals$expected, observed = totals$observed,
    lower = pmax(fewest - band$below, 0), upper = totals$expected + band$above
  )
}

event_curve_style <- function() {
  style <- list(xlab = "Expected events", ylab = "Observed events", counts = TRUE, unbounded = TRUE)
  utils::modifyList(distribution_curve_style(), style)
}

# What a fit keeps of its rows: see select-sketch.R.
#' @export
kind_sketch.survival <- function(data, after) {
  points <- if (has_small_groups(data)) 10L else 100L
  stages <- list(before = data, after = with_hazards(replace(data, "x", list(after))))
  groups <- rows_by_index(row_groups(data), max(row_groups(data)))
  stack_sketches(lapply(groups, function(rows) {
    totals <- lapply(stages, function(stage) {
      stage <- take_rows(
        stage[intersect(c("status", "low", "high", "weights"), names(stage))], rows
      )
      stage$x <- rows
      event_totals(stage, even_cuts(stage, points))
    })
    c(totals, list(error = vapply(totals, event_error, 1, "squared")))
  }))
}

#' @export
kind_sketch_curves.survival <- function(fit, sketch) {
  curves <- lapply(sketch[c("before", "after")], event_curve)
  if (sketch$whole) curves$after <- event_curve(sketch$after, event_band(sketch$after$expected, 1))
  lapply(curves, list2DF)
}
