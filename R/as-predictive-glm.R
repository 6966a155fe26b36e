# nolint start: object_name_linter. It does not know these methods' generics.

# Linear and generalised linear models, and the families that additive models share with them.

#' @rdname as_predictive
#' @export
as_predictive.lm <- function(x, newdata, ..., weights = NULL) {
  check_own_class(x, c("lm", "aov"))
  check_no_dots(...)
  check_newdata(newdata)
  weights <- new_row_weights(weights, x$weights, nrow(newdata))
  if (!nrow(newdata)) return(no_forecasts())
  predicted <- predict_linear(x, newdata, se.fit = TRUE)
  t_forecasts(predicted, predicted$residual.scale^2 / weights, x$df.residual)
}

#' @rdname as_predictive
#' @export
as_predictive.glm <- function(x, newdata, ..., weights = NULL) {
  check_own_class(x, c("glm", "negbin"))
  check_no_dots(...)
  check_newdata(newdata)
  glm_forecasts(x, newdata, weights, function(with_errors) {
    predicted <- predict_linear(x, newdata, se.fit = TRUE, type = "response")
    c(predicted, dispersion = predicted$residual.scale^2)
  })
}

# `predict(with_errors)` gives a list of `fit`, `dispersion` and, at least if asked, `se.fit`.
glm_forecasts <- function(model, newdata, weights, predict) {
  family <- glm_family(model)
  if (family %in% c("gaussian", "Gamma")) {
    weights <- new_row_weights(weights, model$prior.weights, nrow(newdata))
  } else {
    check_count_model(model, weights)
  }
  if (!nrow(newdata)) return(no_forecasts())
  predicted <- predict(family == "gaussian")
  mean <- as.vector(predicted$fit)
  if (family == "gaussian") {
    return(t_forecasts(predicted, predicted$dispersion / weights, model$df.residual))
  }
  refuse_values(mean, mean < 0, "newdata", "rows whose predicted mean is positive")
  if (family == "poisson") return(predictive("pois", lambda = mean))
  if (family == "Gamma") {
    check_residual_df(model$df.residual)
    shape <- weights / predicted$dispersion
    return(predictive("gamma", shape = shape, scale = mean / shape))
  }
  # MASS and mgcv keep theta in different places, but the variance is always mu + mu^2 / theta.
  theta <- model[["theta"]] %||% (1e16 / (model$family$variance(1e8) - 1e8))
  predictive("nbinom", size = theta, mu = mean)
}

glm_family <- function(model) {
  family <- model$family$family
  if (grepl("^negative binomial", family, ignore.case = TRUE)) return("nbinom")
  if (family %in% c("gaussian", "Gamma", "poisson")) return(family)
  advice <- switch(family,
    binomial = , quasibinomial = paste(
      "For a classifier, give `predict(x, newdata, type = \"response\")` straight to",
      "`recalibrate()`; for counts out of a total, use `predictive(\"binom\", size = , prob = )`."
    ),
    quasipoisson = paste(
      "It gives a mean and a variance, but no distribution. Fit `MASS::glm.nb()`, or choose one,",
      "as in `predictive(\"nbinom\", mu = , size = )`."
    ),
    manual_way
  )
  abort_not_handled(paste("a model of the family", show_values(family)), advice)
}

check_count_model <- function(model, weights) {
  if (!is.null(weights)) abort("`weights` is not used for counts: put exposure in an offset.")
  y <- as.double(model[["y"]])
  if (any(abs(y - round(y)) > 1e-7)) {
    abort_not_handled(
      "a model for counts that was fitted to fractions",
      "For rates, fit the counts with an offset, and for other outcomes use `predictive()`."
    )
  }
}

check_residual_df <- function(df) {
  if (!isTRUE(df > 0)) abort("`x` has no residual degrees of freedom, so its spread is unknown.")
}

t_forecasts <- function(predicted, variance, df) {
  check_residual_df(df)
  scale <- sqrt(as.vector(predicted$se.fit)^2 + variance)
  predictive("t", df = df, location = as.vector(predicted$fit), scale = scale)
}

new_row_weights <- function(weights, fitted_with, n) {
  if (is.null(weights)) {
    if (any(!fitted_with %in% 0:1)) {
      warn(
        "`x` was fitted with weights, so the spread depends on each new row's weight. ",
        "It was taken as 1; give `weights` to say otherwise, or to silence this."
      )
    }
    return(1)
  }
  weights <- as_numbers(weights, "weights")
  if (length(weights) != 1L) check_same_rows(length(weights), n, "weights", "newdata")
  refuse_values(weights, weights <= 0 | weights == Inf, "weights", "positive and finite")
}

predict_linear <- function(model, newdata, ...) {
  check_predictors(newdata, model$terms, model$call[["offset"]], model[["model"]])
  # R's warning about a deficient rank gives way to one about the rows that it affects.
  deficient <- model$rank < length(model$coefficients)
  quietly <- if (deficient) suppressWarnings else identity
  predicted <- with_model_errors(quietly(stats::predict(model, newdata, ...)))
  if (model$rank == 0L) predicted$se.fit <- 0
  if (deficient) predicted$fit[undetermined_rows(model, newdata)] <- NA
  predicted
}

# The rows whose aliased columns are not the same mix of the others as in the training rows.
undetermined_rows <- function(model, newdata) {
  terms <- stats::delete.response(model$terms)
  frame <- stats::model.frame(terms, newdata, na.action = stats::na.pass, xlev = model$xlevels)
  design <- stats::model.matrix(terms, frame, model$contrasts)[, model$qr$pivot, drop = FALSE]
  kept <- seq_len(ncol(design)) <= model$rank
  r <- qr.R(model$qr)[seq_len(model$rank), , drop = FALSE]
  mix <- qr.coef(qr(r[, kept, drop = FALSE], tol = 0), r[, !kept, drop = FALSE])
  gap <- design[, !kept, drop = FALSE] - design[, kept, drop = FALSE] %*% mix
  size <- rowSums(abs(design[, kept, drop = FALSE])) %o% apply(abs(mix), 2L, max, 0)
  rows <- which(rowSums(abs(gap) > 1e-7 * size) > 0)
  if (length(rows)) {
    warn(
      "`x` is rank-deficient, and cannot determine ", count_of(length(rows), "row"),
      " of `newdata` (first row ", rows[[1L]], "). Those forecasts are missing."
    )
  }
  rows
}

# nolint end
