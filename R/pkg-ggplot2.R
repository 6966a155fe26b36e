#' Calibration plots with ggplot2
#'
#' Methods for `ggplot2::autoplot()`. A curve is drawn as by [plot.calibration_curve()]. A fit shows
#' its in-sample calibration before and after; [plot.recalibration()] has further views.
#'
#' @param object A [calibration_curve()], or a fit from [recalibrate()].
#' @param ... Must be empty.
#' @inheritParams plot.recalibration
#' @param log A string: `"x"`, `"y"` or `"xy"` for log axes, or `""`.
#' @param col,lty,lwd Vectors with each curve's colour, line type and width, as in [par()]; or
#'   `NULL`.
#' @return A ggplot, whose data has the columns `predicted`, `observed`, `lower`, `upper`, `series`
#'   and `panel`.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' pits <- pit_values(rbeta(300, 0.6, 0.6))
#' ggplot2::autoplot(calibration_curve(pits))
#' ggplot2::autoplot(recalibrate(pits, method = "affine")) + ggplot2::theme_minimal()
#' @name autoplot.recalibration
#' @exportS3Method ggplot2::autoplot
autoplot.recalibration <- function(object, ..., groups = NULL, difference = NULL, log = "",
                                   col = NULL, lty = NULL, lwd = NULL) {
  check_no_dots(...)
  object <- check_fit(object)
  task <- kind_traits(object$task)
  shown <- shown_groups(object, groups)
  panels <- lapply(shown, function(group) {
    curves <- kind_sketch_curves(object, fit_sketch(object, group))
    stack_groups(curves, list(forecast = unname(stage_labels)))
  })
  plot <- ggplot_curves(panels, task$curve_style, difference, log, col = col, lty = lty, lwd = lwd)
  plot + ggplot2::labs(subtitle = task$curve_style$subject)
}

#' @rdname autoplot.recalibration
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_curve <- function(object, ..., difference = NULL, log = "", col = NULL,
                                       lty = NULL, lwd = NULL) {
  check_no_dots(...)
  panels <- curve_panels(object)
  ggplot_curves(panels, curve_style(object), difference, log, col = col, lty = lty, lwd = lwd)
}

utils::globalVariables(".data")

ggplot_curves <- function(panels, style, difference, log, ...) {
  rows <- curve_layers(panels)
  difference <- use_difference(rows, difference, log)
  series <- lapply(panels, curve_series)
  axes <- curve_axes(unlist(unname(series), recursive = FALSE), style, difference, log)
  shapes <- panel_layers(series, rows, function(curves) {
    shapes <- lapply(curves, curve_shape, axes, difference)
    stack_groups(shapes, list(series = seq_along(curves)))
  })
  pens <- series_pens(nlevels(rows$series), ...)
  tinted <- any(vapply(series, are_bands_tinted, NA, style))
  sizes <- stats::ave(shapes$x, shapes$series, shapes$panel, FUN = length)
  line <- ggplot2::aes(.data$x, .data$y, colour = .data$series)
  stroke <- ggplot2::aes(linetype = .data$series, linewidth = .data$series)
  ggplot2::ggplot(rows, ggplot2::aes(x = .data$predicted)) + list(
    ggplot_band(shapes[!is.na(shapes$lower), ], band_label(style), tinted, pens),
    ggplot_diagonal(axes, difference),
    ggplot2::geom_line(utils::modifyList(line, stroke), shapes[sizes > 1, ]),
    ggplot2::geom_point(line, shapes[is_short_curve(sizes, style), ], show.legend = FALSE),
    ggplot_bars(panel_layers(series, rows, function(curves) prediction_bars(curves, axes))),
    ggplot_pens(pens),
    ggplot_axes(axes),
    if (!is.null(names(panels))) ggplot2::facet_wrap("panel")
  )
}

