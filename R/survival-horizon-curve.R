# The calibration error and curves of risks at a horizon.

horizon_error <- function(data, bins, norm) {
  binned_error(known_outcomes(data, stratified_weights(data, risk_strata(data))), bins, norm)
}

horizon_curve <- function(data, type = c("isotonic", "count", "width", "smooth"), bins = 10L) {
  type <- check_choice(type, eval(formals()$type), "type")
  data <- as_probabilities(check_horizon(data))
  if (type == "smooth") return(smooth_horizon_curve(data))
  if (type == "isotonic") return(reliability_curve(horizon_null_rows(data), type, bins))
  bins <- check_count(bins, "bins", max = max_bins)
  data$bin <- if (type == "count") rank_bins(data, bins) else .Call(ffi_width_bins, data$x, bins)
  binned_horizon_curve(data)
}

# Each bin has its own estimate of the risk, unless it is followed too briefly for that.
binned_horizon_curve <- function(data) {
  strata <- followed_strata(data, data$bin)
  censoring <- stratified_weights(data, strata)
  known <- known_outcomes(data, censoring)
  table <- bin_table(known, known$bin)
  all_rows <- lapply(bin_table(data, data$bin), `[`, match(table$bin, sort(unique(data$bin))))
  null <- horizon_null_rows(data, strata, censoring)
  band <- if (can_test(data)) {
    # The band is about the mean prediction of the rows that it was made from.
    shift <- all_rows$mean - bin_table(null, null$bin)$mean
    lapply(reliability_band(null, null$bin, FALSE), function(limit) clamp(limit + shift, 0, 1))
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
