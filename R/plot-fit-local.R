# How a local repair varies with each covariate.

# A panel for each covariate that matters in any group, named after it.
local_views <- function(fit) {
  shown <- lapply(fit_models(fit, seq_len(min(length(fit$models), max_panels))), function(model) {
    if (!is.null(model[["local"]])) vapply(notable_terms(model$local), `[[`, "", "name")
  })
  names <- utils::head(unique(as.character(unlist(shown))), max_effects_shown)
  lapply(stats::setNames(nm = names), function(name) {
    function(view, ...) {
      term <- Find(function(term) term$name == name, notable_terms(view$model$local))
      if (is.null(term)) graphics::plot.new() else draw_effects(term, view, ...)
    }
  })
}

effect_labels <- c(shift = "Shift (sd)", width = "Log of width factor", odds = "Change in log odds")

draw_effects <- function(term, view, ...) {
  effects <- term$effects
  levels <- term$kind == "levels"
  x <- if (levels) seq_along(term$values) else term$values
  limits <- range(effects, -0.5, 0.5)
  open_panel(list(
    xlim = range(x) + levels * c(-0.5, 0.5), ylim = limits + c(0, 0.3) * diff(limits), xaxt = "n",
    main = view$title("Effect on the repair"), xlab = term$name,
    ylab = if (ncol(effects) == 1L) effect_labels[[colnames(effects)]] else "Effect"
  ), ...)
  draw_covariate_axis(term$kind, value_labels(term))
  graphics::abline(h = 0, col = "grey45")
  series <- seq_len(ncol(effects))
  graphics::matlines(
    x, effects, type = if (levels) "p" else "o", col = series_colour(series),
    lty = series_line(series), lwd = 2, pch = 15L + series
  )
  if (ncol(effects) > 1L) draw_legend(effect_labels[colnames(effects)], where = "top")
}

# Levels stand at 1, 2, ..., and have the `labels`.
draw_covariate_axis <- function(kind, labels) {
  if (kind == "levels") return(graphics::axis(1L, seq_along(labels), labels))
  if (kind == "numbers") return(graphics::axis(1L))
  times <- time_ticks(.POSIXct(graphics::par("usr")[1:2] * seconds_a_day, "UTC"))
  graphics::axis(1L, covariate_numbers(times), attr(times, "labels"))
}
