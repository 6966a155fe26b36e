# Draws the panels of plot-layers.R with base graphics.

max_panels <- 36L
legend_size <- 0.85

# `...` holds the user's graphical parameters. One panel goes into the user's own layout. What
# several have in common is drawn once, in the outer margins.
draw_plot <- function(panels, ...) {
  panels <- restyle(panels, ...)
  count <- length(panels)
  if (count > max_panels) {
    abort(
      "There are ", count, " panels, and at most ", max_panels, " fit. Plot fewer at a time: ",
      "take some groups' rows with `[`, or use fewer groups."
    )
  }
  given <- list(...)
  given[c("col", "lty", "lwd", "pch")] <- NULL
  # A log axis would be labelled 5e-04.
  options <- options(scipen = 3L)
  on.exit(options(options))
  if (count > 1L) return(draw_grid(panels, given))
  panel <- panels[[1L]]
  if (!is.null(panel$y[["labels"]])) {
    margins <- graphics::par(mar = replace(graphics::par("mar"), 2L, label_lines(panel$y) + 1.5))
    on.exit(graphics::par(margins), add = TRUE)
  }
  if (is.character(given[["main"]]) && !is.null(panel[["name"]])) {
    given$main <- paste(c(given$main[nzchar(given$main)], panel_title(panel)), collapse = ": ")
  }
  draw_panel(panel, given, legend_keys(panel))
}

draw_grid <- function(panels, given) {
  old <- graphics::par(c("mfrow", "cex", "mex", "mar", "mgp", "oma"))
  on.exit(graphics::par(old))
  shape <- rev(grDevices::n2mfrow(length(panels)))
  graphics::par(mfrow = shape, mgp = c(2, 0.6, 0))
  first <- panels[[1L]]
  keys <- lapply(panels, legend_keys)
  common <- keys[[which.max(vapply(keys, function(key) sum(!is.na(key)), 1L))]]
  if (!all(stack_tables(keys)$legend %in% common$legend)) common <- NULL
  columns <- legend_columns(common, graphics::par("din")[[1L]])
  outer <- vapply(c("x", "y"), function(side) is_shared(panels, function(p) p[[side]]$title), NA)
  titles <- list(xlab = first$x$title, ylab = first$y$title)[outer]
  titles <- utils::modifyList(titles, given[names(given) %in% c("main", names(titles))])
  room <- function(title) sum(1.5 * NROW(title), lengths(strsplit(toString(title), "\n")) > 1L)
  graphics::par(
    mar = c(3.4 - 1.4 * outer, 1 + max(vapply(lapply(panels, panel_title), room, 1)), 0.8),
    oma = c(
      room(titles[["xlab"]]) + 1.2 * ceiling(NROW(common) / columns),
      room(titles[["ylab"]]) + label_lines(first$y), room(titles[["main"]]), 0
    )
  )
  given[names(titles)] <- lapply(names(titles), function(name) if (name != "main") "")
  for (i in seq_along(panels)) {
    if (!is.null(first$y[["labels"]]) && (i - 1L) %% shape[[2L]]) panels[[i]]$y$labels <- FALSE
    own <- is.null(common) && !duplicated(keys)[[i]]
    draw_panel(panels[[i]], Filter(Negate(is.null), given), if (own) keys[[i]])
  }
  graphics::title(titles[["main"]], ylab = titles[["ylab"]], outer = TRUE, line = 0.3)
  graphics::title(xlab = titles[["xlab"]], outer = TRUE, line = room(titles[["xlab"]]) - 1.3)
  draw_legend(
    common, graphics::grconvertX(0.5, "ndc"), graphics::grconvertY(0, "ndc"), xjust = 0.5,
    yjust = 0, ncol = columns, xpd = NA
  )
}

# The lines of margin that an axis's own labels need, up to a third of the device.
label_lines <- function(axis) {
  width <- max(graphics::strwidth(axis[["labels"]], "inches"), 0)
  min(width, graphics::par("din")[[1L]] / 3) / graphics::par("csi")
}

draw_panel <- function(panel, given, keys) {
  on_top <- identical(panel[["legend"]], "top")
  columns <- if (on_top) legend_columns(keys, graphics::par("pin")[[1L]]) else 1L
  lines <- if (on_top && NROW(keys)) ceiling(nrow(keys) / columns) + 0.5 else 0
  share <- min(lines * legend_size * graphics::par("csi") / graphics::par("pin")[[2L]], 0.5)
  open_panel(panel, given, share / (1 - share))
  for (layer in Filter(function(layer) nrow(layer$data), panel$layers)) {
    for (rows in split(layer$data, in_order(layer_runs(layer)))) {
      draw_rows(layer$geom, rows, layer_pen(layer, panel$pens, rows[["series"]][1L]))
    }
  }
  draw_legend(keys, if (on_top) "top" else free_corner(panel, keys), ncol = columns)
}

