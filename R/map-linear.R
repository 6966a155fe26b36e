# The map that joins the rising knots (`old`, `new`) by straight lines. Beyond them its slope is 1,
# so a forecast keeps the kind of tails that it had, and with them its finite mean.

linear_map <- function() {
  forward <- function(map, z, left) .Call(ffi_join_knots, map$old, map$new, z, FALSE)
  list(
    forward = forward,
    inverse = function(map, z) .Call(ffi_join_knots, map$new, map$old, z, FALSE),
    log_ratio = function(map, z) {
      new <- forward(map, z)
      (z - new) * (z + new) / 2 + log(.Call(ffi_join_knots, map$old, map$new, z, TRUE))
    },
    breaks = function(map) map$old, steps = FALSE
  )
}
