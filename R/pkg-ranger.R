# Quantile forests from ranger.

#' @rdname as_predictive
#' @export
as_predictive.ranger <- function(x, newdata, ..., probs = 1:99 / 100, lower = -Inf, upper = Inf,
                                 discrete = FALSE) {
  check_no_dots(...)
  check_newdata(newdata)
  need_package("ranger")
  if (identical(x$treetype, "Survival")) {
    if (!all(missing(probs), missing(lower), missing(upper), missing(discrete))) {
      abort("A survival forest gives whole curves: leave out `probs`, the bounds and `discrete`.")
    }
    return(ranger_survival_forecasts(x, newdata))
  }
  if (!identical(x$treetype, "Regression")) abort_other_class(x)
  if (is.null(x$random.node.values)) {
    abort_not_handled("a forest without quantiles", "Grow it with `quantreg = TRUE`.")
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
  for (name in predictors[!vapply(newdata, function(x) all(is.na(x)), NA)]) {
    if (inherits(newdata[[name]], "integer64")) check_same_type(newdata[[name]], 0, name)
    newdata[[name]] <- if (is.null(model$forest$covariate.levels)) {
      coded_by_order(newdata[[name]], name, model)
    } else {
      coded_by_name(newdata[[name]], name, model$forest$covariate.levels[[name]])
    }
  }
  newdata
}

coded_by_name <- function(values, name, levels) {
  if (is.null(levels)) {
    if (predictor_type(values) == "labels") check_same_type(values, 0, name)
    return(values)
  }
  check_known_levels(values, levels, name)
  factor(as.character(values), levels)
}

# A forest that has not kept its factors' levels reads new ones by their codes. Levels that it split
# on, and that `newdata` lacks, show that the codes have moved.
coded_by_order <- function(values, name, model) {
  partitioned <- !model$forest$is.ordered[model$forest$independent.variable.names == name]
  if (partitioned) check_same_type(values, "", name)
  if (predictor_type(values) != "labels") return(values)
  coded <- as.factor(values)
  advice <- paste(
    "Make it a factor with the original levels, or grow the forest with",
    "`respect.unordered.factors = \"order\"`."
  )
  if (nlevels(coded) < levels_split_on(model, name)) {
    abort(
      "`newdata` has fewer levels of ", show_names(name), " than the forest was grown on, and ",
      "this forest goes by their order. ", advice
    )
  }
  if (is.character(values)) {
    abort(show_names(name), " is text, and this forest kept only the order of its levels. ", advice)
  }
  coded
}

# The fewest levels that the predictor can have had.
levels_split_on <- function(model, name) {
  forest <- model$forest
  id <- match(name, forest$independent.variable.names)
  inner <- unlist(lapply(forest$child.nodeIDs, `[[`, 1L)) > 0
  cuts <- unlist(forest$split.values)[inner & unlist(forest$split.varIDs) == id - 1L]
  if (!length(cuts)) return(0)
  if (forest$is.ordered[[id]]) return(floor(max(cuts)) + 1)
  # A partition is a bit for each level on its right. Unless it is random, the last level goes left.
  floor(log2(max(cuts))) + 1 + (model$splitrule != "extratrees")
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
