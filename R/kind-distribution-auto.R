# "auto" for distributions. It compares all blends, in tenths, of the cross-validated quantiles of
# the candidates and a baseline: the raw forecast, a plain spread for points, or for a group the
# pooled fit.
#
# Where the likelihood shows that the baseline is miscalibrated, the best blend without it is
# delivered. Pinball loss is too flat near its minimum to decide that: a repair worth z standard
# errors gains only z / 2 of its own. Otherwise the baseline stays, but for a clear gain.

# With fewer rows, a fold is too small for the spline, and the standard error too rough.
min_auto_rows <- 20

# The most rows that are compared on; a gain too small to show there is under 0.1% of the loss. The
# blend's members are then fitted to all rows.
max_auto_rows <- 20000L

# The levels of forecast hubs, which reach as far into the tails as users look.
auto_levels <- c(0.01, 0.025, 1:19 / 20, 0.975, 0.99)

auto_distribution_method <- function() {
  auto_method(
    fit_auto_distribution, apply_blend, leave_distribution, fit_auto_distribution_groups,
    attach = function(model, pooled) {
      if ("pooled" %in% names(model$members)) model$members$pooled <- pooled
      model
    },
    loss = "pinball loss", details = describe_blend_details, takes = "points", is_map = is_map_blend
  )
}

leave_distribution <- function(data, reason) {
  if (!are_points(data)) return(new_blend(list(none = list()), reason = reason))
  data <- with_features(data)
  new_blend(
    list(t = fit_plain_spread(data, shift = TRUE)), floor = shown_floor(data), reason = reason
  )
}

fit_auto_distribution <- function(data, folds = 5, candidates = NULL) {
  named <- !is.null(candidates)
  candidates <- distribution_candidates(candidates)
  unsuited <- names(Filter(function(candidate) !candidate$suits(data), candidates))
  what <- if (!has_forecasts(data)) "PITs" else if (are_points(data)) "points" else "these rows"
  if (named) refuse_candidates(unsuited, what)
  if (total_weight(data) < min_auto_rows) return(leave_distribution(data, too_few_rows))
  baseline <- leave_distribution(data, NULL)
  # Maps alone stay a map.
  if (can_regress(data) && !all(vapply(candidates, is_map_candidate, NA))) {
    data <- with_features(data)
    baseline$floor <- shown_floor(data)
  }
  model <- choose_repair(data, baseline, folds, candidates)
  if (is.null(model)) return(leave_distribution(data, too_few_rows))
  if (named) refuse_candidates(setdiff(names(candidates), model$candidates$method), "these rows")
  if (is_left_alone(model) && !crosses_floor(data, model[["floor"]])) model$floor <- NULL
  model
}

refuse_candidates <- function(names, what) {
  if (!length(names)) return(invisible())
  abort(
    "`candidates` names ", show_values(names), ", which cannot be fitted to ", what, ". ",
    "Name others, or leave `candidates` out."
  )
}

distribution_candidates <- function(names) {
  candidates <- method_candidates("distribution")
  if (is.null(names)) return(Filter(function(candidate) candidate$default, candidates))
  candidates[setdiff(check_choices(names, c("none", names(candidates)), "candidates"), "none")]
}

# `baseline` is a blend of one member. NULL if the rows make only one fold.
choose_repair <- function(data, baseline, folds, candidates) {
  raw <- data$x
  data$row <- seq_along(raw)
  data <- with_floor(with_scores(data), baseline[["floor"]])
  candidates <- Filter(function(candidate) candidate$suits(data), candidates)
  sample <- comparison_rows(data)
  # The baseline reads the centres and spreads that the forecasts had before any floor.
  raw <- if (has_forecasts(data)) raw[sample$row] else sample$x
  standing <- apply_blend(baseline, raw)
  trial <- compare_quantiles(
    sample, stats::setNames(list(standing), names(baseline$members)), candidates, folds
  )
  if (is.null(trial)) return(NULL)
  whole <- length(sample$z) == length(data$z)
  fit_member <- function(name) {
    baseline$members[[name]] %||% (if (whole) trial$models[[name]]) %||%
      candidates[[name]]$fit(if (whole) sample else at_effective_size(data))
  }
  blends <- allowed_blends(trial, sample, candidates)
  losses <- blend_losses(trial, blends)
  faulty <- is_miscalibrated(baseline, standing, sample, trial, folds)
  announce_stage(data, "Fitting the best candidates to")
  best_model <- function(allowed) {
    weights <- blends[best_blend(losses, allowed, faulty & blends[, 1L] == 0, trial$test), ]
    used <- stats::setNames(nm = colnames(blends)[weights > 0])
    new_blend(lapply(used, fit_member), weights[weights > 0], floor = baseline[["floor"]])
  }
  model <- best_model(rep(TRUE, nrow(blends)))
  if (has_wild_tails(model, sample)) {
    maps <- colnames(blends) %in% names(Filter(is_map_candidate, candidates))
    model <- best_model(rowSums(blends[, maps, drop = FALSE]) == 0)
  }
  after <- weighted_sum(trial$values[names(model$members)], model$weights)
  before <- if (identical(standing, raw)) {
    trial$values[[1L]]
  } else {
    level_quantiles(raw)[trial$test$x, ]
  }
  c(model, list(
    candidates = candidate_table(trial, model),
    validation = validate_quantiles(before, after, trial$test)
  ))
}

