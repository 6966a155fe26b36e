# "auto" for distributions. An incumbent (the raw forecast; for a group, the pooled fit) stays
# unless a challenger beats it clearly in cross-validation. Maps challenge on the log score. EMOS
# and IDR, blended with a map, challenge on the pinball loss; so do maps where the forecast's
# density is only the package's guess.

min_auto_rows <- 20

# In total log likelihood. It holds the harm to correct forecasts near 0.2 / n.
head_start <- 2

# The standard errors by which a gain in pinball loss must exceed 0.
clear_gain <- 2

# The most rows that each comparison uses. The winner is then fitted to all.
map_contest_rows <- 200000L
quantile_contest_rows <- 10000L

auto_candidates <- c("affine", "spline", "emos", "idr")

fit_auto_distribution <- function(data, folds = 5, candidates = auto_candidates) {
  candidates <- check_choices(candidates, c("none", auto_candidates), "candidates")
  if (total_weight(data) < min_auto_rows) return(list(used = "none", too_few = TRUE))
  model <- challenge(with_scores(data), list(used = "none"), "none", folds, candidates)
  c(model, list(rows = total_weight(data)))
}

# NULL keeps the pooled fit. The contest is held only for a large group, or one that it seems to
# fail, which saves time and gives chance fewer tries.
fit_auto_distribution_group <- function(data, pooled, folds = 5, candidates = auto_candidates) {
  n <- total_weight(data)
  if (n < min_auto_rows) return(NULL)
  if (n < max(300, pooled$rows / 100) && !seems_miscalibrated(data, pooled)) return(NULL)
  model <- challenge(with_scores(data), pooled, "pooled", folds, candidates)
  if (!identical(model$used, "pooled")) model
}

# Neyman's smooth test, on the PITs' first two Legendre polynomials, at the 2% level.
seems_miscalibrated <- function(data, model) {
  data <- with_scores(data)
  pits <- if (!is_map_model(model)) {
    forecast_pits(apply_distribution_model(model, data$x), data$y)
  } else if (is.null(model[["map"]])) {
    data
  } else {
    map_pits(model$map, data$z, data$upper)
  }
  a <- 2 * stats::pnorm(pits$z) - 1
  b <- 2 * stats::pnorm(pits$upper %||% pits$z) - 1
  first <- weighted_mean((a + b) / 2, data$weights)
  second <- weighted_mean((a^2 + a * b + b^2 - 1) / 2, data$weights)
  total_weight(data) * (3 * first^2 + 5 * second^2) > stats::qchisq(0.98, 2)
}

fit_candidate <- function(name, data) {
  switch(name,
    none = list(),
    affine = fit_affine_map(data),
    spline = fit_spline_map(data),
    emos = fit_emos(data),
    idr = fit_idr(data, thresholds = 250)
  )
}

# NULL if the candidate cannot be fitted to these rows.
try_candidate <- function(name, data) {
  tryCatch(fit_candidate(name, data), recalibrate_error = function(error) NULL)
}

challenge <- function(data, incumbent, title, folds, candidates) {
  maps <- c("none", if (!are_points(data)) intersect(c("affine", "spline"), candidates))
  logs <- contest_maps(data, incumbent, title, maps, folds)
  if (is.null(logs)) return(list(used = title, too_few = TRUE))
  weights <- stats::setNames(1, title)
  sampled <- has_forecasts(data) && any(has_trait(data$x, "sampled"))
  if (logs$wins && !sampled) weights <- stats::setNames(1, logs$best)
  regressions <- if (has_forecasts(data)) intersect(c("emos", if (sampled) "idr"), candidates)
  quantiles <- NULL
  if (length(regressions) || sampled) {
    entrants <- unique(c(title, "none", logs$best, regressions))
    quantiles <- contest_quantiles(data, incumbent, entrants, folds)
    weights <- judge_quantiles(quantiles, names(weights), logs$best)
  }
  model <- if (identical(names(weights), "pooled")) {
    list(used = "pooled")
  } else {
    finish_blend(fit_winners(weights, data), data, folds, candidates)
  }
  c(model, list(candidates = candidate_table(logs, quantiles, weights)))
}

fit_winners <- function(weights, data) {
  announce_stage(data, "Fitting the best candidates to")
  if (any(names(weights) %in% c("emos", "idr"))) data <- with_features(data)
  parts <- lapply(names(weights), function(name) {
    part <- fit_candidate(name, if (name == "idr") thin_rows(data, map_contest_rows) else data)
    part[names(part) %in% c("map", "emos", "idr")]
  })
  model <- c(do.call(c, parts), list(used = names(weights)))
  if (is_map_model(model)) return(model)
  names(weights)[!names(weights) %in% c("emos", "idr")] <- "map"
  c(model, list(weights = weights))
}

# EMOS's errors are symmetric, and the outcomes' may not be. A map `then` mends that if it clearly
# helps. IDR follows any shape itself, and its PITs on its own rows would mislead.
finish_blend <- function(model, data, folds, candidates) {
  if (is_map_model(model) || !is.null(model$idr) || !"spline" %in% candidates) return(model)
  sample <- thin_rows(data, 2L * quantile_contest_rows)
  blended <- with_predictions(sample, apply_distribution_model(model, sample$x))
  blended$folds <- sample$folds
  contest <- contest_maps(blended, list(), "none", c("none", "spline"), folds)
  if (isTRUE(contest$wins)) model$then <- fit_spline_map(blended)$map
  model
}

candidate_table <- function(logs, quantiles, weights) {
  names <- unique(c(names(logs$scores), names(quantiles$scores)))
  pinball <- quantiles$scores %||% c(none = NA_real_)
  list2DF(list(
    method = names, log_score_change = unname(logs$scores[names]),
    pinball_ratio = unname(pinball[names] / pinball[["none"]]),
    weight = unname(replace(weights[names], !names %in% names(weights), 0))
  ))
}

describe_auto_distribution <- function(model) {
  if (isTRUE(model$too_few)) return("The forecast was left alone: too few rows to judge a repair.")
  if (identical(model$used, "none")) {
    return("The forecast was left alone: no repair did clearly better.")
  }
  parts <- sub("none", "raw", model$used)
  if (length(parts) > 1L) {
    parts <- toString(sprintf("%.0f%% %s", 100 * model$weights, parts)[order(-model$weights)])
  }
  paste0("Used: ", parts, if (!is.null(model$then)) ", then a spline")
}

auto_distribution_method <- function() {
  method_row(
    fit_auto_distribution, apply_distribution_model, "the repair that cross-validates best",
    describe = describe_auto_distribution, fit_group = fit_auto_distribution_group
  )
}
