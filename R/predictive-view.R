# What a plot of forecasts shows, as tables that base graphics and ggplot2 both draw.

# More densities than this cannot be told apart.
max_densities <- 6L

forecast_view <- function(x, y, type, at, levels) {
  check_predictive(x, "x")
  if (all(is.na(x))) abort("`x` has no forecast to plot: it is empty or all missing.")
  few <- length(x) <= max_densities && is.null(at)
  type <- check_choice(type %||% if (few) "density" else "fan", c("density", "fan"), "type")
  y <- check_parameter(as_numbers(y %||% rep(NA, length(x)), "y"), "y", parameter("real"))
  if (length(x) > 1L) check_same_rows(length(y), length(x), "y")
  if (type == "fan") {
    if (length(x) == 1L && length(y)) x <- rep(x, length(y))
    return(fan_view(x, y, read_places(at, length(x)), levels))
  }
  if (!is.null(at)) abort("`at` places the forecasts in a fan. Leave out `at` or `type`.")
  if (length(x) > 100L) abort("At most 100 densities can be drawn. Plot fewer, or a fan.")
  density_view(x, y)
}

read_places <- function(at, n) {
  if (is.null(at)) return(structure(seq_len(n), title = "Row"))
  if (inherits(at, "POSIXlt")) at <- as.POSIXct(at)
  dated <- inherits(at, c("Date", "POSIXct"))
  values <- as_numbers(if (dated) unclass(at) else at, "at")
  check_parameter(values, "at", parameter("real"))
  refuse_values(values, is.na(values), "at", "known")
  check_same_rows(length(values), n, "at")
  if (dated) at else values
}

fan_view <- function(x, y, at, levels) {
  levels <- sort(check_levels(levels, "levels"), decreasing = TRUE)
  title <- attr(at, "title") %||% ""
  sorted <- order(at)
  at <- at[sorted]
  z <- stats::qnorm((1 - levels) / 2)
  ends <- clamp(quantile_matrix(x, c(0, z, -z))[sorted, , drop = FALSE], -max_value, max_value)
  # A missing forecast leaves a gap between two runs.
  known <- which(!is.na(ends[, 1L]))
  median <- list2DF(list(at = at[known], value = ends[known, 1L], run = known - seq_along(known)))
  labels <- sprintf("%.15g%%", 100 * levels)
  bands <- list2DF(list(
    at = rep(median$at, length(z)), run = rep(median$run, length(z)),
    level = factor(rep(labels, each = length(known)), unique(labels)),
    lower = as.vector(ends[known, 1L + seq_along(z)]),
    upper = as.vector(ends[known, 1L + length(z) + seq_along(z)])
  ))
  seen <- which(!is.na(y[sorted]))
  limits <- range(ends, y, na.rm = TRUE)
  list(
    type = "fan", median = median, bands = bands,
    outcomes = list2DF(list(at = at[seen], value = y[sorted][seen])),
    point_size = if (length(seen) > 300L) 0.35 else 0.7,
    axes = list(
      xlim = range(as.double(at)), ylim = limits + c(0, legend_room * diff(limits)),
      xlab = title, ylab = "Outcome", xaxt = if (is.object(at)) "n" else "s"
    )
  )
}

# The share of a plot's height that is kept clear for a line of the legend.
legend_room <- 0.08

density_view <- function(x, y) {
  known <- which(!is.na(x))
  shapes <- lapply(known, function(i) density_shape(x[i]))
  gather <- function(part) {
    do.call(rbind, Map(function(shape, series) {
      cbind(shape[[part]], series = rep(series, nrow(shape[[part]])))
    }, shapes, seq_along(known)))
  }
  curves <- gather("curve")
  spikes <- gather("spikes")
  limits <- range(curves$value, spikes$value, y, na.rm = TRUE)
  spikes$value <- spread_spikes(spikes, diff(limits))
  series <- if (length(x) == 1L) rep(1L, length(y)) else match(seq_along(x), known)
  outcomes <- stats::na.omit(list2DF(list(value = y, height = 0 * y, series = series)))
  top <- max(curves$height, spikes$height, 0) * (1 + legend_room * min(length(known), 6L))
  densities <- !all(vapply(shapes, function(shape) shape$counts || !nrow(shape$curve), NA))
  list(
    type = "density", curves = curves, spikes = spikes, outcomes = outcomes,
    labels = make.unique(names(x)[known] %||% paste0(known, ": ", format(x[known])), " "),
    axes = list(
      xlim = limits, ylim = c(0, top), xlab = "Outcome",
      ylab = if (!densities) "Probability" else
        if (nrow(spikes)) "Density, or a spike's probability" else "Density"
    )
  )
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
  values <- clamp(qpredictive(stats::ppoints(500L), x), -max_value, max_value)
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
  spikes <- spikes[mass > 0 & abs(spikes$height - mass) <= 1e-6 * mass, ]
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
