# Which rows may be taken as independent of each other.

# A list with an id from 1 for each row, in each way that rows err together: by `cluster`, and in
# blocks of `dates`. It is empty for independent rows. With both, results take the more cautious.
independent_units <- function(data, fewest = min_units) {
  c(
    if (!is.null(data$cluster)) list(cluster = match(data$cluster, sort(unique(data$cluster)))),
    if (!is.null(data$issued)) list(dates = date_blocks(data, fewest))
  )
}

# Batch means. A block is four times as long as the errors' memory, and the blocks' number grows as
# the 2/3 power of the dates' (Lazarus, Lewis, Stock and Watson 2018), so that long series also get
# long blocks, which catch a slow drift too faint to measure.
date_blocks <- function(data, fewest) {
  dates <- count_dates(data)
  count <- min(effective_dates(data) / 4, 0.4 * dates^(2 / 3))
  ids <- date_runs(data$issued, max(floor(count), fewest))
  # Neighbouring blocks still err alike where they meet. This is the share of the variance that
  # blocks of a first-order autoregression with the same memory show.
  reach <- max(ids) / effective_dates(data)
  memory <- dates / effective_dates(data)
  structure(ids, seen = 1 + reach / 2 * expm1(-2 / reach) * (1 - 1 / memory^2))
}

count_dates <- function(data) {
  length(unique(data$issued))
}

# How many independent dates the rows are worth. Until with_memory() has seen the residuals, only
# the waits tell.
effective_dates <- function(data) {
  if (is.null(data$memory)) max(wait_periods(data)) else max(count_dates(data) / data$memory, 1)
}

# For each row, which period it was issued in. Periods are a wait long, so that waits overlap only
# between neighbours.
wait_periods <- function(data) {
  # A few outcomes that came in late should not make every period long.
  wait <- stats::quantile(data$known - data$issued, 0.9, names = FALSE, type = 1L)
  dense_ranks(list(floor((data$issued - min(data$issued)) / wait + 1e-9)))
}

# Fewer periods cannot show how long errors last.
min_periods <- 5L

# `data` with its `memory`: how many successive dates are worth one independent date, by the
# autocorrelation of the periods' mean residuals.
with_memory <- function(data) {
  if (is.null(data$issued)) return(data)
  periods <- wait_periods(data)
  effective <- if (max(periods) < min_periods) 1 else max(periods)
  residuals <- if (effective > 1) kind_residuals(data)
  if (!is.null(residuals)) {
    sums <- rowsum(row_weights(data) * centre_columns(residuals, row_weights(data)), periods)
    effective <- min(apply(sums, 2L, effective_length))
  }
  data$memory <- count_dates(data) / effective
  data
}

# The number of independent terms that a centred series is worth, as a first-order autoregression
# (Bayley and Hammersley 1946). Noise hides a slow component from neighbouring terms, so sums of
# four are tried as well, and count where their correlation is beyond chance.
effective_length <- function(x, beyond = -Inf) {
  n <- length(x)
  r <- sum(x[-1L] * x[-n]) / sum(x^2)
  if (!is.finite(r)) return(if (beyond > 0) Inf else n)
  coarse <- if (n >= 160L) effective_length(drop(rowsum(x, (seq_len(n) - 1L) %/% 4L)), 2) else Inf
  if (r * sqrt(n) < beyond) return(coarse)
  # The estimate's bias (Kendall 1954).
  r <- clamp(r + (1 + 4 * r) / n, 0, 1)
  min(max(n * (1 - r) / (1 + r), 1), coarse)
}

# The design effect (Kish 1965): how many times as much the sums of `residuals` (a vector, or a
# column for each of several) vary within groups as they would on independent rows; at least 1.
dependence <- function(residuals, data) {
  units <- independent_units(data)
  if (!length(units)) return(1)
  weights <- row_weights(data)
  groups <- row_groups(data)
  means <- group_sums(weights * residuals, data) / drop(group_sums(weights, data))
  residuals <- residuals - means[groups, , drop = FALSE]
  independent <- sum(weights^(1 + is_sampled(data)) * residuals^2)
  ratios <- vapply(units, function(ids) {
    sums <- rowsum(weights * residuals, groups + max(groups) * as.double(ids))
    kept <- max(nrow(sums) - length(unique(groups)), 1) / nrow(sums) * variance_seen(ids)
    sum(sums^2) / independent / kept
  }, 1)
  max(ratios, 1, na.rm = TRUE)
}

variance_seen <- function(ids) {
  attr(ids, "seen") %||% 1
}
