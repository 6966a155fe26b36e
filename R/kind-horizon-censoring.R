# Outcomes at a horizon, weighted by the inverse of the chance of not having been censored.

# The rows as src/survival.h takes them, and their `censoring` weights. The weighted mean of those
# times `y` is Aalen and Johansen's estimate of the risk.
follow_up <- function(data, sorted = order(data$time, -data$ended - data$y, method = "radix")) {
  follow <- list(
    order = sorted, ended = as.integer(data$ended), time = data$time, weights = data$weights,
    horizon = data$spec$horizon
  )
  c(follow, list(censoring = .Call(ffi_censoring_weights, follow, NULL, 1L)))
}

# Pseudo-values of the censoring-weighted mean of `x`: their mean is that mean, and their spread its
# influence function, which allows for the weights' having been estimated.
pseudo_values <- function(x, follow) {
  .Call(ffi_pseudo_values, follow, follow$censoring, as.double(x))
}

# Censoring often depends on the risk, so it is estimated within strata of the predictions: up to 5,
# of at least 100 rows each.
risk_strata <- function(data) {
  count <- clamp(floor(row_count(data) / 100), 1, 5)
  followed_strata(data, rank_bins(data, as.integer(count)))
}

# A stratum's outcomes at the horizon rest on at least this many rows followed that far.
min_followed <- 5

followed_count <- function(data) {
  reached <- data$time >= data$spec$horizon
  if (is_sampled(data)) as.double(reached) else reached * row_weights(data)
}

# Joins neighbouring `bins` until each has enough rows followed to the horizon, or none censored.
followed_strata <- function(data, bins) {
  followed <- bin_sums(followed_count(data), bins)
  sums <- cbind(
    followed, tabulate(bins[!data$ended & data$time < data$spec$horizon], length(followed))
  )
  strata <- integer(nrow(sums))
  open <- c(0, 0)
  sizes <- tabulate(bins)
  closed <- 0L
  for (bin in seq_along(strata)) {
    strata[[bin]] <- closed + 1L
    open <- open + sums[bin, ]
    if (open[[1L]] >= min_followed || (open[[2L]] == 0 && sizes[[bin]] > 0)) {
      closed <- closed + 1L
      open <- c(0, 0)
    }
  }
  pmin(strata, max(closed, 1L))[bins]
}

# The sum of `weights` in each of `bins`: a row for each class of `y`, if that is given.
bin_sums <- function(weights, bins, y = NULL) {
  rows <- list(x = weights, y = y %||% integer(length(bins)), weights = weights)
  sums <- matrix(tally(rows, bins)$weight, 2L)
  if (is.null(y)) sums[1L, ] else sums
}

stratified_weights <- function(data, strata, follow = follow_up(data)) {
  .Call(ffi_censoring_weights, follow, strata, max(strata))
}

# The rows whose outcome at the horizon is known, as binary data. `censoring` multiplies their
# weights.
known_outcomes <- function(data, censoring) {
  data$weights <- if (is.null(data$weights)) censoring else data$weights * censoring
  data[c("time", "ended")] <- NULL
  data$task <- "binary"
  take_rows(data, which(censoring > 0))
}

# Binary data for a method to fit. Censoring weights are not counts, so each row stays whole in
# cross-validation, and the total weight is that of as many plain rows as hold the same evidence.
horizon_fit_rows <- function(data) {
  data$censoring <- censoring <- stratified_weights(data, risk_strata(data))
  rows <- known_outcomes(data, censoring)
  if (all(censoring == 1)) return(rows)
  if (is_sampled(data)) return(at_effective_size(rows))
  variance <- rows$weights * kind_residual_variance(rows)
  rows$weights <- rows$weights * sum(variance) / sum(variance * rows$censoring)
  rows$weighting <- "sampling"
  rows
}

# Binary data with frequency weights whose residuals vary, if the risks are right, as the weighted
# ones do. The variance must come from the predictions: one from the residuals is far too small when
# the few heavy rows happen to agree with them.
horizon_null_rows <- function(data, strata = risk_strata(data),
                              censoring = stratified_weights(data, strata)) {
  brought <- if (is_sampled(data)) data$weights * censoring else censoring
  typical <- class_means(brought, row_weights(data) * censoring, strata, data$y)
  inflation <- typical[2L, strata] + data$x * (typical[1L, ] - typical[2L, ])[strata]
  rows <- known_outcomes(data, censoring / inflation)
  rows$weighting <- NULL
  rows
}

# The mean of `x`, with a row for each class of `y` and a column for each stratum. Where a stratum
# lacks a class, it is that class's mean over all of them.
class_means <- function(x, weights, strata, y) {
  totals <- bin_sums(weights, strata, y)
  sums <- bin_sums(weights * x, strata, y)
  overall <- ifelse(rowSums(totals) > 0, rowSums(sums) / rowSums(totals), sum(sums) / sum(totals))
  ifelse(totals > 0, sums / totals, overall)
}
