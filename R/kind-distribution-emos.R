# Ensemble model output statistics (Gneiting, Raftery, Westveld and Goldman 2005): a Student t
# regression of the outcome on the forecast's centre and spread. See ?distribution-methods.

min_emos_rows <- 20

emos_dfs <- c(100, 20, 10, 6, 4, 3)

# The link and the degrees of freedom are chosen on at most this many rows.
emos_choice_rows <- 20000L

fit_emos <- function(data) {
  data <- emos_rows(data)
  sample <- emos_sample(data)
  emos <- choose_emos(sample, outcome_floor(data))
  if (length(sample$y) < length(data$y)) {
    emos$theta <- emos_fitter(emos, data)(emos$theta, emos$df)$theta
  }
  list(emos = emos)
}

emos_rows <- function(data) {
  data <- without_far_forecasts(with_features(data))
  if (min(data$y) == max(data$y)) abort("`y` has only one value, so \"emos\" has nothing to fit.")
  data
}

emos_sample <- function(data) {
  if (length(data$y) <= emos_choice_rows) return(data)
  # Sorting first makes the sample, and so the fit, the same in any row order.
  sorted <- list(x = order(data$centre, data$y, data$spread), weights = NULL)
  sorted$weights <- data$weights[sorted$x]
  sorted <- thin_rows(sorted, emos_choice_rows)
  sample <- take_rows(data, sorted$x)
  sample$weights <- sorted$weights
  sample
}

# The straight link, and for outcomes with a floor or a long right tail three that bend like a log.
emos_links <- function(data, floor) {
  quantiles <- weighted_quantile(data$centre, data$weights, c(0.01, 0.5, 0.99))
  straight <- list(
    origin = quantiles[[2L]], unit = mean_deviation(data$y, data$weights), bent = FALSE
  )
  straight$unit <- max(straight$unit, 1 / max_value)
  origin <- floor %||% min(data$lowest)
  if (origin == -Inf && diff(quantiles)[[2L]] > 5 * diff(quantiles)[[1L]]) {
    origin <- min(data$y, data$centre)
  }
  size <- if (origin > -Inf) typical_size(data$y - origin, data$weights) else 0
  units <- if (size > 1e-290) size * c(1, 0.2, 0.02)
  c(list(straight), lapply(units, function(unit) list(origin = origin, unit = unit, bent = TRUE)))
}

link_value <- function(link, y) {
  x <- (y - link$origin) / link$unit
  if (max(abs(unlist(scan_numbers(x)))) > 1e100) {
    x <- replace(clamp(x, -1e100, 1e100), is.infinite(y), y[is.infinite(y)])
  }
  if (link$bent) asinh(x) else x
}

link_slope <- function(link, y) {
  1 / (link$unit * if (link$bent) cosh(link_value(link, y)) else rep(1, length(y)))
}

# The constants that standardise the covariates. The model is straight beyond its `range`, which
# leaves out this share of the centres at each end.
emos_frame <- function(link, data, floor, trim) {
  centre <- link_value(link, data$centre)
  ends <- weighted_quantile(centre, data$weights, c(trim, 1 - trim))
  width <- mean_deviation(centre, data$weights) * sqrt(pi / 2)
  outcome_width <- mean_deviation(link_value(link, data$y), data$weights)
  if (width < 1e-9 * outcome_width) width <- outcome_width
  list(
    link = link, floor = floor, middle = weighted_mean(centre, data$weights),
    width = max(width, 1e-100), range = if (trim > 0) ends else range(centre),
    spread = typical_size(pmin(data$spread * link_slope(link, data$centre), 1e100), data$weights)
  )
}

# The columns that src/emos.h describes.
emos_terms <- function(emos, features) {
  centre <- link_value(emos$link, features$centre)
  u <- (clamp(centre, emos$range[[1L]], emos$range[[2L]]) - emos$middle) / emos$width
  spread <- features$spread * link_slope(emos$link, features$centre) / emos$spread
  log_spread <- if (emos$spread > 0) log(pmin(spread, 1e100) + 0.1) else numeric(length(u))
  waves <- if (!is.null(emos[["waves"]])) {
    ends <- asinh((emos$range - emos$middle) / emos$width)
    cos(((asinh(u) - ends[[1L]]) / diff(ends)) %o% (pi * seq_len(length(emos$theta) - 6L)))
  }
  straight <- (centre - emos$middle) / emos$width
  cbind(straight, sqrt(1 + u^2) - 1, log_spread, asinh(u), waves, deparse.level = 0L)
}

