# A map recalibrates any form. It is a plain list with a `kind`, which supplies, on the normal
# scale and for z that are never missing:
#
#   forward(map, z, left)   the new z; with `left`, its limit from below
#   inverse(map, z)         the smallest old z that reaches the new one
#   log_ratio(map, z)       the change in log density at a finite z
#   breaks(map)             old z at which it bends or steps
#   steps                   TRUE if it makes atoms
#
# In a form, a map's parameters may vary by row. They are then columns of the form's `data`, and the
# kind sees them with an element (or a matrix row) for each z. Its breaks may then be such a matrix.

map_kind <- function(map) {
  switch(map$kind,
    temperature = temperature_map,
    isotonic = isotonic_map,
    affine = affine_map,
    linear = linear_map,
    spline = spline_map,
    conformal = conformal_map
  )()
}

map_forward <- function(map, z, left = FALSE) {
  if (length(z)) map_kind(map)$forward(map, z, left) else numeric()
}

# The PITs `z` (and `upper`, where they are intervals) after the map.
map_pits <- function(map, z, upper = NULL) {
  if (is.null(upper) && !map_kind(map)$steps) return(list(z = map_forward(map, z)))
  list(z = map_forward(map, z, left = TRUE), upper = map_forward(map, upper %||% z))
}

# The change in log density or log probability at each PIT.
map_log_gain <- function(map, z, upper = NULL) {
  gain <- map_kind(map)$log_ratio(map, z)
  spread <- which(z < upper)
  after <- map_pits(map, z[spread], upper[spread] %||% numeric())
  gain[spread] <- log_between(after$z, after$upper) -
    log_between(z[spread], upper[spread] %||% numeric())
  gain
}

apply_map <- function(map, x) {
  if (inherits(x, "predictive")) return(update_forms(x, function(form) map_form(form, map)))
  pits <- pit_scores(x)
  `names<-`(pits_from_z(map_pits(map, pits$z, pits$upper)), names(x))
}
