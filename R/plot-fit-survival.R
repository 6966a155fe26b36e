# The view of a fit to survival curves.

view_event_curves <- function(view, ...) {
  series <- stats::setNames(kind_sketch_curves("survival", view$sketch), stage_labels)
  difference <- check_flag(view$difference %||% FALSE, "difference")
  draw_curves(series, event_curve_style(), difference, view$title("Calibration"), view$legend, ...)
}
