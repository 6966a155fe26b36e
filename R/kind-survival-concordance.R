# Harrell's concordance: of the pairs in which one row has its event while the other is at risk, the
# share in which the first has the higher risk `score`. Tied scores count a half.
concordance_interval <- function(data, score) {
  if (is.null(score)) return(interval(NA, no_error))
  rank <- dense_ranks(list(signif(score, 12L)))
  weights <- row_weights(data)
  event <- data$status
  entry <- data[["entry"]] %||% rep(-Inf, length(rank))
  # At a tie in time, a censored row is still at risk, and one that enters or has its event is not.
  at_risk <- running_pairs(
    -c(data$y, entry, data$y), c(2 * event, 0 * rank, 0 * rank + 1), rank,
    c(weights, -weights, 0 * rank)
  )
  failed <- running_pairs(
    c(data$y, entry, data$y), c(0 * rank + 1, 0 * rank + 2, 2 * !event), max(rank) + 1L - rank,
    c(weights * event, 0 * rank, 0 * rank)
  )
  as_case <- event * at_risk[[3L]]
  both <- as_case + failed[[3L]] - failed[[2L]]
  totals <- colSums(weights * as_case)
  if (totals[[2L]] <= 1e-9) return(interval(NA, no_error))
  share <- clamp(totals[[1L]] / totals[[2L]], 0, 1)
  influence <- (both[, 1L] - share * both[, 2L]) * sum(weights) / totals[[2L]]
  interval(share, mean_error(influence, data), "logit")
}

# Three entries for each row are visited in order of `time` and `priority`. For each third, a matrix
# with the `weights` that came earlier with a lower rank, and all that came earlier.
running_pairs <- function(time, priority, rank, weights) {
  sorted <- order(time, priority, method = "radix")
  weights <- weights[sorted]
  lower <- .Call(ffi_earlier_lower, rep(as.integer(rank), 3L)[sorted], weights)
  sums <- cbind(lower, cumsum(weights) - weights)[order(sorted), ]
  lapply(0:2, function(third) sums[third * length(rank) + seq_along(rank), , drop = FALSE])
}
