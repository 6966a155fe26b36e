# A classifier with a column a class: `x` is a double matrix and `y` each row's column in it.

max_classes <- 50000L

#' @export
kind_traits.multiclass <- function(kind) {
  list(
    title = "a multiclass classifier", arguments = c("event", "input"), views = "classes",
    options = list(
      error = c("bins", "norm"), curve = c("type", "bins", "classwise", "cumulative", "thresholds"),
      report = c("bins", "norm", "classwise", "cumulative", "threshold")
    ),
    subject = "class probabilities",
    estimators = "The p-value joined score tests of the top label and of the classes' shares",
    curve_style = c(reliability_style(), subject = "Top label")
  )
}

#' @export
kind_read.multiclass <- function(kind, x, y, about) {
  read_multiclass(x, y, about)
}

#' @export
kind_prepare.multiclass <- function(data, scoring = FALSE) {
  merge_tied_rows(data)
}

#' @export
kind_prepare_fit.multiclass <- function(data, method) {
  kind_prepare_fit.binary(data, method)
}

#' @export
kind_residual_variance.multiclass <- function(data) {
  classes <- seq_len(ncol(data$x))
  shares <- drop(rowsum(c(data$weights, 0 * classes), c(data$y, classes)))
  shares <- shares / sum(shares)
  pmax(1 - 2 * shares[data$y] + sum(shares^2), 1e-12)
}

# Of the top label, and of the three most probable classes.
#' @export
kind_residuals.multiclass <- function(data) {
  data <- as_probabilities(data)
  top <- top_label(data)
  classes <- utils::head(order(-colSums(data$x)), 3L)
  cbind(outer(data$y, classes, "==") - data$x[, classes, drop = FALSE], top$y - top$x)
}

#' @export
kind_read_new.multiclass <- function(fit, newdata) {
  read_new_multiclass(newdata, fit$spec)
}

#' @export
kind_sketch_curves.multiclass <- function(fit, sketch) {
  kind_sketch_curves.binary(fit, sketch)
}

#' @export
kind_error.multiclass <- function(data, ...) {
  kind_error(top_label(as_probabilities(data)), ...)
}

#' @export
kind_timeline.multiclass <- function(data, ...) {
  list(Accuracy = kind_timeline(top_label(as_probabilities(data)))[[1L]])
}

#' @export
kind_anytime.multiclass <- function(data) {
  kind_anytime(top_label(as_probabilities(data)))
}

#' @export
kind_describe.multiclass <- function(fit) {
  spec <- fit$spec
  paste0("Classes: ", show_values(spec$classes, 6L), "; input: ", input_words[[spec$input]])
}

#' @export
kind_find_columns.multiclass <- function(fit, table) {
  labelled_columns(table, function(labels) labels %in% fit$spec$classes)
}

read_multiclass <- function(x, y, about) {
  event <- about$event
  input <- check_input(about$input)
  x <- read_class_matrix(plain_shape(x, "x", lone_class(y)), input, "x")
  outcomes <- read_classes(check_outcomes(y, nrow(x)), x)
  spec <- list(input = input, classes = outcomes$classes, in_order = outcomes$in_order)
  spec$event <- check_event(event)
  y <- drop_to_vector(y)
  if (is.ordered(y)) spec$order <- order(match(spec$classes, levels(y)))
  if (!is.null(event) && (ncol(x) > 2L || !spec$event %in% spec$classes)) {
    abort(
      "`event` must be left out when `x` has a column for each class, or name one of two columns."
    )
  }
  list(x = x, y = outcomes$y, spec = spec)
}

read_class_matrix <- function(x, input, arg) {
  if (length(dim(x)) == 2L && ncol(x) > max_classes) {
    abort("`", arg, "` has more than ", show_count(max_classes), " columns, which is the limit.")
  }
  if (is.null(dim(x))) check_not_classes(x, arg)
  x <- as_number_matrix(drop_label_column(x), arg)
  if (ncol(x) < 2L) {
    abort(
      "`", arg, "` must have a column for each class, but it has ", ncol(x), ". ",
      "For a binary classifier, give the event's column as a vector."
    )
  }
  x <- check_predictions(x, input, arg)
  if (input == "prob") renormalise(x, arg) else x
}