# The outcomes on the model's scale: intervals for counts, and open-ended at a bound.
emos_outcomes <- function(emos, data) {
  ends <- list(lower = data$y - data$counts / 2, upper = data$y + data$counts / 2)
  lowest <- pmax(data$lowest, emos$floor %||% -Inf)
  low <- data$y <= lowest
  high <- data$y >= data$highest
  ends$upper[low] <- (lowest + data$counts / 2)[low]
  ends$lower[high] <- (data$highest - data$counts / 2)[high]
  ends$lower[low] <- -Inf
  ends$upper[high] <- Inf
  lapply(ends, function(y) (link_value(emos$link, y) - emos$middle) / emos$width)
}

# A light ridge, towards trusting the forecast's own centre and spread.
emos_prior <- function(emos, data) {
  standardise <- function(y) (link_value(emos$link, y) - emos$middle) / emos$width
  observed <- standardise(data$y)
  width <- max(mean_deviation(observed, data$weights), 1)
  residuals <- observed - standardise(data$centre)
  shift <- weighted_quantile(residuals, data$weights, 0.5)
  scale <- max(weighted_mean(abs(residuals - shift), data$weights), 1e-8)
  waves <- if (!is.null(emos[["waves"]])) seq_len(emos_waves)^4 / emos$waves$size^2
  list(
    mean = c(shift, 1, 0, log(scale), 1, 0, 0 * waves),
    precision = diag(c(c(0.01, 1, 4) / width^2, 0.04, 2, 4, waves))
  )
}

# Returns a function that fits the coefficients, from a start and for given degrees of freedom.
emos_fitter <- function(emos, data) {
  prior <- emos_prior(emos, data)
  # Chunks keep the temporary vectors small.
  parts <- lapply(chunks(seq_along(data$y), 4), function(rows) {
    part <- take_rows(data[names(data) %in% c(feature_fields, "y", "weights")], rows)
    ends <- emos_outcomes(emos, part)
    if (identical(ends$lower, ends$upper)) ends$upper <- ends$lower
    c(ends, list(terms = emos_terms(emos, part), weights = part$weights))
  })
  function(theta, df) {
    newton(theta %||% replace(prior$mean, 5L, 0.5), function(theta) {
      states <- lapply(parts, function(part) {
        .Call(ffi_emos_loss, theta, df, part$terms, part$lower, part$upper, part$weights)
      })
      state <- Reduce(function(sum, state) Map(`+`, sum, state), states)
      penalise(state, theta - prior$mean, prior$precision)
    }, tolerance = 1e-8)
  }
}

likeliest_df <- function(emos, data) {
  fit_at <- emos_fitter(emos, data)
  best <- NULL
  for (df in emos_dfs) {
    fit <- fit_at((best %||% emos)[["theta"]], df)
    if (!is.null(best) && !isTRUE(fit$value < best$value)) break
    best <- list(theta = fit$theta, df = df, value = fit$value)
  }
  best
}

# The likeliest model on one link, with its `loss` on the outcome's own scale.
fit_emos_link <- function(link, data, floor, trim) {
  emos <- emos_frame(link, data, floor, trim)
  best <- likeliest_df(emos, data)
  outcomes <- emos_outcomes(emos, data)
  exact <- outcomes$lower == outcomes$upper
  jacobian <- sum((row_weights(data) * log(link_slope(link, data$y) / emos$width))[exact])
  c(emos, list(theta = best$theta, df = best$df, loss = best$value - jacobian))
}

# By likelihood, but only among models whose quantiles are good: a link can fit the bulk of the
# outcomes well, and still have a wild upper tail. `bonus(emos)` adds to a log likelihood.
choose_emos <- function(data, floor, trim = 0, bonus = function(emos) 0) {
  fits <- lapply(emos_links(data, floor), fit_emos_link, data, floor, trim)
  levels <- c(0.01, 1:9 / 10, 0.99)
  pinball <- vapply(fits, function(emos) {
    weighted_mean(
      pinball_loss(emos_quantiles(emos, data_features(data), levels), data$y, levels), data$weights
    )
  }, 1)
  loss <- vapply(fits, function(emos) emos$loss + 2 * emos$link$bent, 1)
  usable <- is.finite(pinball) & is.finite(loss)
  if (!any(usable)) {
    abort("Method \"emos\" found no finite fit. Check `x` and `y` for extreme values.")
  }
  sound <- which(usable & pinball <= 1.05 * min(pinball[usable]))
  if (length(sound) > 1L) loss[sound] <- loss[sound] - vapply(fits[sound], bonus, 1)
  emos <- fits[[sound[[which.min(loss[sound])]]]]
  emos[names(emos) != "loss"]
}

