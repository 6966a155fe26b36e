# Damped Newton minimisation, for the small smooth problems that the fits pose.

# `objective(theta)` returns a list of `value`, `gradient` and `hessian`. Stops when a step
# promises to gain less than `tolerance`. Returns `theta`, with the objective's list there.
newton <- function(theta, objective, tolerance = 1e-10, max_steps = 100L) {
  current <- objective(theta)
  for (i in seq_len(max_steps)) {
    if (!is_finite_state(current)) break
    step <- descent_step(current$gradient, current$hessian)
    gain <- -sum(step * current$gradient)
    moved <- backtrack(theta, step, current$value, objective)
    if (is.null(moved)) break
    theta <- moved$theta
    current <- moved$state
    if (gain < tolerance + 1e-14 * abs(current$value)) break
  }
  c(list(theta = theta), current)
}

is_finite_state <- function(state) {
  is.finite(state$value) && all(is.finite(state$gradient)) && all(is.finite(state$hessian))
}

# Newton's step, with curvatures made positive so that it goes downhill from a saddle too.
descent_step <- function(gradient, hessian) {
  # A clearly positive Hessian needs only Cholesky's factor, which is several times quicker.
  root <- tryCatch(chol.default(hessian), error = function(error) NULL)
  diagonal <- seq.int(1L, length(hessian), by = length(gradient) + 1L)
  if (!is.null(root) && isTRUE(all(root[diagonal]^2 > 1e-8 * hessian[diagonal] + 1e-100))) {
    return(-drop(chol2inv(root) %*% gradient))
  }
  scale <- 1 / sqrt(pmax(abs(diag(hessian)), 1e-100))
  parts <- eigen(clamp(hessian * tcrossprod(scale), -1e100, 1e100), symmetric = TRUE)
  curvature <- pmax(abs(parts$values), 1e-12)
  -scale * drop(parts$vectors %*% (crossprod(parts$vectors, gradient * scale) / curvature))
}

backtrack <- function(theta, step, value, objective) {
  for (size in 4^-(0:15)) {
    trial <- theta + size * step
    state <- objective(trial)
    if (is_finite_state(state) && state$value <= value + 1e-13 * abs(value)) {
      return(list(theta = trial, state = state))
    }
  }
  NULL
}

# An objective's list, with a quadratic penalty on `offset` added.
penalise <- function(state, offset, precision) {
  pull <- drop(precision %*% offset)
  list(
    value = state$value + sum(offset * pull) / 2,
    gradient = state$gradient + pull, hessian = state$hessian + precision
  )
}
