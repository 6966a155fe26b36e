# recalibrate_online() for forecasts of a number, and their PITs. Each step is one pass through time
# in C, on what earlier steps issued: a map of the PITs, a regression, their blend, and the tracker.

# The levels at which the blends are judged: few, since each costs a pass, and out to the tails.
judged_levels <- c(0.025, 0.1, 0.3, 0.5, 0.7, 0.9, 0.975)

# Between fewer quantiles than that lies the package's guess, and mending it would spoil what the
# forecaster stated. Only the first date is asked, since later rows must change nothing.
levels_to_judge <- function(data) {
  owns <- lapply(forecast_pieces(data$x[data$issued == min(data$issued)]), function(piece) {
    own <- form_levels(piece$form)
    if (identical(own$source, "quantiles")) own$levels else judged_levels
  })
  levels <- sort(unique(unlist(owns)))
  if (length(levels) < length(judged_levels)) levels else judged_levels
}

tracked_levels <- c(0.01, 0.025, 1:19 / 20, 0.975, 0.99)

# Where the regression measures the shape of its errors, in units of their scale.
shape_knots <- c(-4, -2.5, -1.5, -0.8, -0.3, 0.3, 0.8, 1.5, 2.5, 4)

# The regression has no say until its weight passes this. Any weight at all would smear a right
# forecast's atoms, and make its distribution function slower to find.
least_regression_weight <- 0.1

#' @export
kind_online.distribution <- function(data, track) {
  data <- with_scores(data)
  if (!has_forecasts(data)) return(online_pits(data, track))
  points <- point_rows(data$x)
  warn_impossible(count_impossible(take_rows(data, which(!points & !is.na(data$y)))))
  warn_repeated_far(take_rows(data, which(!is.na(data$y))))
  features <- forecast_features(data$x)
  schedule <- online_schedule(data, list(data$y, data$z, features$centre, features$spread))
  levels <- levels_to_judge(data)
  knots <- follow_pits(schedule, data, levels)
  regression <- follow_regression(schedule, data$y, features)
  mapped <- rebuild_rows(data$x, function(form, at) linear_map_form(form, knots, at))
  # Points have no quantiles to blend.
  weights <- regression_weights(schedule, data$y, features, mapped, regression, !points, levels)
  weights[points] <- 1
  weights[regression$unit == 0] <- 0
  ways <- rep("mapped", length(weights))
  ways[weights > 0] <- "blended"
  ways[weights > 0 & points] <- "replaced"
  ways[c(uninformed_rows(schedule), which(weights == 0 & points))] <- "unchanged"
  if (!is.null(data$spec[["listed"]])) {
    ways[!points & !shows_pool_fault(data, schedule)] <- "unchanged"
  }
  result <- rebuild_rows(data$x, ways = ways, function(form, at) {
    switch(ways[[at[[1L]]]],
      unchanged = form,
      mapped = linear_map_form(form, knots, at),
      blended = blend_regression(
        linear_map_form(form, knots, at), regression_form(regression, at), weights[at]
      ),
      replaced = {
        limits <- form_limits(form)
        within_limits(regression_form(regression, at), limits, limits$counts)
      }
    )
  })
  result <- with_online_limits(result, data, schedule, points & ways == "unchanged")
  if (!track) return(result)
  knots <- track_levels(schedule, forecast_pits(result, data$y))
  rebuild_rows(result, function(form, at) linear_map_form(form, knots, at))
}

# One wild outcome is soon forgotten, but a code for "missing" keeps coming back. It cannot be left
# out unasked, since only later rows show it for what it is.
warn_repeated_far <- function(data) {
  far <- data$y[if (length(data$y)) far_outcomes(data)]
  codes <- unique(far[duplicated(far)])
  if (!any(duplicated(far[duplicated(far)]))) return(invisible())
  warn(
    "`y` is ", show_values(codes, 3L), " in ", count_of(sum(far %in% codes), "row"), ", where the ",
    "forecast misses over ", far_outcome_gap, " times as far as in any other. If that is a code ",
    "for a missing value, make it NA: the repair learns from it."
  )
}

