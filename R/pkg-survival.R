# Models from survival, and ranger's survival forests.

#' @rdname predictive_survival
#' @export
as_predictive.coxph <- function(x, newdata, ...) {
  if (inherits(x, "coxphms")) abort_competing_model()
  check_own_class(x, c("coxph", "coxph.penal", "coxph.null"))
  check_no_dots(...)
  check_newdata(newdata)
  need_package("survival")
  if (!is.null(x[["frail"]]) || length(attr(x$terms, "specials")$tt)) {
    abort_not_handled(
      "a Cox model with a frailty or a tt() term", "Give its curves to `predictive_survival()`."
    )
  }
  if (nothing_to_predict(newdata, x$terms)) return(no_forecasts(nrow(newdata)))
  frame <- new_survival_frame(x, newdata)
  past <- cox_training_rows(x)
  linear <- linear_predictors(x, frame) + past$shift
  curves <- cox_baselines(x, past)
  strata <- row_strata(x, frame)
  check_known_levels(strata, names(curves), "strata")
  rows <- split(seq_along(linear), strata)
  if (!length(rows)) return(no_forecasts(nrow(frame)))
  pieces <- Map(function(at, curve) {
    proportional_forecasts(exp(linear[at]), drop(curve$values), curve$times)
  }, rows, curves[match(names(rows), names(curves))])
  combine_rows(pieces, rows, nrow(frame))
}

# The model frame of `newdata`, with the levels and contrasts of the training rows.
new_survival_frame <- function(model, newdata) {
  check_predictors(newdata, model$terms, frame = model[["model"]])
  frame <- new_model_frame(model$terms, newdata)
  for (name in intersect(names(model$xlevels), names(frame))) {
    levels <- model$xlevels[[name]]
    plain <- if (name %in% strata_columns(model)) unpadded else as.character
    check_known_levels(plain(frame[[name]]), plain(levels), name)
    frame[[name]] <- factor(levels[match(plain(frame[[name]]), plain(levels))], levels)
    attr(frame[[name]], "contrasts") <- model$contrasts[[name]]
  }
  frame
}

# Not by predict(), which centres by stratum for a Cox model and drops the offset of survreg()'s.
linear_predictors <- function(model, frame) {
  coefs <- as.double(model$coefficients)
  offset <- stats::model.offset(frame) %||% numeric(nrow(frame))
  if (!length(coefs)) return(offset)
  with_model_errors({
    stats::.checkMFClasses(attr(model$terms, "dataClasses"), frame)
    as.vector(stats::model.matrix(model, frame) %*% replace(coefs, is.na(coefs), 0)) + offset
  })
}

# The outcomes `y` and `strata` that a Cox model was fitted to, and the `shift` by which it centred
# its linear predictors. The model keeps no strata or offset, so those need its data, unchanged.
cox_training_rows <- function(model) {
  if (!is.null(model[["y"]]) && !length(c(strata_columns(model), attr(model$terms, "offset")))) {
    shift <- -sum(model$coefficients * model$means, na.rm = TRUE)
    return(list(y = model$y, strata = character(nrow(model$y)), shift = shift))
  }
  frame <- tryCatch(stats::model.frame(model), error = function(error) NULL)
  y <- if (!is.null(frame)) stats::model.response(frame)
  shift <- if (NROW(y) == length(model$linear.predictors)) {
    model$linear.predictors - linear_predictors(model, frame)
  }
  same_outcomes <- isTRUE(all.equal(as.double(y), as.double(model[["y"]] %||% y), tolerance = 1e-6))
  if (is.null(shift) || !same_outcomes || diff(range(shift)) > 1e-6) {
    abort(
      "The baseline curves of `x` need the data that it was fitted to, which are gone or have ",
      "changed. Fit it with `model = TRUE`."
    )
  }
  list(y = y, strata = row_strata(model, frame), shift = shift[[1L]])
}

# For each stratum, by name, the curve of a row whose linear predictor is 0. survfit() of the model
# itself would give every row's curve at every time, so it gets a model with that one predictor.
cox_baselines <- function(model, past) {
  rows <- split(seq_along(past$strata), past$strata)
  lapply(rows, function(at) {
    own <- data.frame(linear = model$linear.predictors[at])
    own$y <- past$y[at]
    if (!any(own$y[, ncol(own$y)] > 0)) {
      return(list(times = max(own$y[, ncol(own$y) - 1L]), values = 0))
    }
    refit <- suppressWarnings(survival::coxph(
      y ~ linear, own, model[["weights"]][at], init = 1, iter.max = 0L, robust = FALSE,
      model = TRUE, ties = if (model$method == "efron") "efron" else "breslow"
    ))
    # A predictor that is constant in the stratum has no estimate.
    refit$coefficients[] <- 1
    survfit_curves(survival::survfit(refit, data.frame(linear = 0), se.fit = FALSE), "cumhaz")[[1L]]
  })
}

strata_columns <- function(model) {
  survival::untangle.specials(model$terms, "strata")$vars
}

# Each row's stratum, as text without the padding that strata() gives it.
row_strata <- function(model, frame) {
  columns <- strata_columns(model)
  if (!length(columns)) return(character(nrow(frame)))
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
    "Give its risks of one cause by one time as plain numbers, with `horizon` and `event`: they",
    "are in `summary(survfit(...), times = )$pstate`."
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
    curve_forecasts(
      -log(do.call(rbind, lapply(curves[at], `[[`, "values"))), curves[[at[[1L]]]]$times
    )
  })
  forecasts <- pieces[[1L]]
  if (length(curves) > 1L) forecasts <- combine_rows(pieces, alike, length(curves))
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
  if (nothing_to_predict(newdata, x$terms)) return(no_forecasts(nrow(newdata)))
  frame <- new_survival_frame(x, newdata)
  location <- linear_predictors(x, frame)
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
