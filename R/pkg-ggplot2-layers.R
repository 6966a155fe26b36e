# Draws the panels of plot-layers.R with ggplot2.

utils::globalVariables(".data")

# The plot's data are the panels' `rows`, with the `mapping` of its columns, for the layers that
# users add. All data have the grouping columns, so that users may facet by them.
ggplot_panels <- function(panels, mapping = NULL) {
  shared <- function(side, field) is_shared(panels, function(panel) panel[[side]][[field]])
  titled <- c(x = shared("x", "title"), y = shared("y", "title"))
  subtitle <- if (is_shared(panels, function(panel) panel[["title"]])) panels[[1L]][["title"]]
  strips <- vapply(panels, function(panel) {
    if (!is.null(subtitle)) panel$title <- NULL
    paste(c(panel_title(panel), if (!titled[["y"]]) panel$y$title), collapse = "\n")
  }, "")
  strips <- in_order(make.unique(strips, " "))
  free <- c(x = !shared("x", "limits") || !shared("x", "labels"), y = !shared("y", "limits"))
  axes <- panels[[1L]][c("x", "y")]
  if (free[["x"]] && !is.null(axes$x[["at"]])) {
    panels <- Map(shift_panel, panels, 2 * seq_along(panels))
    axes$x[c("at", "labels")] <- stack_tables(lapply(panels, function(p) p$x[c("at", "labels")]))
  }
  pens <- panels[[1L]]$pens
  layers <- lapply(names(panels[[1L]]$layers), stack_layer, panels, strips)
  layers <- Filter(function(layer) nrow(layer$data), layers)
  data <- stack_panels(panels, strips, function(panel) panel[["rows"]] %||% list())
  frame <- stack_panels(panels, strips, function(p) list(.x = p$x$limits, .y = p$y$limits))
  ggplot2::ggplot(data, ggplot_mapping(mapping)) + list(
    lapply(layers, ggplot_layer, pens, axes),
    if (any(free)) {
      ggplot2::geom_blank(ggplot_mapping(c(x = ".x", y = ".y")), frame, inherit.aes = FALSE)
    },
    ggplot_keys(layers, pens),
    ggplot_scale(axes$x, ggplot2::scale_x_continuous, ggplot2::scale_x_log10),
    ggplot_scale(axes$y, ggplot2::scale_y_continuous, ggplot2::scale_y_log10),
    ggplot2::coord_cartesian(if (!free[["x"]]) axes$x$limits, if (!free[["y"]]) axes$y$limits),
    ggplot2::labs(
      x = if (titled[["x"]]) axes$x$title, y = if (titled[["y"]]) axes$y$title, subtitle = subtitle
    ),
    if (any(nzchar(levels(strips)))) {
      scales <- c("fixed", "free_x", "free_y", "free")[[1L + sum(free * 1:2)]]
      ggplot2::facet_wrap("panel", scales = scales)
    },
    ggplot2::guides(x = ggplot2::guide_axis(check.overlap = TRUE)),
    ggplot2::theme(legend.position = "bottom")
  )
}

ggplot_mapping <- function(columns, ...) {
  do.call(ggplot2::aes, c(lapply(columns, function(name) bquote(.data[[.(name)]])), list(...)))
}

# Facets share one set of ticks, so panels with their own each get a stretch of the axis.
shift_panel <- function(panel, start) {
  shift <- function(x) start + (x - panel$x$limits[[1L]]) / diff(panel$x$limits)
  panel$layers <- lapply(panel$layers, function(layer) {
    across <- intersect(c("x", "xend"), names(layer$data))
    layer$data[across] <- lapply(layer$data[across], shift)
    layer
  })
  at <- shift(panel$x$at)
  inside <- abs(at - start - 0.5) < 0.55
  panel$x[c("limits", "at", "labels")] <- list(start + 0:1, at[inside], panel$x$labels[inside])
  panel
}

# One table from each panel's `table(panel)`, with the panel's strip and grouping columns.
stack_panels <- function(panels, strips, table) {
  stack_tables(Map(function(panel, place) {
    rows <- as.list(table(panel))
    own <- c(list(panel = strips[place]), setdiff_named(panel[["groups"]], c(rows, panel = 1L)))
    c(rows[names(rows) != "panel"], lapply(own, rep, max(lengths(rows), 0L)))
  }, panels, seq_along(panels)))
}

# One layer with the rows of all panels. Its columns get a dot, to keep clear of the groups' names.
stack_layer <- function(name, panels, strips) {
  data <- stack_panels(panels, strips, function(panel) {
    layer <- panel$layers[[name]]
    rows <- replace(layer$data, "run", list(layer_runs(layer)))
    series <- if (!is.null(rows[["series"]])) in_order(panel$pens$label)[rows$series]
    rows <- as.list(stats::setNames(rows, paste0(".", names(rows))))
    if (is.null(series)) rows else c(rows, list(series = series, forecast = series))
  })
  data$.run <- as.integer(in_order(paste(as.integer(data$panel), data$.run)))
  replace(panels[[1L]]$layers[[name]], "data", list(data))
}

