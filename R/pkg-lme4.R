# Mixed models from lme4.

#' @rdname predictive_mixed
#' @export
as_predictive.merMod <- function(x, newdata, ..., weights = NULL) {
  check_own_class(x, c("lmerMod", "lmerModLmerTest", "glmerMod"))
  check_no_dots(...)
  check_newdata(newdata)
  need_package("lme4")
  # Where glmer() estimates a scale, it also scales the variances between groups by it.
  handled <- if (lme4::isLMM(x)) "gaussian" else c("poisson", "nbinom")
  family <- glm_family(stats::family(x), handled)
  check_mixed_link(stats::family(x))
  frame <- stats::model.frame(x)
  fitted_with <- stats::model.weights(frame) %||% 1
  if (family == "gaussian") {
    weights <- new_row_weights(weights, fitted_with, nrow(newdata))
  } else {
    check_count_model(numeric(), weights)
  }
  dispersion <- if (family == "nbinom") family_theta(stats::family(x)) else stats::sigma(x)^2
  model <- list(
    family = family, frame = frame, offset = stats::getCall(x)[["offset"]], weights = fitted_with,
    mean = lme4_predictor(x, frame), dispersion = constant_predictor(log(dispersion), nrow(frame)),
    reml = lme4::isREML(x)
  )
  mixed_forecasts(model, newdata, weights)
}

lme4_predictor <- function(model, frame) {
  bars <- labels(stats::terms(stats::formula(model, random.only = TRUE)))
  columns <- frame[term_variables(attr(frame, "terms"))]
  fixed <- stats::terms(stats::formula(model, fixed.only = TRUE), data = columns, simplify = TRUE)
  list(
    terms = stats::terms(stats::formula(fixed)), coefficients = lme4::fixef(model),
    contrasts = attr(lme4::getME(model, "X"), "contrasts"),
    random = random_terms(
      bars, lme4::getME(model, "cnms"), lme4::getME(model, "flist"),
      lme4::ranef(model, condVar = FALSE), lme4::VarCorr(model), frame
    ),
    fitted = stats::na.omit(stats::predict(model)), offset = "(offset)" %in% names(frame)
  )
}