# The row of the best among the `allowed` blends. One of the `preferred` is taken unless the
# baseline, in the first column of `losses`, is clearly or much better.
best_blend <- function(losses, allowed, preferred, test) {
  gains <- losses[, 1L] - losses
  preferred <- which(allowed & preferred)
  best <- preferred[which.max(crossprod(row_weights(test), gains[, preferred, drop = FALSE]))]
  if (length(best) && clear_gains(-gains[, best, drop = FALSE], test) <= 0) {
    # A few wild quantiles make a large loss, but never a clear one.
    means <- crossprod(row_weights(test), losses[, c(1L, best)])
    if (means[[2L]] <= 1.1 * means[[1L]]) return(best)
  }
  which(allowed)[[which.max(clear_gains(gains[, allowed, drop = FALSE], test))]]
}

# The commonest fault, which few rows can show only if nothing has to be estimated.
half_as_wide_again <- list(kind = "affine", shift = 0, stretch = 1.5)

# Does a map of the baseline's PITs raise the likelihood out of sample, and not only in a few
# clusters, dates or folds? `standing` has the baseline's forecasts. A plain spread is a stopgap.
is_miscalibrated <- function(baseline, standing, data, trial, folds) {
  if (identical(names(baseline$members), "t")) return(TRUE)
  log_gains <- function(map, test) map_log_gain(map, test[["censored"]], test$censored_upper)
  fitted <- trial$log_gains[["spline"]] %||% trial$log_gains[["affine"]]
  if (!is_left_alone(baseline) || is.null(fitted)) {
    data[c("x", "z", "upper")] <- list(standing, NULL, NULL)
    trial <- evaluate_candidates(
      numbered_rows(with_scores(data)), method_candidates("distribution")["affine"], folds,
      function(candidate, model, test) log_gains(model$map, test)
    )
    fitted <- trial$values[["affine"]]
  }
  gains <- cbind(fitted, log_gains(half_as_wide_again, trial$test))
  shown <- drop(crossprod(row_weights(trial$test), gains)) > clear_nats
  if (!is.null(block_folds(data, folds))) shown <- shown & clear_gains(gains, trial$test) > 0
  any(shown, na.rm = TRUE)
}

# Training needs only the PITs and the features, which are quicker to slice than forecasts. So `x`
# becomes the row's number.
numbered_rows <- function(data) {
  data[c("censored", "censored_upper")] <- censor_pits(data)[c("z", "upper")]
  replace(data, "x", list(seq_along(data$z)))
}

level_quantiles <- function(x) {
  clamp(quantile_matrix(x, stats::qnorm(auto_levels)), -max_value, max_value)
}

# From the `test` rows' quantiles at `auto_levels`.
validate_quantiles <- function(before, after, test) {
  ends <- match(c(5, 95), round(100 * auto_levels))
  figures <- vapply(list(before, after), function(quantiles) {
    quantiles[test$counts, ] <- round(quantiles[test$counts, ])
    inside <- quantiles[, ends[[1L]]] <= test$y & test$y <= quantiles[, ends[[2L]]]
    losses <- pinball_loss(quantiles, test$y, auto_levels)
    c(weighted_mean(losses, test$weights), weighted_mean(inside, test$weights))
  }, numeric(2L))
  new_validation(figures[1L, ], figures[2L, ])
}

is_map_candidate <- function(candidate) {
  is.null(candidate[["form"]])
}

# The rows to compare on, with forecasts and features. Bare PITs become standard normal forecasts,
# whose outcome lies anywhere in the PIT's interval.
comparison_rows <- function(data) {
  data <- at_effective_size(thin_rows(data, max_auto_rows))
  if (has_forecasts(data)) return(without_far_forecasts(with_features(data)))
  data <- with_scores(data)
  n <- length(data$z)
  shares <- private_uniform(n, 5L)[rank(data$z, ties.method = "first")]
  data$y <- clamp(z_within(data$z, data$upper %||% data$z, shares), -40, 40)
  data$x <- rep(predictive("norm"), n)
  with_features(data)
}

