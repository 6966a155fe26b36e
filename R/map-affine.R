# The affine map, z' = (z - shift) / stretch.

affine_map <- function() {
  forward <- function(map, z, left) (z - map$shift) / map$stretch
  list(
    forward = forward,
    inverse = function(map, z) map$shift + map$stretch * z,
    log_ratio = function(map, z) {
      (z - forward(map, z)) * (z + forward(map, z)) / 2 - log(map$stretch)
    },
    breaks = function(map) numeric(), steps = FALSE
  )
}
