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

# `search(x)`, for a function that looks each value up among `knots`. Where those outgrow the
# processor's caches, it is far quicker on sorted values.
search_in_order <- function(x, knots, search) {
  if (min(length(x), length(knots)) < 50000L) return(search(x))
  sorted <- order(x, method = "radix")
  found <- search(x[sorted])
  replace(found, sorted, found)
}
