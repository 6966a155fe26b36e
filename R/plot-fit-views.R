# The views of a fit: see fit_views().

# The rows only. curve_plot() completes all groups together, so that they share their axes.
view_calibration <- function(fit, model, sketch, log) {
  list(
    rows = stack_groups(kind_sketch_curves(fit, sketch), list(forecast = unname(stage_labels))),
    title = kind_traits(fit)$curve_style[["subject"]] %||% "Calibration"
  )
}

map_panel <- function(x, y, from, to, log, unchanged = x, limits = from_zero(x, y), marked = FALSE,
                      title = "Fitted map") {
  axis <- function(limits, title, side) {
    logged <- is_logged(log, side)
    if (logged && limits[[1L]] == 0) limits[[1L]] <- limits[[2L]] / 1000
    list(limits = limits, title = title, log = logged)
  }
  series <- rep(1:2, each = length(x))
  list(
    layers = line_layers(
      x = c(x, x), y = c(unchanged, y), series = series, marked = marked | diff(range(x)) == 0
    ),
    x = axis(limits, from, "x"), y = axis(from_zero(unchanged, y), to, "y"), title = title,
    pens = series_pens(c("No change", "Fitted"), lty = 2:1), rows = list(from = x, to = y)
  )
}

view_pit_map <- function(fit, model, sketch, log) {
  u <- 0:1000 / 1000
  mapped <- as.double(fit_method(fit)$apply(model, new_pits(u)))
  map_panel(u, mapped, "Stated probability", "Recalibrated probability", log)
}

view_risk_map <- function(fit, model, sketch, log) {
  ends <- sketch$range
  scores <- fit$spec$input == "score"
  # Uneven steps keep the small probabilities smooth on a log axis.
  along <- seq(0, 1, length.out = 500L)^(if (scores) 1 else 3)
  x <- clamp(ends[[1L]] * (1 - along) + ends[[2L]] * along, ends[[1L]], ends[[2L]])
  p <- fit_method(fit)$apply(model, x)
  if (!scores) return(map_panel(x, p, "Predicted probability", "Recalibrated probability", log))
  # Axes cannot span the very largest and smallest numbers.
  limits <- clamp(ends, -1e300, 1e300) * (max(abs(ends)) > 1e-280)
  map_panel(x, p, "Score", "Recalibrated probability", log, stats::plogis(x), limits)
}

view_average_map <- function(fit, model, sketch, log) {
  map_panel(
    sketch$tables$before$mean, sketch$tables$after$mean, "Top probability before",
    "Top probability after", log, marked = TRUE, title = "Fitted map, on average"
  )
}

view_pit_histograms <- function(fit, model, sketch, log) {
  bins <- if (sketch$n < 500) 10L else 20L
  edges <- 0:bins / bins
  heights <- lapply(sketch[names(stage_labels)], function(observed) {
    diff(c(0, observed[seq_len(bins) * length(observed) / bins])) * bins
  })
  list(
    layers = list(
      before = new_layer(
        "rect", x = edges[-(bins + 1L)], xend = edges[-1L], y = 0, yend = heights$before,
        series = 1L, style = list(opacity = 0.3)
      ),
      ideal = rule_layer("hline", y = 1),
      after = new_layer(
        "line", x = rep(edges, each = 2L)[1L + seq_len(2L * bins)],
        y = rep(heights$after, each = 2L), series = 2L
      )
    ),
    x = list(limits = 0:1, title = "PIT", log = FALSE),
    y = list(limits = range(0, heights), title = "Density", log = FALSE),
    pens = series_pens(unname(stage_labels), lty = 1L), legend = "top", title = "PIT histograms",
    rows = c(list(pit = edges[-1L] - 0.5 / bins), heights)
  )
}

objective_labels <- c(
  calibration = "Calibration error", likelihood = "Change in log score",
  paper = "The paper's objective"
)

view_objective <- function(fit, model, sketch, log) {
  rows <- model$profile
  losses <- range(rows$loss, finite = TRUE)
  list(
    layers = list(
      loss = new_layer("line", x = rows$temperature, y = rows$loss, series = 1L),
      fitted = new_layer("line", x = model$map$temperature, y = losses, series = 2L)
    ),
    x = list(limits = range(rows$temperature), title = "Temperature", log = TRUE),
    y = list(limits = losses, title = objective_labels[[model$objective]], log = FALSE),
    pens = series_pens(c("Objective", "Fitted")), legend = "top", rows = rows,
    title = sprintf("Fitted temperature %.3g", model$map$temperature)
  )
}

effect_labels <- c(shift = "Shift (sd)", width = "Log of width factor", odds = "Change in log odds")

# A view for each covariate that matters in any group, named after it.
local_views <- function(fit) {
  models <- fit_models(fit, seq_len(min(length(fit$models), max_panels)))
  terms <- function(model) if (!is.null(model[["local"]])) notable_terms(model$local)
  all <- as.list(unlist(lapply(unname(models), terms), recursive = FALSE))
  names(all) <- vapply(all, `[[`, "", "name")
  lapply(utils::head(all[!duplicated(names(all))], max_effects_shown), function(first) {
    function(fit, model, sketch, log) {
      term <- Find(function(term) term$name == first$name, terms(model))
      effect_panel(term %||% first, blank = is.null(term))
    }
  })
}

effect_panel <- function(term, blank) {
  effects <- term$effects
  levels <- term$kind == "levels"
  x <- if (levels) seq_along(term$values) else term$values
  labels <- unname(effect_labels[colnames(effects)])
  several <- length(labels) > 1L
  rows <- list2DF(list(at = rep(x, ncol(effects)), effect = c(effects), series = c(col(effects))))
  rows <- rows[rep(!blank, nrow(rows)), ]
  list(
    layers = c(
      list(ideal = rule_layer("hline", y = 0)),
      line_layers(
        x = rows$at, y = rows$effect, series = rows$series, marked = TRUE, joined = !levels
      )
    ),
    x = covariate_axis(range(x) + levels * c(-0.5, 0.5), term$name, term$kind, value_labels(term)),
    y = list(limits = range(effects, -0.5, 0.5), title = if (several) "Effect" else labels),
    pens = series_pens(labels, listed = several), legend = "top", title = "Effect on the repair",
    rows = rows[c("at", "effect")]
  )
}

view_pool_weights <- function(fit, model, sketch, log) {
  weights <- sort(pool_weights(fit, sketch$group))
  at <- seq_along(weights)
  list(
    layers = list(
      equal = rule_layer("vline", x = 1 / length(at)),
      bars = new_layer("rect", x = 0, xend = weights, y = at - 0.3, yend = at + 0.3, series = 1L)
    ),
    x = list(limits = range(0, weights), title = "Weight (the line marks equal weights)"),
    y = list(limits = range(at) + c(-0.5, 0.5), at = at, labels = encodeString(names(weights))),
    pens = series_pens("Weight", listed = FALSE), title = "The pool",
    rows = list2DF(list(member = names(weights), weight = unname(weights)))
  )
}
