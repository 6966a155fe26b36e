# Random-effects meta-analysis of estimates that differ between groups.

# The `mean` of the true values and their standard deviation `tau`, by restricted maximum
# likelihood, and the mean's `se` by Hartung and Knapp (2001).
random_effects <- function(estimates, variances) {
  at <- function(tau) {
    weights <- 1 / (variances + tau^2)
    mean <- weighted_mean(estimates, weights)
    squares <- sum(weights * (estimates - mean)^2)
    list(
      mean = mean, tau = tau, se = sqrt(squares / (length(weights) - 1) / sum(weights)),
      deviance = squares - sum(log(weights)) + log(sum(weights))
    )
  }
  deviance <- function(tau) at(tau)$deviance
  # The restricted likelihood can have two modes.
  grid <- (0:20 / 20)^2 * (diff(range(estimates)) + 1e-9 * sqrt(min(variances)))
  best <- which.min(vapply(grid, deviance, 1))
  near <- grid[clamp(best + c(-1L, 1L), 1L, length(grid))]
  tau <- stats::optimize(deviance, near, tol = 1e-9 * max(grid))$minimum
  at(if (deviance(0) <= deviance(tau) + 1e-12) 0 else tau)
}

# Where a new group's true value lies (Higgins, Thompson and Spiegelhalter 2009).
new_group_limits <- function(fit, count, level) {
  fit$mean + c(-1, 1) * t_multiple(count - 2, level) * sqrt(fit$tau^2 + fit$se^2)
}

# Smaller clusters are pupils or patients, of which nobody would validate a single one.
min_centre_rows <- 10

# If the clusters clearly differ in the forecasts' level, a sentence that says so. The test is
# Cochran's Q, with a variance that is pooled over the clusters.
describe_clusters <- function(data) {
  count <- length(unique(data$cluster))
  if (count < 3L || row_count(data) < min_centre_rows * count) return(NULL)
  level <- kind_level(data)
  weights <- row_weights(data)
  squares <- weights^(1 + is_sampled(data))
  information <- pmax(rep_len(level$information, length(weights)), 1e-12)
  ids <- match(data$cluster, unique(data$cluster))
  sums <- rowsum(cbind(weights * level$residuals, cbind(weights, squares) * information), ids)
  estimates <- sums[, 1L] / sums[, 2L]
  spread <- sum(squares * (level$residuals - estimates[ids] * information)^2) / sum(sums[, 3L])
  variances <- spread / (1 - count / row_count(data)) * sums[, 3L] / sums[, 2L]^2
  if (!isTRUE(all(variances > 0) && all(is.finite(estimates)))) return(NULL)
  q <- sum((estimates - weighted_mean(estimates, 1 / variances))^2 / variances)
  p <- stats::pchisq(q, count - 1, lower.tail = FALSE)
  if (p >= 0.01) return(NULL)
  range <- new_group_limits(random_effects(estimates, variances), count, 0.95)
  paste0(
    "The clusters differ (", p_clause(p), "): the predictions run higher in some than in others",
    if (!is.null(level[["name"]])) {
      sprintf(
        ", and a new one's %s may lie from %.2f to %.2f", level$name, range[[1L]], range[[2L]]
      )
    },
    "."
  )
}
