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
  knots <- interval_knots(pits)
  # In order, the intervals find their knots in the processor's caches.
  spread <- which(pits$z < pits$upper)
  spread <- spread[order(pits$z[spread], method = "radix")]
  knots$cumulative <- .Call(
    ffi_interval_levels, pits$z[spread], pits$upper[spread], pits$weights[spread], knots$value,
    knots$cumulative
  )
  knots
}

# A tally of the PITs' finite ends, in which only exact PITs have weight.
interval_knots <- function(pits) {
  exact <- pits$z == pits$upper
  ends <- c(pits$z[exact], pits$z[!exact & pits$z > -Inf], pits$upper[!exact & pits$upper < Inf])
  if (!length(ends)) return(list(value = 0, cumulative = 0))
  weights <- numeric(length(ends))
  weights[seq_len(sum(exact))] <- pits$weights[exact] %||% 1
  tally_values(ends, weights)
}

isotonic_map_method <- function() {
  map_method(
    fit_isotonic_map, "the PITs' own distribution, joined linearly", takes = "far outcomes",
    describe = function(model) paste("Knots:", show_count(length(model$map$knots)))
  )
}