# ggplot2's unit of line width is about three times that of base graphics.
line_unit <- 0.35

ggplot_layer <- function(layer, pens, axes) {
  pen <- layer_pen(layer, pens)
  data <- layer$data
  if (layer$geom == "diagonal") return(ggplot_diagonal(axes, pen$col))
  xy <- c(x = ".x", y = ".y")
  stroke <- c(colour = "col", linetype = "lty", linewidth = "lwd")
  area <- c(fill = "col", if (pen$opacity < 1) c(colour = "col"))
  key <- pen[["key"]]
  # The geom, its columns, what it takes from the pen, and its constants.
  parts <- switch(layer$geom,
    line = list(ggplot2::geom_path, c(xy, group = ".run"), stroke),
    point = list(ggplot2::geom_point, xy, c(colour = "col", shape = "pch"), size = 1.9 * pen$cex),
    band = list(
      ggplot2::geom_ribbon, c(x = ".x", ymin = ".y", ymax = ".yend", group = ".run"), area,
      linewidth = 0.15
    ),
    segment = list(
      ggplot2::geom_segment, c(xy, xend = ".xend", yend = ".yend"), stroke[-2L], alpha = pen$opacity
    ),
    rect = list(
      ggplot2::geom_rect, c(xmin = ".x", xmax = ".xend", ymin = ".y", ymax = ".yend"), area,
      alpha = pen$opacity
    ),
    text = list(
      ggplot2::geom_text, c(xy, label = ".label"), stroke[1L], hjust = pen$adj, size = 3
    ),
    hline = list(ggplot2::geom_hline, c(yintercept = ".y"), stroke),
    vline = list(ggplot2::geom_vline, c(xintercept = ".x"), stroke)
  )
  looks <- parts[[3L]]
  mapped <- !is.null(data[["series"]]) & !looks %in% names(layer$style)
  pen$lwd <- line_unit * pen$lwd
  columns <- c(parts[[2L]], replace(looks[mapped], TRUE, "series")[names(looks)[mapped]])
  shown <- shows_pens(layer, "line") || shows_pens(layer, "point")
  legend <- c(alpha = !is.null(key), colour = shown, linetype = shown, linewidth = shown)
  do.call(parts[[1L]], c(
    list(
      if (is.null(key)) ggplot_mapping(columns) else ggplot_mapping(columns, alpha = key), data,
      show.legend = c(legend, shape = shown, fill = FALSE)
    ),
    if (!layer$geom %in% c("hline", "vline")) list(inherit.aes = FALSE),
    lapply(looks[!mapped], function(field) pen[[field]]), parts[-(1:3)]
  ))
}

# geom_abline() is straight on the page, which the diagonal is not with one log axis.
ggplot_diagonal <- function(axes, colour) {
  if (isTRUE(axes$x[["log"]]) == isTRUE(axes$y[["log"]])) {
    return(ggplot2::geom_abline(intercept = 0, slope = 1, colour = colour))
  }
  at <- along_axis(pmax(axes$x$limits, axes$y$floor), 0:100 / 100, TRUE)
  ggplot2::annotate("line", at, at, colour = colour)
}

# One legend for the series, and one for the bands.
ggplot_keys <- function(layers, pens) {
  guide <- if (any(pens$listed)) ggplot2::guide_legend(order = 1L) else "none"
  values <- list(
    colour = pens$col, fill = pens$col, linetype = pens$lty, linewidth = line_unit * pens$lwd,
    shape = pens$pch
  )
  scales <- Map(function(look, values) {
    if (look == "fill") guide <- "none"
    ggplot2::scale_discrete_manual(look, name = NULL, values = values, drop = FALSE, guide = guide)
  }, names(values), values)
  bands <- band_keys(layers, pens)
  if (!length(bands)) return(unname(scales))
  bands <- stack_tables(bands)
  guide <- ggplot2::guide_legend(order = 2L, override.aes = list(fill = bands$col, colour = NA))
  c(unname(scales), list(
    ggplot2::scale_alpha_manual(NULL, values = bands$opacity, limits = bands$key, guide = guide)
  ))
}

ggplot_scale <- function(axis, linear, logged) {
  if (isTRUE(axis[["log"]])) {
    logged(labels = function(at) format(at, scientific = 3L, drop0trailing = TRUE, trim = TRUE))
  } else if (!is.null(axis[["at"]])) {
    linear(breaks = axis$at, labels = axis$labels, minor_breaks = NULL)
  } else if (!is.null(axis[["floor"]])) {
    linear(breaks = function(limits) Filter(function(at) at >= axis$floor, pretty(limits)))
  }
}
