#' Plot calibration curves
#'
#' A calibrated forecast follows the diagonal. Forecasts overlay, and each group or class gets a
#' panel (at most 36), titled by its variable if `by` was a name or a data frame. A band that all
#' the curves share is grey, and otherwise each has its curve's colour. For classifiers, a
#' histogram below the curves shows where the predictions lie.
#'
#' Where the risks are small, the axes end soon after the 99th percentile of the predictions, and
#' the axis title gives the share beyond it. `xlim` and `ylim` show more.
#'
#' @param x A `calibration_curve`, from [calibration_curve()].
#' @param ... Graphical parameters for [plot.default()]. `col`, `lty` and `lwd` have a value for
#'   each curve. `main` stands above the panels' own titles. `log = "xy"` spreads out small risks,
#'   and draws a curve or band that falls below the axis along its bottom.
#' @param difference A flag: draw the difference from the diagonal? On many rows the band is too
#'   thin to see otherwise. `NULL` does so when the band and every curve lie within 3% of the axis's
#'   length from it.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' curve <- calibration_curve(pit_values(rbeta(5000, 0.9, 0.9)))
#' plot(curve, difference = FALSE)
#' plot(curve, difference = TRUE)
#' @export
plot.calibration_curve <- function(x, ..., difference = NULL) {
  panels <- curve_panels(x)
  style <- curve_style(x)
  difference <- use_difference(do.call(rbind, panels), difference, list(...)[["log"]] %||% "")
  draw_panels(length(panels), ..., draw = function(panel, ...) {
    title <- if (!is.null(names(panels))) I(names(panels)[[panel]])
    draw_curves(curve_series(panels[[panel]]), style, difference, title, panel == 1L, ...)
  })
  invisible(x)
}

curve_style <- function(x) {
  type_style(kind_traits(attr(x, "task"))$curve_style, attr(x, "type"))
}

curve_series <- function(rows) {
  forecast <- rows[["forecast"]] %||% rep("Observed", nrow(rows))
  split(rows, factor(forecast, unique(forecast)))
}

# The curve's rows for each panel, named if there are groups or classes.
curve_panels <- function(x) {
  needed <- c("predicted", "observed", "lower", "upper", attr(x, "groups"))
  if (is.null(attr(x, "task")) || !all(needed %in% names(x)) || !nrow(x)) {
    abort("`x` must be a curve from `calibration_curve()`, with all its columns and some rows.")
  }
  table <- as.data.frame(x)
  check <- if (isTRUE(curve_style(x)$counts)) check_finite else check_unit_interval
  for (name in needed[1:4]) check(as_numbers(table[[name]], name), name)
  if (!is.null(table[["n"]])) check_finite(as_numbers(table[["n"]], "n"), "n")
  table <- drawable_rows(table)
  if (anyNA(table[["n"]])) table$n <- NULL
  keys <- union(attr(x, "groups"), intersect("class", names(table)))
  if (!length(keys)) return(list(table))
  groups <- index_groups(name_by_variable(table[keys], x))
  present <- unique(groups$index)
  titles <- make.unique(group_titles(take_groups(groups$table, present)), " ")
  stats::setNames(split(table, match(groups$index, present)), titles)
}

drawable_rows <- function(table) {
  table <- table[!is.na(table$predicted + table$observed), ]
  if (!nrow(table)) abort("`x` has no point to draw: `predicted` or `observed` is all missing.")
  table
}

# One panel. `series` is a named list of curves, whose bands all lie beneath all the lines.
draw_curves <- function(series, style, difference, title, legend = TRUE, ...) {
  pens <- series_pens(length(series), ...)
  axes <- curve_axes(series, style, difference, list(...)[["log"]] %||% "")
  axes <- open_curve_panel(axes, title, ...)
  shapes <- lapply(series, curve_shape, axes, difference)
  banded <- which(!vapply(shapes, function(shape) anyNA(shape$lower), NA))
  tinted <- are_bands_tinted(series, style)
  for (i in banded) {
    draw_band(shapes[[i]]$x, shapes[[i]]$lower, shapes[[i]]$upper, if (tinted) pens$col[[i]])
  }
  if (difference) graphics::abline(h = 0, col = "grey45") else draw_diagonal()
  draw_bars(prediction_bars(series, axes), pens)
  for (i in seq_along(shapes)) {
    type <- c("l", "o")[[1L + is_short_curve(length(shapes[[i]]$x), style)]]
    draw_line(shapes[[i]]$x, shapes[[i]]$y, pens, i, type = type, pch = list(...)[["pch"]] %||% 16L)
  }
  if (legend) {
    band <- if (length(banded)) band_label(style) else FALSE
    draw_legend(names(series), band, emptier_corner(shapes, axes), pens, band_key(pens, tinted))
  }
}

band_key <- function(pens, tinted) {
  if (!tinted || length(pens$col) > 1L) return(band_colour)
  grDevices::adjustcolor(pens$col, band_opacity)
}

# Opens the panel, and returns the `plan` of its axes with the limits that the user chose.
open_curve_panel <- function(plan, title, ..., xlim = NULL, ylim = NULL) {
  logged <- c(is_logged(plan$log, "x"), is_logged(plan$log, "y"))
  usable <- function(limits, default, logged) {
    if (is.null(limits)) default else replace(limits, logged & limits <= 0, default[[1L]])
  }
  if (!is.null(xlim)) plan$xlab <- sub(" [(].*further right[)]$", "", plan$xlab)
  plan$x <- usable(xlim, plan$x, logged[[1L]])
  plan$y <- usable(ylim, plan$y, logged[[2L]])
  defaults <- list(xlim = plan$x, ylim = plan$y, main = title, xlab = plan$xlab, ylab = plan$ylab)
  if (!is.null(ylim)) {
    plan$floor <- min(plan$y)
  } else if (plan$floor == 0 && plan$y[[1L]] < 0) {
    # The histogram's strip has no negative probabilities to label.
    ticks <- pretty(c(0, plan$y[[2L]]))
    defaults$yaxp <- c(0, max(ticks), length(ticks) - 1L)
  }
  # A log axis would be labelled 5e-04.
  old <- options(scipen = 3L)
  on.exit(options(old))
  open_panel(defaults, ...)
  plan
}

draw_bars <- function(bars, pens) {
  if (!NROW(bars)) return(invisible())
  graphics::rect(
    bars$xmin, bars$ymin, bars$xmax, bars$ymax, col = pens$col[bars$series], border = NA
  )
}

# The top left, unless a curve runs through it and none through the right.
emptier_corner <- function(shapes, axes) {
  points <- stack_tables(shapes)
  x <- axis_share(axes$x, points$x, is_logged(axes$log, "x"))
  y <- axis_share(axes$y, points$y, is_logged(axes$log, "y"))
  right_is_free <- !any(x > 0.55 & x <= 1 & abs(y - 0.5) < 0.12)
  if (any(x < 0.45 & y > 0.85) && right_is_free) "right" else "topleft"
}
