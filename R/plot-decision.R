#' Plot a decision curve
#'
#' Shows whether acting on the risks does more good than treating everyone or nobody. At a threshold
#' of 10%, one true positive is taken to be worth nine false ones. A model is useful at the
#' thresholds where its curve lies above both grey lines.
#'
#' @param x,object A curve from `calibration_curve(type = "decision")`.
#' @param overlay A flag: draw several forecasts in one panel? `NULL` does so if their bands leave
#'   room.
#' @param ... For `plot()`, graphical parameters as for [plot.calibration_curve()]. For
#'   `autoplot()`, must be empty.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @examples
#' set.seed(1)
#' risk <- plogis(rnorm(1000, -1.5))
#' plot(calibration_curve(risk, runif(1000) < risk, type = "decision", thresholds = 1:50 / 100))
#' @export
plot.decision_curve <- function(x, ..., overlay = NULL) {
  draw_plot(decision_plot(x, overlay), ...)
  invisible(x)
}

decision_plot <- function(x, overlay) {
  columns <- c("threshold", "net_benefit", "treat_all", "lower", "upper")
  table <- as.data.frame(x)
  drawn <- !is.na(table$net_benefit) & !is.na(table$threshold)
  if (!all(c(columns, attr(x, "groups")) %in% names(x)) || !any(drawn)) {
    abort(
      "`x` must be a decision curve from `calibration_curve()`, with its columns and some rows."
    )
  }
  for (name in columns) check_finite(as_numbers(table[[name]], name), name)
  table <- table[drawn, ]
  panels <- split_groups(table, x, union(attr(x, "groups"), intersect("class", names(table))))
  top <- max(table[c("net_benefit", "treat_all", "upper")], 1e-3, na.rm = TRUE)
  # Far below 0, treating nobody wins anyway.
  y <- list(limits = c(-0.15, 1) * top, title = "Net benefit")
  about <- subject_words(attr(x, "subject"))
  across <- list(
    limits = range(0, table$threshold), title = paste(c("Threshold risk", about), collapse = " of ")
  )
  lapply(arrange_series(panels, overlay, TRUE, "threshold"), function(panel) {
    rows <- panel$rows
    series <- as.integer(rows$series)
    all <- rows[series == series[[1L]], ]
    label <- which.min(abs(all$treat_all - 0.15 * top))
    grey <- list(col = "grey45")
    panel$pens$label[panel$pens$label == "Observed"] <- "Model"
    c(panel, list(x = across, y = y, legend = "top", layers = c(
      series_bands(panel, rows$threshold, rows$lower, rows$upper, series),
      list(
        none = rule_layer("hline", y = 0),
        all = new_layer("line", x = all$threshold, y = all$treat_all, style = c(grey, lty = 2L)),
        names = new_layer(
          "text", x = c(all$threshold[[label]], 0.25 * across$limits[[2L]]),
          y = c(0.08, -0.06) * top, label = c("Treat all ", "Treat none"), style = c(grey, adj = 1)
        )
      ),
      line_layers(x = rows$threshold, y = rows$net_benefit, series = series)
    )))
  })
}
