# The test of whole curves: a score test of the events less the exposures in three bands of the
# cumulative hazard, and of their trend in the risk score.

test_bands <- 3L

# The components that are tested, in terms of the bands and the trend: the level, the trend, and a
# tilt and a bend along the curves. Faults of level and slope are the commonest, so they count most.
curve_components <- cbind(c(1, 1, 1, 0), c(0, 0, 0, 1), c(-1, 0, 1, 0), c(1, -2, 1, 0))
curve_component_weights <- c(1, 1, 0.85, 0.6)

# `score` is each row's risk score.
test_curves <- function(data, score) {
  cuts <- exposure_cuts(data, even_levels(test_bands))
  rank <- normal_ranks(score, data$weights)
  bands <- band_events(data, cuts)
  test <- component_sums(bands, rank, data)
  # Events where none at all is expected.
  if (!length(test$scales)) return(as.double(!any(data$status)))
  if (!is.null(data$spec$resolution)) test <- doubt_censoring(test, bands, rank, data, cuts)
  score_test(total_weight(data) * test$terms, data, test$covariance)
}

# Matrices `observed` and `expected`, with a column for each band.
band_events <- function(data, cuts) {
  until <- lapply(cuts, events_until, data = data)
  lapply(c(observed = "observed", expected = "expected"), function(field) {
    running <- do.call(cbind, lapply(until, `[[`, field))
    running - cbind(0, running[, -test_bands, drop = FALSE])
  })
}

with_trend <- function(events, rank) {
  cbind(events, rank * rowSums(events))
}

# Each row's `terms` of the components, which `basis` makes uncorrelated and gives the
# standard deviations `scales`. A component that adds nothing, as when all risks tie, is left out.
component_sums <- function(bands, rank, data) {
  residuals <- with_trend(bands$observed - bands$expected, rank)
  covariance <- event_covariance(residuals, function(w) band_covariance(bands, rank, w), data)
  basis <- matrix(0, nrow(covariance), 0L)
  scales <- numeric()
  for (j in seq_along(curve_component_weights)) {
    feature <- curve_components[, j] - basis %*% crossprod(
      basis, covariance %*% curve_components[, j]
    )
    size <- drop(crossprod(feature, covariance %*% feature))
    if (size <= 1e-9 * max(covariance, 1e-100)) next
    basis <- cbind(basis, feature / sqrt(size))
    scales <- c(scales, curve_component_weights[[j]])
  }
  basis <- basis * rep(scales, each = nrow(basis))
  list(
    terms = residuals %*% basis, basis = basis, scales = scales,
    covariance = diag(scales^2, length(scales))
  )
}

# A count of events has the variance of its exposure. An event that is shared between two bands
# varies less than a whole one would, so that much is taken off, but never most of a band's
# variance.
band_covariance <- function(bands, rank, weights) {
  expected <- drop(crossprod(bands$expected, weights))
  shared <- diag(drop(crossprod(bands$observed, weights))) -
    crossprod(bands$observed, weights * bands$observed)
  shared <- shared * min(1, 0.4 * expected / abs(diag(shared)), na.rm = TRUE)
  trend <- drop(crossprod(bands$expected, weights * rank))
  rbind(
    cbind(diag(expected) - shared, trend),
    c(trend, sum(weights * rank^2 * rowSums(bands$expected)))
  )
}

# The covariance of the weighted sums of `residuals` if the forecasts are right, where `counted(w)`
# is that for frequency weights. Sampling weights may depend on the outcome, as in a case-cohort
# study, so what the heavier outcome adds is taken from its own residuals.
event_covariance <- function(residuals, counted, data) {
  weights <- row_weights(data)
  if (!is_sampled(data)) return(counted(weights))
  sums <- rowsum(cbind(weights, weights^2), data$status)
  brought <- sums[, 2L] / sums[, 1L]
  excess <- (brought - min(brought))[match(data$status, sort(unique(data$status)))]
  min(brought) * counted(weights) + crossprod(residuals, weights * excess * residuals)
}

# A censored time that was rounded up may overstate its row's exposure: by half a step on average,
# and by more where the hazard rises or the rows leave quickly.
censoring_lag <- 0.75

# `data` as if each row that was censored before its curve ends had left at the start of its step.
censored_earlier <- function(data) {
  step <- data$spec$resolution
  rounded <- !data$status & data$y < data$last
  before <- pmin(
    since_entry(over_forecasts(data$x, form_hazard, pmax(data$y - step, 0)), data), data$low
  )
  data$low[rounded] <- data$high[rounded] <- before[rounded]
  data
}

# Rounded outcomes cannot show whether a censored row was seen to the end of its step, as at a
# visit, or left during it. The test takes whichever share of the lag suits the forecast best. If
# that lies within its limits, the direction that it moves the sums in is no longer tested.
doubt_censoring <- function(test, bands, rank, data, cuts) {
  doubtful <- censoring_lag * (bands$expected - band_events(censored_earlier(data), cuts)$expected)
  direction <- function(test) {
    drop(crossprod(row_weights(data), with_trend(doubtful, rank)) %*% test$basis)
  }
  moved <- direction(test)
  share <- -sum(drop(crossprod(row_weights(data), test$terms)) * moved) / sum(moved^2)
  if (!isTRUE(share > 0)) return(test)
  bands$expected <- bands$expected - min(share, 1) * doubtful
  test <- component_sums(bands, rank, data)
  if (share >= 1) return(test)
  moved <- direction(test)
  across <- diag(length(moved)) - tcrossprod(moved) / sum(moved^2)
  list(terms = test$terms %*% across, covariance = across %*% test$covariance %*% across)
}
