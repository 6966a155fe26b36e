# The classifiers' rows of the method table.

binary_rows <- function() {
  methods <- binary_methods()
  unchanged <- candidate(function(rows) list(), function(model, z) stats::plogis(z), prior = unchanged_prior)
  c(
    list(
      auto = auto_classifier_method(
        fit_binary_auto, apply_binary_auto, fit_binary_groups, is_map = function(model) TRUE
      ),
      none = method_row(
        keep_input, apply_unchanged, "no change", takes = "few rows", is_map = function(model) TRUE,
        candidates = list(none = unchanged)
      )
    ),
    lapply(methods, binary_row)
  )
}

multiclass_rows <- function() {
  methods <- binary_methods()[c("platt", "beta", "isotonic", "spline")]
  tempered <- function(data) data$tempered[c("link", "slope")]
  c(
    list(
      auto = auto_classifier_method(fit_multiclass_auto, apply_multiclass_auto, fit_multiclass_groups),
      none = method_row(
        keep_input, apply_unchanged, "no change", takes = "few rows",
        candidates = list(none = candidate(keep_input, apply_unchanged, prior = unchanged_prior))
      ),
      temperature = method_row(
        fit_softmax_temperature, apply_softmax_temperature, "the logits over a temperature",
        function(model) c(temperature = 1 / model$slope),
        # With one parameter it is nearly as safe as no change.
        candidates = list(
          temperature = candidate(tempered, apply_softmax_temperature, prior = unchanged_prior / 2)
        )
      ),
      vector = method_row(
        fit_vector_scaling, apply_scaling, "an intercept and a slope for each class",
        scaling_coefficients, candidates = list(vector = scaling_candidate(FALSE, 1))
      ),
      matrix = method_row(
        fit_matrix_scaling, apply_scaling, "a linear map of the logits", scaling_coefficients,
        candidates = list(matrix = scaling_candidate(TRUE, 1), matrix_light = scaling_candidate(TRUE, 0.05))
      )
    ),
    # Vector scaling does what Platt's method would as a candidate.
    Map(one_against_rest_row, methods, names(methods), names(methods) != "platt")
  )
}

keep_input <- function(data) {
  list(input = data$spec$input)
}

apply_unchanged <- function(model, x) {
  p <- unchanged_probabilities(x, model$input)
  if (is.matrix(p)) on_complete_rows(p, identity) else p
}

# A binary method, whose `fit(data, shrink, classes)` checks nothing and never warns, so that it also
# serves one class against the rest. As a candidate it sees logits, and gets `options`; `also` lists
# its other candidates. `separable(classes, input)` says whether the likelihood has no maximum, and
# `reversed(model, data, classes)` whether the predictions run the wrong way.
binary_method <- function(name, fit, apply, label, ..., options = list(), also = list(),
                          separable = separated_upwards,
                          reversed = function(model, data, classes) runs_wrong_way(data, classes)) {
  own <- candidate(function(rows) do.call(fit, c(list(rows, TRUE, rows$classes), options)), apply)
  row <- method_row(
    fit, apply, label, ..., is_map = function(model) TRUE,
    candidates = c(stats::setNames(list(own), name), also)
  )
  stats::setNames(list(c(row, separable = separable, reversed = reversed)), name)
}

binary_methods <- function() {
  c(
    binary_method(
      "platt", fit_platt, apply_logistic, "logistic regression",
      function(model) stats::setNames(logistic_coefficients(model), c("intercept", "slope")),
      options = list(monotone = TRUE), also = list(platt_linear = linear_platt_candidate()),
      separable = separated_either_way, reversed = function(model, ...) model$theta[[2L]] < 0
    ),
    binary_method(
      "intercept", fit_intercept, apply_logistic, "a shift of the log odds",
      function(model) c(intercept = model$theta[[1L]]), separable = function(...) FALSE
    ),
    binary_method(
      "temperature", fit_binary_temperature, apply_logistic, "the logit over a temperature",
      function(model) c(temperature = model$scale / model$theta[[2L]]),
      separable = separated_at_middle
    ),
    binary_method("beta", fit_beta, apply_logistic, "a slope for each tail", function(model) {
      coefs <- logistic_coefficients(model)
      c(intercept = coefs[[1L]], slope_low = coefs[[2L]], slope_high = coefs[[length(coefs)]])
    }),
    binary_method(
      "isotonic", fit_binary_isotonic, apply_binary_isotonic, "isotonic regression",
      describe = function(model) paste("A line through", count_of(length(model$knots), "point")),
      separable = function(...) FALSE
    ),
    binary_method(
      "spline", fit_binary_spline, apply_binary_spline, "a monotone spline",
      describe = function(model) sprintf("Effective degrees of freedom: %.1f", model$df)
    )
  )
}

# Platt's method on the probability in place of its logit, which suits a forest's votes.
linear_platt_candidate <- function() {
  fit <- function(rows) {
    rows$x <- stats::plogis(rows$x)
    fit_platt(rows, TRUE, tally_classes(rows), monotone = TRUE)
  }
  candidate(fit, function(model, z) apply_logistic(model, stats::plogis(z)))
}

binary_row <- function(method) {
  row <- method
  row$fit <- function(data, shrink = TRUE) {
    check_two_classes(data$y)
    fitted <- fit_binary(data, method, check_flag(shrink, "shrink"))
    if (fitted$separable) warn_separable()
    if (fitted$reversed) warn_reversed()
    fitted$model
  }
  row
}

# The `model`, and whether to warn that the predictions are `reversed` or the classes `separable`.
# Isotonic regression on many rows seldom needs `classes`, and then skips that pass.
fit_binary <- function(data, method, shrink, classes = tally_classes(data)) {
  model <- method$fit(data, shrink, classes)
  list(
    model = model, reversed = method$reversed(model, data, classes),
    separable = !shrink && method$separable(classes, data$spec$input) &&
      min(classes$low) < max(classes$high)
  )
}

# A sample's means settle most cases, and ranks rule out an outlier as the cause.
runs_wrong_way <- function(data, classes) {
  if (length(data$x) > many_rows) {
    sample <- tally_classes(thin_rows(data, 4000L))
    if (all(sample$weight >= 10) && sample$mean[[2L]] > sample$mean[[1L]]) return(FALSE)
  }
  spread <- max(classes$high) / 2 - min(classes$low) / 2
  all(classes$weight > 0) && diff(classes$mean / 2) < -1e-9 * spread && area_under_roc(data) < 0.5
}

is_separable <- function(classes, name, input) {
  binary_methods()[[name]]$separable(classes, input)
}

separated_upwards <- function(classes, input) {
  classes$high[[1L]] <= classes$low[[2L]]
}

separated_either_way <- function(classes, input) {
  any(classes$high <= rev(classes$low))
}

# Temperature can only steepen about the middle.
separated_at_middle <- function(classes, input) {
  middle <- if (input == "prob") 0.5 else 0
  classes$high[[1L]] <= middle && classes$low[[2L]] >= middle
}

warn_reversed <- function() {
  warn(
    "The predictions run the wrong way: they are lower where the event happens. ",
    "Is `event` the class that they are about, and is the score's sign right?"
  )
}

warn_separable <- function() {
  warn(
    "The predictions separate the classes, so the likelihood has no maximum and the fit ",
    "is arbitrarily steep. Use `shrink = TRUE`."
  )
}
