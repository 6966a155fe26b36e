# A p-value that may be looked at after every outcome. See src/online_anytime.h.

# The alternatives, as normal PITs on the normal scale: from slight faults to gross ones.
anytime_shifts <- c(-1, -0.5, -0.25, 0.25, 0.5, 1, 0, 0, 0, 0)
anytime_stretches <- c(1, 1, 1, 1, 1, 1, 0.5, 0.75, 4 / 3, 2)

# For one forecast and group's prepared rows.
anytime_p_value <- function(data) {
  ranges <- if (!is_sampled(data)) kind_anytime(data)
  if (is.null(ranges)) return(NA_real_)
  # Batches by `known` are complete at every look, so that later looks only add to them. A mean of
  # e-values is one too, however they depend on each other.
  batch <- dense_ranks(list(data$known))
  weights <- row_weights(data)
  totals <- rowsum(weights, batch)
  e <- Map(function(shift, stretch) {
    ratios <- do.call(pmin, lapply(ranges, likelihood_ratio, shift, stretch))
    rowsum(weights * ratios, batch) / totals
  }, anytime_shifts, anytime_stretches)
  sorted <- order(batch, data$issued, method = "radix")
  first <- sorted[!duplicated(batch[sorted])]
  .Call(ffi_anytime_p, do.call(cbind, e), data$issued[first], data$known[first])
}

# A cap keeps one wild or impossible outcome from being endless evidence.
likelihood_ratio <- function(pits, shift, stretch) {
  map <- list(kind = "affine", shift = shift, stretch = stretch)
  pmin(exp(map_log_gain(map, pits$z, pits$upper)), 100, na.rm = TRUE)
}

anytime_column <- function(data) {
  if (!is.null(data$issued)) list(p_anytime = anytime_p_value(data))
}
