# What EMOS and IDR see of a forecast: its centre, its spread and its limits.

# The mean of the nine deciles, and their mean distance from the median, scaled to be the standard
# deviation of a normal. Both exist for every forecast, and shrug off wild tails.
form_features <- function(form, rows) {
  if (identical(form$spec$family, "norm") && is.null(form$data$mixing)) {
    return(list(centre = form$data$mean[rows], spread = form$data$sd[rows]))
  }
  if (form$kind == "pool") return(pool_features(form, rows))
  location <- point_locations(form, rows)
  if (!is.null(location)) return(list(centre = location, spread = 0 * location))
  at <- function(z) clamp(form_quantile(form, rows, rep(z, length(rows))), -max_value, max_value)
  steps <- stats::qnorm(6:9 / 10)
  median <- at(0)
  offset <- spread <- 0
  for (z in steps) {
    above <- at(z) - median
    below <- median - at(-z)
    offset <- offset + (above - below) / 9
    spread <- spread + (above + below) / (2 * sum(steps))
  }
  # A symmetric forecast's centre is its median exactly.
  offset[abs(offset) < 1e-13 * (abs(median) + spread)] <- 0
  list(centre = median + offset, spread = spread)
}

# The locations of points, before any rounding to counts, which would hide 0.3 from 0.45.
point_locations <- function(form, rows) {
  if (form$kind == "rounded") return(point_locations(form$parts[[1L]], rows))
  if (form$kind == "bounded") {
    location <- point_locations(form$parts[[1L]], rows)
    return(if (!is.null(location)) clamp(location, form$data$lower[rows], form$data$upper[rows]))
  }
  if (is_point_family(form)) form$data$location[rows]
}

is_point_family <- function(form) {
  identical(form$spec[["family"]], "point") && is.null(form$data$mixing)
}

feature_names <- c("centre", "spread", "lower", "upper", "counts")

forecast_features <- function(x) {
  features <- lapply(stats::setNames(nm = feature_names), function(name) rep(NA, length(x)))
  for (piece in forecast_pieces(x)) {
    for (at in chunks(seq_along(piece$at), 4)) {
      own <- c(form_features(piece$form, piece$rows[at]), form_limits(piece$form, piece$rows[at]))
      for (name in feature_names) features[[name]][piece$at[at]] <- own[[name]]
    }
  }
  features
}

# `data` holds the features under these names, since `upper` there belongs to the PITs.
feature_fields <- c("centre", "spread", "lowest", "highest", "counts")

with_features <- function(data) {
  if (is.null(data$centre)) data[feature_fields] <- forecast_features(data$x)
  data
}

data_features <- function(data) {
  stats::setNames(data[feature_fields], feature_names)
}

# Each row's mean pinball loss, for a matrix with a column for each of `levels`.
pinball_loss <- function(quantiles, y, levels) {
  misses <- y - quantiles
  drop(misses %*% levels - rowSums(pmin(misses, 0))) / length(levels)
}

# A pool's deciles each take a search, so its features are put together from its members'.
pool_features <- function(form, rows) {
  each <- lapply(form$parts, form_features, rows)
  weights <- asplit(slice(form$data$weights, rows), 2L)
  centre <- c(weighted_sum(lapply(each, `[[`, "centre"), weights))
  reach <- lapply(
    each, function(own) Mod(complex(real = own$spread, imaginary = own$centre - centre))
  )
  list(centre = centre, spread = c(weighted_sum(reach, weights)))
}
