# Isotonic distributional regression on the forecast's centre. See src/idr.h.

max_thresholds <- 10000L

fit_idr <- function(data, thresholds = 1000) {
  most <- check_count(thresholds, "thresholds", 2L, max_thresholds)
  data <- without_far_forecasts(with_features(data))
  centre <- data$centre
  thresholds <- idr_thresholds(data, most)
  knots <- idr_knots(centre, data$weights)
  passed <- findInterval(data$y, thresholds, left.open = TRUE)
  by_outcome <- order(passed, decreasing = TRUE)
  table <- .Call(
    ffi_idr_fit, knots$value, knots$weight, count_below(centre, knots$value)[by_outcome] + 1L,
    passed[by_outcome], data$weights[by_outcome], length(thresholds)
  )
  list(idr = list(
    thresholds = thresholds, starts = c(0L, cumsum(lengths(table$knots))),
    knots = unlist(table$knots), chances = unlist(table$chances),
    range = c(min(centre), max(centre))
  ))
}

# The distinct outcomes, or `most` of their quantiles.
idr_thresholds <- function(data, most) {
  outcomes <- tally_values(data$y, data$weights)
  count <- length(outcomes$value)
  if (count <= most) return(outcomes$value)
  inner <- tally_quantile(outcomes, seq_len(most - 2L) / (most - 1L))
  unique(c(outcomes$value[[1L]], inner, outcomes$value[[count]]))
}

# The distinct centres, with their weights. Centres that differ only by rounding are ties.
idr_knots <- function(centre, weights) {
  centres <- tally_values(centre, weights)
  last <- c(diff(centres$value) > 1e-12 * abs(centres$value[-1L]), TRUE)
  list(value = centres$value[last], weight = diff(c(0, centres$cumulative[last])))
}

count_below <- function(x, knots) {
  search_in_order(x, knots, function(x) findInterval(x, knots, left.open = TRUE))
}

idr_forecast <- function(idr, features) {
  new_form("idr", list(centre = features$centre), idr)
}

warn_extrapolation <- function(idr, x) {
  centre <- forecast_features(x)$centre
  outside <- sum(centre < idr$range[[1L]] | centre > idr$range[[2L]], na.rm = TRUE)
  if (outside) {
    warn(
      count_of(outside, "forecast"), " in `newdata` had a centre outside the range that \"idr\" ",
      "was fitted on, ", paste(signif(idr$range, 4L), collapse = " to "), ". It cannot ",
      "extrapolate, and gives the distribution at the nearer end. Method \"emos\" can."
    )
  }
}

# IDR as "auto" uses it: as quantiles, so that it has a density and tails, and moved along with a
# centre that lies outside the fitted range.
idr_quantiles <- function(idr, features, levels) {
  rows <- seq_along(features$centre)
  z <- shared_breaks(rows, stats::qnorm(levels))
  beyond <- features$centre - clamp(features$centre, idr$range[[1L]], idr$range[[2L]])
  quantiles <- over_columns(form_quantile, idr_forecast(idr, features), rows, z) + beyond
  clamp(quantiles, pmax(features$lower, -max_value), pmin(features$upper, max_value))
}

apply_idr <- function(model, x) {
  repaired <- rebuild_forecasts(x, function(form, features) {
    within_limits(idr_forecast(model$idr, features), features, features$counts)
  })
  warn_extrapolation(model$idr, x)
  repaired
}

# The limits keep a blend's size and speed fixed, however many rows there are.
idr_candidate <- function(rows = 200000L, thresholds = 250, levels = seq_len(49L) / 50) {
  regression_candidate(
    fit = function(data) fit_idr(thin_rows(data, rows), thresholds),
    form = function(model, features) {
      quantiles <- idr_quantiles(model$idr, features, levels)
      within_limits(new_quantiles_form(quantiles, levels, "idr"), features, FALSE)
    },
    quantiles = function(model, features, levels) idr_quantiles(model$idr, features, levels),
    # Its intervals are too narrow on few rows, and collapse at the ends of the range.
    default = FALSE
  )
}

idr_method <- function() {
  method_row(
    fit_idr, apply_idr, "isotonic distributional regression on the centre",
    describe = function(model) paste("Thresholds:", show_count(length(model$idr$thresholds))),
    min_rows = 10, needs = "forecasts", takes = c("points", "impossible outcomes", "any weights"),
    candidates = list(idr = idr_candidate())
  )
}
