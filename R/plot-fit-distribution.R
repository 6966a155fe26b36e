# The views of a fit to distributions.

distribution_views <- function(fit) {
  c(
    list(calibration = view_pit_curves),
    if (is_map_fit(fit)) list(map = view_pit_map),
    list(pit = view_pit_histograms)
  )
}

view_pit_curves <- function(view, ...) {
  series <- kind_sketch_curves("distribution", view$sketch)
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
  pens <- series_pens(2L, ...)
  draw_diagonal(pens$col[[1L]], lty = pens$lty[[1L]])
  mapped <- as.double(view$apply(new_pits(u)))
  draw_line(u, mapped, pens, 2L)
  corner <- free_corner(mapped[[300L]] > 0.5)
  if (view$legend) draw_legend(c("No change", "Fitted"), where = corner, pens = pens)
}

free_corner <- function(high_on_left) {
  if (high_on_left) "bottomright" else "topleft"
}

# Bars start at 0, so `log` is left out.
view_pit_histograms <- function(view, ..., log) {
  pens <- series_pens(2L, ...)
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
    col = grDevices::adjustcolor(pens$col[[1L]], 0.3), border = pens$col[[1L]]
  )
  graphics::abline(h = 1, col = "grey45")
  draw_line(edges, heights$after[c(seq_len(bins), bins)], pens, 2L, type = "s")
  if (view$legend) draw_legend(stage_labels, where = "top", pens = pens)
}

# The objective may be negative, so only its temperatures can have a log axis.
view_objective <- function(view, ..., log = "x") {
  pens <- series_pens(2L, ...)
  profile <- view$model$profile
  temperature <- view$model$map$temperature
  label <- switch(view$model$objective,
    calibration = "Calibration error", likelihood = "Change in log score",
    paper = "The paper's objective"
  )
  losses <- range(profile$loss, finite = TRUE)
  open_panel(list(
    xlim = range(profile$temperature), ylim = losses + c(0, 0.25) * diff(losses),
    log = if (is_logged(log, "x")) "x" else "",
    main = view$title("Objective"), xlab = "Temperature", ylab = label
  ), ...)
  draw_line(profile$temperature, profile$loss, pens, 1L)
  graphics::abline(
    v = temperature, col = pens$col[[2L]], lty = pens$lty[[2L]], lwd = pens$lwd[[2L]]
  )
  if (view$legend) draw_legend(c("Objective", sprintf("Fitted: %.3g", temperature)), pens = pens)
}
