# The rows of the method table that take covariates: "local", and "auto" with it as a candidate.
#
# Their model is that of a baseline without covariates, plus `local` where the local repair is used.
# That has a `weight`, and is `stacked` if it acts on the baseline's predictions and not the raw
# ones. A `repair` is what differs between kinds of prediction:
#
#   try(data, base, folds)                 the cross-validated repair of the predictions `base`, as
#                                          from try_local_regression(); NULL if there can be none
#   gains(trial, stacked, baseline)        the `test` rows' `gains` over `baseline(rows)`, with a
#                                          column for each of some `weights`; its own `score`;
#                                          and `validate(weight)`, as from new_validation()
#   apply(local, x, covariates, baseline)  the repaired predictions, for complete rows
#   stackings(data, model)                 what to try: FALSE for the repair in place of `model`,
#                                          TRUE for it on top

# `baseline` is the row of the named method that comes first.
local_method <- function(baseline, repair) {
  fit <- function(data, folds = 5) {
    check_covariates(data)
    model <- baseline$fit(data)
    data <- local_rows(data)
    trial <- repair$try(data, baseline$apply(model, data$x), folds) %||% abort(
      "Method \"local\" has nothing to fit: it needs `covariates` that vary, outcomes that vary, ",
      "and at least two folds, clusters or dates. Use method \"auto\"."
    )
    list(baseline = model, local = c(trial$fit(), list(weight = 1, stacked = TRUE)))
  }
  apply <- function(model, x, covariates) {
    apply_local(repair, model$local, x, covariates, function(x) baseline$apply(model$baseline, x))
  }
  method_row(
    fit, apply, "a repair that varies with the covariates", min_rows = min_local_rows,
    describe = function(model) describe_local(model$local), needs = "covariates",
    takes = c("covariates", "design")
  )
}

local_rows <- function(data) {
  at_effective_size(thin_rows(data, max_local_rows))
}

# A row with a missing covariate is missing in the result, whether or not the fit found a use for
# it.
apply_local <- function(repair, local, x, covariates, baseline) {
  complete <- !is.na(x) & !missing_rows(covariates)
  if (is.null(local) || !any(complete)) {
    result <- baseline(x)
    return(if (all(complete)) result else result[ifelse(complete, seq_along(x), NA_integer_)])
  }
  if (all(complete)) return(repair$apply(local, x, covariates, baseline))
  # A baseline may have parameters by row, so complete rows stand in for the others.
  rows <- replace(seq_along(x), !complete, which.max(complete))
  result <- repair$apply(local, x[rows], slice(covariates, rows), baseline)
  result[replace(rows, !complete, NA)]
}

# The row `auto`, made to take covariates.
with_local_candidate <- function(auto, repair) {
  row <- auto
  row$fit <- function(data, ...) fit_auto_with_covariates(data, list(...), auto, repair)
  row$apply <- function(model, x, covariates = NULL) {
    if (is.null(covariates)) return(auto$apply(model, x))
    apply_local(repair, model[["local"]], x, covariates, function(x) auto$apply(model, x))
  }
  row$describe <- function(model) {
    c(auto$describe(model), if (is.null(model[["in_group"]])) describe_local_choice(model))
  }
  row$is_map <- function(model) is.null(model[["local"]]) && auto$is_map(model)
  row$takes <- c(auto$takes, "covariates")
  # All groups share one local repair, which follows their own.
  row$pooling$attach <- function(model, pooled) {
    model <- auto$pooling$attach(model, pooled)
    if (is.null(pooled[["local"]])) model else c(model, pooled["local"], in_group = TRUE)
  }
  row
}

fit_auto_with_covariates <- function(data, options, auto, repair) {
  model <- call_with_options(auto$fit, data[names(data) != "covariates"], options)
  if (is.null(data$covariates)) return(model)
  check_covariates(data)
  if (total_weight(data) < min_local_rows || !is.null(why_unrepaired(data))) {
    return(c(model, local_unused = "rows"))
  }
  best <- best_local_repair(data, model, options, auto, repair)
  if (is.null(best)) return(c(model, local_unused = "fit"))
  if (best$merit <= 0) best$weight <- 0
  model$candidates <- add_local_candidate(model[["candidates"]], best)
  if (best$weight == 0) return(c(model, local_unused = "gain"))
  after <- c("cv_loss_after", "cv_coverage_after")
  if (!is.null(model[["validation"]])) model$validation[after] <- best$validate(best$weight)[after]
  c(model, list(local = c(best$fit(), best[c("weight", "stacked")])))
}

# The better of the repairs of the raw predictions and of `model`'s; NULL if neither can be fitted.
best_local_repair <- function(data, model, options, auto, repair) {
  baseline <- auto_baseline(data, model, auto, options)
  data <- local_rows(data)
  stackings <- if (is.null(data$by)) repair$stackings(data, model) else TRUE
  choices <- lapply(stackings, judge_local, data, baseline, repair, options[["folds"]] %||% 5L)
  choices <- Filter(Negate(is.null), choices)
  if (length(choices)) choices[[which.max(vapply(choices, `[[`, 1, "merit"))]]
}

# A function that gives rows the predictions of "auto" without covariates.
auto_baseline <- function(data, model, auto, options) {
  if (is.null(data$by)) return(function(rows) auto$apply(model, rows$x))
  fit_groups <- function(data, ...) auto$pooling$fit(data, model, ...)
  # recalibrate() fits the groups again, and raises their warnings then.
  models <- suppressWarnings(
    call_with_options(fit_groups, at_effective_size(data, TRUE), options),
    classes = "recalibrate_warning"
  )
  fit <- list(
    task = data$task, method = "auto", groups = data$spec$groups, models = models, pooled = model
  )
  function(rows) apply_fit(fit, rows[c("x", "by")])
}

# The local repair's best `weight`, and its `merit`, positive if the gain exceeds one standard
# error. "auto" asks two of its own blends because they are many, and here there are few.
judge_local <- function(stacked, data, baseline, repair, folds) {
  trial <- repair$try(data, if (stacked) baseline(data) else data$x, folds)
  if (is.null(trial)) return(NULL)
  result <- repair$gains(trial, stacked, baseline)
  means <- apply(result$gains, 2L, weighted_mean, result$test$weights)
  merits <- (means + clear_gains(result$gains, result$test)) / 2
  merits[is.na(merits)] <- -Inf
  list(
    merit = max(merits), weight = result$weights[[which.max(merits)]], stacked = stacked,
    score = result$score, validate = result$validate, fit = trial$fit
  )
}

add_local_candidate <- function(table, choice) {
  if (is.null(table)) return(NULL)
  if (!choice$stacked) table$weight <- table$weight * (1 - choice$weight)
  own <- c(list(method = "local", weight = choice$weight), choice$score)
  list2DF(Map(function(column, name) c(column, own[[name]] %||% NA), table, names(table)))
}
