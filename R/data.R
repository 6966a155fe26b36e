# Reading predictions and outcomes into `data`, the one shape that methods and diagnostics see.
#
# `data` is a list. `task` names the kind of prediction and `spec` holds what a fit must remember
# about it. Every other field has one element or matrix row for each row of the input: `x`, `y`,
# `weights` (NULL when all are 1), and whatever the task or the caller adds.

# `ids` is a named list of optional row labels (folds, cluster); `by` becomes `data$by`, whose
# values index the rows of `data$spec$groups`.
read_data <- function(x, y, weights = NULL, by = NULL, na.rm = FALSE, event = NULL, input = NULL,
                      ids = list()) {
  data <- read_rows(x, y, weights, by, event, input, ids)
  keep_rows(data, usable_rows(list(data), na.rm))
}

# Checks types and lengths, and leaves missing values in.
read_rows <- function(x, y, weights, by, event, input, ids) {
  name <- task_name(x)
  if (name != "distribution") check_not_regression(x, y)
  data <- find_task(name)$read(x, y, event, input)
  data$task <- name
  n <- NROW(data$x)
  if (!is.null(weights)) data$weights <- check_weights(weights, n)
  for (arg in names(ids)) {
    if (!is.null(ids[[arg]])) data[[arg]] <- label_ids(check_labels(ids[[arg]], n, arg))
  }
  if (!is.null(by)) {
    groups <- index_groups(read_by(by, n))
    data$by <- groups$index
    data$spec$groups <- groups$table
  }
  data
}

# Plain numbers mean a classifier, so a model or its point predictions would get a puzzling error.
check_not_regression <- function(x, y) {
  if (is.list(x) && is.object(x) && !is.data.frame(x)) {
    abort(
      "`x` must be predictions, not ", show_type(x), ". For a fitted model, use ",
      "`as_predictive(model, newdata)`, or for a classifier its predicted probabilities."
    )
  }
  if (is.numeric(y) && length(unique(y[seq_len(min(length(y), 200L))])) > NCOL(x) + 10L) {
    abort(
      "`y` holds quantities, not classes, but plain numbers in `x` mean a classifier. Make ",
      "forecasts with `as_predictive()` or `predictive()`; for predictions with no spread, ",
      "`predictive(\"point\", location = x)`."
    )
  }
}

check_weights <- function(weights, n, other = "x") {
  weights <- as_numbers(weights, "weights")
  check_same_rows(length(weights), n, "weights", other)
  scan <- scan_numbers(weights)
  if (scan$min < 0 || scan$max > 1e15) {
    refuse_values(weights, weights < 0 | weights > 1e15, "weights", "between 0 and 1e15")
  }
  weights
}

row_fields <- function(data) {
  setdiff(names(data), c("task", "spec"))
}

missing_rows <- function(field) {
  if (is.matrix(field)) rowSums(is.na(field)) > 0 else is.na(field)
}

# The rows that have weight and are complete in every one of `sets`; NULL stands for all.
usable_rows <- function(sets, na.rm) {
  check_flag(na.rm, "na.rm")
  weights <- sets[[1L]]$weights
  weightless <- if (!is.null(weights) && scan_numbers(weights)$min == 0) weights %in% 0 else FALSE
  dropped <- weightless
  for (data in sets) {
    for (arg in Filter(function(arg) anyNA(data[[arg]]), row_fields(data))) {
      incomplete <- missing_rows(data[[arg]]) & !weightless
      if (!na.rm && any(incomplete)) {
        abort(
          "`", arg, "` has missing values in ", count_of(sum(incomplete), "row"),
          " (first in row ", which(incomplete)[[1L]], "). Use `na.rm = TRUE` to leave them out."
        )
      }
      dropped <- dropped | incomplete
    }
  }
  if (any(dropped)) which(!dropped)
}

keep_rows <- function(data, rows) {
  if (!is.null(rows)) data <- take_rows(data, rows)
  if (!NROW(data$x)) abort("`x` has no usable rows: it is empty, or all missing or weightless.")
  if (!is.null(data$weights)) {
    average <- mean(data$weights)
    if (average < 1) data$weights <- data$weights / max(data$weights)
    if (average < 1) data$weights <- data$weights / mean(data$weights)
  }
  if (!is.null(data$by) && !is.null(rows)) {
    present <- sort(unique(data$by))
    data$by <- match(data$by, present)
    data$spec$groups <- take_groups(data$spec$groups, present)
  }
  find_task(data$task)$prepare(data)
}

slice <- function(x, rows) {
  if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
}

take_rows <- function(data, rows) {
  fields <- row_fields(data)
  data[fields] <- lapply(data[fields], slice, rows)
  data
}

# Puts `pieces` back in order: piece i holds the rows `rows[[i]]` of n, and other rows are missing.
combine_rows <- function(pieces, rows, n) {
  whole <- do.call(if (length(dim(pieces[[1L]])) == 2L) rbind else c, unname(pieces))
  position <- rep(NA_integer_, n)
  rows <- unlist(rows, use.names = FALSE)
  position[rows] <- seq_along(rows)
  slice(whole, position)
}

row_weights <- function(data) {
  data$weights %||% rep(1, NROW(data$x))
}

total_weight <- function(data) {
  if (is.null(data$weights)) as.double(NROW(data$x)) else sum(data$weights)
}

weighted_mean <- function(x, weights) {
  if (is.null(weights)) return(mean(x))
  average <- sum(x * (weights / sum(weights)))
  # An infinite value decides the mean, even where its share of the weight rounds to 0.
  if (is.nan(average) && any(is.infinite(x))) sum(x[!is.finite(x)]) else average
}

has_whole_weights <- function(data) {
  is.null(data$weights) || all(abs(data$weights - round(data$weights)) < 1e-9)
}

whole_weights_advice <- paste(
  "takes the total weight as the number of rows, so `weights` must be whole numbers.",
  "Give counts, or leave `weights` out."
)

# At most `most` rows that stand for all: a jittered systematic sample, in proportion to weight.
thin_rows <- function(data, most) {
  n <- NROW(data$x)
  if (n <= most) return(data)
  at <- (seq_len(most) - private_uniform(most)) / most
  if (is.null(data$weights)) return(take_rows(data, ceiling(at * n)))
  cumulative <- cumsum(data$weights)
  drawn <- rle(findInterval(at * cumulative[[n]], cumulative, left.open = TRUE) + 1L)
  data <- take_rows(data, drawn$values)
  data$weights <- as.double(drawn$lengths)
  data
}
