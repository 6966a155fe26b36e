# Binary rows summed in bins: the tables behind fast fits, curves and tests.

# For each bin, non-events and then events: their `weight`, and the `mean`, `low` and `high` of x.
# Without `bin`, the bins cut [0, 1] evenly.
tally <- function(data, bin = NULL, bins = max(bin)) {
  .Call(ffi_tally_outcomes, data$x, data$y, data$weights, bin, bins)
}

tally_classes <- function(data) {
  tally(data, bins = 1L)
}

# For each bin that has rows: its number `bin`, weight `n`, `events` and `mean` x.
bin_table <- function(data, bin = NULL, bins = max(bin)) {
  cells <- tally(data, bin, bins)
  used <- which(cells$weight[c(TRUE, FALSE)] + cells$weight[c(FALSE, TRUE)] > 0)
  no <- 2L * used - 1L
  yes <- 2L * used
  n <- cells$weight[no] + cells$weight[yes]
  mean <- cells$mean[no] * (cells$weight[no] / n) + cells$mean[yes] * (cells$weight[yes] / n)
  low <- pmin.int(cells$low[no], cells$low[yes])
  high <- pmax.int(cells$high[no], cells$high[yes])
  list(bin = used, n = n, events = cells$weight[yes], mean = pmin.int(pmax.int(mean, low), high))
}

# Bins of equal weight, as near as ties allow. With `fine_ends` they shrink towards both ends, where
# rare outcomes lie, and hold one value each if there are no more values than bins.
rank_bins <- function(data, bins, fine_ends = FALSE) {
  sorted <- order(data$x, method = "radix")
  .Call(ffi_rank_bins, data$x, data$y, data$weights, sorted, bins, fine_ends)
}

fine_table <- function(data, bins) {
  bin_table(data, rank_bins(data, bins, fine_ends = TRUE))
}

area_under_roc <- function(data) {
  min(.Call(ffi_auc, data$x, data$y, data$weights, order(data$x, method = "radix")), 1)
}

# A table as weighted rows: in each bin, one for the non-events and one for the events.
table_rows <- function(table) {
  weights <- c(table$n - table$events, table$events)
  kept <- weights > 0
  list(
    x = rep(table$mean, 2L)[kept], y = rep(0:1, each = length(table$n))[kept],
    weights = weights[kept], spec = list(input = "score")
  )
}

max_bins <- 10000L

binned_error <- function(data, bins, norm) {
  table_error(bin_table(data, bins = check_count(bins, "bins", max = max_bins)), norm)
}

table_error <- function(table, norm) {
  gap_norm(table$events / table$n - table$mean, norm, table$n)
}
