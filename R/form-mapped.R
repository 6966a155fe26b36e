# The form of a forecast wrapped in a map.

# `by_row` is a named list of the map's parameters that vary by row.
map_form <- function(form, map, by_row = list()) {
  if (is.null(map)) form else new_form("mapped", by_row, list(map = map), list(form))
}

form_map <- function(form, rows) {
  c(form$spec$map, lapply(form$data, slice, rows))
}

mapped_form <- function() {
  list(
    z = function(form, rows, y, left) {
      base <- form$parts[[1L]]
      # Just below a count, the distribution function has reached its last step, not only neared it.
      map_forward(
        form_map(form, rows), form_z(base, rows, y, left), left && !form_traits(base)[["counts"]]
      )
    },
    quantile = function(form, rows, z) {
      map <- form_map(form, rows)
      form_quantile(form$parts[[1L]], rows, map_kind(map)$inverse(map, z))
    },
    log_density = smoothed(mapped_log_density),
    breaks = mapped_breaks,
    common_breaks = function(form) {
      if (length(form$data)) return(NULL)
      map <- form$spec$map
      z <- map_forward(map, c(common_breaks(form$parts[[1L]]), map_kind(map)$breaks(map)))
      if (map_kind(map)$steps) either_side(z) else z
    },
    grid = function(form, rows, z) {
      map <- form$spec$map
      if (!length(form$data)) form_grid(form$parts[[1L]], rows, map_kind(map)$inverse(map, z))
    },
    traits = function(form) if (map_kind(form$spec$map)$steps) c(atoms = TRUE)
  )
}

mapped_breaks <- function(form, rows) {
  forward <- function(form, rows, z) map_forward(form_map(form, rows), z)
  base <- form$parts[[1L]]
  if (!length(form$data)) return(over_columns(forward, form, rows, row_breaks(base, rows)))
  own <- map_kind(form$spec$map)$breaks(form_map(form, rows))
  if (!is.matrix(own)) own <- shared_breaks(rows, own)
  over_columns(forward, form, rows, cbind(form_breaks(base, rows), own))
}

mapped_log_density <- function(form, rows, y) {
  if (form_traits(form)[["counts"]]) return(form_log_mass(form, rows, y))
  map <- form_map(form, rows)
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
