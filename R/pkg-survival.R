# Models from survival, and ranger's survival forests.

#' @rdname predictive_survival
#' @export
as_predictive.coxph <- function(x, newdata, ...) {
  if (inherits(x, "coxphms")) abort_competing_model()
  check_own_class(x, c("coxph", "coxph.penal", "coxph.null"))
  check_no_dots(...)
  check_newdata(newdata)
  need_package("survival")
  refuse_frailty(x)
  if (length(attr(x$terms, "specials")$tt)) {
    abort_not_handled(
      "a Cox model with a tt() term",
      "Work out each row's curve from its changing hazard, and use `predictive_survival()`."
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
    proportional_forecasts(exp(linear[at]), curve$hazard, curve$times)
  }, rows, curves[match(names(rows), names(curves))])
  combine_rows(pieces, rows, nrow(frame))
}

# A frailty's columns are coded afresh from the groups of whichever rows are given.
refuse_frailty <- function(model) {
  variables <- as.list(attr(model$terms, "variables"))
  functions <- unlist(lapply(variables, function(call) setdiff(all.names(call), all.vars(call))))
  if (!is.null(model[["frail"]]) || any(startsWith(functions, "frailty"))) {
    abort_not_handled("a survival model with a frailty", paste(
      "For rows of the same groups, refit it with the group as a factor or in `strata()`; for new",
      "groups, with the group as its `cluster`."
    ))
  }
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
  if (!isFALSE(model[["timefix"]])) y <- survival::aeqSurv(y)
  list(y = y, strata = row_strata(model, frame), shift = shift[[1L]])
}

# For each stratum, by name, the curve of a row whose linear predictor is 0. survfit() of the model
# would give every row's curve at every time.
cox_baselines <- function(model, past) {
  y <- unclass(past$y)
  weights <- model[["weights"]] %||% rep(1, nrow(y))
  lapply(split(seq_along(past$strata), past$strata), function(at) {
    baseline_hazard(
      y[at, , drop = FALSE], weights[at], exp(model$linear.predictors[at]), model$method == "efron"
    )
  })
}

# Breslow's estimate of the cumulative `hazard` at the distinct `times`, or Efron's, in which tied
# events leave the risk set by equal shares. `y` has the columns of a `Surv`.
baseline_hazard <- function(y, weights, risk, efron) {
  exit <- y[, ncol(y) - 1L]
  times <- sort(unique(exit))
  check_model_times(times)
  risk <- weights * risk
  risk_from <- function(t) {
    sorted <- order(t)
    c(rev(cumsum(rev(risk[sorted]))), 0)[findInterval(times, t[sorted], left.open = TRUE) + 1L]
  }
  at_risk <- risk_from(exit) - if (ncol(y) == 3L) risk_from(y[, 1L]) else 0
  tied <- rowsum(y[, ncol(y)] * cbind(count = 1, weights, risk), match(exit, times))
  at <- rep(seq_along(times), tied[, "count"])
  gone <- efron * (sequence(tied[, "count"]) - 1) / tied[at, "count"]
  steps <- tied[at, "weights"] / tied[at, "count"] / (at_risk[at] - gone * tied[at, "risk"])
  list(times = times, hazard = unname(c(0, cumsum(steps))[cumsum(tied[, "count"]) + 1L]))
}

check_model_times <- function(times) {
  if (!any(times > 0)) abort("`x` has a curve with no time above 0.")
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

# For each stratum of a survfit object: its `times`, and the survival `values` as a matrix with a
# row for each curve. A curve that starts late is 1 until then.
survfit_curves <- function(fit) {
  sizes <- fit[["strata"]] %||% length(fit$time)
  values <- as.matrix(fit$surv)
  lapply(unname(split(seq_along(fit$time), rep(seq_along(sizes), sizes))), function(at) {
    check_model_times(fit$time[at])
    start <- fit[["start.time"]]
    start <- start[start > 0 & start < fit$time[[at[[1L]]]]]
    ones <- matrix(1, ncol(values), length(start))
    list(times = c(start, fit$time[at]), values = cbind(ones, t(values[at, , drop = FALSE])))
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
  check_own_class(x, c("survfit", "survfitcox", "survfit0"))
  check_no_dots(...)
  if (!is.null(x[["strata"]]) && NCOL(x$surv) > 1L) {
    abort(
      "`x` has a curve for every row in every stratum. Give `survfit()` the rows' strata too, or ",
      "give the Cox model itself to `as_predictive()`."
    )
  }
  curves <- survfit_curves(x)
  # The curves of a Cox model's rows share the times of their stratum.
  alike <- unname(split(seq_along(curves), match_identical(lapply(curves, `[[`, "times"))))
  pieces <- lapply(alike, function(at) {
    curve_forecasts(
      -log(do.call(rbind, lapply(curves[at], `[[`, "values"))), curves[[at[[1L]]]]$times,
      start = x[["start.time"]]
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
  refuse_frailty(x)
  if (nothing_to_predict(newdata, x$terms)) return(no_forecasts(nrow(newdata)))
  frame <- new_survival_frame(x, newdata)
  location <- linear_predictors(x, frame)
  stratum <- if (length(x$scale) > 1L) match(row_strata(x, frame), unpadded(names(x$scale))) else 1L
  survreg_forecasts(x, location, unname(x$scale[stratum]))
}

survreg_forecasts <- function(model, location, scale) {
  logistic <- function() predictive("logis", location = location, scale = scale)
  switch(if (is.character(model$dist)) model$dist else "own",
    weibull = , exponential = , rayleigh =
      predictive("weibull", shape = 1 / scale, scale = exp(location)),
    extreme = location + scale * log(predictive("exp")),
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
