#' Plot calibration curves
#'
#' Forecasts overlay, and each group or class gets a panel (at most 36). A calibrated forecast
#' follows the diagonal, inside the grey band.
#'
#' @param x A `calibration_curve`, from [calibration_curve()].
#' @param ... Graphical parameters for [plot.default()], such as `main` and `xlim`.
#' @param difference A flag: draw the difference from the diagonal? On many rows the band is too
#'   thin to see otherwise. `NULL` does so when the band and every curve lie within 0.03 of it.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' curve <- calibration_curve(pit_values(rbeta(5000, 0.9, 0.9)))
#' plot(curve, difference = FALSE)
#' plot(curve, difference = TRUE)
#' @export
plot.calibration_curve <- function(x, ..., difference = NULL) {
  panels <- curve_panels(x)
  style <- find_task(attr(x, "task"))$curve_style
  difference <- use_difference(x, difference)
  draw_panels(length(panels), function(panel) {
    rows <- panels[[panel]]
    forecast <- rows[["forecast"]] %||% rep("Observed", nrow(rows))
    series <- split(rows, factor(forecast, unique(forecast)))
    draw_curves(series, style, difference, names(panels)[panel], legend = panel == 1L, ...)
  })
  invisible(x)
}

# The curve's rows for each panel, named if there are groups or classes.
curve_panels <- function(x) {
  needed <- c("predicted", "observed", "lower", "upper", attr(x, "groups"))
  if (is.null(attr(x, "task")) || !all(needed %in% names(x)) || !nrow(x)) {
    abort("`x` must be a curve from `calibration_curve()`, with all its columns and some rows.")
  }
  table <- as.data.frame(x)
  for (name in needed[1:4]) check_unit_interval(as_numbers(table[[name]], name), name)
  if (!is.null(table[["n"]])) check_finite(as_numbers(table[["n"]], "n"), "n")
  table <- table[!is.na(table$predicted + table$observed), ]
  if (!nrow(table)) abort("`x` has no point to draw: `predicted` or `observed` is all missing.")
  keys <- union(attr(x, "groups"), intersect("class", names(table)))
  if (!length(keys)) return(list(table))
  labels <- group_names(table[keys])
  split(table, factor(labels, unique(labels)))
}

curve_gaps <- function(rows) {
  c(rows$observed, rows$lower, rows$upper) - rows$predicted
}

use_difference <- function(rows, difference) {
  check_flag(difference %||% (max(abs(curve_gaps(rows)), na.rm = TRUE) < 0.03), "difference")
}

curve_limits <- function(rows) {
  right <- axis_end(rows$predicted)
  list(x = c(0, right), y = c(0, min(max(2 * right, rows$observed), 1)))
}

# One panel. `series` is a named list of curves, whose bands all lie beneath all the lines.
draw_curves <- function(series, style, difference, title, legend = TRUE, ...) {
  reach <- max(abs(unlist(lapply(series, curve_gaps))), 1e-6, na.rm = TRUE)
  limits <- curve_limits(stack_tables(lapply(series, `[`, c("predicted", "observed"))))
  open_panel(list(
    xlim = limits$x, ylim = if (difference) c(-1.1, 1.5) * reach else limits$y, main = title,
    xlab = style$xlab, ylab = if (difference) "Observed minus predicted" else style$ylab
  ), ...)
  baseline <- function(rows) if (difference) rows$predicted else 0
  banded <- Filter(function(rows) !anyNA(rows$lower), series)
  for (rows in banded) {
    draw_band(rows$predicted, rows$lower - baseline(rows), rows$upper - baseline(rows))
  }
  graphics::abline(0, if (difference) 0 else 1, col = "grey45")
  for (i in seq_along(series)) style$draw(series[[i]], series_colour(i), baseline(series[[i]]), i)
  if (legend) draw_legend(names(series), band = length(banded) > 0L)
}
