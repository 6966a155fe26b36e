#' Plot calibration curves
#'
#' A calibrated forecast follows the diagonal. Each group or class gets a panel (at most 36), titled
#' by its variable if `by` was a name or a data frame. A band that all the curves share is grey, and
#' otherwise each has its curve's colour. For risks, a histogram below the curves shows where the
#' predictions lie.
#'
#' Where the risks are small, the axes end soon after the 99th percentile of the predictions, and
#' the axis title gives the share beyond it. `xlim` and `ylim` show more.
#'
#' @param x A `calibration_curve`, from [calibration_curve()].
#' @param ... Graphical parameters for [plot.default()]. `col`, `lty`, `lwd` and `pch` have a value
#'   for each curve. `main` stands above the panels' own titles. `log = "xy"` spreads out small
#'   risks, and draws a curve or band that falls below the axis along its bottom.
#' @param difference A flag: draw the difference from the diagonal? On many rows the band is too
#'   thin to see otherwise. `NULL` does so when the band and every curve lie within 3% of the axis's
#'   length from it.
#' @param overlay A flag: draw all forecasts in one panel? More than two different bands would hide
#'   the curves, so they are then left out. `NULL` gives such forecasts a panel each, if that makes
#'   at most 16.
#' @param grouped For risks, `NULL` or a whole number: circles mark the observed proportion in so
#'   many groups of about equal size, such as 10 for tenths of risk.
#' @param cases For risks, a flag: draw the histogram of the cases upwards and that of the non-cases
#'   downwards? Each is scaled to its own tallest bar.
#' @return `x`, invisibly.
#' @seealso [autoplot.calibration_curve()] for ggplot2.
#' @examples
#' set.seed(1)
#' risk <- plogis(rnorm(2000, -1))
#' died <- runif(2000) < risk^1.2
#' plot(calibration_curve(risk, died, type = "smooth"), grouped = 10, cases = TRUE)
#'
#' curve <- calibration_curve(pit_values(rbeta(5000, 0.9, 0.9)))
#' plot(curve, difference = FALSE)
#' plot(curve, difference = TRUE)
#' @export
plot.calibration_curve <- function(x, ..., difference = NULL, overlay = NULL, grouped = NULL,
                                   cases = FALSE) {
  given <- list(...)
  panels <- curve_plot(
    curve_panels(x), curve_style(x), difference, overlay, grouped, cases, given[["log"]] %||% "",
    given[["xlim"]], given[["ylim"]]
  )
  do.call(draw_plot, c(list(panels), given[!names(given) %in% c("xlim", "ylim")]), quote = TRUE)
  invisible(x)
}

curve_columns_drawn <- c("predicted", "observed", "lower", "upper")

# The rows of a curve or timeline that can be drawn, checked, with each one's `series`.
drawable_rows <- function(x, check, needed = NULL) {
  needed <- c(curve_columns_drawn, needed, attr(x, "groups"))
  if (is.null(attr(x, "task")) || !all(needed %in% names(x)) || !nrow(x)) {
    abort("`x` must be a curve from `calibration_curve()`, with all its columns and some rows.")
  }
  table <- as.data.frame(x)
  for (name in curve_columns_drawn) check(as_numbers(table[[name]], name), name)
  table <- table[!is.na(table$predicted + table$observed), ]
  if (!nrow(table)) abort("`x` has no point to draw: `predicted` or `observed` is all missing.")
  table
}

# A panel's `rows`, `name` and `groups` for each group and class.
curve_panels <- function(x) {
  unbounded <- !is.null(attr(x, "task")) && isTRUE(curve_style(x)$unbounded)
  table <- drawable_rows(x, if (unbounded) check_finite else check_unit_interval)
  for (name in setdiff(intersect(c("n", "events"), names(table)), attr(x, "groups"))) {
    check_finite(as_numbers(table[[name]], name), name)
    if (anyNA(table[[name]])) table[[name]] <- NULL
  }
  split_groups(table, x, union(attr(x, "groups"), intersect("class", names(table))))
}

# The `panels` of curve_panels(), complete.
curve_plot <- function(panels, style, difference, overlay = NULL, grouped = NULL, cases = FALSE,
                       log = "", xlim = NULL, ylim = NULL) {
  if (!is.null(grouped)) grouped <- check_count(grouped, "grouped", 1L, 100L)
  counted <- all(c("n", "events") %in% names(panels[[1L]]$rows))
  if ((check_flag(cases, "cases") || !is.null(grouped)) && !counted) {
    abort("`grouped` and `cases` need a curve of risks, with its columns `n` and `events`.")
  }
  panels <- arrange_series(panels, overlay, isTRUE(style$estimate))
  curves <- unlist(lapply(unname(panels), panel_series), recursive = FALSE)
  dots <- if (!is.null(grouped)) stack_tables(lapply(curves, group_points, grouped))
  axes <- curve_axes(curves, dots, style, difference, cases, log, xlim, ylim)
  place <- function(rows, column) {
    heights <- rows[[column]] - axes$difference * rows$predicted
    if (axes$y$log) pmax(heights, axes$y$floor) else heights
  }
  lapply(panels, function(panel) {
    # A log axis has no place for 0.
    rows <- panel$rows[panel$rows$predicted > 0 | !axes$x$log, ]
    series <- as.integer(rows$series)
    short <- tabulate(series)[series] < 30L & !isTRUE(style$estimate)
    dots <- if (!is.null(grouped)) stack_tables(lapply(panel_series(panel), group_points, grouped))
    dots <- dots[dots$predicted > 0 | !axes$x$log, ]
    c(panel, axes[c("x", "y")], list(layers = c(
      series_bands(panel, rows$predicted, place(rows, "lower"), place(rows, "upper"), series),
      list(ideal = if (axes$difference) rule_layer("hline", y = 0) else rule_layer("diagonal")),
      line_layers(x = rows$predicted, y = place(rows, "observed"), series = series, marked = short),
      if (!is.null(grouped)) list(grouped = new_layer(
        "point", x = dots$predicted, y = place(dots, "observed"), series = dots$series,
        style = list(pch = 1L, cex = 1.2)
      )),
      if (!is.null(rows[["n"]])) histogram_layers(panel_series(panel), axes, cases)
    )))
  })
}

# The mean risk and the observed proportion in `count` runs of a curve's points, of equal weight.
group_points <- function(rows, count) {
  rows <- rows[order(rows$predicted), ]
  group <- ceiling(count * (cumsum(rows$n) - rows$n / 2) / sum(rows$n))
  sums <- unname(rowsum(cbind(rows$n, rows$n * rows$predicted, rows$events), group))
  list(
    predicted = sums[, 2L] / sums[, 1L], observed = clamp(sums[, 3L] / sums[, 1L], 0, 1),
    series = rep(as.integer(rows$series[[1L]]), nrow(sums))
  )
}
