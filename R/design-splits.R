# The one splitter of rows into training and test sets.

max_folds <- 100L

# Calls `fn(train, test)` for each fold and returns the results in a list. `test$row` says which
# rows of `data` are tested. With all rows in one fold, the list is empty.
cross_validate <- function(data, folds, fn, strata = NULL, stream = 1L) {
  data$row <- seq_len(NROW(data$x))
  data <- assign_folds(data, folds, stream, strata)
  ids <- sort(unique(data$folds))
  if (length(ids) < 2L) return(list())
  lapply_with_progress(ids, function(id) {
    fn(take_rows(data, which(data$folds != id)), take_rows(data, which(data$folds == id)))
  })
}

# `data` with a fold for each row: the user's own, or `count` of them that keep together the rows
# that err together. Only frequency weights are split, since only they stand for several rows.
assign_folds <- function(data, count, stream = 1L, strata = NULL) {
  data$folds <- block_folds(data, count)
  if (!is.null(data$folds)) return(data)
  if (is_sampled(data) || is.null(data$weights)) {
    data$folds <- deal_rows(data, count, stream, strata)
    return(data)
  }
  split_counts(data, count, stream, strata)
}

# Folds that are blocks of rows and not a random deal; NULL where there is no call for them.
block_folds <- function(data, count) {
  if (!is.null(data$folds)) return(data$folds)
  # Rows that are only taken to be in time may be in space, where distant parts differ for good.
  if (isTRUE(data$undated)) return(as.vector(date_blocks(data, count) - 1L) %% count + 1L)
  if (!is.null(data$issued)) return(date_runs(data$issued, count))
  if (is.null(data$cluster)) return(NULL)
  ids <- match(data$cluster, sort(unique(data$cluster)))
  # Dealing the clusters in order of size keeps the folds about equal.
  dealt <- order(rowsum(row_weights(data), ids), private_uniform(max(ids), 1L))
  replace(dealt, dealt, rep_len(seq_len(count), max(ids)))[ids]
}

# An order of the rows by their values, so that the order they came in is irrelevant. A caller whose
# rows may differ in more than these gives each a number, as `place`.
value_order <- function(data, strata) {
  key <- data[["z"]] %||% if (is.matrix(data$x)) signif(rowSums(data$x^2), 12L) else data$x
  if (!is.numeric(key)) return(seq_len(NROW(data$x)))
  ties <- list(
    data[["upper"]], data$weights, strata %||% data$y, data$centre, data$spread, data$place
  )
  do.call(order, c(list(key), Filter(Negate(is.null), ties)))
}

# Folds dealt at random, evenly within `strata`.
deal_rows <- function(data, count, stream, strata) {
  n <- NROW(data$x)
  rows <- value_order(data, strata)
  rows <- rows[order((strata %||% integer(n))[rows], private_uniform(n, stream))]
  replace(integer(n), rows, rep_len(seq_len(count), n))
}

# Counts are split at random, as their rows would be: even shares would make every fold look the
# same, and so hide overfitting.
split_counts <- function(data, count, stream, strata) {
  units <- pmax(round(data$weights), 1)
  rows <- which(units == 1)
  folds <- deal_rows(take_rows(data, rows), count, stream, strata[rows])
  shares <- rep(1, length(rows))
  heavy <- which(units > 1)
  heavy <- heavy[value_order(take_rows(data, heavy), strata[heavy])]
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
  data$weights <- data$weights * shares
  data$folds <- folds
  data
}

# Splits the option `folds` into a count, which stays an option, or ids, which are rows of data.
take_fold_ids <- function(options) {
  folds <- drop_to_vector(options[["folds"]])
  if (length(folds) <= 1L) {
    if ("folds" %in% names(options)) check_count(folds, "folds", 2L, max_folds)
    return(list(options = options))
  }
  count <- length(unique(check_labels(folds, NROW(folds), "folds")))
  if (count < 2L || count > max_folds) {
    abort(
      "`folds` must name from 2 to ", max_folds, " folds, but it names ", show_count(count),
      ". For dated rows give `issued` and `known`, and for clusters `cluster`: those make blocks."
    )
  }
  list(options = options[names(options) != "folds"], ids = folds)
}
