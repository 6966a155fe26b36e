# The test of whole curves: a score test of the events less the exposures in three bands of the
# cumulative hazard, and of their trend in the rank of the risk score.

test_bands <- 3L

# `score` is each row's risk score.
test_curves <- function(data, score) {
  doubted <- give_rounding_its_due(data)
  data <- doubted$data
  bands <- band_events(data)
  rank <- scaled_ranks(score, data$weights)
  residuals <- bands$observed - bands$expected
  residuals <- cbind(residuals, rank * rowSums(residuals))
  covariance <- event_covariance(residuals, function(w) band_covariance(bands, rank, w), data)
  parts <- eigen(covariance, symmetric = TRUE)
  kept <- parts$values > 1e-9 * max(parts$values[[1L]], 1e-100)
  # Events where none at all is expected.
  if (!any(kept)) return(as.double(!any(data$status)))
  whitening <- t(t(parts$vectors[, kept, drop = FALSE]) / sqrt(parts$values[kept]))
  sums <- row_weights(data) * residuals %*% whitening
  honest_p_value(
    data,
    independent = function() {
      stats::pchisq(sum(colSums(sums)^2), max(sum(kept) - doubted$df, 1), lower.tail = FALSE)
    },
    dependent = function(ids) sign_flip_test(rowsum(sums, ids))
  )
}

# Matrices `observed` and `expected`, with a column for each band.
band_events <- function(data) {
  until <- lapply(exposure_cuts(data, even_levels(test_bands)), events_until, data = data)
  lapply(c(observed = "observed", expected = "expected"), function(field) {
    running <- do.call(cbind, lapply(until, `[[`, field))
    running - cbind(0, running[, -test_bands, drop = FALSE])
  })
}

# Mid-ranks, from -1 to 1.
scaled_ranks <- function(x, weights) {
  tally <- tally_values(x, weights)
  shares <- c(0, tally$cumulative) / tally$cumulative[[length(tally$value)]]
  (shares[-1L] + shares[-length(shares)] - 1)[match(x, tally$value)]
}

# A count of events has the variance of its exposure. An event that is shared between two bands
# varies less than a whole one would, so that much is taken off, but never most of a band's variance.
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

# A censored time that was rounded up overstates its row's exposure: by half a step on average, and
# by a little more where the rows at risk thin out quickly.
censoring_lag <- 0.6

# `data` as if each rounded censoring had come earlier, by this `share` of the lag.
censored_earlier <- function(data, share) {
  step <- data$spec$resolution
  if (is.null(step)) return(data)
  before <- pmin(over_forecasts(data$x, form_hazard, pmax(data$y - step, 0)), data$low)
  rounded <- !data$status & data$y < data$last - step
  lag <- share * censoring_lag * rounded * (data$low - before)
  data$low <- data$low - lag
  data$high <- data$high - lag
  data
}

# Rounded outcomes cannot show whether a censored row was seen to the end of its step, as at a
# visit, or left during it. The test takes whichever share of the lag suits the forecast best, and
# gives up a degree of freedom (`df`) if that makes the totals agree.
give_rounding_its_due <- function(data) {
  if (is.null(data$spec$resolution)) return(list(data = data, df = 0L))
  excess <- function(data) weighted_mean(exposures(data) - data$status, data$weights)
  stated <- excess(data)
  share <- stated / max(stated - excess(censored_earlier(data, 1)), 1e-100)
  list(data = censored_earlier(data, clamp(share, 0, 1)), df = as.integer(share > 0 && share < 1))
}
