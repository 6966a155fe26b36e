# Reading a classifier's outcomes, and matching them to the columns of its predictions.

check_outcomes <- function(y, n) {
  if (is.null(y)) abort("`y` is missing: give the class that occurred in each row.")
  if (length(dim(y)) == 2L && ncol(y) > 1L) {
    abort(
      "`y` must be one vector of classes, but it has ", ncol(y), " columns. For one-hot outcomes, ",
      "use `colnames(y)[max.col(y)]`. For counts, give a row for each class, with the counts as ",
      "`weights`."
    )
  }
  y <- check_labels(y, n, "y")
  if (is.factor(y) && anyNA(levels(y))) y <- factor(y, levels(y))
  if (is.object(y) && !is.factor(y)) {
    if (!inherits(y, c(plain_classes, "integer64"))) {
      abort("`y` must be logical, numeric, a factor or text, not ", show_type(y), ".")
    }
    y <- if (is.numeric(y)) bare_numbers(y) else replace(as.vector(unclass(y)), is.na(y), NA)
  }
  y
}

# `labels` are the distinct values as text, and `index` is each row's place among them. A factor's
# unused levels are among the labels, and `seen` leaves them out.
index_labels <- function(y) {
  if (is.factor(y)) {
    index <- as.integer(y)
    return(list(index = index, labels = levels(y), seen = tabulate(index, nlevels(y)) > 0L))
  }
  values <- unique(y)
  values <- values[!is.na(values)]
  text <- label_text(values)
  labels <- unique(text)
  list(
    index = match(text, labels)[match(y, values)], labels = labels, seen = rep(TRUE, length(labels))
  )
}

# `y` as 0 and 1, `event` as text to print, and unless they are 0 and 1, the two `labels` in order.
read_events <- function(y, event) {
  event <- check_event(event)
  zero_one <- is.logical(y) || (is.numeric(y) && .Call(ffi_is_zero_one, y))
  if (zero_one && (event %||% "1") %in% c("1", "TRUE", "0", "FALSE")) {
    happened <- is.null(event) || event %in% c("1", "TRUE")
    name <- if (is.logical(y)) happened else as.integer(happened)
    return(list(y = if (happened) as.vector(y) else !y, event = as.character(name)))
  }
  read_labelled_events(y, event)
}

check_event <- function(event) {
  if (is.null(event)) return(NULL)
  plain <- typeof(event) %in% c("logical", "integer", "double", "character")
  if (!plain || length(event) != 1L || is.na(event)) {
    abort("`event` must be one label: the class in `y` that `x` is about.")
  }
  label_text(event)
}

read_labelled_events <- function(y, event) {
  outcomes <- index_labels(y)
  found <- outcomes$labels[outcomes$seen]
  if (length(found) > 2L) {
    abort(
      "`y` must have two classes when `x` is a vector, but it has ", show_count(length(found)),
      ": ", show_values(found, 8L), ". Mend the labels, or give `x` a column for each class: in a ",
      "formula, `y ~ cbind(a, b, c)`."
    )
  }
  if (is.null(event)) {
    abort(
      "`event` is missing: say which class of `y` the predictions are about",
      if (length(found)) paste0(". The labels are ", show_values(found)), "."
    )
  }
  check_event_label(event, found, outcomes$labels, is.logical(y) || is.numeric(y))
  is_event <- as.integer(outcomes$labels == event)
  sorted <- label_text(sort(unique(y), method = "radix"))
  labels <- if (nlevels(y) == 2L) levels(y) else union(sorted, event)
  list(
    y = is_event[outcomes$index], event = encodeString(event, quote = "\""),
    labels = if (length(labels) == 2L) labels
  )
}

# Text with one label may be a sample in which the event never happened.
check_event_label <- function(event, found, possible, numeric) {
  labels <- union(found, event)
  if (length(labels) > 2L || (!event %in% possible && (numeric || length(possible) > 1L))) {
    abort(
      "`event` must be one of the labels in `y` (", show_values(union(found, possible)),
      "), not ", show_values(event), "."
    )
  }
  if (anyDuplicated(label_spelling(labels))) {
    abort(
      "The labels ", show_values(labels), " in `y` and `event` differ only in case or spaces. ",
      "Spell each class one way."
    )
  }
}

check_two_classes <- function(y) {
  first <- y[seq_len(min(length(y), 1000L))]
  if (all(first == y[[1L]]) && min(y) == max(y)) {
    abort(
      "`y` has only one class, so there is nothing to learn from. ",
      "Use rows in which at least two occur."
    )
  }
}

