# Weighted statistics, and small numerical helpers.

# pmin() and pmax() spend most of their time on attributes when `x` is short.
clamp <- function(x, lower, upper) {
  clamped <- pmin.int(pmax.int(x, lower), upper)
  if (length(clamped) == length(x)) attributes(clamped) <- attributes(x)
  clamped
}

is_whole <- function(x) {
  abs(x - round(x)) < 1e-9
}

weighted_mean <- function(x, weights) {
  if (is.null(weights)) return(mean(x))
  average <- sum(x * (weights / sum(weights)))
  # An infinite value decides the mean, even where its share of the weight rounds to 0.
  if (is.nan(average) && any(is.infinite(x))) sum(x[!is.finite(x)]) else average
}

weighted_sum <- function(terms, weights) {
  # An infinite term of no weight adds nothing.
  weigh <- function(term, weight) replace(term * weight, weight == 0, 0)
  Reduce(`+`, Map(weigh, terms, weights))
}

# The distinct `value`s in order, with the weight at or below each in `cumulative`; or there, with
# `midway`, each value's mean rank over (total weight + 1).
tally_values <- function(values, weights = NULL, midway = FALSE) {
  .Call(ffi_tally, values, weights, order(values, method = "radix"), midway)
}

# The smallest values with at least the share `p` of the weight at or below them.
tally_quantile <- function(tally, p) {
  total <- tally$cumulative[[length(tally$value)]]
  tally$value[findInterval(p * total * (1 - 1e-12), tally$cumulative, left.open = TRUE) + 1L]
}

weighted_quantile <- function(x, weights, p) {
  tally_quantile(tally_values(x, weights), p)
}

# rowsum() for `ids` from 1 to `count`, which needs no hash table.
sums_by <- function(x, ids, count = max(ids)) {
  .Call(ffi_group_sums, if (is.double(x)) x else x + 0, ids, count)
}

# The share of the weight below each value, and half of that on it.
weighted_ranks <- function(x, weights) {
  tally <- tally_values(x, weights)
  ends <- c(0, tally$cumulative) / tally$cumulative[[length(tally$value)]]
  at <- if (isFALSE(is.unsorted(x))) findInterval(x, tally$value) else match(x, tally$value)
  ((ends[-1L] + ends[-length(ends)]) / 2)[at]
}

# The median of the positive values, or 0 if there are none.
typical_size <- function(x, weights) {
  if (any(x > 0)) weighted_quantile(x[x > 0], weights[x > 0], 0.5) else 0
}

# The mean absolute deviation from the mean, which cannot overflow as a variance can.
mean_deviation <- function(x, weights) {
  weighted_mean(abs(x - weighted_mean(x, weights)), weights)
}

row_max <- function(x) {
  x[cbind(seq_len(nrow(x)), max.col(x, ties.method = "first"))]
}

centre_columns <- function(x, weights) {
  x - rep(drop(crossprod(weights, x)) / sum(weights), each = nrow(x))
}

column_sds <- function(x, weights) {
  sqrt(drop(crossprod(weights, centre_columns(x, weights)^2)) / sum(weights))
}

# The norm of `gaps`, each of which counts by its share of `weights`.
gap_norm <- function(gaps, norm, weights = NULL) {
  switch(check_choice(norm, norms, "norm"),
    squared = weighted_mean(gaps^2, weights),
    absolute = weighted_mean(abs(gaps), weights),
    max = max(abs(gaps))
  )
}

norms <- c("squared", "absolute", "max")

even_levels <- function(points) {
  seq_len(points) / points
}
