# The smooth calibration curve of binary rows: Cleveland's (1979) local lines, as
# lowess(p, y, iter = 0) fits them, but with weights and a standard error.

# The share of the rows in each local fit, and the share of the predictions' range over which the
# curve is taken as straight. Both are lowess()'s, from which the published ICI is computed.
smooth_span <- 2 / 3
smooth_step <- 0.01

# Rows are summed in this many bins, which is exact for as many distinct predictions.
smooth_bins <- 1000L

# Units beyond this many are merged, which keeps them independent and the memory small.
smooth_units <- 500L

# The curve `observed` at the predictions `at`, and its pointwise band. `data$x` holds
# probabilities.
smooth_calibration <- function(data, at, level = 0.95) {
  smooth <- fit_smooth(data)
  observed <- clamp(drop(read_curve(smooth$anchors, smooth$fitted, at)), 0, 1)
  error <- smooth_error(smooth, data, smooth$anchors)
  if (is.null(error$noise)) {
    return(list(observed = observed, lower = NA * observed, upper = NA * observed))
  }
  limits <- wilson_limits(
    clamp(smooth$fitted, 0, 1), sqrt(colSums(error$noise^2)), error$n, t_multiple(error$df, level)
  )
  limits <- read_curve(smooth$anchors, matrix(limits, ncol = 2L), at)
  list(
    observed = observed, lower = pmin(limits[, 1L], observed), upper = pmax(limits[, 2L], observed)
  )
}

# The curve is `fitted` at `anchors`, by `operator` times the rates of events in the bins of
# `table`.
fit_smooth <- function(data, bin = rank_bins(data, smooth_bins, fine_ends = TRUE)) {
  table <- bin_table(data, bin)
  c(list(bin = bin), smooth_table(table, if (is_sampled(data)) length(data$x) else sum(table$n)))
}

smooth_table <- function(table, rows) {
  span <- min(max(floor(smooth_span * rows + 1e-7), 2) / rows, 1)
  anchors <- smooth_anchors(table$mean)
  operator <- local_lines(table, anchors, nearest_reach(table, anchors, span))
  fitted <- drop(operator %*% (table$events / table$n))
  list(table = table, anchors = anchors, operator = operator, fitted = fitted)
}

# From each anchor, the next is the last of the sorted `x` within a step, or else the first beyond.
smooth_anchors <- function(x) {
  last <- length(x)
  following <- pmax(findInterval(x + smooth_step * (x[[last]] - x[[1L]]), x), seq_len(last) + 1L)
  at <- 1L
  while (at[[1L]] < last) at <- c(following[[at[[1L]]]], at)
  unique(x[rev(at)])
}

# How far from each anchor one must go to take in the share `span` of the weight.
nearest_reach <- function(table, anchors, span) {
  through <- cumsum(table$n) / sum(table$n)
  ends <- findInterval(c(0, through) + span - 1e-12, through) + 1L
  high <- table$mean[ends[ends <= length(through)]]
  low <- table$mean[seq_along(high)]
  reach <- function(window) pmax(anchors - low[window], high[window] - anchors)
  window <- findInterval(anchors, (low + high) / 2)
  pmin(reach(pmax(window, 1L)), reach(pmin(window + 1L, length(high))))
}

# A row for each anchor: the weight that its local line gives to each bin's rate.
local_lines <- function(table, anchors, reach) {
  width <- max(diff(range(table$mean)), 1e-300)
  offsets <- outer(-anchors, table$mean, `+`)
  distances <- pmin.int(abs(offsets) / pmax(reach, 1e-300), 1)
  near <- 1 - distances * distances * distances
  weights <- matrix(near * near * near * rep(table$n, each = length(anchors)), length(anchors))
  weights <- weights / rowSums(weights)
  centre <- rowSums(weights * offsets)
  offsets <- (offsets - centre) / width
  variance <- rowSums(weights * offsets^2)
  # As in lowess(), predictions that hardly vary get a local mean.
  weights * (1 - ifelse(variance > 1e-6, centre / width / variance, 0) * offsets)
}

