# nolint start: object_name_linter. It does not know these methods' generics.

# Nonlinear least squares.

#' @rdname as_predictive
#' @export
as_predictive.nls <- function(x, newdata, ..., weights = NULL) {
  check_own_class(x, "nls")
  check_no_dots(...)
  check_newdata(newdata)
  if (!length(all.vars(stats::formula(x)[[2L]]))) {
    abort_not_handled("a model with no outcome", "Put the outcome on the left of its formula.")
  }
  weights <- new_row_weights(weights, x[["weights"]], nrow(newdata))
  check_residual_df(stats::df.residual(x))
  if (!nrow(newdata)) return(no_forecasts())
  curve <- nls_curve(x, newdata)
  estimates <- stats::coef(x)
  covariance <- with_model_errors(stats::vcov(x))
  # Central differences, over a step that is small beside each coefficient's error.
  gradient <- do.call(cbind, lapply(seq_along(estimates), function(j) {
    step <- replace(0 * estimates, j, 1e-3 * sqrt(covariance[[j, j]]))
    suppressWarnings(curve(estimates + step) - curve(estimates - step)) / (2 * step[[j]])
  }))
  predicted <- list(
    fit = with_model_errors(curve(estimates)),
    se.fit = sqrt(pmax(rowSums((gradient %*% covariance) * gradient), 0))
  )
  t_forecasts(predicted, summary(x)$sigma^2 / weights, stats::df.residual(x))
}

# The curve at `newdata`, as a function of the coefficients. The model keeps its parameters and its
# training rows in one environment, where predict() finds whatever `newdata` lacks.
nls_curve <- function(model, newdata) {
  right <- stats::formula(model)[[3L]]
  env <- model$m$getEnv()
  kept <- mget(intersect(all.vars(right), names(env)), env)
  estimated <- names(stats::coef(model))
  # Each parameter's places among the coefficients: `a[group]` has several.
  places <- lapply(stats::setNames(nm = names(kept)), function(name) {
    if (length(kept[[name]]) <= length(estimated)) match(names(unlist(kept[name])), estimated)
  })
  places <- Filter(function(at) length(at) && !anyNA(at), places)
  newdata <- as.data.frame(newdata)[setdiff(names(newdata), names(places))]
  for (name in intersect(names(model$dataClasses), names(newdata))) {
    newdata[[name]] <- coded_as_fitted(newdata[[name]], kept[[name]], name)
  }
  row_values(right, newdata, env, deparse1(right))
  function(coefficients) {
    parameters <- Map(function(value, at) replace(value, TRUE, coefficients[at]),
                      kept[names(places)], places)
    values <- eval(right, c(parameters, newdata), env)
    # Under "plinear" the formula gives columns, and the other coefficients are theirs.
    linear <- coefficients[-unlist(places)]
    as.vector(if (length(linear)) as.matrix(values) %*% linear else values)
  }
}

# nolint end
