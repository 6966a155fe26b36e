# The mean and the CRPS of any form, as integrals of its quantile function over the normal scale.
# Gauss's rule is applied between fixed edges and the form's own breaks, so kinks and steps cost no
# accuracy. Past the last edge the tail is continued as a power law. The body of a count's
# distribution is summed instead: see R/form-sums.R.

panel_edges <- c(0.6, 1.2, 1.8, 2.4, 3, 3.75, 4.5, 5.25, 6, 7, 8, 9.5, 11, 13, 15, 17, 19, 21)
last_edge <- panel_edges[[length(panel_edges)]]

# Where the body ends and the tails begin. The CRPS weighs the tails less than the mean does.
body_edge <- function(pinball) {
  if (pinball) 4.5 else 5.25
}

# With more breaks than this, each is too slight to matter.
max_breaks <- 1000L

thin_breaks <- function(z, most = 256L) {
  z[unique(round(seq(1, length(z), length.out = min(length(z), most))))]
}

# Where a quantile function jumps, its breaks lie just either side.
either_side <- function(z) {
  c(z - 5e-10, z + 5e-10)
}

form_mean <- function(form, rows) {
  closed <- ask_form(form, "mean", rows) %||% area_mean(form, rows)
  if (!is.null(closed)) return(closed)
  # Measuring from the median keeps the digits of forecasts that are far from zero.
  median <- form_quantile(form, rows, numeric(length(rows)))
  median[is.infinite(median)] <- 0
  median + integrate_form(form, rows, median, FALSE)
}

form_crps <- function(form, rows, y) {
  crps <- ask_form(form, "crps", rows, y) %||% area_crps(form, rows, y) %||% (y + NA)
  open <- which(is.na(crps))
  if (length(open)) crps[open] <- integrate_form(form, rows[open], y[open], TRUE)
  crps
}

# A kind's `area` is the integral of 1{x >= y} - F(x), or of its square, over x between two bounds
# that hold y. These give the mean and the CRPS of the form censored there, or NULL without it.
area_mean <- function(form, rows, lower = rep(-Inf, length(rows)), upper = rep(Inf, length(rows))) {
  if (is.null(form_kind(form)[["area"]])) return(NULL)
  median <- clamp(form_quantile(form, rows, numeric(length(rows))), lower, upper)
  median + form_kind(form)$area(form, rows, median, lower, upper, FALSE)
}

area_crps <- function(form, rows, y, lower = rep(-Inf, length(rows)),
                      upper = rep(Inf, length(rows))) {
  if (is.null(form_kind(form)[["area"]])) return(NULL)
  inside <- clamp(y, lower, upper)
  abs(y - inside) + form_kind(form)$area(form, rows, inside, lower, upper, TRUE)
}

# For each row, the mean over all levels of quantile - origin, or of twice its `pinball` loss.
integrate_form <- function(form, rows, origin, pinball) {
  if (!length(rows)) return(numeric())
  edges <- c(-rev(panel_edges), 0, panel_edges)
  edges <- edges[abs(edges) <= body_edge(pinball)]
  ends <- over_columns(form_quantile, form, rows, shared_breaks(rows, range(edges)))
  # At first, each tail's probability is taken to lie at the body's end.
  tail <- stats::pnorm(edges[[1L]])
  gaps <- ends - origin
  lumps <- if (pinball) {
    tail * rowSums(abs(gaps) * ifelse(gaps * shared_breaks(rows, c(-1, 1)) > 0, tail, 2 - tail))
  } else {
    tail * rowSums(gaps)
  }
  summed <- is_summed(form) & rowSums(abs(ends) < max_summed_count) %in% 2L
  body <- numeric(length(rows))
  if (any(summed)) {
    sums <- sum_counts(form, rows[summed], origin[summed], pinball, slice(ends, summed))
    body[summed] <- sums - lumps[summed]
  }
  body[!summed] <- integrate_panels(form, rows[!summed], origin[!summed], pinball, edges)
  # The CRPS weighs the tails by 1e-11, so only the heaviest need more than that.
  far <- if (pinball) which(ends[, 2L] - ends[, 1L] > 1e4 * body) else seq_along(rows)
  tails <- integrate_tails(form, rows[far], origin[far], pinball, slice(ends, far))
  body + replace(lumps, far, tails)
}

