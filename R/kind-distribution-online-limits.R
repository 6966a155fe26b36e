# The last steps of the online repair: a bound at zero, and wider outer intervals. Pinball loss is
# flat near its minimum, so the steps that minimise it leave intervals too narrow.

# The normal scores of the quartile, which stays, and of the levels that move.
widened_scores <- stats::qnorm(c(0.75, 0.95, 0.99))

# Forecasts are read at these scores, since a blend's distribution function takes a search. The last
# also caps what one wild miss can count for.
tabled_scores <- c(-3.3, -rev(widened_scores), 0, widened_scores, 3.3)

# Rows that are `skipped` are points that have no spread yet.
with_online_limits <- function(x, data, schedule, skipped) {
  if (!length(schedule$absorb)) return(x)
  table <- quantile_matrix(update_forms(x, spread_counts), tabled_scores)
  table <- clamp(table, -max_value, max_value)
  lowest <- over_forecasts(x, function(form, rows, unused) form_limits(form, rows)$lower, 0)
  chances <- stats::pnorm(score_in_table(table, 0)) * (lowest < 0 & table[, 1L] < 0)
  bounded <- chances > 0 & shows_zero_bound(chances, data, schedule)
  table[bounded, ] <- pmax(table[bounded, ], 0)
  stretch <- online_stretch(score_in_table(table, data$y), data, schedule, skipped)
  widened <- stretch > 1.01 & !skipped
  if (!any(bounded | widened)) return(x)
  knots <- widening_knots(table, stretch)
  rebuild_rows(x, ways = bounded + 2L * widened, function(form, at) {
    if (widened[[at[[1L]]]]) form <- linear_map_form(form, knots, at)
    if (bounded[[at[[1L]]]]) floored_form(form, 0) else form
  })
}

# The normal score of each `y` among its row's quantiles: in the middle of those that it ties with,
# and otherwise by interpolation.
score_in_table <- function(table, y) {
  z <- tabled_scores
  below <- rowSums(table < y)
  through <- rowSums(table <= y)
  left <- clamp(below, 1L, length(z) - 1L)
  from <- table[cbind(seq_along(left), left)]
  along <- clamp((y - from) / pmax(table[cbind(seq_along(left), left + 1L)] - from, 1e-300), 0, 1)
  tied <- stats::pnorm(z)[pmin(below + 1L, length(z))] + stats::pnorm(z)[pmax(through, 1L)]
  ifelse(through > below, stats::qnorm(tied / 2), z[left] + along * diff(z)[left])
}

# A right forecast goes this many expected negative outcomes without one in 1 stream in 400.
online_negatives <- 6

# For each row: have the outcomes that it knows of shown a bound at zero, given their `chances` of
# being negative? Rows of one date may share a shock, so together they expect at most one.
shows_zero_bound <- function(chances, data, schedule) {
  so_far <- known_sums(schedule, row_groups(data))
  sums <- rowsum(
    slice(cbind(data$y < 0, chances / schedule$overlap), schedule$absorb),
    absorbed_batches(schedule)
  )
  so_far(sums[, 1L]) == 0 & so_far(pmin(sums[, 2L], 1)) >= online_negatives
}

# The root mean square of the past `scores`, as far as the dates vouch for it: by half after four
# independent ones.
online_stretch <- function(scores, data, schedule, skipped) {
  rows <- schedule$absorb
  sums <- rowsum(slice(cbind(scores^2, 1) * !skipped, rows), absorbed_batches(schedule))
  so_far <- known_sums(schedule, row_groups(data))
  counted <- 1 * (sums[, 2L] > 0)
  variance <- so_far(sums[, 1L] / pmax(sums[, 2L], 1)) / pmax(so_far(counted), 1)
  dates <- so_far(counted / schedule$overlap[rows[schedule$batch_end]])
  # The first dates show the raw forecast's fault, which the earlier steps have since mended, so
  # the stretch is capped.
  pmin(1 + pmax(sqrt(variance) - 1, 0) * dates^2 / (dates^2 + 16), 1.6)
}

# Distances from the nearer quartile grow by one factor, in the outcome or in the score, whichever
# moves less: the first spares a long tail, and the second a bound.
widening_knots <- function(table, stretch) {
  z <- widened_scores
  factor <- (z[[2L]] * stretch - z[[1L]]) / (z[[2L]] - z[[1L]])
  side <- function(sign) {
    quantiles <- table[, match(sign * z, tabled_scores), drop = FALSE]
    old <- matrix(z, nrow(table), 3L, byrow = TRUE)
    for (j in 2:3) {
      moved <- quantiles[, 1L] + factor * (quantiles[, j] - quantiles[, 1L])
      least <- pmax(sign * score_in_table(table, moved), z[[j]], old[, j - 1L] + 0.1)
      old[, j] <- pmin(least, z[[1L]] + factor * (z[[j]] - z[[1L]]))
    }
    sign * old
  }
  list(old = cbind(side(-1)[, 3:1, drop = FALSE], side(1)), new = c(-rev(z), z))
}
