# Plots of a scan.

#' Plot a scan
#'
#' A panel for each covariate shows what was observed along it, beside what the predictions stated.
#' The range or level where they are most off is shaded. What is drawn depends on the fault: the
#' coverage of 90% intervals if they are too narrow or too wide, the share of outcomes above the
#' median if they are too low or too high, and for a classifier the rate of events.
#'
#' @param x,object A [calibration_scan()], or some of its rows.
#' @param which A character vector: the covariates to draw. By default the first six with a
#'   `p_value` of at most 0.05, or failing that the first.
#' @param ... For `plot()`, graphical parameters for [plot.default()]. Empty for `autoplot()`.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' model <- lm(stations ~ mag + depth, quakes[1:400, ])
#' new <- quakes[401:1000, ]
#' scan <- calibration_scan(as_predictive(model, new), new$stations, new[c("mag", "depth")])
#' plot(scan, which = c("mag", "depth"))
#' @export
plot.calibration_scan <- function(x, which = NULL, ...) {
  panels <- scan_panels(x, which, "x")
  draw_panels(length(panels), function(panel) draw_scan_panel(panels[[panel]], panel == 1L, ...))
  invisible(x)
}

# The details of the rows to draw, with their cells at `x`, and the `shaded` range.
scan_panels <- function(x, which, arg) {
  details <- scan_details(x)
  searched <- if (!is.null(details)) which(!is.na(x$p_value))
  if (!length(searched)) {
    abort(
      "`", arg, "` must be a result of `calibration_scan()`, with its columns and a searched row."
    )
  }
  rows <- if (is.null(which)) {
    worst <- searched[order(x$p_value[searched])]
    utils::head(worst, clamp(sum(x$p_value[searched] <= scan_level), 1L, 6L))
  } else {
    covariates <- x$covariate[searched]
    searched[covariates %in% check_choices(which, unique(covariates), "which")]
  }
  Map(function(panel, title, name) {
    at <- if (panel$kind == "levels") seq_along(panel$cells$at) else panel$cells$at
    gaps <- diff(at)
    edges <- c(at[[1L]] - gaps[[1L]] / 2, at + c(gaps, gaps[[length(gaps)]]) / 2)
    shaded <- edges[range(which(panel$cells$inside)) + 0:1]
    c(panel, list(title = title, name = name, x = at, limits = range(edges), shaded = shaded))
  }, details[rows], sprintf("%s (p = %.3f)", scan_titles(x), x$p_value)[rows], x$covariate[rows])
}

wrap_title <- function(title) {
  paste(strwrap(title, 40L), collapse = "\n")
}

draw_scan_panel <- function(panel, legend, ...) {
  values <- as.matrix(panel$cells[c("observed", "stated")])
  open_panel(list(
    xlim = panel$limits, ylim = range(values) + c(0, 0.25) * diff(range(values)), xaxt = "n",
    main = wrap_title(panel$title), xlab = panel$name, ylab = panel$measure
  ), ...)
  draw_covariate_axis(panel$kind, panel$cells$at)
  area <- graphics::par("usr")
  graphics::rect(
    panel$shaded[[1L]], area[[3L]], panel$shaded[[2L]], area[[4L]], col = band_colour, border = NA
  )
  graphics::box()
  graphics::matlines(
    panel$x, values, type = if (panel$kind == "levels") "p" else "o", col = series_colour(1:2),
    lty = series_line(1:2), lwd = 2, pch = c(16L, 3L)
  )
  if (legend) draw_legend(c("Observed", "Stated"), where = "top")
}

#' @rdname plot.calibration_scan
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_scan <- function(object, which = NULL, ...) {
  check_no_dots(...)
  panels <- scan_panels(object, which, "object")
  # Panels share a scale's type, so each cell stands at its label.
  rows <- stack_tables(Map(function(panel, id) {
    cells <- panel$cells
    list(
      panel = rep(paste0(wrap_title(panel$title), "\n", panel$measure), nrow(cells)),
      cell = paste0(id, ":", format_covariate(cells$at, panel$kind)), observed = cells$observed,
      stated = cells$stated, inside = cells$inside,
      ordered = rep(panel$kind != "levels", nrow(cells))
    )
  }, panels, seq_along(panels)))
  rows[c("panel", "cell")] <- lapply(rows[c("panel", "cell")], function(x) factor(x, unique(x)))
  series <- function(column, label, shape) {
    mapping <- ggplot2::aes(y = .data[[column]], colour = label, group = 1L)
    list(
      ggplot2::geom_line(mapping, rows[rows$ordered, ]), ggplot2::geom_point(mapping, shape = shape)
    )
  }
  ggplot2::ggplot(rows, ggplot2::aes(x = .data$cell)) + list(
    ggplot2::geom_blank(),
    ggplot2::geom_tile(
      ggplot2::aes(y = .data$stated), rows[rows$inside, ], height = Inf, width = 1, fill = "grey78"
    ),
    series("stated", "Stated", 3L), series("observed", "Observed", 16L),
    ggplot2::scale_colour_manual(NULL, values = series_colour(1:2)),
    ggplot2::scale_x_discrete(
      NULL, labels = function(cell) sub("^[0-9]+:", "", cell),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ),
    ggplot2::facet_wrap("panel", scales = "free"), ggplot2::labs(y = NULL),
    ggplot2::theme(legend.position = "bottom")
  )
}
