# What a fit to distributions keeps of its rows: see fit-sketch.R.

#' @export
kind_sketch.distribution <- function(data, after) {
  levels <- even_levels(100L)
  groups <- row_groups(data)
  totals <- group_weights(data)
  curves <- lapply(list(before = data, after = with_predictions(data, after)), function(pits) {
    clamp(pit_cdf(pits, levels, groups) / totals, 0, 1)
  })
  error <- vapply(curves, function(curve) colMeans((t(curve) - levels)^2), totals)
  kept <- if (has_small_groups(data)) seq(5L, 100L, by = 5L) else seq_along(levels)
  curves <- lapply(curves, function(curve) curve[, kept, drop = FALSE])
  c(curves, list(error = matrix(error, ncol = 2L), effect = repair_effect(data, after)))
}

# For each group, the mean `shift` of the median and the `ratio` of the 90% intervals' mean widths,
# on a sample of the rows; NA where there are none, only PITs, or unbounded intervals.
repair_effect <- function(data, after) {
  if (!has_forecasts(data)) return(matrix(NA_real_, max(row_groups(data)), 2L))
  data$after <- after
  data <- thin_rows(data, 2000L)
  z <- stats::qnorm(c(0.05, 0.5, 0.95))
  old <- quantile_matrix(data$x, z)
  new <- quantile_matrix(data$after, z)
  warn_wild_quantiles(old, new, data$y)
  changes <- cbind(1, new[, 2L] - old[, 2L], new[, 3L] - new[, 1L], old[, 3L] - old[, 1L])
  sums <- group_sums(row_weights(data) * changes, data)
  cbind(sums[, 2L] / sums[, 1L], replace(sums[, 3L] / sums[, 4L], sums[, 3L] == Inf, NA))
}

# A map that must reach far into one forecast's tail stretches every forecast's tail as far.
warn_wild_quantiles <- function(old, new, y) {
  seen <- range(y, old, finite = TRUE)
  beyond <- pmax(new - seen[[2L]], seen[[1L]] - new)
  wild <- which(is.finite(beyond) & beyond > 5 * diff(seen))
  if (length(wild) && diff(seen) > 0) {
    furthest <- new[wild[[which.max(beyond[wild])]]]
    warn(
      "The repaired 90% intervals reach ", show_values(signif(furthest, 3L)), ", far beyond every ",
      "outcome: the outcomes often lie where the forecasts say next to nothing. ",
      "Use method \"auto\", \"emos\" or \"idr\"."
    )
  }
}

#' @export
kind_sketch_curves.distribution <- function(fit, sketch) {
  levels <- even_levels(length(sketch$before))
  band <- null_band(if (sketch$whole) sketch$n else NA, levels)
  lapply(sketch[names(stage_labels)], function(observed) {
    data.frame(predicted = levels, observed = observed, band)
  })
}
