# What a calibrated classifier's table of bins would show by chance, whatever the rows' design.

# A bin_table() of independent rows of weight 1 that holds the same evidence as `data`. Sampling
# weights that are larger for one class shift the odds of the other among the rows, by `odds`. One
# event too many in a bin of this table stands for the weight `unit` in the same bin of the data,
# and `weight` is what the bin counts for when it is pooled with others.
# The odds may vary between bins, which must rise with the prediction.
equivalent_table <- function(data, bin) {
  bins <- max(bin)
  table <- bin_table(data, bin, bins)
  if (!is_sampled(data)) {
    return(c(table, list(odds = 1, unit = rep(1, length(table$n)), weight = table$n)))
  }
  odds <- sampling_odds(data)
  data$weights <- data$weights * (data$y * odds + (1 - data$y))
  at <- match(bin, table$bin)
  correction <- local_odds(data, at)
  data$weights <- data$weights * (data$y * correction[at] + (1 - data$y))
  odds <- odds * correction
  sums <- bin_table(data, bin, bins)
  squares <- bin_table(replace(data, "weights", list(pmax(data$weights^2, 1e-300))), bin, bins)$n
  n <- pmax(sums$n^2 / squares, 1)
  list(
    bin = table$bin, n = n, events = n * sums$events / sums$n, mean = shift_odds(table$mean, odds),
    odds = odds, unit = ((1 - table$mean) / odds + table$mean) * sums$n / n, weight = sums$n
  )
}

shift_odds <- function(p, odds) {
  if (all(odds == 1)) p else p * odds / (p * odds + (1 - p))
}

# How many times likelier an event was to be sampled than a non-event with the same prediction.
sampling_odds <- function(data) {
  logs <- list(x = log(pmax(data$weights, 1e-100)), y = data$y)
  cells <- tally(logs, rank_bins(data[c("x", "y")], 20L))
  sizes <- matrix(cells$weight, 2L)
  precision <- sizes[1L, ] * sizes[2L, ] / colSums(sizes)
  # Where the classes never meet, their weights can only be compared outright.
  if (!any(precision > 0)) {
    classes <- tally_classes(logs)
    return(if (all(classes$weight > 0)) exp(-diff(classes$mean)) else 1)
  }
  exp(-weighted_mean(diff(matrix(cells$mean, 2L))[precision > 0], precision[precision > 0]))
}

# Where sampling depends on more than the class, as on how severe a case is, an event's weight may
# be small among high risks and large among low ones. For each bin `at` which rows lie, the factor
# on the events' weights that makes both classes' weights vary the residuals alike. Each row counts
# by the size of its residual, which compares the classes at like predictions (the overlap weights
# of Li, Morgan and Zaslavsky 2018).
local_odds <- function(data, at) {
  count <- clamp(rarer_outcome_count(data) %/% 10L, 1L, 10L)
  through <- cumsum(tabulate(at)) / length(at)
  part <- label_ids(ceiling(count * through - 1e-9))
  overlap <- abs(data$y - data$x) + 1e-12
  moments <- overlap * cbind(data$weights, data$weights^2)
  cells <- sums_by(moments, 2L * part[at] - as.integer(data$y == 0), 2L * max(part))
  sums <- cbind(slice(cells, c(TRUE, FALSE)), slice(cells, c(FALSE, TRUE)))
  # Two typical rows steady a class that has few in a part.
  typical <- (sums[, 2L] + sums[, 4L]) / (sums[, 1L] + sums[, 3L])
  added <- 2 * typical * drop(sums_by(overlap, part[at])) / tabulate(part[at])
  brought <- function(total, squares) (squares + added * typical) / (total + added)
  (brought(sums[, 1L], sums[, 2L]) / brought(sums[, 3L], sums[, 4L]))[part]
}

null_draws <- 1999L

# Each bin's events less their expectation: a column for each of `draws` calibrated samples.
null_residuals <- function(table, draws = null_draws) {
  size <- pmax(round(table$n), 1)
  (draw_binomials(size, table$mean, draws) - size * table$mean) * sqrt(table$n / size)
}

# Each row's residual times the `basis`, whose rows are the bins of `table`, scaled so that its
# weighted mean is the table's sum.
component_terms <- function(data, bin, table, basis) {
  at <- match(bin, table$bin)
  basis[at, , drop = FALSE] * (total_weight(data) * (data$y - data$x) / table$unit[at])
}

# The rates of calibrated samples, a column each. Rows that err together add a shift and a tilt to
# each sample's logits, as large as the units' scatter shows.
null_rates <- function(data, bin, table, draws = band_draws) {
  size <- pmax(round(table$n), 1)
  basis <- test_basis(table)[, 1:2, drop = FALSE]
  shocks <- shared_shocks(component_terms(data, bin, table, basis), data, c(1, 1))
  if (is.null(shocks)) return(draw_binomials(size, table$mean, draws) / size)
  p <- stats::plogis(stats::qlogis(table$mean) + basis %*% shocks)
  matrix(draw_binomials(rep(size, draws), p, 1L), ncol = draws) / size
}
