# How several forecasts, each with its band, share panels.

# More bands than this in a panel hide the curves, and more panels than this are too small.
max_bands <- 2L
max_apart <- 16L

# Gives each panel's `rows` their `series`, and the panel its `pens` and its `band`: "shared",
# "own" or "none". `estimate` says that the bands lie about the curves.
arrange_series <- function(panels, overlay, estimate = FALSE, along = "predicted") {
  forecasts <- function(rows) as.character(rows[["forecast"]] %||% rep("Observed", nrow(rows)))
  labels <- unique(unlist(lapply(panels, function(panel) forecasts(panel$rows))))
  panels <- lapply(panels, function(panel) {
    panel$rows$series <- factor(forecasts(panel$rows), labels)
    panel
  })
  own <- estimate || !all(vapply(panels, function(panel) {
    bands <- lapply(panel_series(panel), function(rows) unlist(rows[c(along, "lower", "upper")]))
    bands <- Filter(function(band) !all(is.na(band[-seq_len(length(band) / 3L)])), bands)
    all(vapply(bands, function(band) isTRUE(all.equal(band, bands[[1L]])), NA))
  }, NA))
  crowded <- own && length(labels) > max_bands
  overlay <- overlay %||% (!crowded || length(panels) * length(labels) > max_apart)
  if (!check_flag(overlay, "overlay") && length(labels) > 1L) {
    panels <- unlist(lapply(unname(panels), panel_for_each_series), recursive = FALSE)
  }
  lapply(panels, c, list(
    pens = series_pens(labels, listed = overlay, lty = if (overlay) 1:6 else 1L),
    band = if (crowded && overlay) "none" else if (own) "own" else "shared",
    key = if (estimate) "95% confidence band" else "95% band if calibrated"
  ))
}

panel_series <- function(panel) {
  split(panel$rows, panel$rows$series, drop = TRUE)
}

panel_for_each_series <- function(panel) {
  series <- panel_series(panel)
  Map(function(rows, label) {
    panel$rows <- rows
    panel$name <- paste(c(panel[["name"]], label), collapse = ", ")
    panel$groups$forecast <- rows$series[1L]
    panel
  }, series, names(series))
}

series_bands <- function(panel, x, lower, upper, series, run = 1L) {
  own <- panel$band == "own"
  drawn <- own | (panel$band == "shared" & series %in% series[!is.na(lower)][1L])
  style <- c(key = panel$key, if (own) list(opacity = 0.14) else list(col = band_grey))
  band_layers(x, replace(lower, !drawn, NA), upper, if (own) series, run, style)
}
