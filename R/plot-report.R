#' Forest plot of a report
#'
#' A panel for each measure shows its estimate and confidence interval for every forecast and group,
#' as [confint()][confint.calibration_report] gives them. A vertical line marks the ideal: 1 for
#' the ratio of observed to expected and for the slope, 0 for a bias or a difference, and the stated
#' level for coverage. Intervals for counts include their ends, so right ones cover more than that.
#'
#' With groups, each has a line and the forecasts differ in colour. An estimate whose interval is
#' not known stands alone, and one that is not finite is left out.
#'
#' @param x,object A [calibration_report()], or some of its rows.
#' @param which A character vector: the measures, by their columns' names. By default up to six:
#'   those of calibration that have an ideal, the AUC, and the first difference in score.
#' @param ... For `plot()`, graphical parameters for [plot.default()]; `col`, `lwd` and `pch` have a
#'   value for each forecast. Empty for `autoplot()`.
#' @param level A number between 0 and 1: the confidence level.
#' @return `plot()` returns `x`, invisibly. `autoplot()` returns a ggplot, whose data has the
#'   columns of `confint()`, and each row's vertical `position` and `panel`.
#' @examples
#' set.seed(1)
#' centre <- rep(c("Bern", "Graz", "Lyon", "York"), 400)
#' risk <- plogis(rnorm(1600, -1))
#' died <- runif(1600) < plogis(qlogis(risk) + (centre == "Lyon"))
#' report <- calibration_report(risk, died, by = centre)
#' plot(report)
#' plot(report, "oe_ratio", level = 0.9)
#' @export
plot.calibration_report <- function(x, which = NULL, ..., level = 0.95) {
  draw_plot(forest_plot(x, which, level), ...)
  invisible(x)
}

# NA for a measure that has none.
ideal_value <- function(measure) {
  if (startsWith(measure, "coverage_")) return(as.double(sub("coverage_", "", measure)) / 100)
  if (endsWith(measure, "_diff")) return(0)
  unname(c(`0` = 0, `1` = 1)[measure_ideals[measure]])
}

forest_measures <- function(measures) {
  differences <- endsWith(measures, "_diff")
  telling <- !differences & (!is.na(vapply(measures, ideal_value, 1)) | measures == "auc")
  compared <- intersect(paste0(ranking_score(measures), "_diff"), measures)
  chosen <- c(utils::head(measures[telling], 5L), compared)
  if (length(chosen)) chosen else utils::head(measures, 6L)
}

forest_plot <- function(report, which, level) {
  table <- stats::confint(report, level = level)
  labels <- ordered_measures(report, check_report(report))
  measures <- intersect(c(names(labels), table$measure), table$measure[is.finite(table$estimate)])
  if (!length(measures)) abort("The report has no estimate to draw: it is empty or all missing.")
  which <- check_choices(which %||% forest_measures(measures), measures, "which")
  groups <- as.list(table)[attr(report, "groups")]
  named <- name_by_variable(groups, report)
  table[setdiff(names(named), names(table))] <- setdiff_named(named, table)
  series <- in_order(as.character(table[["forecast"]] %||% rep("Estimate", nrow(table))))
  words <- length(groups) == 1L && (is.character(groups[[1L]]) || is.factor(groups[[1L]]))
  lines <- if (words) group_names(groups) else if (length(groups)) group_titles(named)
  lines <- if (is.null(lines)) series else in_order(lines)
  dodged <- length(groups) > 0L && nlevels(series) > 1L
  shift <- dodged * 0.7 * ((as.integer(series) - 0.5) / nlevels(series) - 0.5)
  table$position <- nlevels(lines) + 1 - as.integer(lines) - shift
  y <- list(
    limits = c(0.5, nlevels(lines) + 0.5), at = rev(seq_len(nlevels(lines))), labels = levels(lines)
  )
  title <- sprintf("Estimate and %.15g%% confidence interval", 100 * level)
  lapply(which, function(measure) {
    kept <- table$measure == measure & is.finite(table$estimate)
    rows <- table[kept, ]
    ideal <- stats::na.omit(ideal_value(measure))
    limits <- range(rows[c("estimate", "lower", "upper")], ideal, finite = TRUE)
    # An endless interval runs to the edge.
    ends <- lapply(rows[c("lower", "upper")], clamp, limits[[1L]], limits[[2L]])
    on_lines <- function(geom, ...) {
      new_layer(geom, y = rows$position, series = as.integer(series[kept]), ...)
    }
    bars <- on_lines("segment", x = ends$lower, xend = ends$upper, yend = rows$position)
    list(
      layers = list(
        ideal = rule_layer("vline", x = ideal),
        intervals = subset_layer(bars, !is.na(rows$lower + rows$upper)),
        estimates = on_lines("point", x = rows$estimate, style = list(cex = 1.3))
      ),
      x = list(limits = limits, title = title), y = y, legend = "top", rows = rows,
      pens = series_pens(levels(series), listed = dodged), groups = list(measure = measure),
      title = if (is.na(labels[measure])) measure else labels[[measure]]
    )
  })
}
