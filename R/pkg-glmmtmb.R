# Mixed models from glmmTMB.

#' @rdname predictive_mixed
#' @export
as_predictive.glmmTMB <- function(x, newdata, ...) {
  check_own_class(x, "glmmTMB")
  check_no_dots(...)
  check_newdata(newdata)
  need_package("glmmTMB")
  if ("s" %in% setdiff(all.names(stats::formula(x)), all.vars(stats::formula(x)))) {
    abort_not_handled("a glmmTMB model with a smooth term")
  }
  family <- glm_family(stats::family(x), c("gaussian", "Gamma", "poisson", "nbinom1", "nbinom2"))
  check_mixed_link(stats::family(x))
  model <- list(
    family = sub("nbinom2", "nbinom", family), frame = x$frame,
    weights = stats::model.weights(x$frame) %||% 1, mean = glmmtmb_predictor(x, "cond", "link"),
    dispersion = glmmtmb_dispersion(x, family), reml = isTRUE(x$modelInfo$REML)
  )
  if (!is.null(x$modelInfo$terms[["zi"]])) {
    if (family %in% c("gaussian", "Gamma")) {
      abort_not_handled("a zero-inflated model of a continuous outcome")
    }
    model$zero <- glmmtmb_predictor(x, "zi", "zlink")
  }
  mixed_forecasts(model, newdata)
}

# glmmTMB moves an `offset =` argument into the formula.
glmmtmb_predictor <- function(model, part, type) {
  info <- model$modelInfo
  random <- info$reTrms[[part]]
  design <- glmmTMB::getME(model, if (part == "cond") "X" else "Xzi")
  list(
    terms = info$terms[[part]]$fixed, coefficients = glmmTMB::fixef(model)[[part]],
    contrasts = attr(design, "contrasts") %||% info$contrasts,
    random = if (length(random$cnms)) {
      random_terms(
        names(info$reStruc[[paste0(part, "ReStruc")]]), random$cnms, random$flist,
        glmmTMB::ranef(model, condVar = FALSE)[[part]], glmmTMB::VarCorr(model)[[part]], model$frame
      )
    },
    fitted = stats::na.omit(stats::predict(model, type = type)), offset = FALSE
  )
}

glmmtmb_dispersion <- function(model, family) {
  if (family == "poisson") return(constant_predictor(0, nrow(model$frame)))
  terms <- model$modelInfo$terms[["disp"]]$fixed
  coefficients <- glmmTMB::fixef(model)$disp
  if (is.null(terms) || !length(coefficients)) abort_not_handled("a model with no dispersion")
  # predict() gives a standard deviation for a normal, and a coefficient of variation for a gamma.
  power <- switch(family, gaussian = 2, Gamma = -2, 1)
  predictor <- list(
    terms = terms, coefficients = coefficients, contrasts = model$modelInfo$contrasts,
    fitted = power * log(stats::na.omit(stats::predict(model, type = "disp"))), offset = FALSE
  )
  # Later versions model the log of a normal's standard deviation, and not of its variance.
  value <- evaluate_predictor(predictor, model$frame, model$frame, list())$value
  doubled <- sum(abs(2 * value - predictor$fitted)) < sum(abs(value - predictor$fitted))
  c(predictor, multiplier = 1 + (family == "gaussian" && doubled))
}
