# What `code` draws, from the display list: the `lines` and `points` with their pens, the `bands`,
# `bars`, `segments` and `rules`, each panel's `limits`, and the `titles`.
drawn <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  force(code)
  calls <- lapply(grDevices::recordPlot()[[1L]], function(entry) as.list(entry[[2L]]))
  named <- function(name, fields) {
    found <- Filter(function(call) is.list(call[[1L]]) && identical(call[[1L]]$name, name), calls)
    lapply(found, function(call) stats::setNames(call[1L + seq_along(fields)], fields))
  }
  lines <- named("C_plotXY", c("xy", "type", "pch", "lty", "col", "bg", "cex", "lwd"))
  lines <- Filter(function(line) !all(is.na(line$xy$x)), lines)
  list(
    lines = Filter(function(line) line$type == "l", lines),
    points = Filter(function(line) line$type == "p", lines),
    segments = named("C_segments", c("x", "y", "xend", "yend")),
    rules = named("C_abline", c("a", "b", "h", "v")),
    bands = named("C_polygon", c("x", "y", "col", "border")),
    bars = named("C_rect", c("left", "bottom", "right", "top")),
    limits = named("C_plot_window", c("x", "y", "log")),
    titles = named("C_title", c("main", "sub", "xlab", "ylab"))
  )
}
