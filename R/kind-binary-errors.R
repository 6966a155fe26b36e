# Standard errors for the intercept and slope of a straight logistic model.

# For `model$theta[free]`, on the scale of logistic_coefficients(); NA where they cannot be had.
# Independent rows get the inverse information, as in glm(), and others the sandwich estimate.
logistic_errors <- function(model, problem, data, free) {
  if (identical(data$weighting, "undeclared")) return(rep(NA_real_, length(free)))
  exact <- !is.null(problem$nodes) && is_quadrature_exact(model, problem)
  rows <- if (exact) problem$nodes else problem$rows
  hessian <- logistic_loss(model, rows, problem$targets, FALSE)$hessian
  information <- hessian[free, free, drop = FALSE]
  inverse <- tryCatch(chol2inv(chol.default(information)), error = function(error) NA * information)
  # The slope is divided by its scale last, since the square of that may overflow.
  uncentre <- rbind(c(1, -model$centre / model$scale), c(0, 1))[free, free, drop = FALSE]
  se <- if (is_sampled(data) || length(independent_units(data))) {
    scores <- logistic_scores(model, data)[, free, drop = FALSE]
    influence <- total_weight(data) * scores %*% inverse %*% t(uncentre)
    standard_error(given_prevalence(influence, data), data)
  } else {
    sqrt(rowSums(uncentre %*% inverse * uncentre))
  }
  se <- se / c(1, model$scale)[free]
  replace(se, !is.finite(se), NA_real_)
}

# Each row's gradient of the log likelihood in `model$theta`.
logistic_scores <- function(model, data) {
  feature <- (link_logits(model$link, data$x) / 2 - model$centre / 2) * (2 / model$scale)
  (data$y - apply_logistic(model, data$x)) * cbind(1, feature)
}
