# The normal scale, z = qnorm(u), on which forecasts and maps meet. See src/normal_scale.h.

# qnorm(log_p, log.p = TRUE), to full precision on every version of R.
z_from_log <- function(log_p) {
  .Call(ffi_z_from_log, log_p)
}

# log(pnorm(upper) - pnorm(lower)), exact in both tails.
log_between <- function(lower, upper) {
  .Call(ffi_log_between, lower, upper)
}

# The z that lies `share` of the way from `lower` to `upper` in probability.
z_within <- function(lower, upper, share) {
  .Call(ffi_z_within, lower, upper, share)
}

z_midway <- function(lower, upper) {
  if (is.null(upper)) lower else z_within(lower, upper, 0.5)
}

# The distinct `value`s in order, with the weight at or below each in `cumulative`; or there, with
# `midway`, each value's mean rank over (total weight + 1).
tally_values <- function(values, weights = NULL, midway = FALSE) {
  .Call(ffi_tally, values, weights, order(values, method = "radix"), midway)
}

# The smallest values with at least the share `p` of the weight at or below them.
tally_quantile <- function(tally, p) {
  total <- tally$cumulative[[length(tally$value)]]
  tally$value[findInterval(p * total * (1 - 1e-12), tally$cumulative, left.open = TRUE) + 1L]
}

# `search(x)`, for a function that looks each value up among `knots`. Where those outgrow the
# processor's caches, it is far quicker on sorted values.
search_in_order <- function(x, knots, search) {
  if (min(length(x), length(knots)) < 50000L) return(search(x))
  sorted <- order(x, method = "radix")
  found <- search(x[sorted])
  replace(found, sorted, found)
}