# The evaluator's result, with the baseline's and each candidate's quantiles in `values`, and in
# `log_gains` what each map adds to the log density.
compare_quantiles <- function(data, baseline, candidates, folds) {
  forecasts <- data$x
  rows <- numbered_rows(data)
  own <- level_quantiles(baseline[[1L]])
  rows$place <- drop(own %*% private_uniform(ncol(own), 6L))
  trial <- evaluate_candidates(rows, candidates, folds, function(candidate, model, test) {
    log_gain <- NA
    if (is_map_candidate(candidate)) {
      test$x <- forecasts[test$x]
      log_gain <- map_log_gain(model$map, test[["censored"]], test$censored_upper)
    }
    cbind(log_gain, candidate$quantiles(model, test, auto_levels), deparse.level = 0L)
  })
  if (is.null(trial)) return(NULL)
  trial$log_gains <- lapply(trial$values, function(values) values[, 1L])
  own <- own[trial$test$x, , drop = FALSE]
  trial$values <- c(
    stats::setNames(list(own), names(baseline)),
    Filter(function(values) all(is.finite(values)), lapply(trial$values, function(x) x[, -1L]))
  )
  trial
}

# A matrix with a row for each blend, and a column for each part. The first of each is the baseline.
allowed_blends <- function(trial, data, candidates) {
  parts <- names(trial$values)
  blends <- as.matrix(expand.grid(stats::setNames(rep(list(10:0), length(parts)), parts)))
  blends <- blends[rowSums(blends) == 10L, , drop = FALSE] / 10
  blends <- blends[order(-blends[, 1L]), , drop = FALSE]
  candidates <- candidates[parts[-1L]]
  regressions <- c(FALSE, !vapply(candidates, is_map_candidate, NA))
  regressed <- rowSums(blends[, regressions, drop = FALSE])
  allowed <- TRUE
  if (any(regressions) && (are_points(data) || outcomes_pile_up(data))) {
    # A share of a point narrows a forecast, and a share of a continuous one smooths away its atom.
    allowed <- allowed & (regressed > 1 - 1e-9 | blends[, 1L] == 1)
  } else if (!any(has_trait(data$x, "atoms")) && any(is.finite(c(data$lowest, data$highest)))) {
    # Regressions alone would put an atom on the end of a continuous forecast's range.
    allowed <- allowed & regressed < 1 - 1e-9
  }
  blends[allowed, , drop = FALSE]
}

# A row for each tested row, and a column for each of `blends`. Dividing by the normal density makes
# each level count alike, and dividing by the spread keeps the largest units from deciding alone.
blend_losses <- function(trial, blends) {
  test <- trial$test
  scale <- test$spread + weighted_mean(test$spread, test$weights)
  if (!all(scale > 0)) scale <- max(mean_deviation(test$y, test$weights), 1 / max_value)
  losses <- .Call(
    ffi_blend_losses, do.call(cbind, unname(trial$values)), t(blends), auto_levels,
    1 / stats::dnorm(stats::qnorm(auto_levels)), test$y, as.integer(test$counts)
  )
  pmin(losses / scale, 1e100)
}

# A map's end slopes are fitted to a few rows, and on a heavy tail they can make the mean infinite
# or absurd while every tested quantile is sound. Beyond its central 99%, a forecast may move its
# mean by 2% of that range, as a log-normal with an sd of 3 does, or twice what the raw one did.
has_wild_tails <- function(model, data) {
  map <- blend_parts(model)$map
  if (is.null(map)) return(FALSE)
  tail_pull <- function(x) {
    quantiles <- quantile_matrix(x, stats::qnorm(stats::ppoints(100L)))
    width <- quantiles[, 100L] - quantiles[, 1L] + mean_deviation(data$y, data$weights) / 10
    abs(mean(x) - rowMeans(quantiles)) / width
  }
  raw <- unique(data$x[c(thin_breaks(order(data$centre), 6L), thin_breaks(order(data$spread), 6L))])
  pull <- tail_pull(apply_map(map, raw))
  wild <- which(is.na(pull) | pull > 0.02)
  limit <- 2 * tail_pull(raw[wild])
  any(is.finite(limit) & !(pull[wild] <= limit) %in% TRUE)
}

candidate_table <- function(trial, model) {
  names <- names(trial$values)
  mean_of <- function(x) weighted_mean(x, trial$test$weights)
  pinball <- apply(blend_losses(trial, diag(length(names))), 2L, mean_of)
  list2DF(list(
    method = names,
    log_score_change = c(
      if (names[[1L]] == "none") 0 else NA, -unname(vapply(trial$log_gains[names[-1L]], mean_of, 1))
    ),
    pinball_ratio = pinball / pinball[[1L]],
    weight = c(model$weights, 0)[match(names, names(model$members), length(model$weights) + 1L)]
  ))
}
