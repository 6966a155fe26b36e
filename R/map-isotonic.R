# The isotonic map (Kuleshov, Fenner and Ermon 2018): the isotonic regression of the PITs' levels
# i / (n + 1) on the PITs, joined linearly. The levels are already in order, so all that PAV has to
# do is pool ties, which tally_values() does as it sorts.

fit_isotonic_map <- function(data) {
  pits <- censor_pits(data)
  knots <- if (is.null(pits$upper)) {
    tally_values(pits$z, pits$weights, midway = TRUE)
  } else {
    spread_pits(pits)
  }
  # Weights that differ by a factor of 1e16 can leave levels that rounding has made equal.
  levels <- knots$cumulative
  if (is.unsorted(levels, strictly = TRUE) || levels[[length(levels)]] >= 1) {
    knots <- lapply(knots, `[`, !duplicated(levels) & levels < 1)
  }
  list(map = list(kind = "isotonic", knots = knots$value, levels = knots$cumulative))
}

# Levels at the ends of interval PITs, each of which is spread evenly over its interval.
spread_pits <- function(pits) {
  weights <- pits$weights %||% rep(1, length(pits$z))
  spread <- pits$z < pits$upper
  ends <- c(pits$z, pits$upper[spread], 0)
  exact <- c(weights * !spread, numeric(sum(spread) + 1L))
  # Only if no end is finite is the added knot at 0 needed.
  used <- is.finite(ends) & (seq_along(ends) < length(ends) | sum(is.finite(ends)) == 1L)
  knots <- tally_values(ends[used], exact[used])
  cells <- .Call(
    ffi_spread_intervals, pits$z[spread], pits$upper[spread], weights[spread], knots$value
  )
  at_knots <- diff(c(0, knots$cumulative))
  cells <- cells + (c(at_knots, 0) + c(0, at_knots)) / 2
  # Half a row goes to each end, as in i / (n + 1), and to any gap, so nothing has density zero.
  cells <- cells + (cells == 0 | seq_along(cells) %in% c(1L, length(cells))) / 2
  list(value = knots$value, cumulative = (cumsum(cells) / sum(cells))[-length(cells)])
}

isotonic_map <- function() {
  smooth_map(
    function(operation, map, z) {
      kernel <- function(z) .Call(ffi_isotonic_map, operation, map$knots, map$levels, z)
      search_in_order(z, map$knots, kernel)
    },
    function(map) thin_breaks(map$knots)
  )
}

isotonic_map_method <- function() {
  method_row(
    fit_isotonic_map, apply_distribution_model, "the PITs' own distribution, joined linearly",
    describe = function(model) paste("Knots:", show_count(length(model$map$knots)))
  )
}
