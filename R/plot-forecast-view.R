# What a plot of forecasts shows, as tables that base graphics and ggplot2 both draw.

# More curves than the first cannot be told apart, and more than the second add only ink.
max_labelled <- 6L
max_curves <- 100L

forecast_view <- function(x, y, type, at, levels) {
  check_predictive(x, "x")
  if (all(is.na(x))) abort("`x` has no forecast to plot: it is empty or all missing.")
  type <- check_choice(type %||% default_view(x, at), c("density", "fan", "survival"), "type")
  y <- check_parameter(as_numbers(y %||% rep(NA, length(x)), "y"), "y", parameter("real"))
  if (length(x) > 1L) check_same_rows(length(y), length(x), "y")
  if (type == "fan") {
    if (length(x) == 1L && length(y)) x <- rep(x, length(y))
    return(fan_view(x, y, read_places(at, length(x)), levels))
  }
  if (!is.null(at)) abort("`at` places the forecasts in a fan. Leave out `at` or `type`.")
  rows <- thin_breaks(which(!is.na(x)), max_curves)
  view <- if (type == "density") density_view(x[rows]) else survival_view(x[rows])
  series <- if (length(x) == 1L) rep(1L, length(y)) else match(seq_along(x), rows)
  view$outcomes <- stats::na.omit(list2DF(list(value = y, height = 0 * y, series = series)))
  view$labels <- make.unique(names(x)[rows] %||% paste0(rows, ": ", format(x[rows])), " ")
  view$axes$xlim <- range(view$curves$value, view$spikes$value, view$outcomes$value)
  c(view, type = type, legend = length(rows) <= max_labelled)
}

default_view <- function(x, at) {
  if (!is.null(at)) return("fan")
  if (has_curves(x)) "survival" else if (length(x) <= max_labelled) "density" else "fan"
}

read_places <- function(at, n) {
  if (is.null(at)) return(structure(seq_len(n), title = "Row"))
  if (is.character(at)) at <- parse_times(trimws(at), "at")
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
  ends <- quantile_matrix(x, c(0, z, -z))[sorted, , drop = FALSE]
  # A band with no end, as from conformal prediction on few rows, runs past all that is finite.
  limits <- range(ends[is.finite(ends)], y, if (!any(is.finite(ends))) 0, na.rm = TRUE)
  ends <- clamp(ends, limits[[1L]] - diff(limits) / 4, limits[[2L]] + diff(limits) / 4)
  # A missing forecast, or a quantile that a survival curve never reaches, makes a gap.
  in_runs <- function(...) {
    known <- which(stats::complete.cases(...))
    list2DF(c(lapply(list(at = at, ...), `[`, known), list(run = known - seq_along(known))))
  }
  median <- in_runs(value = ends[, 1L])
  bands <- lapply(seq_along(z), function(k) {
    in_runs(lower = ends[, 1L + k], upper = ends[, 1L + length(z) + k])
  })
  labels <- sprintf("%.15g%%", 100 * levels)
  level <- factor(rep(labels, vapply(bands, nrow, 1L)), unique(labels))
  bands <- cbind(do.call(rbind, bands), level = level)
  if (!nrow(median)) {
    abort("No forecast in `x` reaches its median, so there is no fan. Use `type = \"survival\"`.")
  }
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
    curves = curves, spikes = fit_spikes(curves[0L, ], 0),
    axes = list(ylim = c(0, 1), xlab = if (has_curves(x)) "Time" else "Outcome",
                ylab = if (has_curves(x)) "Chance of survival" else "Chance of a higher outcome")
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
  room <- if (length(x) <= max_labelled) legend_room * length(x) else 0
  densities <- !all(vapply(shapes, function(shape) shape$counts || !nrow(shape$curve), NA))
  title <- if (any(!nzchar(spikes$label))) "Density, or a spike's probability" else "Density"
  list(curves = curves, spikes = spikes, axes = list(
    ylim = c(0, max(curves$height, spikes$height) * (1 + room)), xlab = "Outcome",
    ylab = if (densities) title else "Probability"
  ))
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
