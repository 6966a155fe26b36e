# Regression of the hazard on the predicted risk, up to a horizon: Cox's model, or with competing
# risks Fine and Gray's. Ties follow Efron. It gives the calibration slope and the smooth curve of
# McLernon et al. (2023).

# Efron's terms for more tied events than this are summed by the midpoint rule.
max_tied_terms <- 100L

# The risk sets, for rows in the order of follow_up(). Each time of an event has its `first` and
# `last` row, and a term of the likelihood for each event, in which a `fraction` of them have left.
risk_sets <- function(data, follow) {
  event <- data$y[follow$sorted] == 1
  rows <- which(event)
  time <- data$time[follow$sorted]
  first <- rows[c(TRUE, diff(time[rows]) > 0)]
  last <- rows[c(diff(time[rows]) > 0, TRUE)]
  sets <- list(event = event, weights = follow$weights, first = first, last = last)
  total <- tied_sums(follow$weights, sets)
  count <- if (is_sampled(data)) last - first + 1 else pmax(round(total), 1)
  terms <- pmin(count, max_tied_terms)
  of <- rep(seq_along(first), terms)
  competing <- data$ended[follow$sorted] & !event & time <= data$spec$horizon
  c(sets, list(
    of = of, fraction = (sequence(terms) - 0.5) / terms[of] - 0.5 / count[of],
    term_weights = (total / terms)[of], term_ends = cumsum(terms), total = total,
    passed = findInterval(seq_along(event), first), uncensored = follow$uncensored[first],
    # A row with another cause stays at risk for as long as it would have stayed uncensored.
    staying = if (any(competing)) competing / follow$uncensored
  ))
}

tied_sums <- function(x, sets) {
  sums <- x[sets$first]
  tied <- which(sets$last > sets$first)
  if (!length(tied)) return(sums)
  sizes <- sets$last[tied] - sets$first[tied] + 1L
  replace(sums, tied, rowsum(x[sequence(sizes, sets$first[tied])], rep(tied, sizes)))
}

# For each term, the sum of the rows' `x` over its risk set.
sum_over_rows <- function(x, sets) {
  sums <- tail_sums(x)[sets$first]
  if (!is.null(sets$staying)) sums <- sums + sets$uncensored * cumsum(x * sets$staying)[sets$first]
  sums[sets$of] - sets$fraction * tied_sums(x, sets)[sets$of]
}

# For each time of an event, the sum of its terms' `x`.
sum_by_time <- function(x, sets) {
  if (length(x) == length(sets$first)) x else diff(c(0, cumsum(x)[sets$term_ends]))
}

# For each row, the sum of the terms' `x` over the risk sets that it is in.
sum_over_terms <- function(x, sets) {
  steps <- sum_by_time(x, sets)
  at <- sets$passed + 1L
  sums <- c(0, cumsum(steps))[at] - sets$event * c(0, sum_by_time(x * sets$fraction, sets))[at]
  if (is.null(sets$staying)) return(sums)
  sums + sets$staying * c(tail_sums(steps * sets$uncensored), 0)[at]
}

over_matrix <- function(fn, x, sets) {
  do.call(cbind, lapply(seq_len(ncol(x)), function(j) fn(x[, j], sets)))
}

# Minus the log partial likelihood, with the parts that the influence functions need.
partial_likelihood <- function(beta, x, sets) {
  linear <- drop(x %*% beta)
  risk <- exp(linear)
  weighted <- sets$weights * risk
  totals <- sum_over_rows(weighted, sets)
  means <- over_matrix(sum_over_rows, weighted * x, sets) / totals
  steps <- sets$term_weights / totals
  expected <- risk * sum_over_terms(steps, sets)
  list(
    value = sum(sets$term_weights * log(totals)) - sum((sets$weights * linear)[sets$event]),
    gradient = drop(crossprod(x, sets$weights * (expected - sets$event))),
    hessian = crossprod(x, sets$weights * expected * x) - crossprod(means, sets$term_weights * means),
    risk = risk, totals = totals, means = means, steps = steps, expected = expected
  )
}

