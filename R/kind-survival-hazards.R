# Cox's regression, in strata and with Efron's rule for ties.

# The rows of `data` in the `order` of stratum and time. The hazard is that of the rows which
# `fail`. Others with the same time are still at risk then, unless they are `gone_first`. Each set
# of tied failures is a `tie`, from row `first` on; `at` lists the failures.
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
    ends = cumsum(size)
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

# The regression on the columns of `x`, under normal priors of this `precision`: `beta`, its
# `information`, and in the order of `sets` each row's `risk`, its `scores`, and the gradient of its
# cumulative hazard, `slopes`.
fit_hazards <- function(x, sets, precision = 0, start = numeric(ncol(x))) {
  x <- centre_columns(x[sets$order, , drop = FALSE], sets$weights)
  prior <- diag(precision, ncol(x))
  # Newton's error after a step that gains this little is under a thousandth of a standard error.
  fitted <- newton(start, function(beta) {
    loss <- .Call(
      ffi_hazard_loss, beta, x, sets$weights, sets$strata, sets$at, sets$tie, sets$left,
      sets$term_weights
    )
    utils::modifyList(loss, penalise(loss, beta, prior))
  }, 1e-3, 30L)
  c(list(beta = fitted$theta, information = fitted$hessian), fitted[c("risk", "scores", "slopes")])
}
