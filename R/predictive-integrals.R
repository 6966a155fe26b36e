# The mean and the CRPS of any form, as integrals of its quantile function over the normal scale.
# Gauss's three-point rule is applied between fixed edges and the form's own breaks, so kinks and
# steps cost no accuracy. Past the last edge the tail is continued as a power law.

panel_edges <- c(0.6, 1.2, 1.8, 2.4, 3, 3.75, 4.5, 5.25, 6, 7, 8, 9.5, 11, 13, 15, 17, 19, 21)
last_edge <- panel_edges[[length(panel_edges)]]

# With more breaks than this, each is too slight to matter.
max_breaks <- 1000L

thin_breaks <- function(z, most = 256L) {
  z[unique(round(seq(1, length(z), length.out = min(length(z), most))))]
}

form_mean <- function(form, rows) {
  closed <- form_kind(form)$mean
  closed <- if (!is.null(closed)) closed(form, rows)
  if (!is.null(closed)) return(closed)
  # Measuring from the median keeps the digits of forecasts that are far from zero.
  median <- form_quantile(form, rows, numeric(length(rows)))
  median[is.infinite(median)] <- 0
  body <- integrate_quantiles(form, rows, median, function(gap, z) gap, 4.5)
  median + body + far_tail(form, rows, median, 1, 1) - far_tail(form, rows, median, -1, 1)
}

# Twice the integral of the pinball loss over all levels.
form_crps <- function(form, rows, y) {
  closed <- form_kind(form)$crps
  closed <- if (!is.null(closed)) closed(form, rows, y)
  if (!is.null(closed)) return(closed)
  pinball <- function(gap, z) abs(gap) * stats::pnorm(ifelse(gap > 0, -z, z))
  body <- integrate_quantiles(form, rows, y, pinball, 2.4, form_z(form, rows, y))
  2 * (body + far_tail(form, rows, y, 1, 2) + far_tail(form, rows, y, -1, 2))
}

# For each row, the mean over levels of `fn(quantile - origin, z)`. `reach` is for count_breaks():
# the CRPS weighs the tails less than the mean does.
integrate_quantiles <- function(form, rows, origin, fn, reach, extra_break = NULL) {
  counts <- form_traits(form)[["counts"]]
  cost <- 40 + if (counts) max_breaks / 4 else ncol(form_breaks(form, rows[[1L]]))
  totals <- lapply(chunks(seq_along(rows), cost), function(at) {
    edges <- cbind(
      shared_breaks(at, c(-panel_edges, 0, panel_edges)), extra_break[at],
      form_breaks(form, rows[at]), if (counts) count_breaks(form, rows[at], reach)
    )
    nodes <- gauss_nodes(edges)
    gaps <- form_quantile(form, rows[at][nodes$row], nodes$z) - origin[at][nodes$row]
    rowsum(nodes$weight * fn(gaps, nodes$z), nodes$row)
  })
  unlist(totals, use.names = FALSE)
}

gauss_nodes <- function(edges) {
  inside <- which(abs(edges) <= last_edge)
  row <- (inside - 1L) %% nrow(edges) + 1L
  sorted <- order(row, edges[inside], method = "radix")
  z <- edges[inside][sorted]
  # From one row's last edge to the next row's first, the step is negative.
  half <- diff(z) / 2
  panels <- which(half > 1e-13)
  half <- half[panels]
  nodes <- z[panels] + half %o% (1 + c(-1, 0, 1) * sqrt(0.6))
  list(
    row = rep(row[sorted][panels], 3L), z = as.vector(nodes),
    weight = as.vector(half %o% (c(5, 8, 5) / 9) * stats::dnorm(nodes))
  )
}

# The steps of a count's quantile function that are large enough to matter: those within `reach` on
# the normal scale, and the nearest few beyond it.
count_breaks <- function(form, rows, reach) {
  ends <- over_columns(
    form_quantile, form, rows, shared_breaks(rows, c(-5.5, -reach, 0, reach, 5.5))
  )
  median <- ends[, 3L]
  first <- pmax(pmin(ends[, 2L], median - 20), ends[, 1L], median - max_breaks / 2)
  steps <- pmin(pmin(pmax(ends[, 4L], median + 20), ends[, 5L]) - first + 1, max_breaks)
  steps[!is.finite(steps)] <- 0
  breaks <- matrix(NA_real_, length(rows), max(steps))
  cells <- cbind(rep(seq_along(rows), steps), sequence(steps))
  breaks[cells] <- form_z(form, rows[cells[, 1L]], first[cells[, 1L]] + cells[, 2L] - 1)
  breaks
}

# Beyond the last edge on one `side`: the integral of |quantile - origin| times the tail probability
# to the `power` - 1. It is infinite if the quantile grows as fast as that probability to -`power`.
far_tail <- function(form, rows, origin, side, power) {
  z <- c(0, last_edge - 2, last_edge)
  ends <- side * over_columns(form_quantile, form, rows, shared_breaks(rows, side * z))
  reach <- ends[, 3L] - ends[, 1L]
  log_tails <- stats::pnorm(-z[-1L], log.p = TRUE)
  growth <- log(reach / (ends[, 2L] - ends[, 1L])) / -diff(log_tails)
  # A forecast that is flat up to the first of the two points has no rate to measure.
  growth[!is.finite(growth)] <- 0
  distance <- pmax(ends[, 3L] - side * origin, 0)
  tail <- distance * exp(power * log_tails[[2L]]) / (power - growth)
  steep <- which(ends[, 3L] == Inf | growth > power - 1e-7)
  if (!length(steep)) return(tail)
  # The power law holds only until it meets the end of the support, which makes the integral finite.
  room <- side * (form_quantile(form, rows[steep], rep(side * Inf, length(steep))) - origin[steep])
  excess <- pmax(growth[steep] - power, 1e-7)
  gain <- excess * (log(pmax(room, 0)) - log(distance[steep])) / growth[steep]
  start <- log(distance[steep]) + power * log_tails[[2L]]
  bounded <- exp(start + gain) * (1 / power - expm1(-gain) / excess)
  replace(tail, steep, ifelse(room == Inf, Inf, ifelse(distance[steep] > 0, bounded, 0)))
}