# Joins `values` (a vector, or a column for each of several curves) at `anchors` by straight lines.
read_curve <- function(anchors, values, at) {
  values <- as.matrix(values)
  if (length(anchors) == 1L) return(values[rep(1L, length(at)), , drop = FALSE])
  left <- findInterval(at, anchors, all.inside = TRUE)
  along <- clamp((at - anchors[left]) / diff(anchors)[left], 0, 1)
  values[left, , drop = FALSE] * (1 - along) + values[left + 1L, , drop = FALSE] * along
}

# The curve's error at `at`: crossprod(noise) is its covariance, with `df` degrees of freedom, and
# each point rests on `n` rows. `noise` is NULL where the rows are too few to tell.
smooth_error <- function(smooth, data, at) {
  table <- smooth$table
  bin <- if (max(table$bin) == length(table$bin)) smooth$bin else match(smooth$bin, table$bin)
  influence <- t(read_curve(smooth$anchors, smooth$operator, at)) / table$n
  rates <- clamp(drop(read_curve(smooth$anchors, smooth$fitted, table$mean)), 0, 1)
  squared <- replace(data, "weights", list(if (!is.null(data$weights)) {
    data$weights^(1 + is_sampled(data))
  }))
  squares <- matrix(tally(squared, bin)$weight, 2L)
  n <- 1 / colSums(influence^2 * colSums(squares))
  if (!can_test(data) || effective_size(data) <= 2) return(list(df = NA_real_))
  errors <- lapply(independent_units(data), unit_noise, data, bin, rates, influence)
  if (!length(errors)) {
    noise <- influence * sqrt(squares[1L, ] * rates^2 + squares[2L, ] * (1 - rates)^2)
    return(list(noise = noise, df = effective_size(data) - 1, n = n))
  }
  if (anyNA(vapply(errors, `[[`, 1, "se"))) return(list(df = NA_real_))
  c(errors[[which.max(vapply(errors, error_margin, 1))]], list(n = n))
}

# The scatter of a whole curve, from sums in each unit and bin, which spares a pass for each point.
unit_noise <- function(ids, data, bin, rates, influence) {
  ids <- (ids - 1L) %% smooth_units + 1L
  cells <- matrix(
    tally(data, (ids - 1L) * length(rates) + bin, max(ids) * length(rates))$weight, 2L
  )
  sums <- matrix(cells[2L, ] * (1 - rates) - cells[1L, ] * rates, length(rates))
  shares <- colSums(matrix(colSums(cells), length(rates))) / sum(cells)
  sums <- crossprod(sums, influence)
  error <- scatter(sums - shares %o% colSums(sums), shares, ids)
  c(error, list(se = sqrt(sum(error$noise^2))))
}

# The integrated calibration index and its kin (Austin and Steyerberg 2019), as intervals.
smooth_intervals <- function(data, bin) {
  smooth <- fit_smooth(data, bin)
  table <- smooth$table
  gaps_at <- function(at) drop(read_curve(smooth$anchors, smooth$fitted, at)) - at
  sizes <- abs(gaps_at(table$mean))
  rows <- if (is_sampled(data)) length(data$x) else sum(table$n)
  centiles <- repeated_quantile(sizes, table$n * rows / sum(table$n), c(0.5, 0.9))
  # The mean prediction in each of `gap_points` slices of equal weight.
  shares <- table$n / sum(table$n)
  below <- read_curve(
    c(0, cumsum(shares)), c(0, cumsum(shares * table$mean)), 0:gap_points / gap_points
  )
  at <- diff(drop(below)) * gap_points
  error <- smooth_error(smooth, data, at)
  estimates <- list(ici = weighted_mean(sizes, table$n), e50 = centiles[[1L]], e90 = centiles[[2L]])
  gap_intervals(estimates, gaps_at(at), error$noise, error$df, rarer_outcome_count(data), at)
}

# quantile(rep(x, times), levels).
repeated_quantile <- function(x, times, levels) {
  sorted <- order(x)
  through <- cumsum(times[sorted])
  place <- 1 + (through[[length(x)]] - 1) * levels
  value <- function(rank) x[sorted][pmin(findInterval(rank - 1e-9, through) + 1L, length(x))]
  value(floor(place)) + (place - floor(place)) * (value(ceiling(place)) - value(floor(place)))
}

rarer_outcome_count <- function(data) {
  min(tally_classes(if (is_sampled(data)) data[names(data) != "weights"] else data)$weight)
}
