# Reliability diagrams, as tables.

curve_types <- c("isotonic", "count", "width")

# The isotonic curve is given at this many predictions at most.
curve_points <- 1000L

reliability_curve <- function(data, type, bins) {
  type <- check_choice(type, curve_types, "type")
  bins <- check_count(bins, "bins", max = max_bins)
  table <- switch(type,
    isotonic = fine_table(data, curve_points),
    count = bin_table(data, rank_bins(data, bins)),
    width = bin_table(data, bins = bins)
  )
  whole <- has_whole_weights(data)
  if (type != "isotonic") return(binned_curve(table, whole))
  observed <- apply_binary_isotonic(plain_steps(isotonic_blocks(data)), table$mean)
  curve_columns(table, observed, if (whole) isotonic_band(table))
}

binned_curve <- function(table, with_band) {
  curve_columns(table, table$events / table$n, if (with_band) binomial_band(table))
}

curve_columns <- function(table, observed, band) {
  none <- rep(NA_real_, length(observed))
  list(
    predicted = table$mean, observed = observed, lower = band$lower %||% none,
    upper = band$upper %||% none, n = table$n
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

# Simulates the curves of a calibrated forecast. On the arcsine scale, each point's typical gaps
# above and below the diagonal are stretched alike until 95% of the curves lie wholly within them.
isotonic_band <- function(table, draws = 500L) {
  n <- pmax(round(table$n), 1)
  curves <- .Call(ffi_pav_columns, draw_binomials(n, table$mean, draws) / n, n)
  centre <- asin(sqrt(table$mean))
  gaps <- asin(sqrt(curves)) - centre
  above <- sqrt(rowMeans(pmax(gaps, 0)^2) + 0.25 / sum(n))
  below <- sqrt(rowMeans(pmin(gaps, 0)^2) + 0.25 / sum(n))
  worst <- apply(pmax(gaps / above, -gaps / below), 2L, max)
  stretch <- sort(worst)[[ceiling(0.95 * (draws + 1))]] * (1 + 1e-9)
  # The curve never falls, so neither need its limits.
  list(
    lower = cummax(sin(pmax(centre - stretch * below, 0))^2),
    upper = rev(cummin(rev(sin(pmin(centre + stretch * above, pi / 2))^2)))
  )
}

multiclass_curve <- function(data, type = curve_types, bins = 10L, classwise = FALSE) {
  data <- as_probabilities(data)
  if (!check_flag(classwise, "classwise")) return(reliability_curve(top_label(data), type, bins))
  curves <- lapply(seq_along(data$spec$classes), function(class) {
    reliability_curve(one_against_rest(data, class), type, bins)
  })
  stack_groups(curves, list(class = data$spec$classes))
}
