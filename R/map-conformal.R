# The conformal map: each quantile is one of the `knots`, by their `ranks`, or infinite.

conformal_size <- function(map) {
  map$ranks[[length(map$ranks)]] + 1
}

# A quantile must still cover an outcome that ties with it, despite rounding on the way.
conformal_slack <- function(z) {
  1e-12 * (1 + pmin(abs(z), max_value))
}

conformal_forward <- function(map, z, left) {
  size <- conformal_size(map)
  nudged <- z + conformal_slack(z) * if (left) -100 else 100
  passed <- search_in_order(nudged, map$knots, function(z) findInterval(z, map$knots))
  rank <- map$ranks[pmax(passed, 1L)] * (passed > 0L)
  level <- ifelse(2 * rank >= size, rank / size, pmin((rank + 1) / size, 0.5))
  replace(stats::qnorm(level), is.infinite(z), z[is.infinite(z)])
}

conformal_inverse <- function(map, z) {
  size <- conformal_size(map)
  upper <- z >= 0
  # The margin keeps (n + 1) p whole where it is so but for rounding.
  beyond <- floor(size * stats::pnorm(-abs(z)) * (1 + 1e-13) + size * 2e-16)
  rank <- ifelse(upper, size - beyond, pmin(beyond, ceiling(size / 2) - 1))
  knot <- map$knots[findInterval(rank, map$ranks, left.open = TRUE) + 1L]
  knot[rank >= size] <- Inf
  knot[rank < 1] <- -Inf
  knot + ifelse(upper, 1, -1) * conformal_slack(knot)
}

conformal_map <- function() {
  list(
    forward = conformal_forward, inverse = conformal_inverse,
    log_ratio = function(map, z) rep(-Inf, length(z)),
    breaks = function(map) c(-max_value, thin_breaks(map$knots)), steps = TRUE
  )
}
