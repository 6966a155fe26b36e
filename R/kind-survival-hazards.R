# Cox's regression, in strata and with Efron's rule for ties.

# The rows of `data` in the `order` of stratum and time. The hazard is that of the rows which
# `fail`. Others with the same time are still at risk then, unless they are `gone_first`. Each set
# of tied failures is a `tie`, from row `first` to row `last`; `at` lists the failures.
risk_sets <- function(data, time, fail, strata = rep(1L, length(time)), gone_first = FALSE) {
  order <- order(strata, time, fail == gone_first, method = "radix")
  at <- which(fail[order])
  strata <- strata[order]
  weights <- row_weights(data)[order]
  starts <- c(TRUE, diff(time[order[at]]) != 0 | diff(strata[at]) != 0L)
  tie <- cumsum(starts)
  size <- tabulate(tie)
  sets <- list(
    order = order, strata = strata, weights = weights, at = at, tie = tie, first = at[starts],
    last = at[starts] + size - 1L, ends = cumsum(size)
  )
  sets$failed <- tie_sums(weights[at], sets)
  # Efron's terms: one for each failure, with the share of its tie that has already `left`.
  count <- if (is_sampled(data)) size else sets$failed
  left <- (at - sets$first[tie] + 0.5) / size[tie] - 0.5 / count[tie]
  c(sets, list(left = left, term_weights = (sets$failed / size)[tie]))
}

# `x` has a row for each failure, and the result one for each tie.
tie_sums <- function(x, sets) {
  slice(.Call(ffi_running_sums, x, sets$tie, FALSE), sets$ends)
}

# The sums of `x` over each row and the later ones of its stratum.
later_sums <- function(x, sets) {
  .Call(ffi_running_sums, x, sets$strata, TRUE)
}

# For each row, the sums of the `steps` that its stratum has taken by then, at `rows`.
passed_sums <- function(steps, rows, sets) {
  placed <- matrix(0, length(sets$order), NCOL(steps))
  placed[rows, ] <- steps
  .Call(ffi_running_sums, placed, sets$strata, FALSE)
}

# Minus the log partial likelihood, with each row's `risk`, the `means` of `x` in each of Efron's
# terms, and `exposed(values)`, which sums a value for each term over the hazard that each row met.
hazard_loss <- function(beta, x, sets) {
  at <- sets$at
  linear <- drop(x %*% beta)
  risk <- exp(linear)
  moments <- (sets$weights * risk) * cbind(1, x)
  sums <- later_sums(moments, sets)[sets$first[sets$tie], , drop = FALSE] -
    sets$left * tie_sums(moments[at, , drop = FALSE], sets)[sets$tie, , drop = FALSE]
  means <- sums[, -1L, drop = FALSE] / sums[, 1L]
  exposed <- function(values) {
    steps <- cbind(sets$term_weights / sums[, 1L] * values)
    met <- passed_sums(tie_sums(steps, sets), sets$first, sets)
    met[at, ] <- met[at, ] - tie_sums(sets$left * steps, sets)[sets$tie, ]
    met
  }
  expected <- moments[, 1L] * drop(exposed(1))
  list(
    value = sum(sets$term_weights * log(sums[, 1L])) - sum(sets$weights[at] * linear[at]),
    gradient = drop(crossprod(x, expected) - crossprod(x[at, , drop = FALSE], sets$weights[at])),
    hessian = crossprod(x, expected * x) - crossprod(means, sets$term_weights * means),
    risk = risk, means = means, exposed = exposed
  )
}

# The regression on the columns of `x`, under normal priors of this `precision`: `beta`, its
# `information`, and in the order of `sets` each row's `risk`, its `scores`, and the gradient of its
# cumulative hazard, `slopes`.
fit_hazards <- function(x, sets, precision = 0, start = numeric(ncol(x))) {
  x <- centre_columns(x[sets$order, , drop = FALSE], sets$weights)
  prior <- diag(precision, ncol(x))
  # Newton's error after a step that gains this little is under a thousandth of a standard error.
  fitted <- newton(start, function(beta) {
    loss <- hazard_loss(beta, x, sets)
    utils::modifyList(loss, penalise(loss, beta, prior))
  }, 1e-3, 30L)
  slopes <- fitted$risk * (x * drop(fitted$exposed(1)) - fitted$exposed(fitted$means))
  means <- tie_sums(sets$term_weights * fitted$means, sets) / sets$failed
  scores <- -slopes
  scores[sets$at, ] <- scores[sets$at, ] + x[sets$at, ] - means[sets$tie, ]
  list(
    beta = fitted$theta, information = fitted$hessian, risk = fitted$risk, scores = scores,
    slopes = slopes
  )
}
