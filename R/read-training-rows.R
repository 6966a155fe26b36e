# Telling whether a model is being judged on the rows that it was trained on.

# What the model kept of its training rows: their `outcome`, and some `inputs`, as a list of
# columns, beside the `new` rows' same inputs. Any may be NULL.
training_rows <- function(model, rows, predicted) UseMethod("training_rows")

#' @export
training_rows.default <- function(model, rows, predicted) {
  if (inherits(model, "merMod")) model <- list(frame = stats::model.frame(model))
  if (!is.list(model)) return(list())
  frame <- model[["model"]] %||% model[["frame"]]
  if (!is.data.frame(frame)) frame <- NULL
  past <- shared_inputs(frame[-1L], rows, frame[[1L]] %||% model[["y"]])
  fitted <- if (!inherits(predicted, "predictive")) model[["fitted.values"]]
  if (is.numeric(fitted)) past <- with_fitted(past, fitted, predicted)
  past$weighted <- !is.null(frame[["(weights)"]])
  past
}

shared_inputs <- function(inputs, rows, outcome) {
  names <- intersect(names(inputs), names(rows))
  list(inputs = as.list(inputs)[names], new = as.list(rows)[names], outcome = outcome)
}

# A classifier's probabilities stand for predictors that it did not keep.
with_fitted <- function(past, fitted, predicted) {
  last <- function(p) as.matrix(p)[, NCOL(p)]
  past$inputs <- c(past$inputs, list(last(fitted)))
  past$new <- c(past$new, list(last(predicted)))
  past
}

#' @export
training_rows.multinom <- function(model, rows, predicted) {
  seen <- model$fitted.values + model$residuals
  outcome <- model$lev[if (ncol(seen) == 1L) round(seen) + 1L else max.col(seen, "first")]
  past <- list(outcome = outcome, weighted = any(model$weights != 1))
  with_fitted(past, model$fitted.values, predicted)
}

#' @export
training_rows.nls <- function(model, rows, predicted) {
  list(outcome = model$m$lhs())
}

#' @export
training_rows.train <- function(model, rows, predicted) {
  shared_inputs(model$trainingData, rows, model$trainingData[[".outcome"]])
}

# A forest keeps no rows, but only their own outcomes give its out-of-bag error again.
is_forest_error <- function(model, y) {
  guesses <- model[["predictions"]]
  if (!is.numeric(guesses) || NROW(guesses) != NROW(y) || NCOL(y) > 1L) return(FALSE)
  errors <- if (is.matrix(guesses)) {
    classes <- colnames(guesses) %||% label_text(model$forest$class.values)
    1 - guesses[cbind(seq_along(y), match(label_text(y), classes))]
  } else if (is.numeric(y)) {
    y - guesses
  }
  # Rows sorted by class have the same outcomes as any others that are sorted so.
  runs <- sum(y[-1L] != y[-length(y)], na.rm = TRUE) + 1L
  runs > NCOL(guesses) && isTRUE(all.equal(mean(errors^2, na.rm = TRUE), model$prediction.error))
}

check_unseen_rows <- function(model, rows, predicted, y) {
  if (inherits(model, "model_fit")) model <- model$fit
  own <- if (inherits(model, "ranger")) {
    is_forest_error(model, y) * nrow(rows)
  } else {
    count_own_rows(training_rows(model, rows, predicted), y)
  }
  if (own > 0) {
    abort(
      if (own == nrow(rows)) "These are" else paste(show_count(own), "of these rows are"),
      " rows that the model was trained on, where it looks better than it is. Give other rows, or ",
      "use `out_of_fold()`. For its apparent calibration, give its predictions in its place."
    )
  }
}

# The number of rows that repeat a training row, or 0 if chance explains them. A new row repeats one
# about as often as the training rows repeat each other (Good 1953).
count_own_rows <- function(past, y) {
  has_outcome <- !is.null(past$outcome) && NCOL(past$outcome) == NCOL(y)
  inputs <- joint_ids(past$inputs, past$new)
  whole <- if (has_outcome) joint_ids(c(past$inputs, list(past$outcome)), c(past$new, list(y)))
  whole <- whole %||% inputs
  if (is.null(whole)) return(0)
  same <- !is.null(inputs) && identical(whole$old, whole$new) && !isTRUE(past$weighted)
  if (same && has_outcome) length(whole$new) else count_repeats(whole, inputs, y)
}

# How many new rows repeat an old one, if that is beyond chance; otherwise 0.
count_repeats <- function(whole, inputs, y) {
  repeats <- sum(whole$new %in% whole$old)
  # Under one design, rows share their inputs, and a class is often the same by chance.
  basis <- whole$old
  if (!is.null(inputs) && NROW(unique(y)) <= 10L) {
    if (repeats < 0.95 * sum(inputs$new %in% inputs$old)) return(0)
    basis <- inputs$old
  }
  chance <- (sum(basis %in% basis[duplicated(basis)]) + 1) / (length(basis) + 1)
  n <- length(whole$new)
  surprise <- stats::pbinom(repeats - 1, n, chance, lower.tail = FALSE)
  if (repeats / n > chance + min_own_share * (1 - chance) && surprise < 1e-6) repeats else 0
}

# Beyond chance, fewer repeats than this share are taken for the duplicates that real data have.
min_own_share <- 0.25

# Ids for the `old` and `new` rows of two lists of columns, equal where the rows are.
joint_ids <- function(old, new) {
  if (!length(old) || !NROW(new[[1L]])) return(NULL)
  values <- function(x) {
    if (is.logical(x) || is.numeric(x)) signif(as.double(unclass(x)), 9L) else as.character(x)
  }
  n <- NROW(old[[1L]])
  columns <- Map(function(old, new) {
    both <- rbind(matrix(values(old), NROW(old)), matrix(values(new), NROW(new)))
    lapply(seq_len(ncol(both)), function(j) match(both[, j], both[, j]))
  }, old, new)
  ids <- dense_ranks(unname(unlist(columns, recursive = FALSE)))
  list(old = ids[seq_len(n)], new = ids[-seq_len(n)])
}
