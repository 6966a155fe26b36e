# The two cross-validations behind "auto" for distributions.

# `score(name, train, test)` gives a matrix with a row for each test row, or NULL if it cannot. The
# result has those matrices in `values`, less any entrant that failed, and the rows in `test`.
run_contest <- function(data, entrants, folds, score) {
  results <- cross_validate(data, folds, function(train, test) {
    values <- lapply(stats::setNames(nm = entrants), score, train, test)
    list(values = values, row = test$row, weights = row_weights(test))
  })
  if (!length(results)) return(NULL)
  values <- lapply(stats::setNames(nm = entrants), function(name) {
    folds <- lapply(results, function(result) result$values[[name]])
    if (all(lengths(folds) > 0L)) do.call(rbind, folds)
  })
  test <- take_rows(data[names(data) != "x"], unlist(lapply(results, `[[`, "row")))
  test$weights <- unlist(lapply(results, `[[`, "weights"))
  list(values = Filter(function(value) length(value) && all(is.finite(value)), values), test = test)
}

# The mean of `gains` and its standard error. Folds that the user chose are taken to be clusters,
# where that is the more cautious; `inflation` is the variance that this adds, as a ratio.
mean_gain <- function(gains, test) {
  plain <- standard_error(gains, test$weights)
  clustered <- if (!is.null(test$folds)) {
    # An error estimated from a few folds is itself uncertain, as in Student's t.
    df <- max(length(unique(test$folds)) - 1, 1)
    standard_error(gains, test$weights, test$folds) * stats::qt(0.975, df) / stats::qnorm(0.975)
  }
  error <- max(plain, clustered, 0, na.rm = TRUE)
  list(
    mean = weighted_mean(gains, test$weights), error = error,
    inflation = if (isTRUE(plain > 0)) (error / plain)^2 else 1
  )
}

# `scores` are changes in log score. `best` is the best challenger; `wins` says if it takes over.
contest_maps <- function(data, incumbent, title, maps, folds) {
  # Only the PITs are needed, and they are quicker to slice than forecasts.
  data$x <- data$z
  data <- thin_rows(data, map_contest_rows)
  data[c("z", "upper")] <- censor_pits(data)[c("z", "upper")]
  entrants <- unique(c(if (is_map_model(incumbent)) title, maps))
  contest <- run_contest(data, entrants, folds, function(name, train, test) {
    model <- if (name == "pooled") incumbent else try_candidate(name, train)
    if (is.null(model)) return(NULL)
    map <- model[["map"]]
    cbind(if (is.null(map)) numeric(length(test$z)) else -map_log_gain(map, test$z, test$upper))
  })
  if (is.null(contest)) return(NULL)
  scores <- vapply(contest$values, weighted_mean, 1, contest$test$weights)
  best <- names(which.min(scores[names(scores) != title])) %||% "none"
  if (!length(best)) best <- "none"
  wins <- title %in% names(scores) && {
    gain <- mean_gain(drop(contest$values[[title]] - contest$values[[best]]), contest$test)
    gain$mean * total_weight(data) > head_start * gain$inflation
  }
  list(scores = scores, best = best, wins = wins)
}

