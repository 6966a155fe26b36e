# Outcomes at a horizon, weighted by the inverse of the chance of not having been censored.

# The rows in order of time, with events ahead of censorings at tied times and the cause in question
# first of all. In that order: their `weights`, whether each was `censored` by the horizon, the
# weight `at_risk` from it on, and Kaplan and Meier's chance of being `uncensored` until then.
follow_up <- function(data) {
  horizon <- data$spec$horizon
  weights <- row_weights(data)
  censored <- !data$ended & data$time <= horizon
  # Follow-up that was cut at the horizon, or mostly ends there, has reached it.
  at_horizon <- censored & data$time == horizon
  if (sum(weights[at_horizon]) > sum(weights[data$time > horizon])) censored <- censored & !at_horizon
  sorted <- order(data$time, !data$ended, -data$y, method = "radix")
  weights <- weights[sorted]
  censored <- censored[sorted]
  at_risk <- tail_sums(weights)
  kept <- replace(c(at_risk[-1L], 0) / at_risk, !censored, 1)
  list(
    sorted = sorted, weights = weights, censored = censored, at_risk = at_risk,
    uncensored = cumprod(c(1, kept[-length(kept)]))
  )
}

tail_sums <- function(x) {
  rev(cumsum(rev(x)))
}

# The weighted mean of these times `y` is Aalen and Johansen's estimate of the risk.
censoring_weights <- function(follow) {
  replace(follow$weights, follow$sorted, (!follow$censored) / follow$uncensored)
}

# Pseudo-values of the censoring-weighted mean of `x`: their mean is that mean, and their spread its
# influence function, which allows for the weights' having been estimated.
pseudo_values <- function(x, follow) {
  own <- replace(x[follow$sorted] / follow$uncensored, follow$censored, 0)
  later <- c(tail_sums(follow$weights * own)[-1L] / follow$at_risk[-1L], 0) * follow$censored
  replace(x, follow$sorted, own + later - cumsum(later * follow$weights / follow$at_risk))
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
  lost <- !data$ended & data$time < data$spec$horizon
  sums <- rowsum(cbind(followed_count(data), lost), bins)
  strata <- integer(nrow(sums))
  open <- c(0, 0)
  closed <- 0L
  for (bin in seq_along(strata)) {
    strata[[bin]] <- closed + 1L
    open <- open + sums[bin, ]
    if (open[[1L]] >= min_followed || open[[2L]] == 0) {
      closed <- closed + 1L
      open <- c(0, 0)
    }
  }
  pmin(strata, max(closed, 1L))[match(bins, sort(unique(bins)))]
}

stratified_weights <- function(data, strata) {
  weights <- numeric(length(strata))
  rows <- data[intersect(c("x", "y", "time", "ended", "weights", "spec"), names(data))]
  for (at in rows_by_index(strata, max(strata))) {
    weights[at] <- censoring_weights(follow_up(take_rows(rows, at)))
  }
  weights
}

# The rows whose outcome at the horizon is known, as binary data. `censoring` multiplies their weights.
known_outcomes <- function(data, censoring) {
  data$weights <- row_weights(data) * censoring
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
  variance <- rows$weights * binary_task()$residual_variance(rows)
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
  weights <- row_weights(data) * censoring
  mean_brought <- function(of) {
    sums <- rowsum(cbind(weights * of, weights * of * brought), strata)
    overall <- if (any(weights * of > 0)) sum(sums[, 2L]) / sum(sums[, 1L]) else mean(brought[brought > 0])
    ifelse(sums[, 1L] > 0, sums[, 2L] / sums[, 1L], overall)[strata]
  }
  inflation <- (1 - data$x) * mean_brought(data$y) + data$x * mean_brought(1 - data$y)
  rows <- known_outcomes(data, censoring / inflation)
  rows$weighting <- NULL
  rows
}
