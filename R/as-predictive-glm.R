# nolint start: object_name_linter. It does not know these methods' generics.

# Linear and generalised linear models, and the families that additive models share with them.

#' @rdname as_predictive
#' @export
as_predictive.lm <- function(x, newdata, ..., weights = NULL) {
  check_own_class(x, c("lm", "aov"))
  check_no_dots(...)
  check_newdata(newdata)
  if (isTRUE(attr(x$terms, "dataClasses")[1L] %in% c("factor", "ordered"))) {
    abort_not_handled("a linear model of a factor", "Convert the outcome to numbers, and refit.")
  }
  weights <- new_row_weights(weights, x$weights, nrow(newdata))
  if (nothing_to_predict(newdata, x$terms)) return(no_forecasts(nrow(newdata)))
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
  family <- glm_family(model$family)
  if (family %in% c("gaussian", "Gamma")) {
    weights <- new_row_weights(weights, model$prior.weights, nrow(newdata))
  } else {
    check_count_model(glm_outcomes(model), weights)
  }
  if (nothing_to_predict(newdata, model$terms)) return(no_forecasts(nrow(newdata)))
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
  predictive("nbinom", size = model[["theta"]] %||% family_theta(model$family), mu = mean)
}

# Packages keep theta in different places, but the variance is always mu + mu^2 / theta.
family_theta <- function(family) {
  min(1e16 / (family$variance(1e8) - 1e8), 1e15)
}

glm_family <- function(family, handled = c("gaussian", "Gamma", "poisson", "nbinom")) {
  name <- sub("^negative binomial.*", "nbinom", family$family, ignore.case = TRUE)
  if (name %in% handled) return(name)
  advice <- switch(name,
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
  abort_not_handled(paste("a model of the family", show_values(family$family)), advice)
}

# A model fitted with `y = FALSE` still has its working residuals.
glm_outcomes <- function(model) {
  model[["y"]] %||%
    (model$fitted.values + model$residuals * model$family$mu.eta(model$linear.predictors))
}

check_count_model <- function(y, weights = NULL) {
  if (!is.null(weights)) abort("`weights` is not used for counts: put exposure in an offset.")
  if (any(abs(y - round(y)) > 1e-7 * pmax(y, 1))) {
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
  location_forecasts(as.vector(predicted$fit), sqrt(as.vector(predicted$se.fit)^2 + variance), df)
}

location_forecasts <- function(location, scale, df) {
  if (df == Inf) return(predictive("norm", mean = location, sd = scale))
  predictive("t", df = df, location = location, scale = scale)
}

new_row_weights <- function(weights, fitted_with, n) {
  if (is.null(weights)) {
    if (any(!fitted_with %in% 0:1)) {
      abort(
        "`x` was fitted with weights, so the spread depends on each new row's weight. Give those ",
        "in `as_predictive(x, newdata, weights = )`."
      )
    }
    return(1)
  }
  weights <- as_numbers(weights, "weights")
  if (length(weights) != 1L) check_same_rows(length(weights), n, "weights", "newdata")
  refuse_values(weights, weights <= 0 | weights == Inf, "weights", "positive and finite")
}

predict_linear <- function(model, newdata, ...) {
  offset <- model$call[["offset"]]
  check_predictors(newdata, model$terms, offset, model[["model"]])
  frame <- new_model_frame(model$terms, newdata, offset, model$xlevels)
  # Before R 4.3, predict() looks for an offset's constants among its own variables.
  model$call$offset <- stats::model.offset(frame)
  attr(model$terms, "offset") <- NULL
  # The frame has given its warnings, and one about a deficient rank gives way to a better one.
  predicted <- with_model_errors(suppressWarnings(stats::predict(model, newdata, ...)))
  if (model$rank == 0L) predicted$se.fit <- 0
  if (model$rank < length(model$coefficients)) {
    design <- stats::model.matrix(stats::terms(frame), frame, model$contrasts)
    predicted$fit[undetermined_rows(model$qr, design)] <- NA
  }
  predicted
}

# nolint end
