# Platt, temperature and beta scaling, and a new intercept: logistic regressions on the logit.
#
# A model holds the `link`, and coefficients `theta` for an intercept and for features that are
# standardised by `centre` and `scale`. `classes` is always `tally_classes(data)`. With `errors`, a
# model also holds those of its coefficients: see split_covariance().

fit_platt <- function(data, shrink, classes, monotone = FALSE, errors = FALSE) {
  problem <- logistic_problem(data, shrink, classes)
  model <- straight_logistic(problem, monotone)
  if (errors) with_logistic_errors(model, problem, data, 1:2) else model
}

straight_logistic <- function(problem, monotone) {
  model <- flat_logistic(problem, problem$centre)
  if (diff(problem$range) == 0) return(model)
  fitted <- solve_logistic(model, problem, 1:2)
  slope <- fitted$theta[[2L]]
  if (abs(slope) < 1e-9 || (monotone && slope < 0)) model else fitted
}

fit_binary_temperature <- function(data, shrink, classes, errors = FALSE) {
  problem <- logistic_problem(data, shrink, classes)
  scale <- max(abs(problem$range), 1e-300)
  model <- list(link = problem$link, centre = 0, scale = scale, theta = c(0, 0))
  if (all(problem$range == 0)) return(utils::modifyList(model, list(scale = 1, theta = c(0, 1))))
  model <- solve_logistic(model, problem, 2L)
  model$theta[[2L]] <- max(model$theta[[2L]], 0)
  if (!errors || model$theta[[2L]] == 0) return(model)
  model <- with_logistic_errors(model, problem, data, 2L)
  temperature <- scale / model$theta[[2L]]
  replace(model, "se", model$se * temperature * temperature)
}

# The estimate is finite whenever both classes occur, so only a lone class needs Platt's targets.
fit_intercept <- function(data, shrink, classes, errors = FALSE) {
  problem <- logistic_problem(data, shrink, classes, smooth = any(classes$weight == 0))
  shifted <- function(shift) list(link = problem$link, centre = 0, scale = 1, theta = c(shift, 1))
  # Far from the root the loss is straight, which leaves Newton's method nothing to go by.
  excess <- function(at) {
    rows <- problem$nodes %||% problem$rows
    logistic_loss(shifted(sinh(at)), rows, problem$targets, FALSE)$gradient[[1L]]
  }
  ends <- clamp(asinh(problem$base - rev(problem$range)) + c(-1, 1), -710, 710)
  root <- stats::uniroot(excess, ends, f.lower = -1, f.upper = 1, tol = 1e-6)$root
  model <- solve_logistic(shifted(sinh(root)), problem, 1L)
  if (errors) with_logistic_errors(model, problem, data, 1L) else model
}

fit_beta <- function(data, shrink, classes, errors = FALSE) {
  problem <- logistic_problem(data, shrink, classes)
  model <- solve_beta(problem)
  if (!errors) return(model)
  # A slope that is held at 0 has no error, and one that serves both tails has it twice.
  free <- union(1L, which(model$theta != 0))
  model <- with_logistic_errors(model, problem, data, free)
  at <- match(pmin(1:3, length(model$theta)), free)
  replace(model, c("se", "correlation"), list(model$se[at], model$correlation[at, at]))
}

solve_beta <- function(problem) {
  flat <- flat_logistic(problem, c(1, -1) * stats::plogis(c(1, -1) * problem$centre, log.p = TRUE))
  # Two distinct values, or scores far from 0, cannot tell the two slopes apart.
  # The Hessian may then be NaN, which some builds of LAPACK refuse.
  hessian <- logistic_loss(flat, problem$nodes %||% problem$rows, c(0, 1))$hessian
  if (!all(is.finite(hessian)) || !isTRUE(rcond(hessian) >= 1e-12)) {
    return(straight_logistic(problem, monotone = TRUE))
  }
  free <- 1:3
  while (length(free) > 1L) {
    model <- solve_logistic(flat, problem, free)
    if (all(model$theta[-1L] >= 0)) return(model)
    free <- setdiff(free, which.min(model$theta[-1L]) + 1L)
  }
  flat
}

