#' @rdname plot.predictive
#' @exportS3Method ggplot2::autoplot
autoplot.predictive <- function(object, y = NULL, ...,
                                type = NULL, at = NULL, levels = c(0.5, 0.8, 0.95)) {
  check_no_dots(...)
  view <- forecast_view(object, y, type, at, levels)
  plot <- if (view$type == "fan") ggplot_fan(view) else ggplot_shapes(view)
  plot + ggplot2::labs(x = view$axes$xlab, y = view$axes$ylab) +
    ggplot2::theme(legend.position = "bottom")
}

ggplot_shapes <- function(view) {
  labelled <- function(rows) {
    replace(rows, "series", list(factor(view$labels[rows$series], view$labels)))
  }
  style <- shape_style(view)
  spikes <- labelled(view$spikes)
  legend <- if (view$legend) ggplot2::guide_legend(ncol = 2L) else "none"
  shape <- ggplot2::aes(x = .data$value, y = .data$height, colour = .data$series)
  ggplot2::ggplot(labelled(rbind(view$curves, view$spikes[names(view$curves)])), shape) + list(
    ggplot2::geom_path(
      ggplot2::aes(linetype = .data$series), labelled(view$curves), linewidth = 0.7 * style$width
    ),
    ggplot2::geom_segment(ggplot2::aes(xend = .data$value, yend = 0), spikes, linewidth = 0.7),
    ggplot2::geom_point(data = spikes, size = 1.2, show.legend = FALSE),
    ggplot2::geom_text(
      ggplot2::aes(label = .data$label), spikes, hjust = -0.3, size = 3, show.legend = FALSE
    ),
    ggplot2::geom_point(data = labelled(view$outcomes), shape = 17L, size = 3, show.legend = FALSE),
    ggplot2::scale_colour_manual(NULL, values = style$colours, drop = FALSE),
    ggplot2::scale_linetype_manual(NULL, values = style$lines, drop = FALSE),
    ggplot2::guides(colour = legend, linetype = legend),
    ggplot2::expand_limits(y = 0)
  )
}

ggplot_fan <- function(view) {
  colours <- fan_colours(nlevels(view$bands$level))
  band <- ggplot2::aes(
    ymin = .data$lower, ymax = .data$upper, fill = .data$level, colour = .data$level,
    group = interaction(.data$run, .data$level)
  )
  value <- ggplot2::aes(y = .data$value)
  repeated <- function(key) key %in% key[duplicated(key)]
  joined <- repeated(view$median$run)
  alone <- view$bands[!repeated(paste(view$bands$run, view$bands$level)), ]
  ggplot2::ggplot(view$median, ggplot2::aes(x = .data$at)) + list(
    ggplot2::geom_ribbon(band, view$bands, linewidth = 0),
    ggplot2::geom_linerange(band[names(band) != "fill"], alone, linewidth = 2, show.legend = FALSE),
    ggplot2::geom_line(
      ggplot2::aes(y = .data$value, group = .data$run), view$median[joined, ], colour = fan_line
    ),
    ggplot2::geom_point(value, view$median[!joined, ], colour = fan_line, shape = 1L),
    ggplot2::geom_point(value, view$outcomes, size = 1.6 * view$point_size),
    ggplot2::scale_fill_manual(
      "Interval", values = colours, aesthetics = c("colour", "fill"), drop = FALSE
    )
  )
}
