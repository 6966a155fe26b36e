# Regression of the hazard on the predicted risk, up to a horizon: Cox's model, or with competing
# risks Fine and Gray's. Ties follow Efron. It gives the calibration slope and the smooth curve of
# McLernon et al. (2023).

# The fit of log(-log(1 - risk at the horizon)) to the one or two columns of `x`, whose coefficients
# start from `beta`, and stay there unless `free`. `theta` is the intercept and then `beta`;
# `influence` has their influence functions, and `information` is that of `beta`. NULL if the
# likelihood has no maximum.
fit_hazards <- function(x, data, follow, beta, free = TRUE) {
  loss <- function(beta, residuals = FALSE) {
    .Call(ffi_hazard_loss, follow, follow$censoring, data$y, x, beta, !is_sampled(data), residuals)
  }
  # Newton's error after a step that gains this little is under a millionth of a standard error.
  if (free) beta <- newton(beta, function(beta) loss(beta)$objective, 1e-4, 30L)$theta
  fitted <- loss(beta, TRUE)
  information <- fitted$objective$hessian
  if (free && !has_maximum(information, beta)) return(NULL)
  slopes <- if (free) solve(information) else 0 * information
  baseline <- fitted$baseline[[1L]]
  level <- c(1, slopes %*% fitted$baseline[2L + seq_along(beta)]) / baseline
  list(
    theta = c(log(baseline), beta), information = information,
    influence = fitted$residuals %*% (total_weight(data) * cbind(level, rbind(0, slopes)))
  )
}

# Where the predictions tie, or put the events in perfect order, the information vanishes: here, a
# standard error of 300.
has_maximum <- function(information, beta) {
  if (!all(is.finite(c(information, beta)))) return(FALSE)
  values <- eigen(information, symmetric = TRUE, only.values = TRUE)$values
  min(values) > max(1e-5, 1e-10 * values[[1L]])
}

# log(-log(1 - risk)), with risks of 0 and 1 moved in as for a classifier.
log_hazards <- function(data, x = data$x) {
  from_logits <- function(x) {
    logits <- link_logits(fit_link(data, TRUE), x)
    log(-stats::plogis(clamp(-logits, -700, 700), log.p = TRUE))
  }
  if (data$spec$input != "prob") return(from_logits(x))
  ends <- which(x <= 1e-15 | x == 1)
  replace(log(-log1p(-x)), ends, if (length(ends)) from_logits(x[ends]))
}

# A restricted cubic spline with three knots, as a function that gives its two columns. Where the
# knots tie, only the straight line is left. `tally` is the tally_values() of the log hazards.
hazard_spline <- function(tally) {
  knots <- tally_quantile(tally, c(0.1, 0.5, 0.9))
  if (anyDuplicated(knots)) return(cbind)
  share <- (knots[[3L]] - knots[[1L]]) / (knots[[3L]] - knots[[2L]])
  function(x) {
    cube <- function(k) {
      beyond <- pmax.int(x - knots[[k]], 0)
      beyond * beyond * beyond
    }
    cbind(x, (cube(1L) - share * cube(2L) + (share - 1) * cube(3L)) / diff(knots[-2L])^2)
  }
}

# The smooth calibration curve: the result of fit_hazards(), with the `basis` whose columns it
# multiplies and each row's fitted `risk`. It is the most flexible of a spline, a line and a
# constant that the rows determine.
fit_smooth_hazards <- function(x, tally, data, follow, slope = 1) {
  for (basis in list(hazard_spline(tally), cbind)) {
    columns <- basis(x)
    fitted <- fit_hazards(columns, data, follow, c(slope, 0)[seq_len(ncol(columns))])
    if (!is.null(fitted)) break
  }
  fitted <- fitted %||% fit_hazards(columns, data, follow, 0, free = FALSE)
  risk <- risk_from_log_hazard(fitted$theta[[1L]] + drop(columns %*% fitted$theta[-1L]))
  c(fitted, list(basis = basis, risk = risk))
}

risk_from_log_hazard <- function(x) {
  -expm1(-exp(x))
}

# The smooth curve at the log hazards `x`.
smooth_risks <- function(smooth, x) {
  columns <- cbind(1, smooth$basis(x))
  log_hazard <- drop(columns %*% smooth$theta)
  list(columns = columns, log_hazard = log_hazard, risk = risk_from_log_hazard(log_hazard))
}

# A `root` whose crossprod() is the covariance of the coefficients with this `influence`, and its
# `df`. The variance of the sum of each two gives their covariance, whatever the rows' design.
coefficient_noise <- function(influence, data) {
  k <- ncol(influence)
  if (is.null(data$weights) && !length(independent_units(data))) {
    return(noise_root(stats::cov(influence) / nrow(influence), nrow(influence) - 1))
  }
  pairs <- which(lower.tri(diag(k), diag = TRUE), arr.ind = TRUE)
  error <- mean_error(influence %*% (diag(k)[, pairs[, 1L]] + diag(k)[, pairs[, 2L]]), data)
  sums <- matrix(0, k, k)
  sums[rbind(pairs, pairs[, 2:1])] <- error$se^2
  noise_root((sums - outer(diag(sums), diag(sums), `+`) / 4) / 2, min(error$df))
}

noise_root <- function(covariance, df) {
  if (!all(is.finite(covariance))) return(list(root = NA * covariance, df = NA_real_))
  parts <- eigen(covariance, symmetric = TRUE)
  list(root = t(parts$vectors) * sqrt(pmax(parts$values, 0)), df = df)
}
