# Reliability diagrams, as tables.

curve_types <- c("isotonic", "count", "width", "smooth", "decision")

# The isotonic and smooth curves are given at this many predictions at most.
curve_points <- 1000L

reliability_curve <- function(data, type, bins, thresholds = NULL) {
  type <- check_choice(type, curve_types, "type")
  if (type == "decision") return(decision_curve(data, thresholds))
  if (!is.null(thresholds)) abort("`thresholds` is for `type = \"decision\"`.")
  bins <- check_count(bins, "bins", max = max_bins)
  bin <- switch(type,
    smooth = ,
    isotonic = rank_bins(data, curve_points, fine_ends = TRUE),
    count = rank_bins(data, bins),
    width = .Call(ffi_width_bins, data$x, bins)
  )
  table <- bin_table(data, bin)
  if (type == "smooth") {
    smooth <- smooth_calibration(data, table$mean)
    return(curve_columns(table, smooth$observed, smooth))
  }
  observed <- if (type == "isotonic") {
    apply_binary_isotonic(plain_steps(isotonic_blocks(data)), table$mean)
  } else {
    table$events / table$n
  }
  curve_columns(
    table, observed, if (can_test(data)) reliability_band(data, bin, type == "isotonic")
  )
}

reliability_band <- function(data, bin, isotonic) {
  table <- equivalent_table(data, bin)
  band <- if (isotonic || length(independent_units(data))) {
    rates <- null_rates(data, bin, table)
    simulated_band(table, if (isotonic) isotonic_rates(table, rates) else rates)
  } else {
    binomial_band(table)
  }
  band <- lapply(band, shift_odds, 1 / table$odds)
  if (!isotonic) return(band)
  # The curve never falls, so neither need its limits.
  list(lower = cummax(band$lower), upper = rev(cummin(rev(band$upper))))
}

# The isotonic fit to each column of `rates`. Bins are pooled as the data's are, at the population's
# odds, since the table's may jump between bins.
isotonic_rates <- function(table, rates) {
  weights <- table$weight * (rates / table$odds + (1 - rates))
  shift_odds(.Call(ffi_pav_columns, shift_odds(rates, 1 / table$odds), weights), table$odds)
}

binned_curve <- function(table, with_band) {
  curve_columns(table, table$events / table$n, if (with_band) binomial_band(table))
}

curve_columns <- function(table, observed, band) {
  none <- rep(NA_real_, length(observed))
  list(
    predicted = table$mean, observed = observed, lower = band$lower %||% none,
    upper = band$upper %||% none, n = table$n, events = table$events
  )
}

# Bins are independent, so Sidak's correction makes their binomial limits simultaneous.
binomial_band <- function(table) {
  tail <- (1 - 0.95^(1 / length(table$n))) / 2
  n <- round(table$n)
  # qbinom() is reliable for the rarer outcome, and the normal limit serves beyond 1e9 rows.
  size <- clamp(n, 1, 1e9)
  rare <- pmin(table$mean, 1 - table$mean)
  gap <- function(lower) {
    (stats::qbinom(tail, size, rare, lower) / size - rare) * sqrt(size / pmax(n, 1))
  }
  flipped <- table$mean > 0.5
  list(
    lower = clamp(table$mean + ifelse(flipped, -gap(FALSE), gap(TRUE)) - 1e-15, 0, 1),
    upper = clamp(table$mean + ifelse(flipped, -gap(TRUE), gap(FALSE)) + 1e-15, 0, 1)
  )
}

# `curves` has a column for each simulated sample. The arcsine scale steadies their variance.
simulated_band <- function(table, curves) {
  centre <- asin(sqrt(table$mean))
  band <- simultaneous_band(asin(sqrt(curves)) - centre, 0.5 / sqrt(sum(pmax(round(table$n), 1))))
  lapply(list(lower = centre - band$below, upper = centre + band$above), function(angle) {
    sin(clamp(angle, 0, pi / 2))^2
  })
}

#' @export
kind_curve.multiclass <- function(data, type = curve_types, bins = 10L, classwise = FALSE,
                                  cumulative = FALSE, thresholds = NULL, ...) {
  data <- as_probabilities(data)
  events <- class_events(data, classwise, cumulative)
  if (is.null(events)) {
    if (identical(type, "decision")) {
      abort("A decision curve is for one event: give `classwise = TRUE`.")
    }
    return(reliability_curve(top_label(data), type, bins, thresholds))
  }
  curves <- lapply(events, function(event) reliability_curve(event(), type, bins, thresholds))
  stack_groups(curves, list(class = names(events)))
}

reliability_style <- function() {
  list(
    xlab = "Predicted probability", ylab = "Observed frequency",
    types = list(smooth = list(estimate = TRUE, ylab = "Observed proportion"))
  )
}
