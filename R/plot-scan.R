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
  draw_plot(scan_plot(x, which, "x"), ...)
  invisible(x)
}

scan_plot <- function(x, which, arg) {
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
  titles <- sprintf("%s (p = %.3f)", scan_titles(x), x$p_value)
  lapply(rows, function(row) {
    groups <- lapply(scan_labels(x), `[`, row)
    groups <- c(groups, setdiff_named(name_by_variable(groups, x), groups))
    c(scan_panel(details[[row]], x$covariate[[row]]), list(
      title = paste(wrap_lines(titles[[row]], exdent = 0L, width = 28L), collapse = "\n"),
      groups = c(groups, covariate = x$covariate[[row]])
    ))
  })
}

scan_panel <- function(details, covariate) {
  cells <- details$cells
  levels <- details$kind == "levels"
  at <- if (levels) seq_along(cells$at) else cells$at
  gaps <- diff(at)
  edges <- c(at[[1L]] - gaps[[1L]] / 2, at + c(gaps, gaps[[length(gaps)]]) / 2)
  shaded <- edges[range(which(cells$inside)) + 0:1]
  heights <- c(cells$observed, cells$stated)
  limits <- grDevices::extendrange(heights)
  shade <- new_layer(
    "rect", x = shaded[[1L]], xend = shaded[[2L]], y = limits[[1L]], yend = limits[[2L]],
    style = list(col = band_grey)
  )
  list(
    layers = c(list(shade = shade), line_layers(
      x = at, y = heights, series = rep(1:2, each = length(at)), marked = TRUE, joined = !levels
    )),
    x = covariate_axis(range(edges), covariate, details$kind, cells$at),
    y = list(limits = limits, title = details$measure),
    pens = series_pens(c("Observed", "Stated"), pch = c(16L, 3L)), legend = "top",
    rows = c(list(cell = format_covariate(cells$at, details$kind)), cells[names(cells) != "at"])
  )
}
