# What all plots share.

max_panels <- 36L

# Okabe and Ito's colours, which stay distinct with colour blindness.
series_colour <- function(series) {
  colours <- c("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
  colours[(series - 1L) %% length(colours) + 1L]
}

# Line types tell series apart in print too.
series_line <- function(series) {
  (series - 1L) %% 6L + 1L
}

band_colour <- "grey88"

band_opacity <- 0.16

# The `col`, `lty` and `lwd` of each of `count` series: the user's, recycled, or else the defaults.
series_pens <- function(count, ..., col = NULL, lty = NULL, lwd = NULL) {
  series <- seq_len(count)
  given <- Filter(length, list(col = col, lty = lty, lwd = lwd))
  pens <- utils::modifyList(
    list(col = series_colour(series), lty = series_line(series), lwd = 2), given
  )
  tryCatch(grDevices::col2rgb(pens$col), error = function(error) {
    abort("`col` must hold colours, one for each curve: ", conditionMessage(error), ".")
  })
  lapply(pens, rep_len, count)
}

draw_line <- function(x, y, pens, series, ...) {
  graphics::lines(
    x, y, col = pens$col[[series]], lty = pens$lty[[series]], lwd = pens$lwd[[series]], ...
  )
}

# Calls `draw(panel, ...)` for each of `count` panels. One panel goes into the user's own layout.
# Over several, `main` is drawn once, and the panels keep their own titles.
draw_panels <- function(count, draw, ...) {
  if (count > max_panels) {
    abort(
      "There are ", count, " panels, and at most ", max_panels, " fit. Plot fewer at a time: ",
      "take some groups' rows of a curve with `subset()`, or use fewer groups."
    )
  }
  if (count == 1L) return(draw(1L, ...))
  settings <- list(...)
  main <- settings[["main"]]
  old <- graphics::par(c("mfrow", "cex", "mex", "mar", "mgp", if (!is.null(main)) "oma"))
  on.exit(graphics::par(old))
  margins <- if (count > 9L) c(2.6, 2.6, 1.4, 0.4) else c(3.6, 3.6, 2.2, 0.8)
  titles <- if (count > 9L) c(1.5, 0.5, 0) else c(2.2, 0.7, 0)
  graphics::par(mfrow = rev(grDevices::n2mfrow(count)), mar = margins, mgp = titles)
  if (!is.null(main)) graphics::par(oma = c(0, 0, 2, 0))
  settings[["main"]] <- NULL
  for (panel in seq_len(count)) do.call(draw, c(list(panel), settings), quote = TRUE)
  if (!is.null(main)) graphics::title(main, outer = TRUE)
}

# Empty axes. The user's graphical parameters in `...` override the list `defaults`, except that a
# title in I(), which names a group, follows the user's.
open_panel <- function(defaults, ...) {
  given <- list(...)
  settings <- utils::modifyList(c(list(font.main = 1L, cex.main = 1), defaults), given)
  if (inherits(defaults[["main"]], "AsIs") && is.character(given[["main"]])) {
    settings$main <- paste(c(given$main[nzchar(given$main)], defaults$main), collapse = ": ")
  }
  for (axis in c("x", "y")) {
    limits <- paste0(axis, "lim")
    if (is_logged(settings[["log"]] %||% "", axis) && isTRUE(settings[[limits]][1L] == 0)) {
      settings[[limits]][[1L]] <- settings[[limits]][[2L]] / 1000
    }
  }
  do.call(graphics::plot.default, c(list(NA_real_, NA_real_), settings), quote = TRUE)
}

# For numbers, dates or times. Axis() gives a year or two of dates a single tick.
draw_time_axis <- function(times) {
  ticks <- time_ticks(times)
  graphics::axis(1L, as.double(ticks), attr(ticks, "labels") %||% TRUE)
}

time_ticks <- function(times) {
  if (is.object(times) && any(abs(as.double(as.POSIXct(times))) > 1e12)) {
    abort("The dates run beyond the year 30,000. Were seconds or milliseconds read as days?")
  }
  pretty(times)
}

# Where an axis of probabilities ends: at 1, unless they are all below a half. Counts end at theirs.
axis_end <- function(p) {
  if (max(p) > 0.5) max(p, 1) else max(p, 1e-10)
}

draw_diagonal <- function(colour = "grey45", ...) {
  graphics::abline(0, 1, col = colour, untf = TRUE, ...)
}

# With a `colour`, the band is see-through and has edges, so that others show beside it.
draw_band <- function(x, lower, upper, colour = NULL) {
  fill <- if (is.null(colour)) band_colour else grDevices::adjustcolor(colour, band_opacity)
  graphics::polygon(
    c(x, rev(x)), c(lower, rev(upper)), col = fill, border = colour %||% NA, lwd = 0.5
  )
}

# `labels` name the series 1, 2, ...; the `band`, a flag or its label, gets an entry of its own.
draw_legend <- function(labels, band = FALSE, where = "topleft", pens = series_pens(length(labels)),
                        band_fill = band_colour) {
  if (is.logical(band)) band <- if (band) band_label(list())
  graphics::legend(
    where, legend = c(as.character(labels), band), col = c(pens$col, band_fill),
    lty = c(pens$lty, if (is.character(pens$lty)) "solid" else 1L), lwd = c(pens$lwd, 8), bty = "n",
    cex = 0.85
  )
}
