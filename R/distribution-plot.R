# The views of a fit to distributions.

distribution_curve_style <- function() {
  list(
    xlab = "Quantile level", ylab = "Share of outcomes at or below",
    draw = function(rows, colour, baseline, series) {
      graphics::lines(
        rows$predicted, rows$observed - baseline, type = if (nrow(rows) < 30L) "o" else "l",
        col = colour, lty = series_line(series), lwd = 2, pch = 20L
      )
    }
  )
}

distribution_views <- function(fit) {
  c(
    list(calibration = view_pit_curves),
    if (is_map_fit(fit)) list(map = view_pit_map),
    list(pit = view_pit_histograms)
  )
}

stage_labels <- c(before = "Before", after = "After (in-sample)")

pit_sketch_curves <- function(sketch) {
  levels <- even_levels(length(sketch$before))
  band <- null_band(if (sketch$whole) sketch$n else NA, levels)
  lapply(sketch[names(stage_labels)], function(observed) {
    data.frame(predicted = levels, observed = observed, band)
  })
}

view_pit_curves <- function(view, ...) {
  series <- pit_sketch_curves(view$sketch)
  draw_curves(
    stats::setNames(series, stage_labels), distribution_curve_style(),
    use_difference(do.call(rbind, series), view$difference), view$title("Calibration"), view$legend,
    ...
  )
}

view_pit_map <- function(view, ...) {
  open_panel(list(
    xlim = c(0, 1), ylim = c(0, 1), main = view$title("Fitted map"),
    xlab = "Stated probability", ylab = "Recalibrated probability"
  ), ...)
  u <- seq(0, 1, length.out = 1001L)
  graphics::abline(0, 1, col = series_colour(1L), lty = series_line(1L))
  mapped <- as.double(view$apply(new_pits(u)))
  graphics::lines(u, mapped, col = series_colour(2L), lty = series_line(2L), lwd = 2)
  if (view$legend) draw_legend(c("No change", "Fitted"), where = free_corner(mapped[[300L]] > 0.5))
}

free_corner <- function(high_on_left) {
  if (high_on_left) "bottomright" else "topleft"
}

view_pit_histograms <- function(view, ...) {
  bins <- if (view$sketch$n < 500) 10L else 20L
  edges <- seq(0, 1, length.out = bins + 1L)
  heights <- lapply(view$sketch[names(stage_labels)], function(observed) {
    diff(c(0, observed[seq_len(bins) * length(observed) / bins])) * bins
  })
  open_panel(list(
    xlim = c(0, 1), ylim = c(0, 1.3 * max(unlist(heights))), main = view$title("PIT histograms"),
    xlab = "PIT", ylab = "Density"
  ), ...)
  graphics::rect(
    edges[-(bins + 1L)], 0, edges[-1L], heights$before,
    col = grDevices::adjustcolor(series_colour(1L), 0.3), border = series_colour(1L)
  )
  graphics::abline(h = 1, col = "grey45")
  graphics::lines(
    edges, heights$after[c(seq_len(bins), bins)], type = "s", col = series_colour(2L),
    lty = series_line(2L), lwd = 2
  )
  if (view$legend) draw_legend(stage_labels, where = "top")
}

view_objective <- function(view, ...) {
  profile <- view$model$profile
  temperature <- view$model$map$temperature
  label <- switch(view$model$objective,
    calibration = "Calibration error", likelihood = "Change in log score",
    paper = "The paper's objective"
  )
  losses <- range(profile$loss, finite = TRUE)
  open_panel(list(
    xlim = range(profile$temperature), ylim = losses + c(0, 0.25) * diff(losses), log = "x",
    main = view$title("Objective"), xlab = "Temperature", ylab = label
  ), ...)
  graphics::lines(profile$temperature, profile$loss, col = series_colour(1L), lwd = 2)
  graphics::abline(v = temperature, col = series_colour(2L), lty = series_line(2L), lwd = 2)
  if (view$legend) {
    draw_legend(c("Objective", sprintf("Fitted: %.3g", temperature)), where = "topleft")
  }
}
