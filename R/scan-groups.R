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

# A task's scores are a list of:
#
#   relative  a column for each kind of fault, with the same mean in every group if the fault is the
#             same everywhere
#   blocks    ids of the rows that are compared with each other
#   alike     are the rows of a block then exchangeable?
#   absolute  as `relative`, but with a mean of 0 if there is no fault at all
#   faults    a matrix of words: a row for each kind, and a column for low and for high scores
#   observed, stated  for each kind, a column of each for the reader, and what they are: `measures`
scan_scores <- function(data) {
  scorer <- list(distribution = distribution_scan_scores, binary = binary_scan_scores)[[data$task]]
  if (is.null(scorer)) {
    abort(
      "`calibration_scan()` is for predictive distributions and binary classifiers, not for ",
      find_task(data$task)$title, ". Scan one class or event against the rest, or use `by` in ",
      "`calibration_report()`."
    )
  }
  scorer(data)
}

# The means of 2u - 1 and of its size, for u uniform from `lower` to `upper`.
shift_and_spread <- function(lower, upper = lower) {
  a <- 2 * lower - 1
  b <- 2 * upper - 1
  cbind((a + b) / 2, ifelse(a < 0 & b > 0, (a^2 + b^2) / (2 * (b - a)), abs(a + b) / 2))
}

distribution_scan_scores <- function(data) {
  if (are_points(data)) {
    abort(
      "`x` holds point forecasts, which state no uncertainty to check. Give them a spread with ",
      "`recalibrate()`, and scan the result on other rows."
    )
  }
  data <- with_scores(data)
  lower <- stats::pnorm(data$z)
  upper <- stats::pnorm(data$upper %||% data$z)
  below <- function(p) ifelse(upper > lower, clamp((p - lower) / (upper - lower), 0, 1), lower <= p)
  own <- shift_and_spread(lower, upper)
  exact <- is.null(data$upper)
  list(
    # Ranks keep their power where an overall fault piles the PITs up at 0 or 1.
    relative = if (exact) shift_and_spread(weighted_ranks(data$z, data$weights)) else own,
    blocks = rep(1L, length(lower)), alike = exact, absolute = sweep(own, 2L, c(0, 0.5)),
    faults = rbind(c("too high", "too low"), c("too wide", "too narrow")),
    observed = cbind(1 - below(0.5), below(0.95) - below(0.05)),
    stated = matrix(c(0.5, 0.9), length(lower), 2L, byrow = TRUE),
    measures = c("Outcomes above the median", "Outcomes in the 90% interval")
  )
}

# The share of the weight below each value, and half of that on it.
weighted_ranks <- function(x, weights) {
  tally <- tally_values(x, weights)
  ends <- c(0, tally$cumulative) / tally$cumulative[[length(tally$value)]]
  ((ends[-1L] + ends[-length(ends)]) / 2)[match(x, tally$value)]
}

# Few enough rows that their predictions are alike, and enough that little is lost to each block.
scan_block_rows <- 20

# Outcomes are compared among rows with like predictions. Residuals would not do for rare events:
# their variance differs too much from row to row.
binary_scan_scores <- function(data) {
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
