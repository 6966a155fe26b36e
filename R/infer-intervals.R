# Confidence intervals, kept as the few numbers from which their limits follow at any level.
#
# An interval is a list: `estimate`, its standard error `se` and degrees of freedom `df`, and the
# `scale` on which it is worked out, one of `interval_scales`. Some scales also need `n`, the
# number of independent rows that the estimate is worth, or the `curve` of infer-distances.R.

interval <- function(estimate, error, scale = "plain", n = NA_real_, curve = NULL) {
  list(
    estimate = as.double(estimate), se = as.double(error$se), df = as.double(error$df),
    scale = scale, n = as.double(n), curve = list(curve)
  )
}

no_error <- list(se = NA_real_, df = NA_real_)

# For the mean of `losses`, which is the `estimate`.
score_interval <- function(losses, data, estimate, positive) {
  error <- if (is.finite(estimate)) mean_error(losses, data) else no_error
  interval(estimate, error, if (positive) "positive" else "plain")
}

# For the mean of `x`, which lies between 0 and 1.
share_interval <- function(x, data) {
  share <- clamp(weighted_mean(x, data$weights), 0, 1)
  error <- mean_error(x, data)
  # Where all rows agree, nothing shows how alike the rows of a unit are, so each counts once.
  n <- if (isTRUE(error$se > 1e-12)) share * (1 - share) / error$se^2 else error$df + 1
  interval(share, error, "share", n)
}

# For the ratio of the total of `observed` to that of `expected`.
ratio_interval <- function(observed, expected, data) {
  due <- weighted_mean(expected, data$weights)
  ratio <- weighted_mean(observed, data$weights) / due
  if (!is.finite(ratio)) return(interval(if (is.nan(ratio)) NA else ratio, no_error))
  error <- mean_error((observed - ratio * expected) / due, data)
  if (ratio > 0) interval(ratio, error, "log") else interval(0, error, "zero", due * (error$df + 1))
}

# Each takes a table of intervals and the level, and gives the lower limits and then the upper.
interval_scales <- list(
  plain = function(x, level) x$estimate + both_margins(x, level),
  positive = function(x, level) pmax(x$estimate + both_margins(x, level), 0),
  log = function(x, level) x$estimate * exp(both_margins(x, level) / x$estimate),
  logit = function(x, level) {
    margins <- both_margins(x, level) / (x$estimate * (1 - x$estimate))
    stats::plogis(stats::qlogis(x$estimate) + margins)
  },
  share = function(x, level) wilson_limits(x$estimate, x$se, x$n, t_multiple(x$df, level)),
  # No events where `n` were expected: Poisson's exact limit.
  zero = function(x, level) c(0 * x$se, -log((1 - level) / 2) / x$n),
  ici = function(x, level) gap_limits(x, level, rowMeans),
  e50 = function(x, level) gap_limits(x, level, function(sizes) row_quantiles(sizes, 0.5)),
  e90 = function(x, level) gap_limits(x, level, function(sizes) row_quantiles(sizes, 0.9))
)

t_multiple <- function(df, level) {
  stats::qt((1 + level) / 2, df)
}

both_margins <- function(x, level) {
  margin <- x$se * t_multiple(x$df, level)
  c(-margin, margin)
}

# Wilson's (1927) limits for a share of `n` rows, with `se` in place of the binomial's.
wilson_limits <- function(share, se, n, multiple) {
  added <- multiple^2 / n
  margin <- sqrt((multiple * se)^2 + added^2 / 4)
  clamp((share + added / 2 + c(-margin, margin)) / (1 + added), 0, 1)
}

# The table of `intervals`, with `lower` and `upper`. They are NA where they cannot be had.
with_limits <- function(intervals, level) {
  limits <- matrix(NA_real_, nrow(intervals), 2L)
  known <- is.finite(intervals$estimate) & is.finite(intervals$se)
  for (scale in unique(intervals$scale[known])) {
    rows <- which(known & intervals$scale == scale)
    limits[rows, ] <- interval_scales[[scale]](intervals[rows, ], level)
  }
  limits[is.na(rowSums(abs(limits))), ] <- NA
  intervals[c("lower", "upper")] <- list(limits[, 1L], limits[, 2L])
  intervals
}

# A finding is one thing that the rows show: `what` was measured, and an interval for it. Its
# distance from the `ideal`, in `unit`s, says how much it matters: see report-findings.R.
finding <- function(what, interval, ideal, about = "", unit = 1) {
  c(list(what = what, ideal = ideal, about = about, unit = unit), interval)
}
