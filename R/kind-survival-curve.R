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
  event_error(event_totals(check_curves(data), even_cuts(data, points)), norm)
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

# The 95% point of the largest distance from 0 of Brownian motion in unit time.
brownian_limit <- 2.2414

#' @export
kind_curve.survival <- function(data, points = 100L, ...) {
  cuts <- even_cuts(check_curves(data), points)
  totals <- event_totals(data, cuts)
  fewest <- totals$expected
  if (!is.null(data$spec$resolution)) {
    earlier <- event_totals(censored_earlier(data), cuts)$expected
    fewest <- fewest - censoring_lag * (fewest - earlier)
  }
  reach <- band_reach(data)
  list(
    predicted = totals$expected, observed = totals$observed, lower = pmax(fewest - reach, 0),
    upper = totals$expected + reach
  )
}

band_reach <- function(data) {
  if (!can_test(data)) return(NA_real_)
  reach <- brownian_limit * sqrt(total_variance(data))
  if (!length(independent_units(data))) return(reach)
  error <- mean_error(data$status - exposures(data), data)
  max(reach, total_weight(data) * error$se * stats::qt(stats::pnorm(brownian_limit), error$df))
}

event_curve_style <- function() {
  style <- list(xlab = "Expected events", ylab = "Observed events", counts = TRUE)
  utils::modifyList(distribution_curve_style(), style)
}

# What a fit keeps of its rows: see fit-sketch.R.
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
  reach <- if (sketch$whole) brownian_limit * sqrt(max(sketch$after$expected)) else NA_real_
  Map(function(totals, reach) {
    data.frame(
      predicted = totals$expected, observed = totals$observed,
      lower = pmax(totals$expected - reach, 0), upper = totals$expected + reach
    )
  }, sketch[names(stage_labels)], c(NA, reach))
}
