# A binary classifier: `x` is a double vector, and `y` is 1 or TRUE for the event and otherwise 0.

binary_task <- function() {
  list(
    title = "a binary classifier",
    arguments = c("event", "input"),
    read = read_binary,
    prepare = merge_tied_rows,
    prepare_fit = prepare_classifier_fit,
    keys = identity,
    residual_variance = function(data) (data$y - weighted_mean(data$y, data$weights))^2 + 1e-12,
    describe = function(spec) {
      c(
        paste0("Event: ", spec$event, "; input: ", input_words[[spec$input]]),
        if (!is.null(spec$prevalence)) sprintf("For an event rate of %.3g%%", 100 * spec$prevalence)
      )
    },
    read_new = read_new_binary,
    deliver = function(x, newdata, spec) {
      if (has_two_columns(spec)) deliver_multiclass(both_columns(x, spec), newdata, spec) else x
    },
    find_columns = function(spec, data) {
      if (has_two_columns(spec)) return(class_columns(spec, data))
      # A fit keeps a text label in quotes.
      labelled_columns(data, function(labels) {
        labels %in% spec$event | encodeString(labels, quote = "\"") %in% spec$event
      })
    },
    calibrated_columns = function(calibrated, spec) {
      columns <- if (has_two_columns(spec)) calibrated_class_columns else one_calibrated_column
      columns(calibrated, spec)
    },
    table_input = identity,
    sketch = sketch_binary,
    sketch_curves = reliability_sketch_curves,
    views = function(fit) classifier_views(fit, binary_map_view),
    error = function(data, bins = 10L, norm = "absolute") {
      binned_error(as_probabilities(data), bins, norm)
    },
    curve = binary_curve,
    curve_style = reliability_style(),
    report = report_binary
  )
}

input_words <- c(prob = "probabilities", score = "scores")

check_input <- function(input) {
  check_choice(input %||% "prob", names(input_words), "input")
}

prepare_classifier_fit <- function(data, method) {
  check_two_classes(data$y)
  data
}

# The columns of `data` whose name is `wanted`, with tidymodels' prefix and then without.
labelled_columns <- function(data, wanted) {
  lapply(c(".pred_", ""), function(prefix) {
    startsWith(names(data), prefix) & wanted(substring(names(data), nchar(prefix) + 1L))
  })
}

read_binary <- function(x, y, about) {
  x <- drop_label_column(plain_shape(x, "x", lone_class(y)))
  if (NCOL(x) == 2L) return(read_two_columns(x, y, about))
  input <- check_input(about$input)
  check_not_classes(drop_to_vector(x), "x")
  x <- check_predictions(as_numbers(x, "x"), input, "x")
  outcomes <- read_events(check_outcomes(y, length(x)), about$event)
  list(x = x, y = outcomes$y, spec = list(input = input, event = outcomes$event))
}

read_new_binary <- function(newdata, spec) {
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
