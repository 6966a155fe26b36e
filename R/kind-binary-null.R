# What a calibrated classifier's table of bins would show by chance, whatever the rows' design.

# A bin_table() of independent rows of weight 1 that holds the same evidence as `data`. Sampling
# weights that are larger for one class shift the odds of the other among the rows, by `odds`. One
# event too many in a bin of this table stands for the weight `unit` in the same bin of the data,
# and `weight` is what the bin counts for when it is pooled with others.
equivalent_table <- function(data, bin = NULL, bins = max(bin)) {
  table <- bin_table(data, bin, bins)
  if (!is_sampled(data)) {
    return(c(table, list(odds = 1, unit = rep(1, length(table$n)), weight = table$n)))
  }
  odds <- sampling_odds(data)
  data$weights <- data$weights * ifelse(data$y == 1, odds, 1)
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

null_draws <- 1999L

# Each bin's events less their expectation: a column for each of `draws` calibrated samples.
null_residuals <- function(table, draws = null_draws) {
  size <- pmax(round(table$n), 1)
  (draw_binomials(size, table$mean, draws) - size * table$mean) * sqrt(table$n / size)
}

# Each unit's residuals summed against the `basis`, whose rows are the bins of `table`.
unit_sums <- function(data, bin, table, basis, ids) {
  at <- match(bin, table$bin)
  rowsum(basis[at, , drop = FALSE] * (row_weights(data) * (data$y - data$x) / table$unit[at]), ids)
}

# Rare events come in bursts, so a sample that missed the bursts shows too few events and too little
# scatter between units. This is how many times the rarer outcome was expected for each time that it
# happened. The three events added to both keep tests near their level on a handful of events.
expected_ratio <- function(table) {
  counts <- c(sum(table$events), sum(table$n - table$events))
  expected <- c(sum(table$n * table$mean), sum(table$n * (1 - table$mean)))
  ((expected + 3) / (counts + 3))[[which.min(expected)]]
}

# The rates of `draws` calibrated samples, a column each. Rows that err together add a shift and a
# tilt to each sample's logits, as large as the units' scatter shows.
null_rates <- function(data, bin, table, draws) {
  size <- pmax(round(table$n), 1)
  basis <- test_basis(table)[, 1:2, drop = FALSE]
  noise <- matrix(private_uniform(3L * draws, 6L), 3L)
  ratio <- expected_ratio(table)
  shifts <- lapply(independent_units(data), function(ids) {
    sums <- unit_sums(data, bin, table, basis, ids)
    df <- max(nrow(sums) - 1, 1)
    scatter <- colSums(scale(sums, scale = FALSE)^2) * nrow(sums) / df
    # Tilts are the rarer, so only scatter beyond a standard error of chance counts for them.
    chance <- ratio * c(1, 1 + sqrt(2 / df))
    # The scatter beyond that of independent rows is itself uncertain, as in Student's t.
    sqrt(pmax(scatter * ratio^2 - chance, 0) %o% (df / stats::qchisq(noise[3L, ], df)))
  })
  if (!length(shifts)) return(draw_binomials(size, table$mean, draws) / size)
  logits <- basis %*% (do.call(pmax, shifts) * stats::qnorm(noise[1:2, ]))
  p <- stats::plogis(stats::qlogis(table$mean) + logits)
  matrix(draw_binomials(rep(size, draws), p, 1L), ncol = draws) / size
}
