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
#' Lines and bands break at gaps in the dates, such as between seasons.
#'
#' The band is a rough guide to chance in each window alone, so a calibrated forecast leaves it in
#' up to about one window of 20. It allows for rows that share a date or overlap in time, but not
#' for `cluster`. For a test, see `p_anytime` in [calibration_report()].
#'
#' @section Options of the curve:
#' `windows` is a whole number: how many windows, each with equally many dates. By default there are
#' from 12 to 40. None spans a long break in the dates.
#' `level` is a number: the probability of the interval, 0.9 by default.
#'
#' The curve is a data frame of class `calibration_timeline`. Its columns are `forecast` (for a
#' list), those of `by`, `measure`, `issued` (the window's mean), `predicted`, `observed`, and the
#' band's `lower` and `upper`; `period` counts the breaks.
#'
#' @param x,object A `calibration_timeline`, from [calibration_curve()] with `type = "time"`.
#' @param ... For `plot()`, graphical parameters for [plot.default()]. For `autoplot()`, empty.
#' @inheritParams plot.calibration_curve
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' set.seed(1)
#' day <- as.Date("2024-01-01") + 1:600
#' y <- rnorm(600, mean = rep(c(0, 1.5), each = 300))
#' raw <- predictive("norm", mean = rep(0, 600))
#' both <- list(raw = raw, online = recalibrate_online(raw, y, day - 1, day))
#' plot(calibration_curve(both, y, type = "time", issued = day - 1, known = day))
#' @export
plot.calibration_timeline <- function(x, ..., overlay = NULL) {
  draw_plot(timeline_plot(x, overlay), ...)
  invisible(x)
}

# The curve's rows, with their axis's `label`. Where predictions vary, all is relative to them.
timeline_layers <- function(x) {
  rows <- drawable_rows(x, check_finite, c("measure", "issued"))
  refuse_values(rows$issued, !is.finite(rows$issued), "issued", "finite")
  relative <- diff(range(rows$predicted - stats::ave(rows$predicted, rows$measure))) > 1e-9
  if (relative) rows[curve_columns_drawn] <- rows[curve_columns_drawn] - rows$predicted
  structure(rows, label = if (relative) "Observed minus predicted" else "Share of outcomes")
}

timeline_plot <- function(x, overlay) {
  table <- timeline_layers(x)
  title <- paste(c(attr(table, "label"), subject_words(attr(x, "subject"))), collapse = ": ")
  panels <- unlist(lapply(unname(split_groups(table, x)), function(panel) {
    measures <- split(panel$rows, in_order(panel$rows$measure))
    Map(function(rows, measure) {
      panel$rows <- rows
      panel$groups$measure <- measure
      c(panel, title = measure)
    }, measures, names(measures))
  }), recursive = FALSE)
  lapply(arrange_series(panels, overlay, along = "issued"), function(panel) {
    rows <- panel$rows
    series <- as.integer(rows$series)
    run <- rows[["period"]] %||% 1L
    alike <- table[table$measure == panel$title, curve_columns_drawn]
    c(panel, list(
      layers = c(
        series_bands(panel, rows$issued, rows$lower, rows$upper, series, run),
        list(ideal = rule_layer("hline", y = rows$predicted[[1L]])),
        line_layers(
          x = rows$issued, y = rows$observed, series = series, run = run, marked = TRUE,
          style = list(cex = 0.7)
        )
      ),
      x = list(limits = range(table$issued), title = "Issued"),
      y = list(limits = range(alike, na.rm = TRUE), title = title), legend = "top"
    ))
  })
}