# Each entrant's cross-validated quantiles in `values`, `loss(quantiles)` by row, and mean `scores`.
contest_quantiles <- function(data, incumbent, entrants, folds) {
  data <- with_features(thin_rows(data, quantile_contest_rows))
  own <- own_levels(data$x)
  levels <- if (identical(own$source, "quantiles")) {
    thin_breaks(own$levels, 25L)
  } else {
    (1:25 - 0.5) / 25
  }
  # EMOS's link and degrees of freedom are chosen once; its coefficients are cross-validated.
  emos <- if ("emos" %in% entrants) try_candidate("emos", data)$emos
  contest <- run_contest(data, entrants, folds, function(name, train, test) {
    if (name == "emos") {
      return(
        if (!is.null(emos)) emos_quantiles(refit_emos(emos, train), data_features(test), levels)
      )
    }
    model <- if (name == "pooled") incumbent else try_candidate(name, train)
    if (name == "idr") return(idr_quantiles(model$idr, data_features(test), levels))
    if (!is.null(model)) {
      quantile_matrix(apply_distribution_model(model, test$x), stats::qnorm(levels))
    }
  })
  if (is.null(contest$values$none)) return(NULL)
  test <- contest$test
  # Dividing by the spread keeps the rows with the largest units from deciding alone.
  scale <- test$spread + 0.1 * typical_size(test$spread, test$weights)
  if (!all(scale > 0)) scale <- max(mean_deviation(test$y, test$weights), 1 / max_value)
  contest$loss <- function(quantiles) {
    quantiles[test$counts, ] <- ceiling(quantiles[test$counts, ] - 0.5)
    pmin(pinball_loss(quantiles, test$y, levels) / scale, 1e100)
  }
  contest$scores <- vapply(
    contest$values, function(q) weighted_mean(contest$loss(q), test$weights), 1
  )
  on_bound <- test$y == min(test$y) & !test$counts & (!is.null(emos$floor) | test$y == test$lowest)
  contest$has_atom <- weighted_mean(on_bound, test$weights) >= 0.05
  contest$keep_density <- !any(has_trait(data$x, "atoms"))
  contest
}

# The weights of the winners, by name: the `holder` alone unless the `map` or a blend beats it.
judge_quantiles <- function(contest, holder, map) {
  alone <- function(name) stats::setNames(1, name)
  if (!holder %in% names(contest$values)) return(alone(holder))
  if (map %in% names(contest$values) && beats(contest, alone(map), holder)) holder <- map
  Find(function(blend) beats(contest, blend, holder), propose_blends(contest, holder, map)) %||%
    alone(holder)
}

beats <- function(contest, weights, holder) {
  quantiles <- mean_quantiles(contest$values[names(weights)], weights)
  gain <- mean_gain(contest$loss(contest$values[[holder]]) - contest$loss(quantiles), contest$test)
  gain$mean > clear_gain * gain$error
}

# The best blend, and then half of the step to it, for which an uncertain gain may still be clear.
propose_blends <- function(contest, holder, map) {
  maps <- contest$scores[intersect(c(map, "none"), names(contest$scores))]
  base <- if (contest$keep_density && holder != "pooled") holder else names(which.min(maps))
  weights <- best_blend(contest, c(base, intersect(c("emos", "idr"), names(contest$values))))
  if (all(names(weights) == base)) return(list())
  if (holder != base || contest$has_atom) return(list(weights))
  list(weights, c(tapply(c(weights, 1) / 2, c(names(weights), base), sum)))
}

# The best weights, in tenths, for the quantiles of `parts`, the first of which is a map.
best_blend <- function(contest, parts) {
  test <- contest$test
  grid <- as.matrix(expand.grid(stats::setNames(rep(list(0:10), length(parts)), parts)))
  grid <- grid[rowSums(grid) == 10L, , drop = FALSE] / 10
  # IDR alone has no tails to speak of.
  if ("idr" %in% parts) grid <- grid[grid[, "idr"] < 1, , drop = FALSE]
  # EMOS puts an atom on a bound, which a share of a continuous forecast smooths away.
  if (contest$keep_density && !contest$has_atom && any(is.finite(c(test$lowest, test$highest)))) {
    grid <- grid[grid[, 1L] > 0, , drop = FALSE]
  }
  loss <- apply(grid, 1L, function(weights) {
    weighted_mean(contest$loss(weighted_sum(contest$values[parts], weights)), test$weights)
  })
  if (contest$has_atom) {
    lowest <- min(test$y)
    tied <- weighted_mean(test$y == lowest, test$weights)
    # The pinball loss cannot tell a dry day from a drizzle, so the atom is held to its frequency.
    misses <- apply(grid, 1L, function(weights) {
      on_bound <- Reduce(`&`, lapply(contest$values[parts[weights > 0]], `==`, lowest))
      abs(weighted_mean(rowMeans(on_bound), test$weights) - tied)
    })
    loss[misses > min(misses) + 0.02] <- Inf
  }
  weights <- stats::setNames(grid[which.min(loss), ], parts)
  weights[weights > 0]
}
