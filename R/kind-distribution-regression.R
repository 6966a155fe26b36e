# EMOS as "auto" uses it. Beyond the named method, it may have a smooth centre (`waves`) and a
# spline map for the `shape` of its errors, and it allows for having been estimated.

# The centre's cosine terms. The prior sd of the j-th is `size` / j^2, as for a cubic smoothing
# spline in its eigenbasis (Demmler and Reinsch 1975).
emos_waves <- 12L

# The log Bayes factor, or log gain out of sample, at which a refinement is kept.
clear_nats <- 2

fit_flexible_emos <- function(data) {
  data <- emos_rows(data)
  sample <- emos_sample(data)
  # A lone far centre cannot vouch for a curve, so that ends at the fifth centre from each end, as
  # the outer knots of Harrell (2015, section 2.4.6) do.
  trim <- min(4.5 / total_weight(sample), 0.01)
  # Without the bonus, a bent link would be chosen merely to mimic skewed errors.
  emos <- choose_emos(sample, outcome_floor(data), trim, function(emos) shape_gain(emos, sample))
  emos <- with_waves(emos, sample)
  # On a bent link a slope above 1 is a power, which must not be carried beyond the centres seen.
  if (emos$link$bent) emos$steepest <- 1
  model <- list(emos = emos, shape = if (shape_gain(emos, sample) > 0) list())
  refit_flexible_emos(model, data)
}

# The link, the degrees of freedom and the refinements are chosen once; all coefficients are fitted
# again.
refit_flexible_emos <- function(model, data) {
  emos <- model$emos
  fit <- emos_fitter(emos, data)(emos$theta, emos$df)
  emos$theta <- fit$theta
  pits <- emos_pits(emos, thin_rows(data, max_auto_rows))
  counts <- effective_terms(fit$hessian, emos_prior(emos, data)$precision)
  scales <- sum(counts[4:6])
  locations <- sum(counts) - scales + level_design_effect(pits) - 1
  shape <- if (!is.null(model[["shape"]])) try_fit(fit_error_shape(pits))
  c(
    list(emos = emos, allowance = t_allowance(total_weight(data), locations, scales, emos$df)),
    if (!is.null(shape)) list(shape = shape)
  )
}

# Each coefficient's effective degrees of freedom, from a penalised likelihood's Hessian.
effective_terms <- function(hessian, precision) {
  if (!all(is.finite(hessian))) return(rep(1, ncol(hessian)))
  held <- -diag(descent_step(precision, hessian), names = FALSE)
  clamp(replace(1 - held, is.na(held), 1), 0, 1)
}

# A plug-in forecast is too narrow. This is the textbook prediction interval of a linear model with
# that many coefficients of location, widened further for those of the log scale.
t_allowance <- function(n, locations, scales, df) {
  list(
    stretch = sqrt((n + locations) / max(n - locations - scales + 1, n / 4)),
    df = max(1 / (1 / df + scales / max(n - locations, n / 4)), 2.5)
  )
}

# The model that is delivered.
allowed_emos <- function(model) {
  emos <- model$emos
  allowance <- model[["allowance"]]
  if (is.null(allowance)) return(emos)
  emos$theta[[4L]] <- emos$theta[[4L]] + log(allowance$stretch)
  replace(emos, "df", allowance$df)
}

# The rows, with the outcomes' normal scores under `emos`.
emos_pits <- function(emos, data) {
  ends <- emos_outcomes(emos, data)
  student <- emos_predictors(emos, data_features(data))
  score <- function(y) {
    e <- (y - student$location) / exp(student$log_scale)
    -sign(e) * stats::qnorm(stats::pt(-abs(e), emos$df, log.p = TRUE), log.p = TRUE)
  }
  data$z <- score(ends$lower)
  data$upper <- if (!identical(ends$lower, ends$upper)) pmax(score(ends$upper), data$z)
  data
}

# `emos` with the cosine terms whose prior has the most evidence, by Laplace's approximation; or as
# it is, if they gain little.
with_waves <- function(emos, data) {
  if (diff(emos$range) < 1e-6 * emos$width) return(emos)
  fit_with <- function(emos) {
    fit <- emos_fitter(emos, data)(emos$theta, emos$df)
    if (!is_finite_state(fit)) return(list(evidence = -Inf))
    occam <- determinant(fit$hessian)$modulus - sum(log(diag(emos_prior(emos, data)$precision)))
    list(emos = replace(emos, "theta", list(fit$theta)), evidence = -fit$value - occam[[1L]] / 2)
  }
  plain <- fit_with(emos)
  best <- list(evidence = -Inf)
  wavy <- replace(emos, "theta", list(c(emos$theta, numeric(emos_waves))))
  for (size in exp(emos$theta[[4L]]) * 3^(0:4)) {
    wavy$waves <- list(size = size, outer_slope = emos$theta[[2L]])
    fit <- fit_with(wavy)
    if (!isTRUE(fit$evidence > best$evidence)) break
    best <- fit
    wavy <- fit$emos
  }
  gain <- best$evidence - plain$evidence
  if (!isTRUE(gain > clear_nats)) return(emos)
  if (gain < clear_nats * level_design_effect(emos_pits(best$emos, data))) return(emos)
  utils::modifyList(best$emos, likeliest_df(best$emos, data)[c("theta", "df")])
}

# Akaike's estimate of a spline's log gain out of sample, as far as it is clear.
shape_gain <- function(emos, data) {
  pits <- emos_pits(emos, data)
  spline <- try_fit(fit_spline_map(pits))
  if (is.null(spline)) return(0)
  pits <- censor_pits(pits)
  gain <- sum((pits$weights %||% 1) * map_log_gain(spline$map, pits$z, pits$upper))
  max(gain - spline$df - clear_nats, 0, na.rm = TRUE)
}

# The regression has allowed for two of the spline's coefficients. Beyond the errors that were seen,
# the tails are no heavier than the t's own, so the mean stays finite.
fit_error_shape <- function(pits) {
  spline <- fit_spline_map(pits)
  map <- stretch_map(spline$map, 1 + (spline$df - 2) / total_weight(pits))
  slopes <- map$theta[-1L]
  ends <- pmax(slopes[c(1L, length(slopes))], 0)
  map$knots <- c(map$knots[[1L]] - 0.5, map$knots, max(map$knots) + 0.5)
  replace(map, "theta", list(c(map$theta[[1L]], ends[[1L]], slopes, ends[[2L]])))
}

flexible_emos_candidate <- function() {
  regression_candidate(
    fit_flexible_emos, refit = refit_flexible_emos,
    form = function(model, features) {
      form <- map_form(emos_forecast(allowed_emos(model), features), model[["shape"]])
      within_limits(form, features, FALSE, model$emos$floor)
    },
    quantiles = function(model, features, levels) {
      z <- stats::qnorm(levels)
      shape <- model[["shape"]]
      if (!is.null(shape)) z <- map_kind(shape)$inverse(shape, z)
      emos_quantiles(allowed_emos(model), features, stats::pnorm(z))
    }
  )
}
