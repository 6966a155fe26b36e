# Drawing reliability diagrams, and what a fit keeps in order to draw itself.

classifier_views <- function(fit, map_view) {
  views <- list(
    calibration = function(view, ...) {
      series <- stats::setNames(kind_sketch_curves(fit, view$sketch), c("Before", "After"))
      difference <- use_difference(stack_tables(series), view$difference)
      title <- paste(kind_traits(fit$task)$curve_style$subject %||% "Calibration", "(in-sample)")
      draw_curves(series, reliability_style(), difference, view$title(title), view$legend, ...)
    },
    map = function(view, ...) map_view(fit, view, ...)
  )
  # A repair that varies with covariates has no one map.
  if (is.null(fit$spec$covariates)) views else views["calibration"]
}

binary_map_view <- function(fit, view, ...) {
  range <- view$sketch$range
  along <- seq(0, 1, length.out = 500L)
  # Uneven steps keep the small probabilities smooth on a log axis.
  if (fit$spec$input == "prob") along <- along^3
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
    draw_diagonal()
  }
  draw_map(x, p, if (range[[2L]] > range[[1L]]) "l" else "p", view$legend, ...)
}

top_label_map_view <- function(fit, view, ...) {
  tables <- view$sketch$tables
  open_panel(list(
    xlim = c(0, 1), ylim = c(0, 1), main = view$title("Fitted map, on average"),
    xlab = "Top probability before", ylab = "Top probability after"
  ), ...)
  draw_diagonal()
  draw_map(tables$before$mean, tables$after$mean, "o", view$legend, ...)
}

# The map has the pen of the curve after the repair, but a solid line.
draw_map <- function(x, y, join, legend, ..., lty = 1L) {
  pens <- series_pens(2L, ..., lty = lty)
  draw_line(x, y, pens, 2L, type = join, pch = 16L)
  pens <- Map(function(pen, unchanged) c(pen[[2L]], unchanged), pens, list("grey45", 1L, 1))
  if (is.character(pens$lty)) pens$lty[[2L]] <- "solid"
  if (legend) draw_legend(c("Fit", "No change"), pens = pens)
}
