# The densities and survival curves of forecasts, as tables.

# The tables in a list as one, with the `series` that each row came from.
stack_series <- function(tables) {
  cbind(do.call(rbind, tables), series = rep(seq_along(tables), vapply(tables, nrow, 1L)))
}

# Evenly spread quantiles of one forecast, as far as it is known.
known_values <- function(x) {
  values <- qpredictive(stats::ppoints(500L), x)
  if (anyNA(values)) {
    edges <- c(qpredictive(0:1, x), last_times(x))
    values <- c(values, rep(edges[is.finite(edges)], 50L))
  }
  clamp(values[!is.na(values)], -max_value, max_value)
}

survival_view <- function(x) {
  curves <- stack_series(lapply(unname(as.list(x)), function(one) {
    values <- known_values(one)
    ends <- shown_range(values)
    values <- sort(unique(c(clamp(values, ends[[1L]], ends[[2L]]), ends)))
    # The chances just before and at each value, so that steps are upright.
    before <- over_forecasts(one, form_z, values, left = TRUE)
    z <- rbind(before, over_forecasts(one, form_z, values))
    stats::na.omit(list2DF(list(value = rep(values, each = 2L), height = stats::pnorm(-c(z)))))
  }))
  list(
    curves = curves, spikes = fit_spikes(curves[0L, ], 0), top = 1,
    xlab = if (has_curves(x)) "Time" else "Outcome",
    ylab = if (has_curves(x)) "Chance of survival" else "Chance of a higher outcome"
  )
}

density_view <- function(x) {
  shapes <- lapply(unname(as.list(x)), density_shape)
  curves <- stack_series(lapply(shapes, `[[`, "curve"))
  spikes <- stack_series(lapply(shapes, `[[`, "spikes"))
  if (!nrow(curves) && !nrow(spikes)) {
    abort("The forecasts in `x` have no density that can be drawn. Use `type = \"survival\"`.")
  }
  spikes$value <- spread_spikes(spikes, diff(range(curves$value, spikes$value)))
  spikes <- fit_spikes(spikes, max(curves$height, 0))
  densities <- !all(vapply(shapes, function(shape) shape$counts || !nrow(shape$curve), NA))
  title <- if (any(!nzchar(spikes$label))) "Density, or a spike's probability" else "Density"
  list(
    curves = curves, spikes = spikes, top = max(curves$height, spikes$height), xlab = "Outcome",
    ylab = if (densities) title else "Probability"
  )
}

# A density depends on the outcome's unit and a probability does not. Spikes that would flatten the
# curves, which reach `highest`, are shrunk, and get their probability as a `label`.
fit_spikes <- function(spikes, highest) {
  spikes$label <- character(nrow(spikes))
  if (highest == 0 || max(spikes$height, 0) <= 3 * highest) return(spikes)
  spikes$label <- paste0(signif(100 * spikes$height, 2L), "%")
  spikes$height <- spikes$height * highest / max(spikes$height)
  spikes
}

# Spikes at one value are set side by side, so that none hides another.
spread_spikes <- function(spikes, width) {
  values <- sort(unique(spikes$value))
  step <- min(width / 100, diff(values) / (max(spikes$series, 1L) + 1))
  shifts <- stats::ave(spikes$value, match(spikes$value, values), FUN = function(tied) {
    seq_along(tied) - (length(tied) + 1) / 2
  })
  spikes$value + step * shifts
}

# One forecast's `curve` and `spikes`, each a table of `value` and `height`.
density_shape <- function(x) {
  values <- known_values(x)
  ends <- shown_range(values)
  counts <- has_trait(x, "counts")[[1L]]
  table <- function(value) list2DF(list(value = value, height = dpredictive(value, x)))
  # Too many counts for a spike each are joined by a line.
  if (counts && diff(ends) > 150) {
    curve <- table(unique(round(seq(ends[[1L]], ends[[2L]], length.out = 400L))))
    curve <- curve[curve$height > 0, ]
    if (nrow(curve) > 150L) return(list(curve = curve, spikes = curve[0L, ], counts = TRUE))
  }
  every_count <- if (counts && diff(ends) <= 150) seq(ends[[1L]], ends[[2L]])
  spikes <- table(unique(c(every_count, values[values >= ends[[1L]] & values <= ends[[2L]]])))
  mass <- exp(over_forecasts(x, form_log_mass, spikes$value))
  spikes <- spikes[which(mass > 0 & abs(spikes$height - mass) <= 1e-6 * mass), ]
  # The middles of 400 cells, which miss a density's pole at a bound.
  curve <- table(if (counts) numeric() else ends[[1L]] + diff(ends) * (1:400 - 0.5) / 400)
  curve <- curve[is.finite(curve$height) & !curve$value %in% spikes$value, ]
  list(curve = trim_pole(curve), spikes = spikes, counts = counts)
}

# A density that climbs without limit at an end would flatten the rest of the plot. One that is zero
# throughout belongs to a forecast that is all spikes.
trim_pole <- function(curve) {
  if (!any(curve$height > 0)) return(curve[0L, ])
  inner <- abs(seq_len(nrow(curve)) / nrow(curve) - 0.5) <= 0.48
  curve[inner | curve$height <= 2 * max(curve$height[inner], 0), ]
}

# The range of evenly spread quantiles, less tails so long that they would squeeze the rest.
shown_range <- function(values) {
  body <- stats::quantile(values, c(0.05, 0.95), names = FALSE, type = 1L)
  reach <- if (body[[2L]] > body[[1L]]) diff(body) else Inf
  clamp(range(values), body[[1L]] - reach, body[[2L]] + reach)
}
