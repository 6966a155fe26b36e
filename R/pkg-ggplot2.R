# nolint start: object_name_linter. It does not know these methods' generics.

#' Calibration plots with ggplot2
#'
#' Methods for `ggplot2::autoplot()`. A curve is drawn as by [plot.calibration_curve()]. A fit shows
#' its in-sample calibration before and after; [plot.recalibration()] has further views.
#'
#' @param object A [calibration_curve()], or a fit from [recalibrate()].
#' @param ... Must be empty.
#' @inheritParams plot.recalibration
#' @return A ggplot, whose data has the columns `predicted`, `observed`, `lower`, `upper`, `series`
#'   and `panel`.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' pits <- pit_values(rbeta(300, 0.6, 0.6))
#' ggplot2::autoplot(calibration_curve(pits))
#' ggplot2::autoplot(recalibrate(pits, method = "affine")) + ggplot2::theme_minimal()
#' @name autoplot.recalibration
#' @exportS3Method ggplot2::autoplot
autoplot.recalibration <- function(object, ..., groups = NULL, difference = NULL) {
  check_no_dots(...)
  object <- check_fit(object)
  task <- find_task(object$task)
  shown <- shown_groups(object, groups)
  panels <- lapply(shown, function(group) {
    curves <- task$sketch_curves(fit_sketch(object, group))
    stack_groups(curves, list(forecast = unname(stage_labels)))
  })
  plot <- ggplot_curves(stats::setNames(panels, names(shown)), task$curve_style, difference)
  plot + ggplot2::labs(subtitle = task$curve_style$subject)
}

#' @rdname autoplot.recalibration
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_curve <- function(object, ..., difference = NULL) {
  check_no_dots(...)
  panels <- curve_panels(object)
  ggplot_curves(panels, find_task(attr(object, "task"))$curve_style, difference)
}

utils::globalVariables(".data")

ggplot_curves <- function(panels, style, difference) {
  rows <- curve_layers(panels)
  difference <- use_difference(rows, difference)
  slope <- if (difference) 1 else 0
  limits <- curve_limits(rows)
  series <- seq_len(nlevels(rows$series))
  series_legend <- ggplot2::guide_legend(order = 1L)
  # Points mark where a short curve was measured.
  sizes <- stats::ave(rows$predicted, rows$series, rows$panel, FUN = length)
  band <- ggplot2::aes(
    ymin = .data$lower - slope * .data$predicted, ymax = .data$upper - slope * .data$predicted,
    group = .data$series, fill = "95% band if calibrated"
  )
  line <- ggplot2::aes(y = .data$observed - slope * .data$predicted, colour = .data$series)
  ggplot2::ggplot(rows, ggplot2::aes(x = .data$predicted)) + list(
    if (!all(is.na(rows$lower))) ggplot2::geom_ribbon(band, rows[!is.na(rows$lower), ]),
    ggplot2::geom_abline(intercept = 0, slope = 1 - slope, colour = "grey45"),
    ggplot2::geom_line(
      utils::modifyList(line, ggplot2::aes(linetype = .data$series)), rows[sizes > 1, ],
      linewidth = 0.7
    ),
    ggplot2::geom_point(line, rows[sizes < 30, ], show.legend = FALSE),
    ggplot2::scale_colour_manual(NULL, values = series_colour(series), drop = FALSE),
    ggplot2::scale_linetype_manual(NULL, values = series_line(series), drop = FALSE),
    # Unlike the base plots' grey, this shows on ggplot2's grey panel as well as on white.
    ggplot2::scale_fill_manual(NULL, values = "grey78"),
    ggplot2::coord_cartesian(xlim = limits$x, ylim = if (!difference) limits$y),
    ggplot2::guides(colour = series_legend, linetype = series_legend),
    ggplot2::theme(legend.position = "bottom"),
    ggplot2::labs(x = style$xlab, y = if (difference) "Observed minus predicted" else style$ylab),
    if (!is.null(names(panels))) ggplot2::facet_wrap("panel")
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

# nolint end
