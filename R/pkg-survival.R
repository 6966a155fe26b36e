# nolint start: object_name_linter. It does not know these methods' generics.

# Models from survival, and ranger's survival forests.

#' @rdname predictive_survival
#' @export
as_predictive.coxph <- function(x, newdata, ...) {
  if (inherits(x, "coxphms")) abort_competing_model()
  check_own_class(x, c("coxph", "coxph.penal", "coxph.null"))
  check_no_dots(...)
  check_newdata(newdata)
  need_package("survival")
  if (!nrow(newdata)) return(no_forecasts())
  check_predictors(newdata, x$terms, frame = x[["model"]])
  frame <- new_model_frame(x$terms, newdata)
  strata <- row_strata(x, frame)
  complete <- which(!is.na(strata) & Reduce(`&`, lapply(frame, Negate(missing_rows)), TRUE))
  if (!length(complete)) return(no_forecasts(nrow(newdata)))
  newdata <- slice(as.data.frame(newdata), complete)
  linear <- cox_linear_predictors(x, newdata)
  rows <- unname(split(seq_along(complete), strata[complete]))
  # One row's curve gives its stratum's baseline, where every row's would take rows times times.
  typical <- vapply(rows, function(at) at[[which.min(abs(linear[at]))]], 1L)
  curves <- survfit_curves(with_model_errors(
    survival::survfit(x, newdata = slice(newdata, typical), se.fit = FALSE)
  ), "cumhaz")
  pieces <- Map(function(at, curve, row) {
    proportional_forecasts(exp(linear[at]), drop(curve$values) / exp(linear[[row]]), curve$times)
  }, rows, curves, typical)
  combine_rows(pieces, lapply(rows, function(at) complete[at]), nrow(frame))
}

cox_linear_predictors <- function(model, newdata) {
  linear <- with_model_errors(stats::predict(model, newdata, type = "lp", reference = "sample"))
  linear <- unname(check_predicted_rows(linear, newdata))
  refuse_values(linear, !abs(linear) < 200, "newdata", "rows whose log hazard ratio is within 200 of 0")
}

# Each row's stratum, as text without the padding that strata() gives it.
row_strata <- function(model, frame) {
  columns <- survival::untangle.specials(model$terms, "strata")$vars
  if (!length(columns)) return(character(nrow(frame)))
  for (name in columns) {
    check_known_levels(unpadded(frame[[name]]), unpadded(model$xlevels[[name]] %||% frame[[name]]), name)
  }
  unpadded(survival::strata(frame[columns], shortlabel = TRUE))
}

unpadded <- function(labels) {
  labels <- as.factor(labels)
  gsub(" +(,|$)", "\\1", levels(labels))[labels]
}

# For each stratum of a survfit object: its `times`, and the `values` of `field` as a matrix with a
# row for each curve.
survfit_curves <- function(fit, field) {
  sizes <- fit[["strata"]] %||% length(fit$time)
  values <- as.matrix(fit[[field]])
  lapply(unname(split(seq_along(fit$time), rep(seq_along(sizes), sizes))), function(at) {
    if (!any(fit$time[at] > 0)) abort("`x` has a curve with no time above 0.")
    list(times = fit$time[at], values = t(values[at, , drop = FALSE]))
  })
}

abort_competing_model <- function() {
  abort_not_handled("a model of several states or competing risks", paste(
    "Give its risks of one cause by one time as plain numbers, with `horizon` and `event`: they are",
    "in `summary(survfit(...), times = )$pstate`."
  ))
}

