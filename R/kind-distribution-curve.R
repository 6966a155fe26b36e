# The PITs' distribution function, at the levels where the forecasts say something.

# The share of the weight at or below each level; with `cluster`, a matrix of each one's weight.
interval_cdf <- function(lower, upper, weights, levels, normal_scale = FALSE, cluster = NULL) {
  below <- .Call(
    ffi_pit_cdf, lower, upper, weights, normal_scale, levels, cluster, max(cluster, 1L)
  )
  if (!is.null(cluster)) return(matrix(below, ncol = length(levels), byrow = TRUE))
  share <- clamp(below / if (is.null(weights)) length(lower) else sum(weights), 0, 1)
  replace(share, levels == 1, 1)
}

pit_cdf <- function(data, levels, cluster = NULL) {
  interval_cdf(data$z %||% data$x, data$upper, data$weights, levels, !is.null(data$z), cluster)
}

#' @export
kind_error.distribution <- function(data, points = NULL, norm = "squared", ...) {
  curve <- pit_curve(data, points, 1L, 1e6)
  gap_norm(curve$observed - curve$levels, norm)
}

#' @export
kind_curve.distribution <- function(data, points = NULL, type = "quantile", ...) {
  type <- check_choice(type, c("quantile", "coverage", "smooth"), "type")
  if (type == "smooth") return(smooth_mean_curve(data))
  if (type == "coverage") return(coverage_curve(data, points))
  design <- test_design(data, points)
  c(list(predicted = design$levels, observed = design$observed), calibration_band(design))
}

# The rows in parts that share their levels. Each has its `rows`, their `pits`, and the `levels`.
level_parts <- function(data, points, least, most) {
  grid <- even_levels(check_count(points %||% 100, "points", least, most))
  pieces <- if (is.null(points) && has_forecasts(data)) forecast_pieces(data$x)
  owns <- lapply(pieces, function(piece) form_levels(piece$form))
  grid <- levels_within_draws(grid, pieces)
  if (!length(unlist(owns))) {
    return(list(list(rows = seq_along(data$x), pits = data, levels = grid)))
  }
  lapply(unname(split(seq_along(owns), match_identical(owns))), function(alike) {
    rows <- sort(unlist(lapply(pieces[alike], `[[`, "at")))
    pits <- if (length(rows) < length(data$x)) take_rows(data, rows) else data
    own <- owns[[alike[[1L]]]]
    if (is.null(own)) return(list(rows = rows, pits = pits, levels = grid))
    list(rows = rows, pits = rank_pits(pits, own), levels = thin_breaks(own$levels, 100L))
  })
}

# Levels beyond this many, as from ensembles of many sizes, are pooled by the nearest percent.
max_joint_levels <- 200L

# The share `observed` at or below each of `levels`, among the rows that have that level, whose
# weight is `totals`. In each of `parts`, `slots` says which of the levels are its own.
pit_curve <- function(data, points, least = 2L, most = max_points) {
  parts <- level_parts(data, points, least, most)
  if (length(parts) == 1L) {
    part <- c(parts[[1L]], list(slots = seq_along(parts[[1L]]$levels)))
    return(list(
      parts = list(part), levels = part$levels, observed = pit_cdf(part$pits, part$levels),
      totals = rep(total_weight(data), length(part$levels))
    ))
  }
  every <- unique(round(unlist(lapply(parts, `[[`, "levels")), 10L))
  digits <- if (length(every) > max_joint_levels) 2L else 10L
  keys <- sort(unique(round(every, digits)))
  parts <- lapply(parts, function(part) {
    slots <- match(round(round(part$levels, 10L), digits), keys)
    first <- !duplicated(slots)
    c(part[c("rows", "pits")], list(levels = part$levels[first], slots = slots[first]))
  })
  sums <- matrix(0, length(keys), 3L)
  for (part in parts) {
    sums[part$slots, ] <- sums[part$slots, ] +
      total_weight(part$pits) * cbind(1, part$levels, pit_cdf(part$pits, part$levels))
  }
  list(
    parts = parts, levels = sums[, 2L] / sums[, 1L], observed = sums[, 3L] / sums[, 1L],
    totals = sums[, 1L]
  )
}

# The PITs as far as the forecasts' own levels tell them, with no use of interpolation or tails.
#
# An outcome that ties with k draws is equally likely to take any of k + 1 ranks. One that ties with
# quantiles has an interval that covers their levels, and ends somewhere short of the next ones.
rank_pits <- function(data, own) {
  z <- stats::qnorm(own$levels)
  below <- rank_among_quantiles(data, z, `<`)
  through <- rank_among_quantiles(data, z, `<=`, below)
  levels <- c(0, own$levels, 1)
  middles <- (levels[-1L] + levels[-length(levels)]) / 2
  tied <- through > below & own$source == "draws"
  lower <- ifelse(tied, levels[below + 1], middles[below + 1])
  upper <- ifelse(tied, levels[through + 2], middles[through + 1])
  if (own$source == "quantiles" && any(through > below)) {
    # Nothing lies beyond a bound.
    lower[through > below & data$z == -Inf] <- 0
    upper[through > below & (data$upper %||% data$z) == Inf] <- 1
  }
  ranks <- list(x = lower, z = stats::qnorm(lower), weights = data$weights)
  ranks$upper <- if (any(through > below)) stats::qnorm(upper)
  ranks
}

# For each row, how many of its quantiles at the increasing `z` stand to the outcome as `compare`
# asks, if at least `low` do: by bisection, whose first try is the very next one.
rank_among_quantiles <- function(data, z, compare, low = NULL) {
  high <- rep(length(z), length(data$y))
  middle <- if (is.null(low)) ceiling(high / 2) else low + 1
  low <- low %||% (0 * high)
  while (any(open <- low < high)) {
    holds <- compare(over_forecasts(data$x, form_quantile, z[pmin.int(middle, length(z))]), data$y)
    low[open & holds] <- middle[open & holds]
    high[open & !holds] <- middle[open & !holds] - 1
    middle <- pmax.int(ceiling((low + high) / 2), 1)
  }
  low
}

distribution_curve_style <- function() {
  list(
    xlab = "Quantile level", ylab = "Share of outcomes at or below",
    types = list(
      coverage = list(xlab = "Stated coverage of central intervals", ylab = "Observed coverage"),
      smooth = list(
        xlab = "Predicted mean", ylab = "Observed mean", estimate = TRUE, unbounded = TRUE
      )
    )
  )
}