# The t's `location` and `log_scale`, for standardised outcomes on the link's scale.
emos_predictors <- function(emos, features) {
  terms <- emos_terms(emos, features)
  theta <- emos$theta
  location <- drop(theta[[1L]] + terms[, -(3:4), drop = FALSE] %*% theta[-c(1L, 4:6)])
  # The waves can mimic a straight line, so only a fit without them tells the slope beyond them.
  outer_slope <- min(emos[["waves"]]$outer_slope %||% theta[[2L]], emos[["steepest"]])
  if (outer_slope != theta[[2L]]) {
    ends <- (emos$range - emos$middle) / emos$width
    beyond <- terms[, 1L] - clamp(terms[, 1L], ends[[1L]], ends[[2L]])
    location <- location + (outer_slope - theta[[2L]]) * beyond
  }
  list(
    location = location, log_scale = drop(theta[[4L]] + terms[, 3:4, drop = FALSE] %*% theta[5:6])
  )
}

emos_forecast <- function(emos, features) {
  predictors <- emos_predictors(emos, features)
  location <- emos$middle + emos$width * predictors$location
  scale <- exp(clamp(log(emos$width) + predictors$log_scale, -30, 230))
  link <- emos$link
  if (!link$bent) {
    location <- clamp(link$origin + link$unit * location, -max_value, max_value)
    scale <- clamp(link$unit * scale, 1 / max_value, max_value)
  }
  data <- list(df = rep(emos$df, length(scale)), location = location, scale = scale)
  student <- new_form("family", data, list(family = "t"))
  if (link$bent) {
    new_form("linked", spec = link[c("origin", "unit")], parts = list(student))
  } else {
    student
  }
}

# The delivered quantiles, short of rounding, with one qt() for each level.
emos_quantiles <- function(emos, features, levels) {
  form <- emos_forecast(emos, features)
  student <- if (emos$link$bent) form$parts[[1L]] else form
  y <- student$data$location + student$data$scale %o% stats::qt(levels, emos$df)
  if (emos$link$bent) y[] <- unlink_values(form, rep(seq_len(nrow(y)), ncol(y)), as.vector(y))
  clamp(y, pmax(features$lower, emos$floor %||% -Inf), features$upper)
}

emos_method <- function() {
  apply <- function(model, x) {
    rebuild_forecasts(x, function(form, own) {
      within_limits(emos_forecast(model$emos, own), own, own$counts, model$emos$floor)
    })
  }
  method_row(
    fit_emos, apply, "a regression on the forecast's centre and spread",
    coef = function(model) emos_coefficients(model$emos),
    describe = function(model) describe_emos(model$emos), min_rows = min_emos_rows,
    needs = "forecasts", takes = c("points", "impossible outcomes"),
    candidates = list(emos = flexible_emos_candidate())
  )
}

# The fitted coefficients, for covariates on the link's scale; for the straight link, the outcome's.
emos_coefficients <- function(emos) {
  theta <- emos$theta
  unit <- if (emos$link$bent) 1 else emos$link$unit
  middle <- emos$middle * unit + if (emos$link$bent) 0 else emos$link$origin
  width <- emos$width * unit
  c(
    intercept = middle * (1 - theta[[2L]]) + width * theta[[1L]], slope = theta[[2L]],
    bend = width * theta[[3L]], log_scale = log(width) + theta[[4L]], spread_power = theta[[5L]],
    scale_trend = theta[[6L]], df = emos$df
  )
}

describe_emos <- function(emos) {
  link <- emos$link
  c(
    if (link$bent) sprintf("On the scale asinh((y - %.4g) / %.4g)", link$origin, link$unit),
    if (!is.null(emos$floor)) sprintf("Censored at %.6g, where many outcomes tie", emos$floor)
  )
}
