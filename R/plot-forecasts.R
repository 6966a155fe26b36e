#' Plot forecasts
#'
#' Draws the densities of a few forecasts, or a fan of intervals over the rows of many, with the
#' outcomes if they are given.
#'
#' In a plot of densities, a spike marks a count or an atom (a single value with a probability of
#' its own, such as no rain), and its height is that probability; where that would flatten the
#' curves, it is labelled instead. An outcome is a triangle on the axis, in its forecast's colour.
#' Far tails are left out.
#'
#' In a fan, the line joins the medians and the bands are central intervals. About 1 outcome in 20
#' should lie outside the 95% band. If the rows have no order, `at = median(x)` gives them one.
#'
#' A survival plot shows the chance that the outcome exceeds each value. Of more than 100 densities
#' or survival curves, 100 evenly spaced rows are drawn.
#'
#' @param x,object A [predictive] vector.
#' @param y `NULL`, or a numeric vector of outcomes: one for each forecast, or any number for a
#'   single forecast. Those not yet known are `NA`.
#' @param ... For `plot()`, graphical parameters such as `main` and `xlim`. For `autoplot()`, must
#'   be empty.
#' @param type A string: `"density"`, `"fan"` or `"survival"`. By default `"survival"` for
#'   [survival curves][predictive_survival], `"density"` for up to six other forecasts, and `"fan"`
#'   for more, or if `at` is given.
#' @param at For a fan, a vector of numbers, dates or times that places each forecast on the
#'   horizontal axis. By default its row.
#' @param levels For a fan, a numeric vector: the probability within each band.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' plot(predictive("gamma", shape = c(2, 6), rate = 1), y = c(1, 9))
#' plot(predictive("logis", location = 1, lower = 0))
#'
#' model <- lm(log(dist) ~ log(speed), cars)
#' plot(exp(as_predictive(model, cars)), cars$dist, at = cars$speed, xlab = "Speed")
#' @export
plot.predictive <- function(x, y = NULL, ..., type = NULL, at = NULL, levels = c(0.5, 0.8, 0.95)) {
  draw_plot(list(forecast_panel(x, y, type, at, levels)), ...)
  invisible(x)
}

# More curves than the first cannot be told apart, and more than the second add only ink.
max_labelled <- 6L
max_curves <- 100L

forecast_panel <- function(x, y, type, at, levels) {
  check_predictive(x, "x")
  if (all(is.na(x))) abort("`x` has no forecast to plot: it is empty or all missing.")
  type <- check_choice(type %||% default_view(x, at), c("density", "fan", "survival"), "type")
  y <- check_parameter(as_numbers(y %||% rep(NA, length(x)), "y"), "y", parameter("real"))
  if (length(x) > 1L) check_same_rows(length(y), length(x), "y")
  if (type == "fan") {
    if (length(x) == 1L && length(y)) x <- rep(x, length(y))
    return(fan_panel(x, y, read_places(at, length(x)), levels))
  }
  if (!is.null(at)) abort("`at` places the forecasts in a fan. Leave out `at` or `type`.")
  rows <- thin_breaks(which(!is.na(x)), max_curves)
  view <- if (type == "density") density_view(x[rows]) else survival_view(x[rows])
  labels <- make.unique(names(x)[rows] %||% paste0(rows, ": ", format(x[rows])), " ")
  series <- if (length(x) == 1L) rep(1L, length(y)) else match(seq_along(x), rows)
  seen <- !is.na(y + series)
  shapes_panel(view, labels, y[seen], series[seen])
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

shapes_panel <- function(view, labels, y, series) {
  curves <- view$curves
  spikes <- view$spikes
  at_spikes <- function(geom, ...) {
    new_layer(geom, x = spikes$value, y = spikes$height, series = spikes$series, ...)
  }
  rows <- rbind(curves, spikes[names(curves)])
  rows$series <- in_order(labels)[rows$series]
  pens <- series_pens(labels, pch = 16L)
  if (length(labels) > max_labelled) {
    pens[c("col", "lty", "lwd", "listed")] <- list(pens$col[[1L]], 1L, 0.6, FALSE)
  }
  list(
    layers = list(
      curves = new_layer("line", x = curves$value, y = curves$height, series = curves$series),
      spikes = at_spikes("segment", xend = spikes$value, yend = 0),
      tips = at_spikes("point", style = list(cex = 0.7)),
      labels = at_spikes("text", label = spikes$label, style = list(adj = -0.3)),
      seen = new_layer("point", x = y, y = 0, series = series, style = list(pch = 17L, cex = 1.4))
    ),
    x = list(limits = range(rows$value, y), title = view$xlab),
    y = list(limits = c(0, view$top), title = view$ylab), legend = "top", rows = rows, pens = pens
  )
}

fan_panel <- function(x, y, at, levels) {
  levels <- unique(sort(check_levels(levels, "levels"), decreasing = TRUE))
  title <- attr(at, "title") %||% ""
  sorted <- order(at)
  at <- at[sorted]
  y <- y[sorted]
  z <- stats::qnorm((1 - levels) / 2)
  ends <- quantile_matrix(x, c(0, z, -z))[sorted, , drop = FALSE]
  # A band with no end, as from conformal prediction on few rows, runs past all that is finite.
  limits <- range(ends[is.finite(ends)], y, if (!any(is.finite(ends))) 0, na.rm = TRUE)
  ends <- clamp(ends, limits[[1L]] - diff(limits) / 4, limits[[2L]] + diff(limits) / 4)
  # A missing forecast, or a quantile that a survival curve never reaches, makes a gap.
  known <- !is.na(ends[, 1L])
  if (!any(known)) {
    abort("No forecast in `x` reaches its median, so there is no fan. Use `type = \"survival\"`.")
  }
  colours <- grDevices::colorRampPalette(c("#C9E0F0", "#5FA5D3"))(length(z))
  bands <- lapply(stats::setNames(seq_along(z), seq_along(z)), function(k) {
    style <- list(col = colours[[k]], key = sprintf("%.15g%%", 100 * levels[[k]]))
    band_layers(at, ends[, 1L + k], ends[, 1L + length(z) + k], style = style)
  })
  median <- list2DF(list(at = at, value = ends[, 1L], run = cumsum(!known)))[known, ]
  seen <- !is.na(y)
  size <- list(cex = if (sum(seen) > 300L) 0.35 else 0.7)
  pens <- series_pens(
    c("Median", "Outcome"), col = c("#003B5C", "black"), lty = 1:0, lwd = 1.5, pch = c(NA, 16L)
  )
  list(
    layers = c(
      unlist(bands, recursive = FALSE),
      line_layers(
        x = median$at, y = median$value, series = 1L, run = median$run, style = list(pch = 1L)
      ),
      list(outcomes = new_layer("point", x = at[seen], y = y[seen], series = 2L, style = size))
    ),
    x = list(limits = range(at), title = title),
    y = list(limits = range(ends, y, na.rm = TRUE), title = "Outcome"),
    pens = pens[c(TRUE, any(seen)), ], legend = "top", rows = median
  )
}