#' @rdname predictive_survival
#' @export
as_predictive.survfit <- function(x, newdata = NULL, ...) {
  if (inherits(x, "survfitms")) abort_competing_model()
  check_own_class(x, c("survfit", "survfitcox"))
  check_no_dots(...)
  if (!is.null(x[["strata"]]) && NCOL(x$surv) > 1L) {
    abort(
      "`x` has a curve for every row in every stratum. Give `survfit()` the rows' strata too, or ",
      "give the Cox model itself to `as_predictive()`."
    )
  }
  curves <- survfit_curves(x, "surv")
  # The curves of a Cox model's rows share the times of their stratum.
  alike <- unname(split(seq_along(curves), match_identical(lapply(curves, `[[`, "times"))))
  pieces <- lapply(alike, function(at) {
    curve_forecasts(-log(do.call(rbind, lapply(curves[at], `[[`, "values"))), curves[[at[[1L]]]]$times)
  })
  forecasts <- if (length(curves) > 1L) combine_rows(pieces, alike, length(curves)) else pieces[[1L]]
  if (!is.null(newdata)) return(forecasts[survfit_strata(x, newdata, parent.frame())])
  if (inherits(x, "survfitcox")) forecasts else stats::setNames(forecasts, names(x[["strata"]]))
}

# Which of the curves is each row's. A survfit object keeps its formula only in its call.
survfit_strata <- function(fit, newdata, env) {
  check_newdata(newdata)
  if (inherits(fit, "survfitcox")) {
    abort("`newdata` is not used: `x` holds the curves of other rows. Give the Cox model as `x`.")
  }
  if (is.null(fit[["strata"]]) || !nrow(newdata)) return(rep(1L, nrow(newdata)))
  need_package("survival")
  terms <- with_model_errors(stats::terms(stats::as.formula(eval(fit$call$formula, env))))
  check_predictors(newdata, terms)
  strata <- unpadded(survival::strata(new_model_frame(terms, newdata)))
  known <- unpadded(names(fit$strata))
  check_known_levels(strata, known, paste(labels(terms), collapse = ", "))
  match(strata, known)
}

#' @rdname predictive_survival
#' @export
as_predictive.survreg <- function(x, newdata, ...) {
  check_own_class(x, c("survreg", "survreg.penal"))
  check_no_dots(...)
  check_newdata(newdata)
  need_package("survival")
  if (!nrow(newdata)) return(no_forecasts())
  check_predictors(newdata, x$terms, frame = x[["model"]])
  # predict() leaves out the offset of new rows.
  levels <- x$xlevels[!names(x$xlevels) %in% survival::untangle.specials(x$terms, "strata")$vars]
  frame <- new_model_frame(x$terms, newdata, levels = levels)
  design <- with_model_errors(stats::model.matrix(x, frame))
  coefs <- replace(x$coefficients, is.na(x$coefficients), 0)
  location <- as.vector(design %*% coefs) + (stats::model.offset(frame) %||% 0)
  stratum <- if (length(x$scale) > 1L) match(row_strata(x, frame), unpadded(names(x$scale))) else 1L
  survreg_forecasts(x, location, unname(x$scale[stratum]))
}

survreg_forecasts <- function(model, location, scale) {
  weibull <- function() predictive("weibull", shape = 1 / scale, scale = exp(location))
  logistic <- function() predictive("logis", location = location, scale = scale)
  switch(if (is.character(model$dist)) model$dist else "own",
    weibull = , exponential = , rayleigh = weibull(),
    extreme = log(weibull()),
    lognormal = , loggaussian = predictive("lnorm", meanlog = location, sdlog = scale),
    gaussian = predictive("norm", mean = location, sd = scale),
    loglogistic = exp(logistic()),
    logistic = logistic(),
    t = predictive("t", df = unname(model$parms), location = location, scale = scale),
    abort_not_handled("a survreg model with a distribution of its own")
  )
}

ranger_survival_forecasts <- function(model, newdata) {
  newdata <- forest_predictors(model, newdata)
  complete <- stats::complete.cases(newdata)
  times <- model$forest$unique.death.times
  hazard <- matrix(NA_real_, nrow(newdata), length(times))
  if (any(complete)) {
    hazard[complete, ] <- with_model_errors(keeping_seed(
      stats::predict(model, data = slice(newdata, complete))
    ))$chf
  }
  curve_forecasts(hazard, times)
}

# nolint end
