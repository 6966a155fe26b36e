crps_by_row <- function(x, y) over_forecasts(x, form_crps, as.double(y))

# The blend of forecast vectors that have one block each.
blend_of <- function(parts, weights, counts = FALSE) {
  forms <- lapply(parts, function(x) spread_counts(forecast_blocks(x)[[1L]]))
  predictive_from_form(constrain_form(new_blend_form(forms, weights), -Inf, Inf, counts), FALSE)
}

censored_at <- function(x, lower, upper) {
  update_forms(x, function(form) {
    constrain_form(form, rep(lower, length(x)), rep(upper, length(x)), FALSE)
  })
}

# A map that shifts, stretches and skews.
bent <- function(x) {
  apply_map(list(kind = "spline", knots = c(-2, 0, 2), theta = c(-0.3, 0.2, 0, -0.25)), x)
}

# Forecasts of counts near `mean` in every form, with outcomes `y`.
example_counts <- function(mean, n = 2L) {
  centre <- mean * stats::runif(120L, 0.5, 1.5)
  y <- stats::rnbinom(120L, mu = 1.3 * centre, size = 3)
  all <- predictive("nbinom", mu = centre, size = 10)
  rows <- seq_len(n)
  raw <- all[rows]
  emos <- predict(recalibrate(all, y, "emos"), raw)
  idr <- predict(recalibrate(all, y, "idr"), raw)
  steps <- predictive_quantiles(quantile(idr, 1:49 / 50), 1:49 / 50, lower = 0)
  values <- matrix(stats::rnbinom(n * 100L, mu = centre[rows], size = 3), n)
  draws <- predictive_draws(values, lower = 0, discrete = TRUE)
  parts <- list(raw, bent(raw), update_forms(emos, latent_form), steps)
  blend <- blend_of(parts, c(0.2, 0.3, 0.3, 0.2), TRUE)
  list(y = y[rows], x = list(
    raw = raw, poisson = predictive("pois", lambda = centre[rows]), mapped = bent(raw),
    binomial = predictive("binom", size = ceiling(2 * centre[rows]), prob = 0.9),
    inflated = predictive("pois", lambda = cbind(0, centre[rows]), mixing = c(0.3, 0.7)),
    capped = predictive("pois", lambda = centre[rows], upper = ceiling(mean)),
    emos = emos, idr = idr, mapped_idr = bent(idr), draws = draws, mapped_draws = bent(draws),
    weighted = predictive_draws(values, weights = 1:100, lower = 0, discrete = TRUE),
    blend = blend, mapped_blend = bent(blend),
    varying = blend_of(list(draws, parts[[3L]]), cbind(rows, n + 1 - rows) / (n + 1), TRUE)
  ))
}