# Predictions in the shape that they are read in. glmnet gives an array with a layer for each
# penalty, and nnet a named vector for one row, which is known by having the `classes` as its names.
plain_shape <- function(x, arg, classes = NULL) {
  x <- drop_to_vector(x)
  if (length(dim(x)) == 3L) {
    if (dim(x)[[3L]] != 1L) {
      abort(
        "`", arg, "` holds ", dim(x)[[3L]], " layers of predictions, as from a model with several ",
        "penalties. Choose one, as in `", arg, "[, , 1]`."
      )
    }
    return(array(x, dim(x)[1:2], dimnames(x)[1:2]))
  }
  if (is_named_row(x, classes)) matrix(x, 1L, dimnames = list(NULL, names(x))) else x
}

is_named_row <- function(x, classes) {
  is.numeric(x) && length(dim(x)) < 2L && length(x) > 1L && length(classes) > 0L &&
    all(classes %in% names(x))
}

# The classes by which one row of predictions for the one outcome `y` is known.
lone_class <- function(y) {
  if (length(y) == 1L && is.atomic(y)) label_text(y)
}

# Text that reads as numbers is more likely a file's fault, which as_numbers() explains.
check_not_classes <- function(x, arg) {
  if (!is.logical(x) && !is.factor(x) && !is.character(x)) return(invisible())
  first <- utils::head(as.character(x[!is.na(x)]), 1000L)
  if (length(first) && !any(grepl("^ *[-+]?[0-9]*([.,][0-9]|[0-9] *%)", first, useBytes = TRUE))) {
    abort(
      "`", arg, "` holds predicted classes, such as ", show_values(first[[1L]]), ", which say ",
      "nothing of how sure the model is. Ask it for numeric probabilities, as with ",
      "`type = \"prob\"` or `type = \"response\"` in its `predict()`."
    )
  }
}

# tidymodels' column of predicted labels is no class's probability.
drop_label_column <- function(x) {
  if (!is.data.frame(x)) return(x)
  labels <- names(x) %in% ".pred_class" & !vapply(x, is.numeric, NA)
  if (any(labels)) list2DF(as.list(x)[!labels], nrow(x)) else x
}

# The class of each column: its name, less a `.pred_` prefix unless a label has that too.
column_classes <- function(columns, labels, arg) {
  prefixed <- startsWith(columns, ".pred_") & !columns %in% labels
  classes <- columns
  classes[which(prefixed)] <- substring(columns[which(prefixed)], 7L)
  if (anyNA(classes) || anyDuplicated(classes)) {
    abort(
      "`", arg, "` needs a different name for each class's column, but it has ",
      show_values(columns, 8L), "."
    )
  }
  classes
}

# `y` as column numbers. `in_order` says whether the columns follow a factor's levels, if any.
read_classes <- function(y, x) {
  outcomes <- index_labels(y)
  if (is.null(colnames(x))) {
    if (!is.factor(y) || nlevels(y) != ncol(x)) {
      abort(
        "`x` has ", ncol(x), " columns without names, so `y` must be a factor with as many ",
        "levels, in the columns' order. Or name each column after its class."
      )
    }
    return(list(y = outcomes$index, classes = levels(y), in_order = TRUE))
  }
  classes <- column_classes(colnames(x), outcomes$labels, "x")
  column <- match(outcomes$labels, classes)
  if (anyNA(column[outcomes$seen])) {
    abort(
      "`y` has labels with no column in `x`: ",
      show_values(outcomes$labels[outcomes$seen & is.na(column)], 8L), ". The columns are ",
      show_values(classes, 8L), ". Name each column after its class, spelt as in `y`."
    )
  }
  in_order <- !is.factor(y) || !is.unsorted(column, na.rm = TRUE)
  list(y = column[outcomes$index], classes = classes, in_order = in_order)
}

# For each of the fit's classes, its column in new predictions.
match_columns <- function(x, spec) {
  if (is.null(colnames(x))) {
    if (ncol(x) == length(spec$classes) && spec$in_order) return(seq_len(ncol(x)))
    abort(
      "`newdata` needs a column for each class, named after it: ",
      show_values(spec$classes, 8L), "."
    )
  }
  classes <- column_classes(colnames(x), spec$classes, "newdata")
  if (!setequal(classes, spec$classes)) {
    odd <- c(setdiff(spec$classes, classes), setdiff(classes, spec$classes))
    abort(
      "`newdata` must have a column for each of the fit's classes (", show_values(spec$classes, 8L),
      ") and no others. These do not match: ", show_values(odd), "."
    )
  }
  match(spec$classes, classes)
}
