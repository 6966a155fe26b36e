# The blend of "auto" for distributions averages its members' quantiles. Beyond select-blend.R's
# fields it may have a `floor`: a lower bound that the outcomes showed; and a map `then`.

# Beyond select-evaluate.R's fields, a candidate for distributions has:
#
#   quantiles(model, test, levels)  its quantiles for rows that hold forecasts and their features
#   form(model, features)  its forecasts, not yet rounded to counts; NULL if it is a map
#   suits(data)            may it be tried on these rows?
#   default                is it tried unless the user names the candidates?
map_candidate <- function(fit, default = TRUE) {
  quantiles <- function(model, test, levels) {
    quantile_matrix(test$x, map_kind(model$map)$inverse(model$map, stats::qnorm(levels)))
  }
  candidate(
    fit, apply_map_model, quantiles = quantiles, suits = Negate(are_points), default = default
  )
}

# A regression would smooth away the steps of a rate, and leave no score to compare by.
can_regress <- function(data) {
  has_forecasts(data) && !has_scaled_counts(data$x)
}

regression_candidate <- function(fit, form, quantiles, default = TRUE, ...) {
  candidate(
    fit, NULL, form = form, suits = can_regress, default = default, ...,
    quantiles = function(model, test, levels) quantiles(model, data_features(test), levels)
  )
}

# The blend as one `map` and the `forms` of its regressions, with their `weights` in that order.
blend_parts <- function(model) {
  members <- model$members
  weights <- model$weights
  if ("pooled" %in% names(members)) {
    own <- names(members) != "pooled"
    weights <- c(weights[own], weights[!own] * members$pooled$weights)
    members <- c(members[own], members$pooled$members)
  }
  baselines <- list(none = list(), t = list(form = plain_spread_form))
  candidates <- c(baselines, method_candidates("distribution"))
  builders <- lapply(unname(member_candidates(list(members = members), candidates)), `[[`, "form")
  is_map <- vapply(builders, is.null, NA)
  list(
    map = average_maps(lapply(members[is_map], `[[`, "map"), weights[is_map]),
    has_map = any(is_map), weights = c(if (any(is_map)) sum(weights[is_map]), weights[!is_map]),
    forms = Map(
      function(build, member) function(features) build(member, features),
      builders[!is_map], members[!is_map]
    )
  )
}

apply_blend <- function(model, x) {
  parts <- blend_parts(model)
  floor <- model[["floor"]]
  if (!length(parts$forms)) {
    return(
      apply_map_model(list(map = model[["then"]]), apply_map_model(parts, bound_below(x, floor)))
    )
  }
  rebuild_forecasts(x, function(form, features) {
    features$lower <- raised_limit(features, floor)
    forms <- c(
      if (parts$has_map) list(spread_counts(map_form(floored_form(form, floor), parts$map))),
      lapply(parts$forms, function(build) build(features))
    )
    # Counts are rounded once, at the end.
    blend <- constrain_form(new_blend_form(forms, parts$weights), -Inf, Inf, features$counts)
    map_form(blend, model[["then"]])
  })
}

is_map_blend <- function(model) {
  !length(blend_parts(model)$forms) && is.null(model[["floor"]])
}

# One spline whose quantiles on the normal scale are the weighted mean of those of smooth `maps`, in
# which NULL stands for no change. So a blend of maps is a map, with a density and a table.
average_maps <- function(maps, weights) {
  if (length(maps) < 2L) return(unlist(unname(maps), recursive = FALSE))
  unchanged <- list(kind = "affine", shift = 0, stretch = 1)
  maps <- lapply(maps, `%||%`, unchanged)
  bends <- unlist(lapply(maps, function(map) map_forward(map, map_kind(map)$breaks(map))))
  bends <- sort(unique(c(-1, 1, bends)))
  # A knot between each two bends, as far as a spline's 64 knots allow.
  z <- stats::approx(bends, n = min(2L * length(bends) - 1L, 63L))$y
  old <- lapply(maps, function(map) map_kind(map)$inverse(map, z))
  slopes <- Map(function(map, old) {
    exp((old - z) * (old + z) / 2 - map_kind(map)$log_ratio(map, old))
  }, maps, old)
  shares <- weights / sum(weights)
  list(
    kind = "spline", knots = weighted_sum(old, shares),
    theta = c(z[[length(z) %/% 2L + 1L]], -log(weighted_sum(slopes, shares)))
  )
}

describe_blend_details <- function(model) {
  c(
    if (!is.null(model[["then"]])) "Then a map of its own",
    if (!is.null(model[["floor"]])) {
      sprintf("Bounded below at %.6g, as the outcomes are", model$floor)
    }
  )
}
