# What as_predictive() says about an object that it does not handle.

manual_way <- paste(
  "Make the forecasts from its predictions, as in `predictive(\"norm\", mean = , sd = )`,",
  "`predictive_quantiles(quantiles, probs)`, `predictive_draws(draws)` or",
  "`predictive_survival(curves, times)`."
)

abort_not_handled <- function(what, advice = manual_way) {
  abort("`x` is ", what, ", which `as_predictive()` does not handle. ", advice)
}

# A subclass may mean another distribution, as "rlm" does with "lm".
check_own_class <- function(x, classes) {
  if (!class(x)[[1L]] %in% classes) abort_other_class(x)
}

abort_other_class <- function(x) {
  if (is.list(x) && is_classifier(x)) {
    abort(
      "`x` is a classifier (", show_type(x), "), and `as_predictive()` is for forecasts of a ",
      "number. Give its predicted probabilities", probability_call(x), " straight to ",
      "`recalibrate()` or `calibration_report()`."
    )
  }
  # predict() of the forecast package's models leaves a Box-Cox transformation in place.
  if (inherits(x, c("ARIMA", "ets", "bats", "nnetar", "stlm", "tslm", "fracdiff", "HoltWinters"))) {
    abort("`x` is a time series model. Give `forecast::forecast(x, h = )` instead.")
  }
  if (inherits(x, c("Arima", "ar", "StructTS"))) {
    abort("`x` is a time series model. Give `predict(x, n.ahead = )` instead.")
  }
  if (inherits(x, "mforecast")) {
    abort("`x` holds forecasts of several series. Give each element of `x$forecast` in turn.")
  }
  abort_not_handled(show_type(x))
}

classifier_classes <- c(
  "multinom", "lda", "qda", "polr", "clm", "lrm", "naiveBayes", "naive_bayes", "lognet", "multnet",
  "C5.0", "knn3"
)

# For classes that hold regressions too: a field, and its values in a classifier.
classifier_fields <- list(
  rpart = list("method", "class"),
  ranger = list("treetype", c("Classification", "Probability estimation")),
  randomForest = list("type", "classification"),
  svm = list("type", 0:1),
  nnet = list("entropy", TRUE),
  nnet = list("softmax", TRUE),
  train = list("modelType", "Classification"),
  model_fit = list(c("spec", "mode"), "classification"),
  workflow = list(c("fit", "fit", "spec", "mode"), "classification"),
  cv.glmnet = list("name", c("Binomial Deviance", "Multinomial Deviance", "AUC")),
  glm = list(c("family", "family"), c("binomial", "quasibinomial"))
)

is_classifier <- function(x) {
  marked <- function(field) {
    value <- Reduce(function(x, name) if (is.list(x)) .subset2(x, name), field[[1L]], x)
    is.atomic(value) && any(value %in% field[[2L]])
  }
  fields <- classifier_fields[names(classifier_fields) %in% class(x)]
  inherits(x, classifier_classes) || any(vapply(fields, marked, NA))
}

probability_calls <- c(
  multinom = "`predict(x, newdata, type = \"probs\")`",
  polr = "`predict(x, newdata, type = \"probs\")`",
  lda = "`predict(x, newdata)$posterior`",
  qda = "`predict(x, newdata)$posterior`",
  rpart = "`predict(x, newdata, type = \"prob\")`",
  train = "`predict(x, newdata, type = \"prob\")`",
  model_fit = "`predict(x, newdata, type = \"prob\")`",
  ranger = "`predict(x, newdata)$predictions` of a forest grown with `probability = TRUE`"
)

probability_call <- function(x) {
  known <- intersect(class(x), names(probability_calls))
  if (length(known)) paste0(", ", probability_calls[[known[[1L]]]], ",")
}
