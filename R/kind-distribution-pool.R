# Pooling forecasts of a number: a linear pool, whose weights fall with each member's pinball loss.

#' @export
kind_pooling.distribution <- function(kind) {
  list(
    read = function(data, first) data$x, learn = learn_number_pool, follow = follow_number_pool,
    combine = combine_numbers
  )
}

# A member with 12% more loss gets half the weight. Sharper weights would give up what members that
# err differently gain from each other.
pool_sharpness <- 6

# In dates. Half a year of weekly forecasts.
pool_half_life <- 26

# A member starts as if it had been average on this many independent dates or rows; in a group, as
# if it had done as on all rows.
pool_prior <- c(all = 2, group = 20)

# The log of each member's loss in each of `rows`, less the mean of those present; NA where absent.
# Logs make it free of scale, and the floor keeps a lucky hit from counting for much.
relative_losses <- function(members, rows, y) {
  z <- stats::qnorm(judged_levels)
  losses <- vapply(members, function(x) {
    quantiles <- quantile_matrix(if (length(rows) < length(x)) x[rows] else x, z)
    pinball_loss(clamp(quantiles, -max_value, max_value), y, judged_levels)
  }, y)
  dim(losses) <- c(length(y), length(members))
  logs <- log(losses + 0.05 * row_medians(losses) + 1e-300)
  logs - rowMeans(logs, na.rm = TRUE)
}

# The weighted median of each row's values that are not missing.
row_medians <- function(x, weights = NULL) {
  .Call(ffi_row_medians, x, weights)
}

loss_weights <- function(scores) {
  weights <- exp(-pool_sharpness * (scores + row_max(-scores)))
  # No member's weight is 0, since it may be the only one in a row.
  pmax(weights / rowSums(weights), 1e-100)
}

learn_number_pool <- function(members, data, all) {
  losses <- relative_losses(members, data$row, data$y)
  weights <- row_weights(at_effective_size(data))
  units <- data$issued %||% data$cluster
  # Each date or cluster counts once, and dates less where their waits overlap.
  if (!is.null(units)) {
    ids <- match(units, unique(units))
    worth <- if (is.null(data$issued)) 1 else effective_dates(data) / max(ids)
    weights <- worth * weights / drop(rowsum(weights, ids))[ids]
  }
  prior <- pool_prior[[if (is.null(all)) "all" else "group"]]
  sums <- colSums(weights * losses, na.rm = TRUE) + prior * (all$scores %||% 0)
  scores <- sums / (colSums(weights * !is.na(losses)) + prior)
  list(weights = drop(loss_weights(t(scores))), scores = scores)
}

follow_number_pool <- function(members, data) {
  losses <- relative_losses(members, data$row, data$y)
  schedule <- online_schedule(data, list(data$y, rowSums(losses^2, na.rm = TRUE)))
  groups <- row_groups(data)
  batch <- absorbed_batches(schedule)
  last <- last_batches(schedule, groups)
  remembered <- known_sums(schedule, groups, 0.5^(1 / pool_half_life))
  prior <- pool_prior[["all"]] * c(1, schedule$overlap[schedule$absorb[schedule$batch_end]])
  for (k in seq_along(members)) {
    own <- losses[schedule$absorb, k]
    sums <- rowsum(cbind(replace(own, is.na(own), 0), !is.na(own)), batch)
    losses[, k] <- remembered(sums[, 1L] / pmax(sums[, 2L], 1)) /
      (remembered(as.double(sums[, 2L] > 0)) + prior[last + 1L])
  }
  list(weights = loss_weights(losses))
}

combine_numbers <- function(members, model, spec) {
  for (member in members) check_not_pits(member)
  weights <- slice(model$weights, rep_len(seq_len(nrow(model$weights)), length(members[[1L]])))
  points <- vapply(members, function(x) length(forecast_blocks(x)) && are_points(list(x = x)), NA)
  if (length(members) > 2L && nrow(weights)) weights <- fence_members(members, weights)
  # A mixture of points would have no values between them.
  pool <- pool_forecasts(members, weights, if (any(points)) "quantile" else "linear")
  if (all(points)) point_forecasts(over_forecasts(pool, form_quantile, 0)) else pool
}

# Weights cannot stop a sudden slip, as of units. So a member has none in a row where its median
# lies this many of the typical 98% widths from the typical median, or it is that much wider.
fence_reach <- c(median = 2, width = 20)

fence_members <- function(members, weights) {
  at <- function(p) {
    quantiles <- vapply(members, over_forecasts, weights[, 1L], form_quantile, stats::qnorm(p))
    `dim<-`(clamp(quantiles, -max_value, max_value), dim(weights))
  }
  medians <- at(0.5)
  widths <- at(0.99) - at(0.01)
  width <- row_medians(widths, weights)
  far <- abs(medians - row_medians(medians, weights)) > fence_reach[["median"]] * width |
    widths > fence_reach[["width"]] * width
  able <- width > 0 & rowSums(!is.na(medians)) > 2L & rowSums(!far, na.rm = TRUE) > 0L
  replace(weights, which(far & able), 0)
}

# A pool has averaged away most of its members' faults, so following it would mostly chase shocks.
# For each row: is the mean of the known normal scores, or of their squares, three standard errors
# from that of a right forecast?
shows_pool_fault <- function(data, schedule) {
  rows <- schedule$absorb
  if (!length(rows)) return(logical(length(data$y)))
  z <- clamp(z_midway(data$z[rows], data$upper[rows]), -3, 3)
  batch <- absorbed_batches(schedule)
  means <- rowsum(cbind(z, z^2 - 1), batch) / tabulate(batch)
  so_far <- known_sums(schedule, row_groups(data))
  overlap <- schedule$overlap[rows[schedule$batch_end]]
  clear <- function(x) so_far(x)^2 > 9 * so_far(overlap * x^2)
  clear(means[, 1L]) | clear(means[, 2L])
}
