# What calibration_scan() sees of a binary classifier.

# Few enough rows that their predictions are alike, and enough that little is lost to each block.
scan_block_rows <- 20

# Outcomes are compared among rows with like predictions. Residuals would not do for rare events:
# their variance differs too much from row to row.
#' @export
kind_scan.binary <- function(data) {
  p <- as_probabilities(data)$x
  y <- as.double(data$y)
  counts <- if (!is_sampled(data)) data$weights
  size <- if (is.null(counts)) length(y) else sum(counts)
  list(
    relative = cbind(y), alike = TRUE,
    blocks = label_ids(floor(weighted_ranks(data$x, counts) * max(size %/% scan_block_rows, 1))),
    absolute = cbind(y - p), faults = rbind(c("too high", "too low")), observed = cbind(y),
    stated = cbind(p), measures = "Event rate"
  )
}