# One layer's data, from the table that `layer(curves)` gives for each panel, with `series`
# numbered.
panel_layers <- function(series, rows, layer) {
  tables <- lapply(series, function(curves) {
    table <- layer(curves)
    if (!is.null(table)) replace(table, "series", list(names(curves)[table$series]))
  })
  if (is.null(tables[[1L]])) return(NULL)
  table <- stack_groups(tables, list(panel = factor(levels(rows$panel), levels(rows$panel))))
  replace(table, "series", list(factor(table$series, levels(rows$series))))
}

ggplot_band <- function(shapes, label, tinted, pens) {
  if (!nrow(shapes)) return(NULL)
  band <- ggplot2::aes(
    .data$x, ymin = .data$lower, ymax = .data$upper, group = .data$series, alpha = label
  )
  # Unlike the base plots' grey, this shows on ggplot2's grey panel as well as on white.
  ribbon <- if (tinted) {
    colours <- ggplot2::aes(fill = .data$series, colour = .data$series)
    ggplot2::geom_ribbon(
      utils::modifyList(band, colours), shapes, linewidth = 0.2,
      show.legend = c(alpha = TRUE, colour = FALSE, linetype = FALSE, linewidth = FALSE)
    )
  } else {
    ggplot2::geom_ribbon(band, shapes, fill = "grey78")
  }
  key <- list(fill = if (!tinted) "grey78" else if (length(pens$col) == 1L) pens$col else "black")
  guide <- ggplot2::guide_legend(order = 2L, override.aes = key)
  list(
    ribbon,
    ggplot2::scale_alpha_manual(NULL, values = if (tinted) band_opacity else 1, guide = guide)
  )
}

# geom_abline() is straight on the page, which the diagonal is not with one log axis.
ggplot_diagonal <- function(axes, difference) {
  if (difference || !axes$log %in% c("x", "y")) {
    return(ggplot2::geom_abline(intercept = 0, slope = 1 - difference, colour = "grey45"))
  }
  at <- along_axis(c(max(axes$x[[1L]], axes$floor), axes$x[[2L]]), 0:100 / 100, TRUE)
  ggplot2::annotate("line", at, at, colour = "grey45")
}

ggplot_bars <- function(bars) {
  if (!NROW(bars)) return(NULL)
  corners <- ggplot2::aes(
    xmin = .data$xmin, xmax = .data$xmax, ymin = .data$ymin, ymax = .data$ymax, fill = .data$series
  )
  ggplot2::geom_rect(corners, bars, inherit.aes = FALSE, show.legend = FALSE)
}

# ggplot2's unit of line width is about three times that of base graphics.
ggplot_pens <- function(pens) {
  guide <- ggplot2::guide_legend(order = 1L)
  list(
    ggplot2::scale_colour_manual(NULL, values = pens$col, drop = FALSE, guide = guide),
    ggplot2::scale_linetype_manual(NULL, values = pens$lty, drop = FALSE, guide = guide),
    ggplot2::scale_discrete_manual(
      "linewidth", name = NULL, values = 0.35 * pens$lwd, drop = FALSE, guide = guide
    ),
    ggplot2::scale_fill_manual(values = pens$col, drop = FALSE, guide = "none"),
    ggplot2::theme(legend.position = "bottom")
  )
}

ggplot_axes <- function(axes) {
  list(
    if (is_logged(axes$log, "x")) ggplot2::scale_x_log10(),
    if (is_logged(axes$log, "y")) ggplot2::scale_y_log10(),
    ggplot2::coord_cartesian(xlim = axes$x, ylim = axes$y),
    ggplot2::labs(x = axes$xlab, y = axes$ylab)
  )
}

curve_layers <- function(panels) {
  rows <- stack_tables(Map(function(rows, panel) {
    series <- as.character(rows[["forecast"]] %||% rep("Observed", nrow(rows)))
    c(
      rows[c("predicted", "observed", "lower", "upper")],
      list(series = series, panel = rep(panel, nrow(rows)))
    )
  }, panels, names(panels) %||% ""))
  rows[c("series", "panel")] <- lapply(rows[c("series", "panel")], function(x) factor(x, unique(x)))
  rows
}

#' @exportS3Method ggplot2::scale_type
scale_type.pit_values <- function(x) {
  "continuous"
}
