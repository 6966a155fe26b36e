# The classifiers' rows of the method table.

binary_rows <- function() {
  methods <- binary_methods()
  unchanged <- candidate(
    function(rows) list(), function(model, z) stats::plogis(z), prior = unchanged_prior
  )
  auto <- auto_classifier_method(
    fit_binary_auto, apply_binary_auto, leave_binary, fit_binary_groups,
    is_map = function(model) TRUE, takes = "prevalence"
  )
  c(
    list(
      auto = auto,
      none = method_row(
        keep_input, apply_unchanged, "no change", takes = c("few rows", "any weights"),
        is_map = function(model) TRUE, candidates = list(none = unchanged)
      )
    ),
    lapply(methods, binary_row)
  )
}

#' @export
kind_methods.multiclass <- function(kind) {
  methods <- binary_methods()[c("platt", "beta", "isotonic", "spline")]
  tempered <- function(data) data$tempered[c("link", "slope")]
  c(
    list(
      auto = auto_classifier_method(
        fit_multiclass_auto, apply_multiclass_auto, leave_multiclass, fit_multiclass_groups
      ),
      none = method_row(
        keep_input, apply_unchanged, "no change", takes = c("few rows", "any weights"),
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
        candidates = list(
          matrix = scaling_candidate(TRUE, 1), matrix_light = scaling_candidate(TRUE, 0.05)
        )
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

# A binary method, whose `fit(data, shrink, classes)` checks nothing and never warns, so that it
# also serves one class against the rest. As a candidate it sees logits, and is fitted by
# `quick_fit`; `also` lists its other candidates. Beyond method_row()'s fields, it has
#
#   shrinks                          does `shrink` give it Platt's targets?
#   separable(classes, input)        has the likelihood no maximum?
#   reversed(model, data, classes)   do the predictions run the wrong way?
binary_method <- function(name, fit, apply, label, ..., quick_fit = fit, also = list(),
                          shrinks = TRUE, separable = separated_upwards,
                          reversed = function(model, data, classes) runs_wrong_way(data, classes)) {
  own <- candidate(function(rows) quick_fit(rows, TRUE, rows$classes), apply)
  row <- method_row(
    fit, apply, label, ..., is_map = function(model) TRUE,
    candidates = c(stats::setNames(list(own), name), also)
  )
  row[c("quick_fit", "shrinks", "separable", "reversed")] <- list(
    quick_fit, shrinks, separable, reversed
  )
  stats::setNames(list(row), name)
}

binary_methods <- function() {
  never <- function(...) FALSE
  logistic <- function(name, fit, label, coef, ..., quick_fit = fit) {
    binary_method(
      name, function(...) fit(..., errors = TRUE), apply_logistic, label, coef, ...,
      quick_fit = quick_fit, se = own_errors(coef), equation = logistic_equation
    )
  }
  c(
    logistic(
      "platt", fit_platt, "logistic regression",
      function(model) stats::setNames(logistic_coefficients(model), c("intercept", "slope")),
      quick_fit = function(...) fit_platt(..., monotone = TRUE),
      also = list(platt_linear = linear_platt_candidate(), platt_ridge = ridge_platt_candidate()),
      separable = separated_either_way, reversed = function(model, ...) model$theta[[2L]] < 0
    ),
    logistic(
      "intercept", fit_intercept, "a shift of the log odds",
      function(model) c(intercept = model$theta[[1L]]), shrinks = FALSE, separable = never,
      takes = c("far outcomes", "any weights")
    ),
    logistic(
      "temperature", fit_binary_temperature, "the logit over a temperature",
      function(model) c(temperature = model$scale / model$theta[[2L]]),
      separable = separated_at_middle
    ),
    logistic("beta", fit_beta, "a slope for each tail", function(model) {
      coefs <- logistic_coefficients(model)
      c(intercept = coefs[[1L]], slope_low = coefs[[2L]], slope_high = coefs[[length(coefs)]])
    }),
    binary_method(
      "isotonic", fit_binary_isotonic, apply_binary_isotonic, "isotonic regression",
      describe = function(model) paste("A line through", count_of(length(model$knots), "point")),
      shrinks = FALSE, separable = never, takes = "far outcomes"
    ),
    binary_method(
      "spline", fit_binary_spline, apply_binary_spline, "a monotone spline",
      describe = function(model) sprintf("Effective degrees of freedom: %.1f", model$df),
      takes = c("far outcomes", "penalty")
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

# A level and a slope that are shrunk towards no change, so that a few dozen rows can move them
# safely. A priori, the odds and the slope are each off by under a factor of e, 19 times in 20.
# Rows that err together say less about the level, by their `discount`.
ridge_platt_candidate <- function() {
  fit <- function(rows) {
    z <- clamp(rows$x, -logit_limit, logit_limit)
    centre <- weighted_mean(z, row_weights(rows) * stats::dlogis(z))
    prior <- list(centre = centre, precision = 4 * c(rows$discount, 1))
    line <- adjust_logits(z, rows, prior)
    # Beyond that the prior has heavy tails, so that a gross fault is mended in full.
    far <- pmax.int(c(line[[1L]] + (line[[2L]] - 1) * centre, log(line[[2L]]))^2, 1)
    prior$precision <- prior$precision / far
    list(line = drop(if (any(far > 1)) adjust_logits(z, rows, prior) else line))
  }
  apply <- function(model, z) stats::plogis(model$line[[1L]] + model$line[[2L]] * z)
  candidate(fit, apply, prior = unchanged_prior / 2)
}

binary_row <- function(method) {
  row <- method
  row$fit <- function(data, shrink = TRUE) {
    check_two_classes(data$y)
    fitted <- fit_binary(data, method, check_flag(shrink, "shrink"))
    warn_binary_faults(list(fitted))
    if (fitted$reversed) warn_reversed()
    fitted$model
  }
  row$options <- "shrink"
  row$describe <- function(model) c(method$describe(model), describe_shrinking(model))
  row$takes <- c(method$takes, "prevalence")
  row
}

describe_shrinking <- function(model) {
  if (isTRUE(model[["shrunk"]])) "Shrunk slightly, by Platt's targets"
}

# The `model`, and whether to warn that the predictions are `reversed`, the classes `separable`, or
# some scores `far`. Isotonic regression on many rows seldom needs `classes`, and skips that pass.
fit_binary <- function(data, method, shrink, classes = tally_classes(data)) {
  fenced <- if (shrink) fence_scores(data, classes)
  if (isTRUE(fenced$moved)) {
    data <- fenced$data
    classes <- tally_classes(data)
  }
  model <- method$fit(data, shrink, classes)
  if (shrink && method$shrinks) model$shrunk <- TRUE
  list(
    model = model, reversed = method$reversed(model, data, classes),
    separable = !shrink && method$separable(classes, data$spec$input) &&
      min(classes$low) < max(classes$high),
    far = if (!"far outcomes" %in% method$takes) fenced$left
  )
}

warn_binary_faults <- function(fits) {
  if (any(vapply(fits, `[[`, NA, "separable"))) warn_separable()
  far <- unlist(lapply(fits, `[[`, "far"))
  if (length(far)) warn_far_scores(far)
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

separated_either_way <- function(classes, ...) {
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