integrate_tails <- function(form, rows, origin, pinball, ends) {
  if (!length(rows)) return(numeric())
  edges <- panel_edges[panel_edges >= body_edge(pinball)]
  # Far quantiles are slow. A tail that is about exponential has nothing left beyond z = 7, and its
  # quantile at its mean z stands for it.
  tail <- stats::pnorm(-edges[[1L]])
  z <- c(2.4, stats::dnorm(edges[[1L]]) / tail, 7)
  marks <- form_grid(form, rows, c(-rev(z), z))
  range <- ends[, 2L] - ends[, 1L]
  light <- range < 8 * (marks[, 4L] - marks[, 3L]) & marks[, 6L] - marks[, 1L] < 8 * range
  tails <- tail * ((marks[, 2L] - origin) + (marks[, 5L] - origin))
  heavy <- which(!light %in% TRUE | pinball)
  if (!length(heavy)) return(tails)
  rows <- rows[heavy]
  origin <- origin[heavy]
  above <- far_tail(form, rows, origin, 1, 1 + pinball)
  below <- far_tail(form, rows, origin, -1, 1 + pinball)
  near <- integrate_panels(form, rows, origin, pinball, edges) +
    integrate_panels(form, rows, origin, pinball, -rev(edges))
  replace(tails, heavy, near + if (pinball) 2 * (above + below) else above - below)
}

# The same between the first and last of the `edges`.
integrate_panels <- function(form, rows, origin, pinball, edges) {
  if (!length(rows)) return(numeric())
  edges <- add_common_breaks(edges, form)
  count <- ncol(row_breaks(form, rows[[1L]]))
  # Where rows have so many breaks of their own that they split every panel, none is worth sharing.
  inner <- if (count > 2L * length(edges)) edges[-c(1L, length(edges))] else numeric()
  edges <- setdiff(edges, inner)
  totals <- lapply(chunks(seq_along(rows), 3 * (length(edges) + count)), function(at) {
    part <- rows[at]
    from <- origin[at]
    breaks <- cbind(
      shared_breaks(at, inner), row_breaks(form, part), if (pinball) form_z(form, part, from)
    )
    nodes <- .Call(ffi_gauss_nodes, edges, breaks, pinball)
    own <- nodes$own
    common <- form_grid(form, part, nodes$common$z)
    common[own$cell] <- from[(own$cell - 1) %% length(at) + 1]
    split <- form_quantile(form, part[own$row], own$z)
    .Call(ffi_sum_nodes, common, from, NULL, nodes$common$above, nodes$common$below) +
      .Call(ffi_sum_nodes, split, from, own$row, own$above, own$below)
  })
  unlist(totals, use.names = FALSE)
}

add_common_breaks <- function(z, form) {
  breaks <- common_breaks(form)
  sort(unique(c(z, breaks[which(breaks > z[[1L]] & breaks < z[[length(z)]])])))
}

# The mean over levels of any `fn(quantile - origin, z)`, for one row.
integrate_quantiles <- function(form, row, origin, fn, reach) {
  counts <- form_traits(form)[["counts"]]
  breaks <- c(form_breaks(form, row), if (counts) count_breaks(form, row, reach))
  edges <- sort(c(-panel_edges, 0, panel_edges, breaks[which(abs(breaks) < last_edge)]))
  nodes <- .Call(ffi_gauss_nodes, edges, matrix(0, 0L, 0L), FALSE)$common
  sum(nodes$above * fn(form_quantile(form, rep(row, length(nodes$z)), nodes$z) - origin, nodes$z))
}

# The steps of a count's quantile function within `reach` on the normal scale, or the middle ones.
count_breaks <- function(form, rows, reach) {
  ends <- over_columns(form_quantile, form, rows, shared_breaks(rows, c(-reach, 0, reach)))
  first <- pmax(ends[, 1L], ends[, 2L] - max_breaks / 2)
  steps <- pmin(ends[, 3L] - first + 1, max_breaks)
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
