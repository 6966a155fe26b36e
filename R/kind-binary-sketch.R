# What a classifier's fit keeps of its rows: see fit-sketch.R.

#' @export
kind_sketch.binary <- function(data, after) {
  cells <- tally(data, data$by, max(data$by, 1L))
  extreme <- function(x, fn) fn(x[c(TRUE, FALSE)], x[c(FALSE, TRUE)])
  range <- cbind(extreme(cells$low, pmin.int), extreme(cells$high, pmax.int))
  c(sketch_tables(as_probabilities(data), replace(data, "x", list(after))), list(range = range))
}

#' @export
kind_sketch.multiclass <- function(data, after) {
  sketch_tables(top_label(as_probabilities(data)), top_label(replace(data, "x", list(after))))
}

# Both tables use the same bins of rows, of equal weight before the fit.
sketch_tables <- function(before, after) {
  bins <- if (has_small_groups(before)) 4L else 10L
  bin <- if (is.null(before$by)) decile_bins(before) else group_rank_bins(before, bins)
  stages <- list(before = before, after = after)
  error <- function(data) {
    table <- group_tables(data, .Call(ffi_width_bins, data$x, 10L), 10L)
    rowSums(abs(table$events - table$n * table$mean), na.rm = TRUE) / rowSums(table$n, na.rm = TRUE)
  }
  list(error = cbind(error(before), error(after)), tables = lapply(stages, group_tables, bin, bins))
}

# bin_table() for every group at once, as matrices with a column for each bin.
group_tables <- function(data, bin, bins) {
  cells <- max(data$by, 1L) * bins
  table <- bin_table(data, if (is.null(data$by)) bin else (data$by - 1L) * bins + bin, cells)
  lapply(table[c("n", "events", "mean")], function(values) {
    matrix(replace(rep(NA_real_, cells), table$bin, values), ncol = bins, byrow = TRUE)
  })
}

# On many rows, sorting a few of them finds the edges well enough.
decile_bins <- function(data) {
  if (length(data$x) <= 4000L) return(rank_bins(data, 10L))
  few <- thin_rows(data, 2000L)
  low <- tally(few, rank_bins(few, 10L))$low
  findInterval(data$x, pmin.int(low[c(TRUE, FALSE)], low[c(FALSE, TRUE)])[-1L]) + 1L
}

group_rank_bins <- function(data, bins) {
  sorted <- order(data$by, data$x, method = "radix")
  group <- data$by[sorted]
  shares <- row_weights(data)[sorted] / group_weights(data)[group]
  below <- cumsum(shares) - shares / 2 - (group - 1L)
  # Tied predictions share the bin of the first of them.
  starts <- c(TRUE, diff(group) != 0L | diff(data$x[sorted]) != 0)
  bin <- as.integer(clamp(ceiling(bins * below), 1, bins))[starts][cumsum(starts)]
  replace(bin, sorted, bin)
}

#' @export
kind_sketch_curves.binary <- function(fit, sketch) {
  series <- lapply(lapply(sketch$tables, binned_curve, sketch$whole), list2DF)
  series$before[c("lower", "upper")] <- NA_real_
  # A repair by covariates or groups need not keep the bins in order.
  series$after <- series$after[order(series$after$predicted), ]
  series
}
