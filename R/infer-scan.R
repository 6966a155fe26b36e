# The scan's test: each group's standardised score against the largest that the whole search finds
# when the fault is the same everywhere (Westfall and Young 1993).
#
# A test gives `z`, a matrix for each covariate with a row for each group and a column for each kind
# of fault, and the `maxima` of |z| in each draw from the null distribution.

# kind_scan() gives a list of:
#
#   relative  a column for each kind of fault, with the same mean in every group if the fault is the
#             same everywhere
#   blocks    ids of the rows that are compared with each other
#   alike     are the rows of a block then exchangeable?
#   absolute  as `relative`, but with a mean of 0 if there is no fault at all
#   faults    a matrix of words: a row for each kind, and a column for low and for high scores
#   observed, stated  for each kind, a column of each for the reader, and what they are: `measures`

scan_draws <- 999L

# Permutations are exact, but each costs a pass over the rows.
max_permuted_rows <- 5000

# With fewer clusters or blocks of dates, no fault could stand out from a search.
min_scan_units <- 16L

# A test for each way in which the rows err together, or one for independent rows.
scan_tests <- function(cuts, scores, data) {
  check_weight_type(data)
  data <- with_memory(with_undeclared(data))
  warn_undeclared(data)
  if (isTRUE(data$repeated)) abort("In `y`, ", repeated_outcomes_clause, ". ", dependence_advice)
  units <- independent_units(data, min_scan_units)
  if (length(units)) {
    check_scan_units(data, units)
    return(lapply(units, function(ids) flip_scan(cuts, scores, data, ids)))
  }
  permutable <- scores$alike && !is_sampled(data) && total_weight(data) <= max_permuted_rows
  list(if (permutable) permutation_scan(cuts, scores, data) else flip_scan(cuts, scores, data))
}

check_scan_units <- function(data, units) {
  count <- c(
    cluster = length(unique(data$cluster)),
    dates = if (!is.null(data$issued)) floor(effective_dates(data) / 3)
  )[names(units)]
  if (min(count) >= min_scan_units) return(invisible())
  abort(
    if (names(which.min(count)) == "cluster") {
      paste0(
        "`cluster` has ", count_of(min(count), "cluster"), ", and a scan needs ", min_scan_units
      )
    } else {
      paste0(
        "The dates span too little time: they are worth ", floor(effective_dates(data)),
        " independent ones, and a scan needs ", 3L * min_scan_units
      )
    },
    ". Rows that err together count as one, and among so few no fault could stand out from a ",
    "search. Check a suspect that you name beforehand with `by` in `calibration_report()`."
  )
}

# `x` less the weighted mean of its block.
centre_in_blocks <- function(x, weights, blocks) {
  x - (rowsum(weights * x, blocks) / drop(rowsum(weights, blocks)))[blocks, , drop = FALSE]
}

# The variance of each group's sums of `residuals`, if the rows of a block were exchangeable. The 1
# keeps a group with next to no events from standing out for a single one.
exchangeable_variance <- function(cut, residuals, data, blocks) {
  weights <- row_weights(data)
  squares <- weights^(1 + is_sampled(data))
  count <- max(blocks)
  by_group <- function(x) {
    key <- blocks + count * (cut$cells - 1)
    replace(matrix(0, count, nrow(cut$groups)), sort(unique(key)), rowsum(x, key)) %*% cut$groups
  }
  totals <- rowsum(cbind(weights, squares), blocks)
  shares <- by_group(weights) / totals[, 1L]
  variances <- rowsum(weights * residuals^2, blocks) /
    pmax(totals[, 1L] - totals[, 2L] / totals[, 1L], 1e-9 * totals[, 1L])
  typical <- sum(squares) / sum(weights)
  crossprod(by_group(squares) * (1 - 2 * shares) + shares^2 * totals[, 2L], variances) + typical^2
}

permutation_scan <- function(cuts, scores, data) {
  weights <- row_weights(data)
  residuals <- centre_in_blocks(scores$relative, weights, scores$blocks)
  # Sorting makes the rows' order irrelevant.
  rows <- do.call(
    order, c(list(scores$blocks, residuals[, 1L]), unname(lapply(cuts, `[[`, "cells")))
  )
  rows <- rep(rows, round(weights[rows]))
  shuffled <- vapply(seq_len(scan_draws), function(draw) {
    rows[order(scores$blocks[rows] + private_uniform(length(rows), 1e6 + draw), method = "radix")]
  }, rows)
  draws <- lapply(asplit(residuals, 2L), function(x) matrix(x[c(rows, shuffled)], length(rows)))
  each <- lapply(cuts, function(cut) {
    sds <- sqrt(exchangeable_variance(cut, residuals, data, scores$blocks))
    lapply(seq_along(draws), function(kind) {
      t(crossprod(cut$groups, rowsum(draws[[kind]], cut$cells[rows])) / sds[, kind])
    })
  })
  gather_scan(each)
}

# `each` has, for each covariate and kind of fault, a matrix of z with a column for each group. Its
# first row is the observed one, and the others are the draws.
gather_scan <- function(each) {
  list(
    z = lapply(each, function(kinds) do.call(cbind, lapply(kinds, function(z) z[1L, ]))),
    maxima = do.call(pmax, lapply(unlist(each, FALSE, FALSE), function(z) row_max(abs(z))))[-1L]
  )
}

# More units than this are merged at random, which bounds the cost and loses next to nothing.
max_flipped_units <- 1000L

# Flips the signs of the units' contributions to each group's sum. Without `ids` the rows are the
# units, and one of frequency w adds what w rows with random signs would.
flip_scan <- function(cuts, scores, data, ids = NULL) {
  weights <- row_weights(data)
  residuals <- centre_in_blocks(scores$relative, weights, scores$blocks)
  counted <- is.null(ids) && !is_sampled(data) && any(weights != 1)
  ids <- ids %||% rank(residuals[, 1L] + row_sum_key(cuts), ties.method = "first")
  size <- min(max(ids), max_flipped_units)
  signs <- sign(private_uniform(max(ids), 7L) - 0.5)[ids]
  spread <- signs * if (counted) sqrt(weights) else weights
  merged <- ((order(private_uniform(max(ids), 8L)) - 1L) %% size)[ids]
  flips <- matrix(stats::qnorm(private_uniform(scan_draws * size, 9L)), scan_draws)
  if (!counted) flips <- sign(flips)
  gather_scan(lapply(cuts, function(cut) {
    floors <- exchangeable_variance(cut, residuals, data, scores$blocks)
    sums <- lapply(seq_len(nrow(cut$groups)), function(cell) {
      member <- centre_in_blocks(cbind(1 * (cut$cells == cell)), weights, scores$blocks)
      rowsum(spread * drop(member) * residuals, merged)
    })
    lapply(seq_len(ncol(residuals)), function(kind) {
      by_unit <- vapply(sums, function(x) x[, kind], numeric(size))
      observed <- t(rowsum(weights * residuals[, kind], cut$cells))
      variances <- colSums((by_unit %*% cut$groups)^2)
      rbind(
        # The units' own variance is too small in a group that happens to have few events.
        observed %*% cut$groups / sqrt(pmax(variances, floors[, kind])),
        (flips %*% by_unit) %*% sweep(cut$groups, 2L, sqrt(variances + 1e-12 * floors[, kind]), "/")
      )
    })
  }))
}

# Breaks ties between rows by their covariates, so that their order is irrelevant.
row_sum_key <- function(cuts) {
  1e-6 * weighted_sum(lapply(cuts, `[[`, "cells"), private_uniform(length(cuts), 6L))
}
