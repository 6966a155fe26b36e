# A p-value that may be looked at after every outcome. See src/online_anytime.h.

# The alternatives, as normal PITs on the normal scale: from slight faults to gross ones.
anytime_shifts <- c(-1, -0.5, -0.25, 0.25, 0.5, 1, 0, 0, 0, 0)
anytime_stretches <- c(1, 1, 1, 1, 1, 1, 0.5, 0.75, 4 / 3, 2)

# For one forecast and group's prepared rows: a list of `p_anytime`, which if that is NA has a
# clause that says why as its attribute "reason". NULL without dates.
anytime_column <- function(data) {
  if (is.null(data$issued)) return(NULL)
  withheld <- function(reason) structure(list(p_anytime = NA_real_), reason = reason)
  if (is_sampled(data)) return(withheld("it is not valid under sampling weights"))
  ranges <- kind_anytime(data)
  if (is.null(ranges)) return(withheld("it is not valid for forecasts of this kind"))
  # A date that is younger than the longest wait may lack its slow outcomes, which need not be like
  # the quick ones.
  ripe <- max(data$known) - data$issued >= max(data$known - data$issued)
  if (mean(ripe) < 1 / 2) {
    return(withheld("the waits for outcomes differ so much that most dates may still lack some"))
  }
  list(p_anytime = anytime_p_value(lapply(ranges, lapply, `[`, ripe), take_rows(data, which(ripe))))
}

# A batch is a date of issue, which no outcome can change. A mean of e-values is one too, however
# they depend on each other.
anytime_p_value <- function(ranges, data) {
  batch <- dense_ranks(list(data$issued))
  weights <- row_weights(data)
  totals <- rowsum(weights, batch)
  e <- Map(function(shift, stretch) {
    rowsum(weights * least_ratio(ranges, shift, stretch), batch) / totals
  }, anytime_shifts, anytime_stretches)
  sorted <- order(batch, data$known, method = "radix")
  last <- sorted[!duplicated(batch[sorted], fromLast = TRUE)]
  .Call(ffi_anytime_p, do.call(cbind, e), data$issued[last], data$known[last])
}

# Where an outcome ties with stated quantiles, only the least of its possible likelihood ratios is
# sure to be fair. A cap keeps one wild or impossible outcome from being endless evidence.
least_ratio <- function(ranges, shift, stretch) {
  map <- list(kind = "affine", shift = shift, stretch = stretch)
  ratios <- lapply(ranges, function(pits) exp(map_log_gain(map, pits$z, pits$upper)))
  do.call(pmin, c(ratios, 100, na.rm = TRUE))
}