# Rounding to two digits moves each probability by at most 0.005.
renormalise <- function(x, arg) {
  sums <- .Call(ffi_row_sums, x)
  scan <- scan_numbers(sums)
  furthest <- max(1 - scan$min, scan$max - 1)
  if (furthest < 1e-12) return(x)
  allowed <- min(0.005 * ncol(x), 0.5) + 1e-9
  if (furthest > allowed) {
    far <- which(abs(sums - 1) > allowed)
    abort(
      "The probabilities in each row of `", arg, "` must sum to 1, but in ",
      count_of(length(far), "row"), " they do not: row ", far[[1L]], " sums to ",
      show_values(sums[[far[[1L]]]]), ". Give every class a column, or divide by `rowSums()`; ",
      "for scores or logits, use `input = \"score\"`."
    )
  }
  x / sums
}

new_class_shape <- function(newdata, spec) {
  if (is.data.frame(newdata)) newdata else plain_shape(newdata, "newdata", spec$classes)
}

read_new_multiclass <- function(newdata, spec) {
  x <- read_class_matrix(new_class_shape(newdata, spec), spec$input, "newdata")
  columns <- match_columns(x, spec)
  if (is.unsorted(columns)) x[, columns, drop = FALSE] else x
}

#' @export
kind_deliver.multiclass <- function(fit, x, newdata) {
  spec <- fit$spec
  shape <- drop_label_column(new_class_shape(newdata, spec))
  columns <- match_columns(shape, spec)
  if (is.unsorted(columns)) x <- x[, order(columns), drop = FALSE]
  if (length(dim(newdata)) < 2L) return(stats::setNames(drop(x), names(newdata)))
  if (!is.data.frame(newdata)) return(array(x, dim(newdata), dimnames(newdata)))
  structure(
    lapply(seq_len(ncol(x)), function(j) unname(x[, j])),
    names = names(shape), row.names = .row_names_info(newdata, 0L),
    class = c(if (inherits(newdata, "tbl_df")) c("tbl_df", "tbl"), "data.frame")
  )
}

#' @export
kind_added_columns.multiclass <- function(fit, calibrated) {
  spec <- fit$spec
  classes <- spec$classes
  p <- read_new_multiclass(calibrated, replace(spec, "input", "prob"))
  columns <- stats::setNames(lapply(seq_along(classes), function(j) p[, j]), classes)
  columns[["class"]] <- columns[["class"]] %||% factor(classes[max.col(p, "first")], classes)
  stats::setNames(lapply(columns, unname), paste0(".calibrated_", names(columns)))
}

# `fn(x)` on the rows with nothing missing, and NA in the others.
on_complete_rows <- function(x, fn) {
  if (!anyNA(x)) return(fn(x))
  rows <- which(!missing_rows(x))
  combine_rows(list(fn(x[rows, , drop = FALSE])), list(rows), nrow(x))
}

# A binary problem on the rows of `data`.
as_binary <- function(data, x, happened) {
  data$x <- x
  data$y <- happened
  data$task <- "binary"
  data
}

one_against_rest <- function(data, class) {
  as_binary(data, data$x[, class], data$y == class)
}

# For each class, a function that gives the binary problem of that class or, if `cumulative`, of
# that class or a higher one. NULL if neither is asked for.
class_events <- function(data, classwise, cumulative) {
  classes <- data$spec$classes
  if (!check_flag(cumulative, "cumulative")) {
    if (!check_flag(classwise, "classwise")) return(NULL)
    each <- stats::setNames(seq_along(classes), classes)
    return(lapply(each, function(class) function() one_against_rest(data, class)))
  }
  order <- data$spec[["order"]] %||% abort("`cumulative` needs an ordered factor in `y`.")
  each <- stats::setNames(seq_along(order), paste(">=", classes[order]))[-1L]
  lapply(each, function(first) {
    higher <- order[first:length(order)]
    function() as_binary(data, pmin(rowSums(data$x[, higher, drop = FALSE]), 1), data$y %in% higher)
  })
}

# Is the most probable class the true one? Names settle ties, so that the columns' order does not.
top_label <- function(data) {
  by_name <- order(enc2utf8(data$spec$classes), method = "radix")
  top <- .Call(ffi_top_label, data$x, by_name)
  as_binary(data, top$value, top$column == data$y)
}

# Each row's entry for its true class.
true_class <- function(x, y) {
  x[(y - 1) * nrow(x) + seq_along(y)]
}

# Each class's indicator less its probability.
class_residuals <- function(p, y) {
  cells <- cbind(seq_along(y), y)
  replace(-p, cells, 1 - p[cells])
}

#' @export
kind_chances.multiclass <- function(fit, x) {
  `colnames<-`(x, fit$spec$classes)
}

#' @export
kind_from_chances.multiclass <- function(fit, chances) {
  chances
}

#' @export
kind_classes.multiclass <- function(data) {
  data$y
}