# The fit of log(-log(1 - risk at the horizon)) to the columns of `x`, which start from `beta` and
# stay there unless `free`. `theta` is the intercept and then `beta`. `influence()` gives their
# influence functions, and `information` is that of `beta`. NULL if there is no maximum.
fit_hazards <- function(x, sets, follow, beta, free = TRUE) {
  x <- x[follow$sorted, , drop = FALSE]
  centre <- drop(crossprod(x, sets$weights)) / sum(sets$weights)
  x <- x - rep(centre, each = nrow(x))
  objective <- function(beta) partial_likelihood(beta, x, sets)
  # Newton's error after a step that gains this little is about the square of its size.
  fitted <- if (free) newton(beta, objective, 1e-6, 30L) else c(list(theta = beta), objective(beta))
  spread <- sqrt(diag(crossprod(x, sets$weights * x)) / sum(sets$weights))
  if (free && !has_maximum(fitted$hessian / tcrossprod(spread), sum(sets$total))) return(NULL)
  baseline <- sum(fitted$steps)
  influence <- function() {
    slopes <- if (free) score_residuals(fitted, x, sets) %*% solve(fitted$hessian) else 0 * x
    own <- at_own_time(1 / fitted$totals, sets) -
      fitted$risk * sum_over_terms(fitted$steps / fitted$totals, sets)
    level <- own / baseline - slopes %*% (centre + drop(crossprod(fitted$means, fitted$steps)) / baseline)
    sum(sets$weights) * cbind(level, slopes)[order(follow$sorted), , drop = FALSE]
  }
  theta <- c(log(baseline) - sum(centre * fitted$theta), fitted$theta)
  list(theta = theta, influence = influence, information = fitted$hessian)
}

# Where the predictions tie, or put the events in perfect order, the information vanishes.
has_maximum <- function(information, events) {
  all(is.finite(information)) &&
    min(eigen(information, symmetric = TRUE, only.values = TRUE)$values) > 1e-6 * events
}

# For each event, the mean of `x` over the terms of its time; 0 for other rows.
at_own_time <- function(x, sets) {
  sets$event * c(0, sum_by_time(x * sets$term_weights, sets) / sets$total)[sets$passed + 1L]
}

score_residuals <- function(fitted, x, sets) {
  (sets$event - fitted$expected) * x - over_matrix(at_own_time, fitted$means, sets) +
    fitted$risk * over_matrix(sum_over_terms, fitted$steps * fitted$means, sets)
}

# log(-log(1 - risk)), with risks of 0 and 1 moved in as for a classifier.
log_hazards <- function(data, x = data$x) {
  logits <- link_logits(fit_link(data, TRUE), x)
  log(-stats::plogis(clamp(-logits, -700, 700), log.p = TRUE))
}

# A restricted cubic spline with three knots, as a function that gives its two columns. Where the
# knots tie, only the straight line is left.
hazard_spline <- function(x, weights) {
  knots <- weighted_quantile(x, weights, c(0.1, 0.5, 0.9))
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
# multiplies. It is the most flexible of a spline, a line and a constant that the rows determine.
fit_smooth_hazards <- function(x, sets, follow, weights, slope = 1) {
  for (basis in list(hazard_spline(x, weights), cbind)) {
    columns <- basis(x)
    fitted <- fit_hazards(columns, sets, follow, c(slope, 0)[seq_len(ncol(columns))])
    if (!is.null(fitted)) return(c(fitted, list(basis = basis)))
  }
  c(fit_hazards(cbind(x), sets, follow, 0, free = FALSE), list(basis = cbind))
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

# A `root` whose crossprod() is the covariance of the coefficients with this `influence`, and its `df`.
# The variance of the sum of each two gives their covariance, whatever the rows' design.
coefficient_noise <- function(influence, data) {
  k <- ncol(influence)
  pairs <- which(lower.tri(diag(k), diag = TRUE), arr.ind = TRUE)
  error <- mean_error(influence %*% (diag(k)[, pairs[, 1L]] + diag(k)[, pairs[, 2L]]), data)
  if (anyNA(error$se)) return(list(root = matrix(NA_real_, k, k), df = NA_real_))
  sums <- matrix(0, k, k)
  sums[rbind(pairs, pairs[, 2:1])] <- error$se^2
  covariance <- (sums - outer(diag(sums), diag(sums), `+`) / 4) / 2
  parts <- eigen(covariance, symmetric = TRUE)
  list(root = t(parts$vectors) * sqrt(pmax(parts$values, 0)), df = min(error$df))
}
