# Damped Newton minimisation, for the small smooth problems that the fits pose.

# `objective(theta)` returns a list of `value`, `gradient` and `hessian`. Stops when a step
# promises to gain less than `tolerance`. Returns `theta`, with the objective's list there.
newton <- function(theta, objective, tolerance = 1e-10, max_steps = 100L) {
  found <- .Call(ffi_newton, theta, objective, tolerance, max_steps)
  c(list(theta = found[[1L]]), found[[2L]])
}

is_finite_state <- function(state) {
  is.finite(state$value) && all(is.finite(state$gradient)) && all(is.finite(state$hessian))
}

# Newton's step for a gradient, or for each column of several. Curvatures are made positive, so that
# it goes downhill from a saddle too.
descent_step <- function(gradient, hessian) {
  .Call(ffi_descent_steps, gradient, hessian)
}

# An objective's list, with a quadratic penalty on `offset` added.
penalise <- function(state, offset, precision) {
  pull <- drop(precision %*% offset)
  list(
    value = state$value + sum(offset * pull) / 2,
    gradient = state$gradient + pull, hessian = state$hessian + precision
  )
}
