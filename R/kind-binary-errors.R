# Standard errors and equations for the logistic repairs.

# `model` with the errors of `theta[free]`, on the scale of logistic_coefficients(); NA where they
# cannot be had. Independent rows get the inverse information, as in glm(), and others the sandwich
# estimate.
with_logistic_errors <- function(model, problem, data, free) {
  exact <- !is.null(problem$nodes) && is_quadrature_exact(model, problem)
  rows <- if (exact) problem$nodes else problem$rows
  hessian <- logistic_loss(model, rows, problem$targets, FALSE)$hessian
  information <- hessian[free, free, drop = FALSE]
  inverse <- tryCatch(chol2inv(chol.default(information)), error = function(error) NA * information)
  if (identical(data$weighting, "undeclared")) inverse[] <- NA
  uncentre <- diag(length(model$theta))
  uncentre[1L, -1L] <- -model$centre / model$scale
  uncentre <- uncentre[free, free, drop = FALSE]
  errors <- if (is_sampled(data) || length(independent_units(data))) {
    scores <- logistic_scores(model, data)[, free, drop = FALSE]
    joint_errors(
      given_prevalence(total_weight(data) * scores %*% inverse %*% t(uncentre), data), data
    )
  } else {
    split_covariance(uncentre %*% inverse %*% t(uncentre))
  }
  # Slopes are divided by their scales last, since the squares of those may overflow.
  errors$se <- errors$se / c(1, model$scale)[free]
  errors$se[!is.finite(errors$se)] <- NA
  c(model, errors)
}

# Each row's gradient of the log likelihood in `model$theta`.
logistic_scores <- function(model, data) {
  z <- link_logits(model$link, data$x)
  features <- if (length(model$centre) == 1L) {
    cbind(z)
  } else {
    cbind(stats::plogis(z, log.p = TRUE), -stats::plogis(-z, log.p = TRUE))
  }
  features <- t((t(features) / 2 - model$centre / 2) * (2 / model$scale))
  (data$y - apply_logistic(model, data$x)) * cbind(1, features)
}

logistic_equation <- function(model) {
  score <- is.null(model$link)
  features <- if (length(model$centre) == 1L) {
    if (score) "score" else "logit(risk)"
  } else {
    sprintf(c("log(%s)", "log(1 - %s)"), if (score) "plogis(score)" else "risk")
  }
  coefs <- logistic_coefficients(model) * c(1, 1, -1)[seq_along(model$theta)]
  paste("logit(new risk) =", show_sum(coefs, c("", features)))
}
