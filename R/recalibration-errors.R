#' The uncertainty of a repair's coefficients
#'
#' For the parametric repairs of risks: `"intercept"`, `"platt"`, `"temperature"` and `"beta"` for
#' two classes or at a horizon, and `"cox"` for survival curves.
#'
#' For independent rows and two classes they are those of [glm()]. Otherwise they are robust
#' (sandwich) estimates, which honour censoring, sampling weights, clusters and dates. Imputed data
#' sets are pooled by Rubin's rules. The intervals are Wald's.
#'
#' @param object A `recalibration`, from [recalibrate()].
#' @param parm A character or integer vector: which coefficients. By default all.
#' @param level A number between 0 and 1: the confidence level.
#' @param ... Must be empty.
#' @return Matrices as for [glm()]: the covariance of `coef(object)`, and a row of limits for each
#'   coefficient. In a fit by group, a coefficient's name starts with its group.
#' @examples
#' set.seed(1)
#' logit <- rnorm(500)
#' fit <- recalibrate(plogis(2 * logit), runif(500) < plogis(logit), "platt")
#' confint(fit)
#' vcov(fit)
#' @importFrom stats vcov
#' @export
vcov.recalibration <- function(object, ...) {
  check_no_dots(...)
  terms <- coefficient_table(check_fit(object))
  covariance <- matrix(0, nrow(terms), nrow(terms), dimnames = list(terms$name, terms$name))
  models <- fit_models(check_fit(object))
  for (group in seq_along(models)) {
    own <- terms$group == group
    # Format 2 kept no correlations.
    correlation <- models[[group]][["correlation"]] %||% `diag<-`(diag(sum(own)) * NA, 1)
    covariance[own, own] <- correlation * tcrossprod(terms$se[own])
  }
  covariance
}

#' @rdname vcov.recalibration
#' @export
confint.recalibration <- function(object, parm, level = 0.95, ...) {
  check_no_dots(...)
  level <- check_confidence(level)
  terms <- coefficient_table(check_fit(object))
  tails <- paste(format(50 * (1 + c(-1, 1) * level), trim = TRUE, digits = 3L), "%")
  limits <- matrix(terms$estimate + both_margins(terms, level), nrow(terms))
  dimnames(limits) <- list(terms$name, tails)
  if (missing(parm)) return(limits)
  slice(limits, check_choices(if (is.numeric(parm)) terms$name[parm] else parm, terms$name, "parm"))
}

# A row for each coefficient of each `group`.
coefficient_table <- function(fit) {
  errors <- coefficient_errors(fit) %||% abort(
    "This fit, by method \"", fit$method, "\", holds no standard errors. The parametric repairs ",
    "of risks do, such as \"intercept\" and \"platt\", and for survival curves \"cox\"."
  )
  prefixes <- if (is.null(fit$groups)) "" else paste0(group_names(fit$groups), ":")
  stack_tables(Map(function(model, se, prefix, group) {
    list(
      name = paste0(prefix, names(se)), estimate = fit_method(fit)$coef(model), se = se,
      df = rep(model[["error_df"]] %||% Inf, length(se)), group = rep(group, length(se))
    )
  }, fit_models(fit), errors, prefixes, seq_along(errors)))
}

# The standard errors of each group's coefficients, NA where a model holds none; or NULL if none
# does.
coefficient_errors <- function(fit) {
  method <- fit_method(fit)
  if (is.null(method[["se"]])) return(NULL)
  models <- fit_models(fit)
  errors <- lapply(models, method$se)
  if (!any(lengths(errors) > 0L)) return(NULL)
  Map(function(se, model) se %||% (NA * method$coef(model)), errors, models)
}

# `fit`, made from all imputed sets together, with the errors that the fits to `each` of them give.
with_pooled_errors <- function(fit, method, each) {
  pool <- function(model, own) {
    if (!all(lengths(lapply(c(list(model), own), `[[`, "se")) > 0L)) return(without_errors(model))
    estimates <- do.call(rbind, lapply(own, method$coef))
    covariances <- lapply(own, function(model) model$correlation * tcrossprod(model$se))
    df <- vapply(seq_along(model$se), function(term) {
      pool_interval(stack_tables(lapply(own, function(model) {
        interval(
          method$coef(model)[[term]], list(se = model$se[[term]], df = min(model$error_df, 1e9))
        )
      })))$df
    }, 1)
    errors <- split_covariance(pool_covariance(estimates, covariances), min(df, Inf, na.rm = TRUE))
    replace(model, names(errors), errors)
  }
  for (group in which(lengths(fit$models) > 0L)) {
    fit$models[[group]] <- pool(
      fit$models[[group]], lapply(each, function(own) own$models[group][[1L]])
    )
  }
  fit
}

without_errors <- function(model) {
  if (!is.null(model[["models"]])) model$models <- lapply(model$models, without_errors)
  model[!names(model) %in% c("se", "correlation", "error_df")]
}
