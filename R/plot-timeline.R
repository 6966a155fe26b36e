#' Plot coverage and bias through time
#'
#' `calibration_curve(x, y, type = "time", issued = , known = )` shows when forecasts were off. It
#' cuts the dates of issue into windows, and these methods draw the result.
#'
#' For distributions there are two panels. The share of outcomes inside the central interval falls
#' below its line when forecasts are too narrow or biased. The share below the median rises above
#' one half when they are too high. An outcome on a count or an atom counts by the share of its
#' PIT's interval. For classifiers the panel shows the rate of the event, or the accuracy of the top
#' label, less what was predicted: above zero, the probabilities were too low.
#'
#' The band is a rough guide to chance in each window alone, so a calibrated forecast leaves it in
#' up to about one window of 20. It allows for rows that share a date or overlap in time, but not
#' for `cluster`. For a test, see `p_anytime` in [calibration_report()].
#'
#' @section Options of the curve:
#' `windows` is a whole number: how many windows, each with equally many dates. By default there are
#' from 6 to 20. `level` is a number: the probability of the interval, 0.9 by default.
#'
#' The curve is a data frame of class `calibration_timeline`. Its columns are `forecast` (for a
#' list), those of `by`, `measure`, `issued` (the window's mean), `predicted`, `observed`, and the
#' band's `lower` and `upper`.
#'
#' @param x,object A `calibration_timeline`, from [calibration_curve()] with `type = "time"`.
#' @param ... For `plot()`, graphical parameters for [plot.default()]. For `autoplot()`, empty.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' set.seed(1)
#' day <- as.Date("2024-01-01") + 1:600
#' y <- rnorm(600, mean = rep(c(0, 1.5), each = 300))
#' raw <- predictive("norm", mean = rep(0, 600))
#' both <- list(raw = raw, online = recalibrate_online(raw, y, day - 1, day))
#' plot(calibration_curve(both, y, type = "time", issued = day - 1, known = day))
#' @export
plot.calibration_timeline <- function(x, ...) {
  rows <- timeline_layers(x)
  panels <- split(rows, rows$panel)
  draw_panels(length(panels), function(panel) {
    draw_timeline(panels[[panel]], names(panels)[[panel]], panel == 1L, ...)
  })
  invisible(x)
}

# The curve's rows with a `series` and a `panel`. Where predictions vary, all is relative to them.
timeline_layers <- function(x) {
  heights <- c("predicted", "observed", "lower", "upper")
  groups <- attr(x, "groups")
  if (!all(c(heights, "measure", "issued", groups) %in% names(x)) || !nrow(x)) {
    abort("`x` must be a curve from `calibration_curve()`, with all its columns and some rows.")
  }
  table <- as.data.frame(x)
  for (name in heights) check_finite(as_numbers(table[[name]], name), name)
  table <- drawable_rows(table)
  refuse_values(table$issued, !is.finite(table$issued), "issued", "finite")
  rows <- table[c("issued", heights)]
  relative <- diff(range(rows$predicted - stats::ave(rows$predicted, table$measure))) > 1e-9
  if (isTRUE(relative)) rows[heights] <- rows[heights] - rows$predicted
  rows$label <- if (isTRUE(relative)) "Observed minus predicted" else "Share of outcomes"
  in_order <- function(labels) factor(labels, unique(labels))
  rows$series <- in_order(as.character(table[["forecast"]] %||% rep("Observed", nrow(rows))))
  group <- if (length(groups)) paste0(group_titles(name_by_variable(table[groups], x)), ": ")
  rows$panel <- in_order(paste0(group, table$measure))
  rows
}

draw_timeline <- function(rows, title, legend, ...) {
  heights <- range(rows$observed, rows$lower, rows$upper, na.rm = TRUE)
  lowest <- min(heights[[1L]], 0)
  # The legend gets a strip of its own at the bottom.
  if (legend) heights[[1L]] <- heights[[1L]] - 0.1 * (nlevels(rows$series) + 1) * diff(heights)
  open_panel(list(
    xlim = range(as.double(rows$issued)), ylim = heights, main = title, xlab = "Issued",
    ylab = rows$label[[1L]], xaxt = "n", yaxt = "n"
  ), ...)
  draw_time_axis(rows$issued)
  graphics::axis(2L, Filter(function(tick) tick > lowest - 1e-9, graphics::axTicks(2L)))
  series <- split(rows, rows$series)
  for (one in series) draw_band(as.double(one$issued), one$lower, one$upper)
  graphics::abline(h = rows$predicted[[1L]], col = "grey45")
  for (i in seq_along(series)) {
    graphics::lines(
      as.double(series[[i]]$issued), series[[i]]$observed,
      type = "o", pch = 20L, lwd = 2, col = series_colour(i), lty = series_line(i)
    )
  }
  if (legend) draw_legend(names(series), band = TRUE, where = "bottomleft")
}

#' @rdname plot.calibration_timeline
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_timeline <- function(object, ...) {
  check_no_dots(...)
  rows <- timeline_layers(object)
  series <- seq_len(nlevels(rows$series))
  series_legend <- ggplot2::guide_legend(order = 1L)
  band <- ggplot2::aes(
    ymin = .data$lower, ymax = .data$upper, group = .data$series, fill = "95% band if calibrated"
  )
  ggplot2::ggplot(rows, ggplot2::aes(.data$issued, .data$observed)) + list(
    ggplot2::geom_ribbon(band),
    ggplot2::geom_hline(ggplot2::aes(yintercept = .data$predicted), colour = "grey45"),
    ggplot2::geom_line(
      ggplot2::aes(colour = .data$series, linetype = .data$series), linewidth = 0.7
    ),
    ggplot2::geom_point(ggplot2::aes(colour = .data$series), show.legend = FALSE),
    ggplot2::scale_colour_manual(NULL, values = series_colour(series)),
    ggplot2::scale_linetype_manual(NULL, values = series_line(series)),
    ggplot2::scale_fill_manual(NULL, values = "grey78"),
    ggplot2::guides(colour = series_legend, linetype = series_legend),
    ggplot2::facet_wrap("panel", scales = "free_y"),
    ggplot2::theme(legend.position = "bottom"),
    ggplot2::labs(x = "Issued", y = rows$label[[1L]])
  )
}
