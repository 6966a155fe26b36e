# A binary classifier: `x` is a double vector, and `y` is 1 or TRUE for the event and otherwise 0.

#' @export
kind_of_prediction.default <- function(x, y, about) {
  if (is.list(x) && !is.data.frame(x)) {
    abort("`x` must be one set of predictions, not ", show_type(x), ". Take one at a time.")
  }
  columns <- NCOL(drop_label_column(plain_shape(x, "x", lone_class(y))))
  if (columns > 2L || (columns == 2L && needs_both_columns(about))) "multiclass" else "binary"
}

#' @export
kind_traits.binary <- function(kind) {
  list(
    title = "a binary classifier", arguments = c("event", "input"), table_input = identity,
    options = list(
      error = c("bins", "norm"), curve = c("type", "bins", "classwise", "thresholds"),
      report = c("bins", "norm", "classwise", "threshold")
    ),
    curve_style = reliability_style(), views = "risk", subject = c("the risk", "the event"),
    estimators = paste(
      "The slope and calibration-in-the-large came from logistic regression on the logit of the",
      "risk, the integrated calibration index from a lowess curve, and the p-value from a",
      "score test"
    ),
    scan_note = paste(
      "Rows are compared among those with like predictions, so a covariate that drives the",
      "predictions can hide a fault. Check it with `by` in calibration_report()."
    )
  )
}

#' @export
kind_methods.binary <- function(kind) {
  rows <- binary_rows()
  rows$auto <- with_local_candidate(rows$auto, local_binary_repair())
  c(rows, list(local = local_method(rows$spline, local_binary_repair())))
}

#' @export
kind_prepare.binary <- function(data, scoring = FALSE) {
  merge_tied_rows(data)
}

#' @export
kind_residual_variance.binary <- function(data) {
  (data$y - weighted_mean(data$y, data$weights))^2 + 1e-12
}

#' @export
kind_residuals.binary <- function(data) {
  p <- as_probabilities(data)$x
  (data$y - p) * cbind(1, weighted_ranks(data$x, data$weights) - 0.5)
}

#' @export
kind_describe.binary <- function(fit) {
  spec <- fit$spec
  c(
    paste0("Event: ", spec$event, "; input: ", input_words[[spec$input]]),
    if (!is.null(spec$prevalence)) sprintf("For an event rate of %.3g%%", 100 * spec$prevalence)
  )
}

#' @export
kind_deliver.binary <- function(fit, x, newdata) {
  if (!has_two_columns(fit$spec)) return(x)
  kind_deliver.multiclass(fit, both_columns(x, fit$spec), newdata)
}

#' @export
kind_find_columns.binary <- function(fit, table) {
  if (has_two_columns(fit$spec)) return(kind_find_columns.multiclass(fit, table))
  # A fit keeps a text label in quotes.
  labelled_columns(table, function(labels) {
    labels %in% fit$spec$event | encodeString(labels, quote = "\"") %in% fit$spec$event
  })
}

#' @export
kind_added_columns.binary <- function(fit, calibrated) {
  if (has_two_columns(fit$spec)) return(kind_added_columns.multiclass(fit, calibrated))
  list(.calibrated = unname(calibrated))
}

#' @export
kind_error.binary <- function(data, bins = 10L, norm = "absolute", ...) {
  binned_error(as_probabilities(data), bins, norm)
}

#' @export
kind_timeline.binary <- function(data, ...) {
  list(`Event rate` = list(observed = as.double(data$y), predicted = as_probabilities(data)$x))
}

# An event is a count of 0 or 1.
#' @export
kind_anytime.binary <- function(data) {
  edge <- -stats::qnorm(as_probabilities(data)$x)
  list(list(z = ifelse(data$y == 1, edge, -Inf), upper = ifelse(data$y == 1, Inf, edge)))
}

input_words <- c(prob = "probabilities", score = "scores")

check_input <- function(input) {
  check_choice(input %||% "prob", names(input_words), "input")
}

#' @export
kind_prepare_fit.binary <- function(data, method) {
  check_two_classes(data$y)
  data
}

# The columns of `data` whose name is `wanted`, with tidymodels' prefix and then without.
labelled_columns <- function(data, wanted) {
  lapply(c(".pred_", ""), function(prefix) {
    startsWith(names(data), prefix) & wanted(substring(names(data), nchar(prefix) + 1L))
  })
}

#' @export
kind_read.binary <- function(kind, x, y, about) {
  x <- drop_label_column(plain_shape(x, "x", lone_class(y)))
  if (NCOL(x) == 2L) return(read_two_columns(x, y, about))
  input <- check_input(about$input)
  check_not_classes(drop_to_vector(x), "x")
  x <- check_predictions(as_numbers(x, "x"), input, "x")
  outcomes <- read_events(check_outcomes(y, length(x)), about$event)
  spec <- list(input = input, event = outcomes$event)
  spec$labels <- outcomes$labels
  list(x = x, y = outcomes$y, spec = spec)
}

#' @export
kind_read_new.binary <- function(fit, newdata) {
  spec <- fit$spec
  if (has_two_columns(spec)) return(event_column(read_new_multiclass(newdata, spec), spec))
  newdata <- drop_label_column(plain_shape(newdata, "newdata"))
  if (NCOL(newdata) > 1L) {
    abort(
      "`newdata` must be a vector, as `x` was, but it has ", ncol(newdata), " columns. ",
      "Give the column for the event, ", spec$event, "."
    )
  }
  check_not_classes(drop_to_vector(newdata), "newdata")
  check_predictions(as_numbers(newdata, "newdata"), spec$input, "newdata")
}

check_predictions <- function(x, input, arg) {
  if (input == "score") return(check_finite(x, arg))
  advice <- if (arg == "x") {
    "If they are scores or logits, use `input = \"score\"`."
  } else {
    "The fit was made on probabilities; for scores, fit with `input = \"score\"`."
  }
  # A sum or difference of probabilities can stray this far by rounding.
  check_unit_interval(x, arg, advice, slack = 1e-14)
}

# `data` with probabilities in `x`: the diagnostics read scores as logits.
as_probabilities <- function(data) {
  if (data$spec$input == "prob") return(data)
  data$x <- unchanged_probabilities(data$x, "score")
  data$spec$input <- "prob"
  data
}

unchanged_probabilities <- function(x, input) {
  if (input == "prob") return(x)
  if (!is.matrix(x)) return(stats::plogis(x))
  on_complete_rows(x, function(x) softmax(relative_logits(NULL, x)))
}

# Two columns are a binary classifier, unless the method has no binary form.
needs_both_columns <- function(about) {
  only_columns <- setdiff(names(kind_methods("multiclass")), names(kind_methods("binary")))
  is.character(about$method) && any(about$method %in% only_columns)
}
