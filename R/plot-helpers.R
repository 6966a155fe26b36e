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

# Calls `draw(panel)` for each of `count` panels. One panel goes into the user's own layout.
draw_panels <- function(count, draw) {
  if (count > max_panels) {
    abort("There are ", count, " panels, and at most ", max_panels, " fit. Plot fewer at a time.")
  }
  if (count > 1L) {
    old <- graphics::par(c("mfrow", "cex", "mex", "mar", "mgp"))
    on.exit(graphics::par(old))
    margins <- if (count > 9L) c(2.6, 2.6, 1.4, 0.4) else c(3.6, 3.6, 2.2, 0.8)
    titles <- if (count > 9L) c(1.5, 0.5, 0) else c(2.2, 0.7, 0)
    graphics::par(mfrow = rev(grDevices::n2mfrow(count)), mar = margins, mgp = titles)
  }
  for (panel in seq_len(count)) draw(panel)
}

# Empty axes. The user's graphical parameters in `...` override the list `defaults`.
open_panel <- function(defaults, ...) {
  settings <- utils::modifyList(c(list(font.main = 1L, cex.main = 1), defaults), list(...))
  do.call(graphics::plot.default, c(list(NA_real_, NA_real_), settings), quote = TRUE)
}

# Where an axis of probabilities ends: at 1, unless they are all small.
axis_end <- function(p) {
  if (max(p) > 0.25) 1 else max(p, 1e-10)
}

draw_band <- function(x, lower, upper) {
  graphics::polygon(c(x, rev(x)), c(lower, rev(upper)), col = band_colour, border = NA)
}

# `labels` name the series 1, 2, ...; the band gets an entry of its own.
draw_legend <- function(labels, band = FALSE, where = "topleft") {
  series <- seq_along(labels)
  graphics::legend(
    where, legend = c(as.character(labels), if (band) "95% band if calibrated"),
    col = c(series_colour(series), band_colour), lty = c(series_line(series), 1L),
    lwd = c(rep(2, length(labels)), 8), bty = "n", cex = 0.85
  )
}