# Empty axes, with `headroom` as a share of the vertical one. What is `given` overrides the panel.
open_panel <- function(panel, given, headroom) {
  axes <- panel[c("x", "y")]
  settings <- utils::modifyList(list(
    xlim = as.double(axes$x$limits), ylim = axes$y$limits + c(0, headroom * diff(axes$y$limits)),
    main = panel_title(panel), xlab = axes$x$title, ylab = axes$y[["title"]] %||% "",
    font.main = 1L, cex.main = 1
  ), given)
  logged <- function(side) axes[[side]][["log"]] %||% is_logged(given[["log"]] %||% "", side)
  logged <- Filter(logged, names(axes))
  settings$log <- paste(logged, collapse = "")
  for (limits in sprintf("%slim", logged)) {
    ends <- settings[[limits]]
    if (isTRUE(ends[1L] == 0)) settings[[limits]][[1L]] <- ends[[2L]] / 1000
  }
  settings[c("xaxt", "yaxt")] <- "n"
  do.call(graphics::plot.default, c(list(NA_real_, NA_real_), settings), quote = TRUE)
  if (!isFALSE(given[["axes"]])) draw_axes(axes, given, headroom)
}

draw_axes <- function(axes, given, headroom) {
  if (is.object(axes$x$limits)) {
    ticks <- time_ticks(axes$x$limits)
    axes$x[c("at", "labels")] <- list(as.double(ticks), attr(ticks, "labels"))
  }
  looks <- given[grepl("[.]axis$|^(las|tck|tcl|mgp|family|[xy]axt)$", names(given))]
  for (side in 1:2) {
    axis <- axes[[side]]
    at <- graphics::axTicks(side, given[[c("xaxp", "yaxp")[[side]]]])
    top <- if (side == 2L && headroom && is.null(given[["ylim"]])) max(axis$limits) else Inf
    at <- axis[["at"]] %||% at[at >= (axis[["floor"]] %||% -Inf) & at <= top + 1e-9 * abs(top)]
    own <- list(side, at, axis[["labels"]] %||% TRUE, las = if (!is.null(axis[["at"]])) 1L)
    do.call(graphics::axis, utils::modifyList(Filter(Negate(is.null), own), looks))
  }
}

is_logged <- function(log, axis) {
  grepl(axis, check_choice(log, c("", "x", "y", "xy", "yx"), "log"), fixed = TRUE)
}

draw_rows <- function(geom, rows, pen) {
  stroke <- function(fn, ...) fn(..., col = pen$col, lty = pen$lty, lwd = pen$lwd)
  fill <- grDevices::adjustcolor(pen$col, pen$opacity)
  edge <- if (pen$opacity < 1) pen$col else NA
  x <- as.double(rows[["x"]])
  switch(geom,
    line = stroke(graphics::lines, x, rows$y),
    point = graphics::points(x, rows$y, col = pen$col, pch = pen$pch, cex = pen$cex),
    band = graphics::polygon(
      c(x, rev(x)), c(rows$y, rev(rows$yend)), col = fill, border = edge, lwd = 0.5
    ),
    segment = graphics::segments(x, rows$y, x1 = rows$xend, rows$yend, col = fill, lwd = pen$lwd),
    rect = graphics::rect(x, rows$y, rows$xend, rows$yend, col = fill, border = edge),
    text = graphics::text(x, rows$y, rows$label, adj = c(pen$adj, 0.5), col = pen$col, cex = 0.8),
    hline = stroke(graphics::abline, h = rows$y),
    vline = stroke(graphics::abline, v = x),
    diagonal = stroke(graphics::abline, 0, 1, untf = TRUE)
  )
}

# The arguments of legend(), as a table. A band's key is a thick line.
legend_keys <- function(panel) {
  shown <- function(geom) any(vapply(panel$layers, shows_pens, NA, geom))
  pens <- panel$pens[panel$pens$listed, ]
  bands <- band_keys(panel$layers, panel$pens)
  fills <- vapply(bands, function(band) grDevices::adjustcolor(band$col, band$opacity), "")
  list2DF(list(
    legend = c(pens$label, vapply(bands, `[[`, "", "key")), col = c(pens$col, fills),
    lty = c(pens$lty, rep(if (is.character(pens$lty)) "solid" else 1L, length(bands))),
    lwd = c(pens$lwd * if (shown("line")) 1 else NA, rep(8, length(bands))),
    pch = c(pens$pch[seq_len(nrow(pens)) * if (shown("point")) 1L else NA], rep(NA, length(bands)))
  ))
}

# How many columns of `keys` fit in so many `inches`.
legend_columns <- function(keys, inches) {
  widest <- max(graphics::strwidth(paste0(keys$legend, "MMMMM"), "inches", cex = legend_size))
  clamp(inches %/% widest, 1, max(NROW(keys), 1))
}

draw_legend <- function(keys, ...) {
  if (!NROW(keys)) return(invisible())
  keys$legend <- paste0(keys$legend, "  ")
  do.call(graphics::legend, c(list(...), keys, bty = "n", cex = legend_size))
}

# Where the legend hides the fewest points of the lines.
free_corner <- function(panel, keys) {
  places <- c("topleft", "topright", "right", "bottomright")
  lines <- Filter(function(layer) layer$geom %in% c("line", "point", "rect"), panel$layers)
  points <- stack_tables(lapply(lines, function(layer) layer$data[c("x", "y")]))
  # A legend's box is in the logarithms of a log axis.
  x <- if (graphics::par("xlog")) log10(pmax(points$x, 0)) else points$x
  y <- if (graphics::par("ylog")) log10(pmax(points$y, 0)) else points$y
  places[[which.min(vapply(places, function(place) {
    box <- draw_legend(keys, place, plot = FALSE)$rect
    sum(x >= box$left & x <= box$left + box$w & y <= box$top & y >= box$top - box$h, na.rm = TRUE)
  }, 1L))]]
}
