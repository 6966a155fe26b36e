#' Calibration plots with ggplot2
#'
#' Methods for `ggplot2::autoplot()`, which draw what [plot.calibration_curve()] and
#' [plot.recalibration()] do. The data of the plot and of its layers keep the grouping columns, so
#' `+ facet_grid(site ~ forecast)` rearranges the panels. A bare `by = site` is there as both
#' `group` and `site`.
#'
#' @param object A [calibration_curve()], or a fit from [recalibrate()].
#' @param ... Must be empty.
#' @param which A string: one of the views of [plot.recalibration()].
#' @inheritParams plot.recalibration
#' @inheritParams plot.calibration_curve
#' @param log A string: `"x"`, `"y"` or `"xy"` for log axes, or `""`.
#' @param col,lty,lwd Vectors with each curve's colour, line type and width, as in [par()]; or
#'   `NULL`.
#' @return A ggplot. For calibration curves its data has the columns `predicted`, `observed`,
#'   `lower`, `upper`, `series` and `panel`, and any `forecast` and grouping columns.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' pits <- pit_values(rbeta(300, 0.6, 0.6))
#' site <- rep(c("north", "south"), 150)
#' ggplot2::autoplot(calibration_curve(pits, by = site)) + ggplot2::facet_grid(site ~ .)
#' ggplot2::autoplot(recalibrate(pits, method = "affine")) + ggplot2::theme_minimal()
#' @name autoplot.recalibration
#' @exportS3Method ggplot2::autoplot
autoplot.recalibration <- function(object, ..., which = "calibration", groups = NULL,
                                   difference = NULL, log = "", col = NULL, lty = NULL,
                                   lwd = NULL) {
  check_no_dots(...)
  fit <- check_fit(object)
  which <- check_choice(which, names(fit_views(fit)), "which")
  panels <- restyle(fit_plot(fit, which, groups, difference, log), col = col, lty = lty, lwd = lwd)
  ggplot_panels(panels, if (which == "calibration") c(x = "predicted"))
}

#' @rdname autoplot.recalibration
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_curve <- function(object, ..., difference = NULL, overlay = NULL,
                                       grouped = NULL, cases = FALSE, log = "", col = NULL,
                                       lty = NULL, lwd = NULL) {
  check_no_dots(...)
  panels <- curve_plot(
    curve_panels(object), curve_style(object), difference, overlay, grouped, cases, log
  )
  ggplot_panels(restyle(panels, col = col, lty = lty, lwd = lwd), c(x = "predicted"))
}

#' @rdname plot.calibration_timeline
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_timeline <- function(object, ..., overlay = NULL) {
  check_no_dots(...)
  ggplot_panels(timeline_plot(object, overlay), c(x = "issued", y = "observed"))
}

#' @rdname plot.decision_curve
#' @exportS3Method ggplot2::autoplot
autoplot.decision_curve <- function(object, ..., overlay = NULL) {
  check_no_dots(...)
  ggplot_panels(decision_plot(object, overlay), c(x = "threshold", y = "net_benefit"))
}

#' @rdname plot.calibration_scan
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_scan <- function(object, which = NULL, ...) {
  check_no_dots(...)
  ggplot_panels(scan_plot(object, which, "object"))
}

#' @rdname plot.calibration_report
#' @exportS3Method ggplot2::autoplot
autoplot.calibration_report <- function(object, which = NULL, ..., level = 0.95) {
  check_no_dots(...)
  ggplot_panels(forest_plot(object, which, level), c(x = "estimate", y = "position"))
}

#' @rdname plot.predictive
#' @exportS3Method ggplot2::autoplot
autoplot.predictive <- function(object, y = NULL, ...,
                                type = NULL, at = NULL, levels = c(0.5, 0.8, 0.95)) {
  check_no_dots(...)
  panel <- forecast_panel(object, y, type, at, levels)
  shapes <- c(x = "value", y = "height", colour = "series")
  ggplot_panels(list(panel), if (is.null(panel$rows[["at"]])) shapes else c(x = "at"))
}

#' @exportS3Method ggplot2::scale_type
scale_type.pit_values <- function(x) {
  "continuous"
}
