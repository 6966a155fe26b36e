# Cross-validation on `data`, and the private generator behind it.

max_folds <- 100L

# The same n numbers in (0, 1) for the same `stream`, without touching R's generator.
private_uniform <- function(n, stream = 0L) {
  .Call(ffi_private_uniform, as.double(n), as.double(stream))
}

# A matrix with a row for each `size` and `p`, and a column for each draw.
draw_binomials <- function(size, p, draws, stream = 4L) {
  .Call(ffi_draw_binomials, round(size), as.double(p), draws, stream)
}

# Calls `fn(train, test)` for each fold and returns the results in a list. `test$row` says which
# rows of `data` are tested. The user's fold ids, in `data$folds`, take the place of the count
# `folds`. With all rows in one fold, the list is empty.
cross_validate <- function(data, folds, fn, strata = NULL, stream = 1L) {
  data$row <- seq_len(NROW(data$x))
  if (is.null(data$folds)) data <- assign_folds(data, folds, stream, strata)
  ids <- sort(unique(data$folds))
  if (length(ids) < 2L) return(list())
  lapply_with_progress(ids, function(id) {
    fn(take_rows(data, which(data$folds != id)), take_rows(data, which(data$folds == id)))
  })
}

# `data` with a fold for each row. Single rows are dealt out evenly within `strata`. Larger counts
# are split at random, as their rows would be: even shares would make every fold look the same, and
# so hide overfitting.
assign_folds <- function(data, count, stream, strata = NULL) {
  weights <- row_weights(data)
  units <- pmax(round(weights), 1)
  single <- which(units == 1)
  noise <- private_uniform(length(single), stream)
  rows <- single[if (is.null(strata)) order(noise) else order(strata[single], noise)]
  folds <- rep_len(seq_len(count), length(rows))
  shares <- rep(1, length(rows))
  heavy <- which(units > 1)
  left <- units[heavy]
  for (fold in seq_len(count * (length(heavy) > 0L))) {
    chance <- rep(1 / (count - fold + 1), length(left))
    drawn <- drop(draw_binomials(left, chance, 1L, stream * max_folds + fold))
    left <- left - drawn
    rows <- c(rows, heavy[drawn > 0])
    folds <- c(folds, rep(fold, sum(drawn > 0)))
    shares <- c(shares, (drawn / units[heavy])[drawn > 0])
  }
  data <- take_rows(data, rows)
  if (!is.null(data$weights)) data$weights <- weights[rows] * shares
  data$folds <- folds
  data
}

# Splits the option `folds` into a count, which stays an option, or ids, which are rows of data.
take_fold_ids <- function(options) {
  folds <- drop_to_vector(options[["folds"]])
  if (length(folds) <= 1L) {
    if ("folds" %in% names(options)) check_count(folds, "folds", 2L, max_folds)
    return(list(options = options, ids = list()))
  }
  count <- length(unique(check_labels(folds, NROW(folds), "folds")))
  if (count < 2L || count > max_folds) {
    abort(
      "`folds` must name from 2 to ", max_folds, " folds, but it names ", show_count(count),
      ". Join neighbouring dates or clusters into blocks, for example with `cut()`."
    )
  }
  list(options = options[names(options) != "folds"], ids = list(folds = folds))
}
