# A map recalibrates any form. It is a plain list with a `kind`, which supplies, on the normal
# scale and for z that are never missing:
#
#   forward(map, z, left)   the new z; with `left`, its limit from below
#   inverse(map, z)         the smallest old z that reaches the new one
#   log_ratio(map, z)       the change in log density at a finite z
#   breaks(map)             old z at which it bends or steps
#   steps                   TRUE if it makes atoms

map_kind <- function(map) {
  switch(map$kind,
    temperature = temperature_map,
    isotonic = isotonic_map,
    affine = affine_map,
    spline = spline_map,
    conformal = conformal_map
  )()
}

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

map_form <- function(form, map) {
  if (is.null(map)) form else new_form("mapped", spec = list(map = map), parts = list(form))
}

mapped_form <- function() {
  list(
    z = function(form, rows, y, left) {
      base <- form$parts[[1L]]
      # Just below a count, the distribution function has reached its last step, not only neared it.
      map_forward(
        form$spec$map, form_z(base, rows, y, left), left && !form_traits(base)[["counts"]]
      )
    },
    quantile = function(form, rows, z) {
      map <- form$spec$map
      form_quantile(form$parts[[1L]], rows, map_kind(map)$inverse(map, z))
    },
    log_density = mapped_log_density,
    breaks = function(form, rows) {
      map <- form$spec$map
      own <- shared_breaks(rows, map_kind(map)$breaks(map))
      breaks <- cbind(form_breaks(form$parts[[1L]], rows), own)
      matrix(map_forward(map, as.vector(breaks)), length(rows))
    },
    traits = function(form) if (map_kind(form$spec$map)$steps) c(atoms = TRUE),
    format = function(form, rows, digits) {
      paste0(form$spec$map$kind, "(", form_format(form$parts[[1L]], rows, digits), ")")
    }
  )
}

mapped_log_density <- function(form, rows, y) {
  map <- form$spec$map
  base <- form$parts[[1L]]
  z <- form_z(base, rows, y)
  density <- form_log_density(base, rows, y)
  possible <- density > -Inf
  density <- density + map_kind(map)$log_ratio(map, z)
  density[!possible | is.infinite(z) | is.na(density)] <- -Inf
  if (!form_traits(form)[["atoms"]]) return(density)
  mass <- form_log_mass(form, rows, y)
  replace(density, mass > -Inf, mass[mass > -Inf])
}
