# nolint start: object_name_linter. It does not know these methods' generics.

# Quantile forests from ranger.

#' @rdname as_predictive
#' @export
as_predictive.ranger <- function(x, newdata, ..., probs = 1:99 / 100, lower = -Inf, upper = Inf,
                                 discrete = FALSE) {
  check_no_dots(...)
  check_newdata(newdata)
  need_package("ranger")
  if (identical(x$treetype, "Survival")) {
    if (!missing(probs) || !missing(lower) || !missing(upper) || !missing(discrete)) {
      abort("A survival forest gives whole curves: leave out `probs`, the bounds and `discrete`.")
    }
    return(ranger_survival_forecasts(x, newdata))
  }
  if (is.null(x$random.node.values)) {
    abort_not_handled("a forest without quantiles", paste(
      "Grow a regression forest with `quantreg = TRUE`.",
      "Class probabilities go straight to `recalibrate()`."
    ))
  }
  probs <- check_levels(probs, "probs")
  newdata <- forest_predictors(x, newdata)
  complete <- stats::complete.cases(newdata)
  quantiles <- matrix(NA_real_, nrow(newdata), length(probs))
  if (any(complete)) {
    # ranger draws a seed even where the result does not depend on it.
    quantiles[complete, ] <- with_model_errors(keeping_seed(stats::predict(
      x, data = slice(newdata, complete), type = "quantiles", quantiles = probs
    )))$predictions
  }
  predictive_quantiles(quantiles, probs, lower = lower, upper = upper, discrete = discrete)
}

# The columns of `newdata` that the forest uses, coded as when it was grown.
forest_predictors <- function(model, newdata) {
  predictors <- model$forest$independent.variable.names
  absent <- setdiff(predictors, names(newdata))
  if (length(absent)) abort("`newdata` lacks the forest's predictors ", show_values(absent), ".")
  newdata <- as.data.frame(newdata)[predictors]
  newdata[] <- lapply(newdata, function(x) if (is.character(x)) factor(x) else x)
  if (any(stats::complete.cases(newdata))) check_forest_levels(model, newdata)
  newdata
}

# A forest that has not kept its factors' levels reads new ones by their codes. Levels that it split
# on, and that `newdata` lacks, show that the codes have moved.
check_forest_levels <- function(model, newdata) {
  labelled <- Filter(is.factor, newdata)
  if (!is.null(model$forest$covariate.levels) || !length(labelled)) return(invisible())
  sizes <- vapply(labelled, nlevels, 1L)
  for (tree in seq_len(min(model$num.trees, 20L))) {
    splits <- ranger::treeInfo(model, tree)
    cuts <- suppressWarnings(as.double(splits$splitval))
    short <- splits$splitvarName[which(cuts > sizes[splits$splitvarName])]
    if (length(short)) {
      abort(
        "`newdata` has fewer levels of ", show_names(short[[1L]]), " than the forest was grown ",
        "on, and this forest goes by their order. Make it a factor with the original levels."
      )
    }
  }
}

keeping_seed <- function(code) {
  workspace <- globalenv()
  saved <- workspace$.Random.seed
  on.exit({
    workspace$.Random.seed <- saved
    if (is.null(saved)) rm(".Random.seed", envir = workspace)
  })
  code
}

# nolint end