online_pits <- function(data, track) {
  warn_impossible(count_impossible(data))
  schedule <- online_schedule(data, list(data$z, data$upper %||% data$z))
  through <- function(knots, pits) map_pits(c(list(kind = "linear"), knots), pits$z, pits$upper)
  pits <- through(follow_pits(schedule, data, judged_levels), data)
  pits_from_z(if (track) through(track_levels(schedule, pits), pits) else pits)
}

# The knots of a linear map, with `old` by row. The stretch stops where the evidence for it does.
follow_pits <- function(schedule, pits, levels) {
  map <- .Call(ffi_online_pits, schedule, pits$z, pits$upper %||% pits$z, levels)
  new <- c(-4, 4)
  list(old = map$shift + map$stretch %o% new, new = new)
}

track_levels <- function(schedule, pits) {
  old <- .Call(ffi_online_tracker, schedule, pits$z, pits$upper %||% pits$z, tracked_levels)
  list(old = old, new = stats::qnorm(tracked_levels))
}

linear_map_form <- function(form, knots, at) {
  map <- list(kind = "linear", new = knots$new)
  mark_online(map_form(form, map, list(old = slice(knots$old, at))))
}

# For format(), and for the diagnostics to find the forecaster's own levels in the first part.
mark_online <- function(form) {
  form$spec$online <- TRUE
  form
}

# A count stands for the interval that rounds to it, and a value on a bound for all beyond it.
follow_regression <- function(schedule, y, features) {
  y <- clamp(y, features$lower, features$upper)
  lower <- replace(y - features$counts / 2, which(y == features$lower), -Inf)
  upper <- replace(y + features$counts / 2, which(y == features$upper), Inf)
  .Call(
    ffi_online_regression, schedule, features$centre, features$spread, lower, upper, shape_knots
  )
}

regression_form <- function(regression, at) {
  parameters <- list(
    mean = clamp(regression$location[at], -max_value, max_value),
    sd = clamp(regression$scale[at], 1 / max_value, max_value)
  )
  mark_online(map_form(
    new_form("family", parameters, list(family = "norm")),
    list(kind = "linear", old = shape_knots), list(new = slice(regression$shape, at))
  ))
}

# The regression's weight in each row, learnt from the rows that `count`.
regression_weights <- function(schedule, y, features, mapped, regression, count, levels) {
  z <- stats::qnorm(levels)
  own <- predictive_from_form(regression_form(regression, seq_along(y)), FALSE)
  half <- features$counts / 2
  weights <- .Call(
    ffi_online_blend, schedule, quantile_matrix(update_forms(mapped, spread_counts), z),
    quantile_matrix(own, z), levels, y - half, y + half, features$lower - half,
    features$upper + half, regression$unit * count
  )
  # The forecast keeps a sliver of weight, and with it its support.
  clamp((weights[, 2L] - least_regression_weight) / (1 - least_regression_weight), 0, 1 - 1e-6)
}

# A forecast that can have atoms is censored after blending, so that the regression can put
# probability on a bound even where the forecast has none. Any other keeps its density.
blend_regression <- function(form, regression, weights) {
  limits <- form_limits(form)
  blend <- function(...) mark_online(new_blend_form(list(...), cbind(1 - weights, weights)))
  if (!form_traits(form)[["atoms"]]) return(blend(form, within_limits(regression, limits, FALSE)))
  within_limits(blend(spread_counts(form), regression), limits, limits$counts)
}

point_rows <- function(x) {
  points <- logical(length(x))
  for (piece in forecast_pieces(x)) points[piece$at] <- are_points(list(x = x[piece$at[[1L]]]))
  points
}

# The forecasts `fn(form, at)`, where `form` holds just the forecasts at the places `at` in `x`, and
# they all have the same value of `ways`.
rebuild_rows <- function(x, fn, ways = integer(length(x))) {
  pieces <- unlist(recursive = FALSE, lapply(forecast_pieces(x), function(piece) {
    lapply(unname(split(seq_along(piece$at), ways[piece$at])), function(alike) {
      at <- piece$at[alike]
      list(form = fn(slice_form(piece$form, piece$rows[alike]), at), at = at)
    })
  }))
  compact_forecasts(lapply(pieces, `[[`, "form"), order(unlist(lapply(pieces, `[[`, "at"))))
}
