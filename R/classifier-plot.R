# Drawing reliability diagrams, and what a fit keeps in order to draw itself.

reliability_style <- function() {
  list(xlab = "Predicted probability", ylab = "Observed frequency", draw = draw_reliability)
}

draw_reliability <- function(rows, colour, baseline, series) {
  draw_where(rows, colour, series)
  graphics::lines(
    rows$predicted, rows$observed - baseline, type = if (length(rows$predicted) > 25L) "l" else "o",
    col = colour, lty = series_line(series), lwd = 2, pch = 16L
  )
}

# A histogram of the predictions along the bottom, with the series side by side.
draw_where <- function(rows, colour, series) {
  if (is.null(rows[["n"]])) return()
  area <- graphics::par("usr")
  width <- diff(area[1:2]) / 43.2
  bar <- floor(rows$predicted / width - 1e-9)
  at <- rowsum(rows$predicted * rows$n, bar) / rowsum(rows$n, bar)
  heights <- rowsum(rows$n, bar)
  at <- at + (series - 1L) %% 4L * width / 4
  top <- area[[3L]] + diff(area[3:4]) * (0.008 + 0.1 * heights / max(heights))
  graphics::segments(at, area[[3L]], at, top, col = colour, lwd = 2, lend = 1L)
}

reliability_sketch_curves <- function(sketch) {
  series <- lapply(lapply(sketch$tables, binned_curve, sketch$whole), list2DF)
  series$before[c("lower", "upper")] <- NA_real_
  series
}

classifier_views <- function(fit, map_view) {
  list(
    calibration = function(view, ...) {
      series <- stats::setNames(reliability_sketch_curves(view$sketch), c("Before", "After"))
      difference <- use_difference(stack_tables(series), view$difference)
      title <- paste(find_task(fit$task)$curve_style$subject %||% "Calibration", "(in-sample)")
      draw_curves(series, reliability_style(), difference, view$title(title), view$legend, ...)
    },
    map = function(view, ...) map_view(fit, view, ...)
  )
}

binary_map_view <- function(fit, view, ...) {
  range <- view$sketch$range
  along <- seq(0, 1, length.out = 500L)
  x <- clamp(range[[1L]] * (1 - along) + range[[2L]] * along, range[[1L]], range[[2L]])
  p <- view$apply(x)
  panel <- list(main = view$title("Fitted map"), ylab = "Recalibrated probability")
  if (fit$spec$input == "score") {
    # Axes cannot span the very largest and smallest numbers.
    limits <- clamp(range, -1e300, 1e300) * (max(abs(range)) > 1e-280)
    open_panel(c(panel, list(xlim = limits, ylim = c(0, 1), xlab = "Score")), ...)
    graphics::lines(x, stats::plogis(x), col = "grey45")
  } else {
    limits <- c(0, axis_end(c(x, p)))
    open_panel(c(panel, list(xlim = limits, ylim = limits, xlab = "Predicted probability")), ...)
    graphics::abline(0, 1, col = "grey45")
  }
  type <- if (range[[2L]] > range[[1L]]) "l" else "p"
  graphics::lines(x, p, type = type, col = series_colour(2L), lwd = 2)
  if (view$legend) draw_map_legend()
}

top_label_map_view <- function(fit, view, ...) {
  tables <- view$sketch$tables
  open_panel(list(
    xlim = c(0, 1), ylim = c(0, 1), main = view$title("Fitted map, on average"),
    xlab = "Top probability before", ylab = "Top probability after"
  ), ...)
  graphics::abline(0, 1, col = "grey45")
  graphics::lines(
    tables$before$mean, tables$after$mean, type = "o", col = series_colour(2L), lwd = 2, pch = 16L
  )
  if (view$legend) draw_map_legend()
}

draw_map_legend <- function() {
  graphics::legend(
    "topleft", c("Fit", "No change"), col = c(series_colour(2L), "grey45"), lwd = c(2, 1),
    bty = "n", cex = 0.85
  )
}
