# Intervals for the mean, median and 90th percentile of the distance between a curve and the
# diagonal. Noise inflates a distance, most of all near 0, so a bootstrap's interval would never
# hold the 0 of a calibrated model. These invert a test instead.

# Equally likely predictions that stand for all. A smooth curve changes little between them.
gap_points <- 20L

# A smooth curve's noise has no more directions that matter.
gap_directions <- 6L

# Enough to place a limit within about a tenth of a standard error.
gap_draws <- 1000L

# On fewer events the curve's noise is itself unknown, and intervals come out far too short.
min_gap_events <- 5

# `gaps` is the curve less the prediction at `gap_points` predictions, and crossprod(noise) is its
# covariance, which has `df` degrees of freedom. `estimates` has `ici`, `e50` and `e90`. If the
# predictions are given as `at`, the noise is taken to vary with the true risk as a binomial's does.
# `fewest` is the number of rows with the rarer outcome.
gap_intervals <- function(estimates, gaps, noise, df, fewest, at = NA_real_) {
  error <- no_error
  curve <- NULL
  if (fewest >= min_gap_events && !is.null(noise) && all(is.finite(noise)) && !is.na(df)) {
    curve <- rbind(at, gaps, leading_root(crossprod(noise), gap_directions), deparse.level = 0L)
    error <- list(se = sqrt(mean(colSums(noise^2))), df = df)
  }
  Map(interval, estimates, list(error), names(estimates), curve = list(curve))
}

# A matrix with `count` rows whose crossprod() is nearest to `covariance`.
leading_root <- function(covariance, count) {
  parts <- eigen(covariance, symmetric = TRUE)
  kept <- seq_len(count)
  vectors <- t(parts$vectors[, kept, drop = FALSE])
  # An eigenvector's sign differs between platforms, and what is left after rounding is arbitrary.
  signs <- sign(drop(vectors %*% sqrt(seq_len(ncol(vectors)))))
  values <- parts$values[kept]
  vectors * signs * sqrt(values * (values > 1e-10 * values[[1L]]))
}

# `summarise` gives the measure for each row of a matrix of distances.
gap_limits <- function(intervals, level, summarise) {
  uniform <- matrix(private_uniform(gap_draws / 2 * (gap_directions + 1L), 7L), gap_draws / 2)
  normal <- stats::qnorm(uniform[, -1L])
  limits <- Map(function(estimate, df, curve) {
    noise <- (normal * sqrt(df / stats::qchisq(uniform[, 1L], df))) %*% curve[-(1:2), ]
    invert_gap_test(estimate, curve[1L, ], curve[2L, ], rbind(noise, -noise), level, summarise)
  }, intervals$estimate, intervals$df, intervals$curve)
  do.call(rbind, limits)
}

# The true values `size` for which the estimate's miss is within the usual, by simulation.
invert_gap_test <- function(estimate, at, gaps, noise, level, summarise) {
  each <- function(x) rep(x, each = nrow(noise))
  true_gaps <- likeliest_gaps(gaps, noise, summarise)
  # A risk within a standard error of 0 or 1 may well be further in.
  least <- sqrt(colMeans(noise^2)) + 1e-300
  variance <- function(gaps) if (anyNA(at)) 1 else pmax((at + gaps) * (1 - at - gaps), 0) + least
  usual_miss <- function(size) {
    truth <- true_gaps(size)
    drawn <- each(truth) + noise * each(sqrt(variance(truth) / variance(gaps)))
    stats::quantile(abs(summarise(abs(drawn)) - size), level, names = FALSE)
  }
  excess <- function(size) abs(estimate - size) - usual_miss(size)
  reach <- usual_miss(0)
  if (reach < 1e-12) return(c(NA_real_, NA_real_))
  limit <- function(range, ...) stats::uniroot(excess, range, ..., tol = reach / 200)$root
  c(
    if (estimate > reach) limit(c(0, estimate), f.lower = estimate - reach) else 0,
    min(limit(estimate + c(0, reach), extendInt = "upX"), 1)
  )
}

# A function of `size`: the gaps with that measure that noise would most easily turn into `gaps`.
likeliest_gaps <- function(gaps, noise, summarise) {
  measure <- function(gaps) summarise(t(abs(gaps)))
  sizes <- summarise(abs(rep(gaps, each = nrow(noise)) + noise))
  direction <- drop(stats::cov(noise, sizes)) / max(stats::var(sizes), 1e-300)
  function(size) {
    moved <- gaps + direction * (size - measure(gaps))
    if (measure(moved) > 1e-12) moved * size / measure(moved) else 0 * gaps + size
  }
}

row_quantiles <- function(x, level) {
  sorted <- matrix(x[order(row(x), x, method = "radix")], ncol(x))
  at <- level * ncol(x) + 0.5
  (sorted[floor(at), ] + sorted[ceiling(at), ]) / 2
}