# Platt (1999) replaces the outcomes 0 and 1 with these.
smoothed_targets <- function(class_weights, shrink) {
  if (shrink) c(1, class_weights[[2L]] + 1) / (class_weights + 2) else c(0, 1)
}

# Above this many rows, the loss is summed by quadrature.
many_rows <- 20000L

logistic_problem <- function(data, shrink, classes, smooth = shrink) {
  share <- classes$weight / sum(classes$weight)
  range <- c(min(classes$low), max(classes$high))
  link <- fit_link(data, shrink, range)
  points <- link_logits(link, c(range, clamp(sum(share * classes$mean), range[[1L]], range[[2L]])))
  rows <- list(x = data$x, y = data$y, weights = data$weights, link = link)
  targets <- smoothed_targets(classes$weight, smooth)
  problem <- list(
    rows = rows, link = link, range = points[1:2], centre = points[[3L]], targets = targets,
    base = log(sum(share * targets)) - log(sum(share * (1 - targets)))
  )
  if (length(rows$x) > many_rows) {
    problem$nodes <- .Call(ffi_quadrature_rows, link, rows$x, rows$y, rows$weights, range)
  }
  problem
}

# The quadrature's error is under the fourth power of the fitted logit's change across a bin, over
# 4,000: here 1e-8. Probabilities under 2^-63 have no bins of their own.
is_quadrature_exact <- function(model, problem) {
  steepest <- max(abs(model$theta[-1L] / model$scale))
  if (is.null(model$link)) {
    width <- diff(problem$range / 2) / 512
    return(width > 1e-290 && width * max(steepest, length(model$centre) - 1) < 0.08)
  }
  model$link[[1L]] >= 2^-64 && steepest / 32 < 0.08
}

flat_logistic <- function(problem, centre) {
  scale <- max(diff(problem$range / 2), 1e-300)
  list(
    link = problem$link, centre = centre, scale = rep(scale, length(centre)),
    theta = c(clamp(problem$base, -700, 700), 0 * centre)
  )
}

logistic_loss <- function(model, rows, targets, with_value = TRUE) {
  .Call(
    ffi_logistic_loss, model$centre, model$scale, model$theta, rows[["link"]], rows$x, rows$y,
    rows$weights, targets, with_value
  )
}

# Minimises the loss over `theta[free]`.
solve_logistic <- function(model, problem, free) {
  solve_on <- function(rows) {
    .Call(
      ffi_fit_logistic, model$centre, model$scale, model$theta, rows[["link"]], rows$x, rows$y,
      rows$weights, problem$targets, free
    )
  }
  model$theta <- solve_on(problem$nodes %||% problem$rows)
  if (is.null(problem$nodes) || is_quadrature_exact(model, problem)) return(model)
  model$theta <- polish(model, problem, free) %||% solve_on(problem$rows)
  model
}

# The coefficients after plain Newton steps on all rows, or NULL if the minimum is not near.
# Features are at most 2 in size, so the error after a short step is about its square.
polish <- function(model, problem, free) {
  for (i in 1:4) {
    loss <- logistic_loss(model, problem$rows, problem$targets, FALSE)
    step <- descent_step(loss$gradient[free], loss$hessian[free, free])
    if (!isTRUE(all(abs(step) < 0.1))) break
    model$theta[free] <- model$theta[free] + step
    if (all(abs(step) < 1e-4)) return(model$theta)
  }
  NULL
}

apply_logistic <- function(model, x) {
  z <- link_logits(model$link, x)
  .Call(ffi_logistic_probabilities, model$centre, model$scale, model$theta, z)
}

# The intercept and slopes on the features' own scale.
logistic_coefficients <- function(model) {
  slopes <- model$theta[-1L] / model$scale
  c(model$theta[[1L]] - sum(slopes * model$centre), slopes)
}
