# The maps that C evaluates. See src/map_isotonic.h, src/map_spline.h and src/map_temperature.h.

map_operations <- c(forward = 1L, inverse = 2L, log_ratio = 3L)

# A continuous kind of map whose `kernel(operation, map, z)` does all three evaluations.
smooth_map <- function(kernel, breaks = function(map) numeric()) {
  list(
    forward = function(map, z, left) kernel(map_operations[["forward"]], map, z),
    inverse = function(map, z) kernel(map_operations[["inverse"]], map, z),
    log_ratio = function(map, z) kernel(map_operations[["log_ratio"]], map, z),
    breaks = breaks, steps = FALSE
  )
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

spline_map <- function() {
  smooth_map(
    function(operation, map, z) .Call(ffi_spline_map, operation, map$knots, map$theta, z),
    function(map) map$knots
  )
}

temperature_map <- function() {
  smooth_map(function(operation, map, z) .Call(ffi_temperature_map, operation, map$temperature, z))
}
