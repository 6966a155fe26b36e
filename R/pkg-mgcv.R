# Additive models from mgcv.

#' @rdname as_predictive
#' @export
as_predictive.gam <- function(x, newdata, ..., weights = NULL) {
  check_own_class(x, c("gam", "bam"))
  check_no_dots(...)
  check_newdata(newdata)
  need_package("mgcv")
  check_gam(x)
  if (x$family$family == "gaulss") {
    if (!is.null(weights)) abort("`weights` is not used: a gaulss model predicts its own spread.")
    if (nothing_to_predict(newdata, x$terms)) return(no_forecasts(nrow(newdata)))
    predicted <- predict_gam(x, newdata, FALSE)$fit
    return(predictive("norm", mean = predicted[, 1L], sd = 1 / predicted[, 2L]))
  }
  if (glm_family(x$family) == "nbinom") x$theta <- gam_theta(x)
  if (isFALSE(x$scale.estimated)) x$df.residual <- Inf
  glm_forecasts(x, newdata, weights, function(with_errors) {
    c(predict_gam(x, newdata, with_errors), dispersion = x$sig2)
  })
}

check_gam <- function(model) {
  if (!inherits(model, "glm")) {
    abort_not_handled("the additive part of a mixed model, without its random effects")
  }
  if (!is.null(model$call[["offset"]])) {
    abort(
      "`x` was fitted with the argument `offset`, which mgcv leaves out of predictions. ",
      "Put `offset()` in the formula instead."
    )
  }
  # bam() calls the scale of nb() estimated though it is 1, so only the value can tell.
  if (grepl("^(poisson|Negative Bin)", model$family$family) && model$sig2 != 1) {
    abort_not_handled(
      paste0("a model for counts with a fixed or free scale of ", show_values(model$sig2)),
      "Only a scale of 1 gives a distribution: for more spread, fit `family = nb()`."
    )
  }
}

predict_gam <- function(model, newdata, with_errors) {
  check_predictors(newdata, model$terms, frame = model$model)
  # mgcv would give a new level of a random effect no effect, and no variance for it.
  frame <- suppressWarnings(new_model_frame(model$terms, newdata))
  for (name in intersect(names(Filter(is.factor, model$model)), names(frame))) {
    check_known_levels(
      frame[[name]], levels(model$model[[name]]), name,
      "Leave out those rows or, for new groups, fit the model with lme4 or glmmTMB."
    )
  }
  predicted <- with_model_errors(
    stats::predict(model, newdata, type = "response", se.fit = with_errors)
  )
  if (!with_errors) predicted <- list(fit = predicted)
  check_predicted_rows(predicted$fit, newdata)
  if (isTRUE(model$rank < length(model$coefficients))) {
    design <- suppressWarnings(stats::predict(model, newdata, type = "lpmatrix"))
    rows <- undetermined_rows(qr(penalised_design(model)), design)
    predicted$fit[seq_len(nrow(newdata)) %in% rows] <- NA
  }
  predicted
}

# The training rows, and rows for the penalties, which also determine coefficients.
penalised_design <- function(model) {
  design <- stats::predict(model, model$model, type = "lpmatrix", newdata.guaranteed = TRUE)
  penalties <- lapply(model$smooth, function(smooth) {
    if (!length(smooth$S)) return(NULL)
    rows <- matrix(0, nrow(smooth$S[[1L]]), ncol(design))
    rows[, smooth$first.para:smooth$last.para] <- Reduce(`+`, smooth$S)
    rows
  })
  do.call(rbind, c(list(design), penalties))
}

# Fits that were given one nb() object share its theta, which is that of the last. Each keeps its
# own to three decimals in the family's name, and its deviance gives the other digits.
gam_theta <- function(model) {
  theta <- family_theta(model$family)
  if (!inherits(model$family, "extended.family")) return(theta)
  named <- as.double(sub(".*\\((.*)\\)", "\\1", model$family$family))
  if (abs(theta - named) <= 5e-4 + 1e-7 * named) return(theta)
  gap <- function(theta) {
    each <- model$family$dev.resids(model$y, model$fitted.values, model$prior.weights, log(theta))
    abs(sum(each) - model$deviance)
  }
  stats::optimize(gap, pmax(named + c(-5e-4, 5e-4), 1e-8), tol = 1e-10)$minimum
}
