# What calibration_scan() searches: the groups that a covariate defines, and the scores whose sums
# over a group show a fault.

# Smaller groups show nothing that larger ones would not, and make the search dearer.
min_scan_rows <- 20

# A covariate's `cells`: each row's level, or its eighth of the numbers. `groups` has a row for each
# cell and a column for each group: a level, or a run of cells. NULL if there is no group.
scan_groups <- function(x, data) {
  weights <- row_weights(data)
  kind <- covariate_kind(x)
  cut <- if (is.factor(x)) level_cells(x, weights) else range_cells(covariate_numbers(x), weights)
  cells <- seq_along(cut$low)
  if (length(cells) < 2L) return(NULL)
  ends <- if (is.factor(x)) cbind(cells, cells) else which(outer(cells, cells, `<=`), TRUE)
  groups <- 1 * (outer(cells, ends[, 1L], `>=`) & outer(cells, ends[, 2L], `<=`))
  counts <- drop(rowsum(if (is_sampled(data)) 0 * weights + 1 else weights, cut$cells))
  sizes <- drop(counts %*% groups)
  kept <- pmin(sizes, sum(counts) - sizes) >= min_scan_rows & !is.na(cut$low[ends[, 1L]])
  if (!any(kept)) return(NULL)
  c(cut, list(kind = kind, groups = groups[, kept, drop = FALSE]))
}

level_cells <- function(x, weights) {
  levels <- common_levels(x, weights)
  list(cells = level_places(list(values = levels), x), low = levels, high = levels)
}

# Each cell has its `low` and `high` values, and its median as `middle`. A value that many rows
# share, such as a rare 1 among 0s, is never merged with a larger one.
range_cells <- function(x, weights) {
  tally <- tally_values(x, weights)
  count <- length(tally$value)
  high <- tally$value
  if (count > 8L) high <- unique(c(tally_quantile(tally, 1:7 / 8), high[[count]]))
  last <- match(high, tally$value)
  first <- c(1L, last[-length(last)] + 1L)
  halfway <- (c(0, tally$cumulative)[first] + tally$cumulative[last]) / 2
  list(
    cells = findInterval(x, high, left.open = TRUE) + 1L, low = tally$value[first], high = high,
    middle = tally_quantile(tally, halfway / tally$cumulative[[count]])
  )
}

# "71 to 94", or a level.
describe_range <- function(cut, group) {
  cells <- range(which(cut$groups[, group] > 0))
  ends <- unique(c(cut$low[[cells[[1L]]]], cut$high[[cells[[2L]]]]))
  # Neighbouring values decide how many digits it takes.
  near <- c(cut$high[cells[[1L]] - 1L], cut$low[-seq_len(cells[[2L]])][1L])
  shown <- format_covariate(c(ends, near[!is.na(near)]), cut$kind)
  paste(shown[seq_along(ends)], collapse = " to ")
}
