# The calibration error and curves of risks at a horizon.

horizon_error <- function(data, bins, norm) {
  binned_error(known_outcomes(data, stratified_weights(data, risk_strata(data))), bins, norm)
}

#' @export
kind_curve.horizon <- function(data, type = c("isotonic", "count", "width", "smooth"), bins = 10L, ...) {
  type <- check_choice(type, eval(formals()$type), "type")
  data <- as_probabilities(check_horizon(data))
  if (type == "smooth") return(smooth_horizon_curve(data))
  if (type == "isotonic") {
    # In strata coarser than tenths, a link between censoring and the risk would bend the curve.
    return(reliability_curve(known_by_bin(data, rank_bins(data, 10L)), type, bins, horizon_band))
  }
  bins <- check_count(bins, "bins", max = max_bins)
  data$bin <- if (type == "count") rank_bins(data, bins) else .Call(ffi_width_bins, data$x, bins)
  binned_horizon_curve(data)
}

# known_outcomes(), with censoring estimated in each bin unless it is followed too briefly for that.
known_by_bin <- function(data, bin) {
  data$stratum <- followed_strata(data, bin)
  data$censoring <- stratified_weights(data, data$stratum)
  known_outcomes(data, data$censoring)
}

# Events are seen before censoring has thinned the rows, so the known outcomes are like a
# case-control sample, with odds that differ by stratum. Outcomes are simulated as they would be
# seen, and weighted back.
horizon_band <- function(known, bin, isotonic) {
  seen <- known
  seen$weights <- known$weights / known$censoring
  stands_for <- class_means(known$censoring, seen$weights, known$stratum, known$y)
  seen$x <- shift_odds(known$x, (stands_for[1L, ] / stands_for[2L, ])[known$stratum])
  table <- equivalent_table(seen, bin)
  rates <- null_rates(seen, bin, table, band_draws)
  stratum <- known$stratum[match(table$bin, bin)]
  events <- rates * stands_for[2L, stratum] / table$odds
  totals <- events + (1 - rates) * stands_for[1L, stratum]
  table$mean <- bin_table(known, bin)$mean
  simulated_band(table, events / totals, if (isotonic) table$weight * totals)
}

binned_horizon_curve <- function(data) {
  known <- known_by_bin(data, data$bin)
  table <- bin_table(known, known$bin)
  all_rows <- lapply(bin_table(data, data$bin), `[`, match(table$bin, sort(unique(data$bin))))
  band <- if (can_test(data)) {
    # The band is about the mean prediction of the rows that it was made from. Moving it by odds
    # keeps a limit of 1, which a bin with nothing but events must not cross.
    logits <- function(table) stats::qlogis(inside_unit(table$mean))
    lapply(horizon_band(known, known$bin, FALSE), shift_odds, exp(logits(all_rows) - logits(table)))
  }
  curve_columns(all_rows, table$events / table$n, band)
}

smooth_horizon_curve <- function(data) {
  table <- bin_table(data, rank_bins(data, 100L))
  if (!any(data$y == 1L)) return(curve_columns(table, 0 * table$mean, NULL))
  x <- log_hazards(data)
  fitted <- fit_smooth_hazards(x, tally_values(x, data$weights), data, follow_up(data))
  curve <- smooth_risks(fitted, log_hazards(data, table$mean))
  error <- coefficient_noise(fitted$influence, data)
  reach <- sqrt(colSums(tcrossprod(error$root, curve$columns)^2)) * stats::qt(0.975, error$df)
  limits <- list(lower = curve$log_hazard - reach, upper = curve$log_hazard + reach)
  curve_columns(table, curve$risk, lapply(limits, risk_from_log_hazard))
}
