# recalibrate_online() for classifiers. See src/online_classes.h.

#' @export
kind_online.binary <- function(data, track) {
  p <- unchanged_probabilities(data$x, data$spec$input)
  logit <- if (data$spec$input == "prob") stats::qlogis(p) else data$x
  data$y <- data$y + 1L
  online_classes(data, cbind(-logit, logit), cbind(1 - p, p), track)[, 2L]
}

#' @export
kind_online.multiclass <- function(data, track) {
  p <- unchanged_probabilities(data$x, data$spec$input)
  online_classes(data, stats::qlogis(p), p, track)
}

online_classes <- function(data, logits, unchanged, track) {
  if (track) {
    abort("`track` is for the coverage of quantiles, which a classifier has not. Leave it out.")
  }
  variance <- (1 - rowSums(unchanged^2)) / 2
  schedule <- online_schedule(data, c(list(data$y), asplit(logits, 2L)), pmax(variance, 0))
  # The kernel checks every class, though it reads only those that are known.
  y <- replace(as.integer(data$y), is.na(data$y), 1L)
  p <- inside_unit(.Call(ffi_online_classes, schedule, logits, y))
  rows <- uninformed_rows(schedule)
  p[rows, ] <- unchanged[rows, ]
  p
}
