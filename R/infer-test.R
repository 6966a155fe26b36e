# The one score test. A kind of prediction says which components to test.

# The p-value of the sum of squares of the components' `means`, which are 0 on average if the
# forecasts are right, and then have the covariance `null` on independent rows. So a component
# counts by its scale.
#
# `terms` has each row's part in the components, as columns. It is used only where rows err
# together, and may stop short of the last and least components, which then share the design effect
# of its last column. Where the means are far from normal, `draws` has a column for each sample
# simulated from right forecasts.
score_test <- function(terms, data, null = NULL, means = NULL, draws = NULL) {
  if (!can_test(data)) return(NA_real_)
  means <- means %||% (drop(crossprod(row_weights(data), terms)) / total_weight(data))
  null <- null %||% crossprod(unit_scatters(terms, data, list(NULL))[[1L]]$noise)
  if (anyNA(null)) return(NA_real_)
  independent <- chisq_sum_test(sum(means^2), null)
  if (!is.null(draws)) {
    beyond <- sum(colSums(draws^2) >= sum(means^2) * (1 - 1e-9))
    # Beyond the reach of the simulation, the normal approximation says how far.
    independent <- min((1 + beyond) / (ncol(draws) + 1), if (beyond == 0L) independent)
  }
  if (!length(independent_units(data))) return(independent)
  scales <- sqrt(diag(null))
  own <- seq_len(ncol(terms))
  dependent <- vapply(dependent_variances(terms, data, scales[own]^2), function(spread) {
    if (anyNA(spread$variance)) return(NA_real_)
    effects <- (spread$variance / pmax(scales[own]^2, 1e-300))[pmin(seq_along(means), max(own))]
    t <- abs(means) / pmax(scales * sqrt(effects), 1e-150)
    z <- stats::qnorm(stats::pt(-t, spread$df, log.p = TRUE), log.p = TRUE)
    covariance <- null
    shared <- spread$correlation * tcrossprod(scales[own])
    apart <- tcrossprod(1 / sqrt(pmax(effects[own], 1)))
    covariance[own, own] <- null[own, own] * apart + shared
    chisq_sum_test(sum((scales * z)^2), `diag<-`(covariance, scales^2))
  }, 1)
  max(independent, dependent)
}

# The chance that a normal vector with mean zero and this covariance has a sum of squares of at
# least `observed`, by Lugannani and Rice's saddlepoint approximation.
chisq_sum_test <- function(observed, covariance) {
  scales <- eigen(covariance, symmetric = TRUE, only.values = TRUE)$values
  if (scales[[1L]] <= 1e-300) return(as.double(observed <= 1e-20))
  observed <- observed / scales[[1L]]
  scales <- scales[scales > 1e-12 * scales[[1L]]] / scales[[1L]]
  if (observed < 1e-10) return(1)
  if (observed > 1e5) return(0)
  # The formula is 0 / 0 at the mean itself.
  if (abs(observed / sum(scales) - 1) < 1e-3) observed <- sum(scales) * (1 + 1e-3)
  slope <- function(t) sum(scales / (1 - 2 * t * scales)) - observed
  t <- stats::uniroot(slope, c(-length(scales), observed / 2 - 0.25) / observed, tol = 1e-13)$root
  w <- sign(t) * sqrt(2 * t * observed + sum(log1p(-2 * t * scales)))
  v <- t * sqrt(2 * sum((scales / (1 - 2 * t * scales))^2))
  stats::pnorm(w + log(v / w) / w, lower.tail = FALSE)
}

# The `fault` where the test finds none.
no_fault <- "nothing detectable"
