# The local repair of distributions: z' = g((z - shift) / stretch), where the shift and the stretch
# vary with the covariates, and g is the spline map, fitted to out-of-fold residuals.

local_distribution_repair <- function() {
  list(
    try = try_local_distribution, apply = apply_local_distribution, gains = local_pinball_gains,
    stackings = distribution_stackings
  )
}

# The repair is a map, so it stands in for a blend that is mostly maps. But a map cannot give points
# a spread, and is a poor way to move an atom.
distribution_stackings <- function(data, model) {
  if (!has_forecasts(data)) return(FALSE)
  if (!is.null(model[["floor"]]) || are_points(data) || outcomes_pile_up(with_features(data))) {
    return(TRUE)
  }
  parts <- blend_parts(model)
  c(FALSE, if (!parts$has_map || parts$weights[[1L]] <= 0.5) TRUE)
}

feature_columns <- function(features) {
  # Rounding error in a constant is no covariate.
  list("forecast's centre" = features$centre, "forecast's spread" = signif(features$spread, 7L))
}

# As try_local_regression(), for the predictions `base`; `test` also gets the repaired `local` ones.
try_local_distribution <- function(data, base, folds) {
  if (are_points(list(x = base))) return(NULL)
  pits <- censor_pits(if (identical(base, data$x)) data else with_predictions(data, base))
  unit <- logistic_unit(pits)
  hidden <- lapply(list(lower = pits$z, upper = pits$upper %||% pits$z), function(z) {
    (z - unit[["middle"]]) / unit[["scale"]]
  })
  columns <- c(data$covariates, if (has_forecasts(data)) feature_columns(forecast_features(base)))
  data[c("base", "hidden")] <- list(base, do.call(cbind, hidden))
  trial <- try_local_regression(data, hidden, columns, TRUE, folds)
  if (is.null(trial)) return(NULL)
  test <- trial$test
  residuals <- (test$hidden - test$effects[, 1L]) / exp(test$effects[, 2L]) / logistic_sd
  shape <- try_fit(fit_spline_map(list(
    x = residuals[, 1L], z = residuals[, 1L], upper = if (!is.null(pits$upper)) residuals[, 2L],
    weights = test$weights
  )))
  if (is.null(shape)) return(NULL)
  maps <- function(log_scales) {
    stretch <- unit[["scale"]] * logistic_sd * exp(max(log_scales))
    list(unit = unit, shape = shape$map, tails = tail_map(pits$range, shape$map, stretch))
  }
  list(test = test, maps = maps(test$effects[, 2L]), fit = function() {
    local <- trial$fit()
    c(local, maps(local$limits[, 2L]), list(features = has_forecasts(data)))
  })
}

# The middle and scale of the logistic distribution that fits the bulk of the PITs.
logistic_unit <- function(pits) {
  z <- z_midway(pits$z, pits$upper)
  middle <- weighted_quantile(z, pits$weights, 0.5)
  gaps <- abs(z - middle)
  deviation <- weighted_mean(pmin(gaps, weighted_quantile(gaps, pits$weights, 0.95)), pits$weights)
  # The midpoints of wide intervals vary less than what lies in them.
  least <- if (is.null(pits$upper)) 1e-8 else 0.5
  c(middle = middle, scale = max(deviation, least) / (2 * log(2)))
}

# Stretching z makes a heavy tail heavier, until the mean is infinite. This map leaves the `range`
# of the past PITs alone, and steepens beyond it by enough that no repaired tail ends up heavier
# than the forecast's own.
tail_map <- function(range, shape, stretch) {
  steepness <- pmax(log(stretch) - shape$theta[c(2L, length(shape$theta))], 0)
  ramp <- max(diff(range), 1, 1e-6 * abs(range)) / 2
  knots <- range[[1L]] + c(-ramp, 0, 2 * ramp, 3 * ramp)
  list(
    kind = "spline", knots = knots, theta = c(knots[[3L]], steepness[[1L]], 0, 0, steepness[[2L]])
  )
}

# The affine map's parameters, by row.
local_affine <- function(local, effects) {
  scale <- local$unit[["scale"]]
  list(
    shift = local$unit[["middle"]] + scale * effects[, 1L],
    stretch = scale * logistic_sd * exp(effects[, 2L])
  )
}

local_form <- function(local, form, effects) {
  moved <- map_form(
    map_form(form, local$tails), list(kind = "affine"), local_affine(local, effects)
  )
  map_form(moved, local$shape)
}

# Like update_forms(), but every element has a row of its own, and `fn(form, at)` is told which.
update_each_form <- function(x, fn) {
  pieces <- forecast_pieces(x)
  forms <- lapply(pieces, function(piece) fn(slice_form(piece$form, piece$rows), piece$at))
  new_predictive(forms, match(seq_along(x), unlist(lapply(pieces, `[[`, "at"))))
}

# `baseline(x)` gives the predictions without covariates. No row is missing.
apply_local_distribution <- function(local, x, covariates, baseline) {
  if (local$stacked) x <- baseline(x)
  if (!inherits(x, "predictive")) return(apply_local_pits(local, x, covariates))
  columns <- c(covariates, if (local$features) feature_columns(forecast_features(x)))
  effects <- local_effects(local, find_places(local$terms, columns))
  update_each_form(x, function(form, at) {
    own <- local_form(local, form, effects[at, , drop = FALSE])
    if (local$weight == 1) return(own)
    counts <- form_traits(form)[["counts"]]
    if (!local$stacked) form <- forecast_blocks(baseline(predictive_from_form(form, FALSE)))[[1L]]
    blend <- new_blend_form(
      lapply(list(own, form), spread_counts), c(local$weight, 1 - local$weight)
    )
    constrain_form(blend, -Inf, Inf, counts)
  })
}

apply_local_pits <- function(local, x, covariates) {
  if (local$features) {
    abort(
      "`newdata` must be forecasts, not PITs: this fit uses their centre and spread. For a fit ",
      "that maps PITs, give `recalibrate()` the `pit_values()`."
    )
  }
  affine <- local_affine(local, local_effects(local, find_places(local$terms, covariates)))
  maps <- list(local$tails, c(list(kind = "affine"), affine), local$shape)
  pits_from_z(Reduce(function(pits, map) map_pits(map, pits$z, pits$upper), maps, pit_scores(x)))
}

# Each tested row's fall in pinball loss, for each of the `weights` that the local repair may have.
local_pinball_gains <- function(trial, stacked, baseline) {
  test <- comparison_rows(trial$test)
  before <- baseline(test)
  local <- update_each_form(if (stacked) before else test$x, function(form, at) {
    local_form(trial$maps, form, test$effects[at, , drop = FALSE])
  })
  values <- lapply(list(before, local, test$x), level_quantiles)
  # A blend of quantiles is no map of PITs.
  weights <- if (has_forecasts(trial$test)) c(1, 0.5) else 1
  blends <- rbind(c(1, 0, 0), c(0, 0, 1), cbind(1 - weights, weights, 0))
  losses <- blend_losses(list(values = values, test = test), blends)
  means <- crossprod(row_weights(test), losses)
  list(
    test = test, weights = weights, gains = losses[, 1L] - losses[, -(1:2), drop = FALSE],
    score = list(pinball_ratio = means[[3L]] / means[[2L]]),
    validate = function(weight) {
      validate_quantiles(values[[3L]], weighted_sum(values[1:2], c(1 - weight, weight)), test)
    }
  )
}
