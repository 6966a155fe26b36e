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
  view <- forecast_view(x, y, type, at, levels)
  open_panel(view$axes, ...)
  if (view$type == "fan") draw_fan(view, ...) else draw_shapes(view)
  invisible(x)
}

draw_shapes <- function(view) {
  style <- shape_style(view)
  colours <- style$colours
  for (series in seq_along(view$labels)) {
    curve <- view$curves[view$curves$series == series, ]
    graphics::lines(curve$value, curve$height, col = colours[[series]], lty = style$lines[[series]],
                    lwd = 2 * style$width)
  }
  spikes <- view$spikes
  graphics::segments(spikes$value, 0 * spikes$value, y1 = spikes$height, lwd = 2,
                     col = colours[spikes$series])
  graphics::points(spikes$value, spikes$height, pch = 16L, cex = 0.7, col = colours[spikes$series])
  if (nrow(spikes)) graphics::text(spikes$value, spikes$height, spikes$label, pos = 4L, cex = 0.8)
  outcomes <- view$outcomes
  graphics::points(outcomes$value, outcomes$height, pch = 24L, bg = colours[outcomes$series])
  if (view$legend) draw_legend(view$labels, where = "topright")
}

# Curves too many for a legend are drawn alike.
shape_style <- function(view) {
  series <- seq_along(view$labels)
  if (!view$legend) series[] <- 1L
  width <- if (view$legend) 1 else 0.3
  list(colours = series_colour(series), lines = series_line(series), width = width)
}

draw_fan <- function(view, ...) {
  dated <- inherits(view$median$at, c("Date", "POSIXct"))
  if (dated && !identical(list(...)[["xaxt"]], "n")) draw_time_axis(view$median$at)
  colours <- fan_colours(nlevels(view$bands$level))
  for (band in split(view$bands, view$bands[c("run", "level")], drop = TRUE)) {
    colour <- colours[[as.integer(band$level[[1L]])]]
    graphics::polygon(
      c(band$at, rev(band$at)), c(band$lower, rev(band$upper)), col = colour, border = colour,
      lwd = if (nrow(band) > 1L) 1 else 5
    )
  }
  for (run in split(view$median, view$median$run)) {
    graphics::lines(run$at, run$value, if (nrow(run) > 1L) "l" else "p", col = fan_line, lwd = 1.5)
  }
  graphics::points(view$outcomes$at, view$outcomes$value, pch = 16L, cex = view$point_size)
  bands <- length(colours)
  shown <- seq_len(bands + 1L + (nrow(view$outcomes) > 0L))
  key <- function(cex, ...) {
    graphics::legend(
      "top", c(levels(view$bands$level), "Median", "Outcome")[shown], horiz = TRUE, bty = "n",
      col = c(colours, fan_line, "black"), lwd = c(rep(8, bands), 1.5, NA), cex = cex,
      pch = c(rep(NA, bands + 1L), 16L), seg.len = 1, x.intersp = 0.6, ...
    )
  }
  # In a narrow panel the key shrinks to fit.
  key(min(0.85, abs(diff(graphics::par("usr")[1:2]) / key(1, plot = FALSE)$rect$w)))
}

fan_line <- "#003B5C"

# From the widest band to the narrowest.
fan_colours <- function(count) {
  grDevices::colorRampPalette(c("#C9E0F0", "#5FA5D3"))(count)
}
