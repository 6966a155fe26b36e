# Cross-validation on `data`, and the private generator behind it.

max_folds <- 100L

# The same n numbers in (0, 1) for the same `stream`, without touching R's generator.
private_uniform <- function(n, stream = 0L) {
  .Call(ffi_private_uniform, as.double(n), as.double(stream))
}

# Calls `fn(train, test)` for each fold and returns the results in a list. `test$row` says which
# rows of `data` are tested. The user's fold ids, in `data$folds`, take the place of the count
# `folds`. Folds that leave nothing on one side are skipped.
cross_validate <- function(data, folds, fn, strata = NULL) {
  test_weights <- fold_weights(data, folds, strata)
  weights <- row_weights(data)
  data$row <- seq_along(weights)
  with_weights <- function(part) {
    rows <- which(part > 0)
    subset <- take_rows(data, rows)
    if (!is.null(data$weights)) subset$weights <- part[rows]
    subset
  }
  results <- lapply_with_progress(seq_len(test_weights$count), function(fold) {
    share <- test_weights$share(fold)
    if (any(share > 0) && any(share < 1)) {
      fn(with_weights(weights * (1 - share)), with_weights(weights * share))
    }
  })
  Filter(Negate(is.null), results)
}

# `share(fold)` is the part of each row's weight that the fold tests.
fold_weights <- function(data, folds, strata) {
  if (!is.null(data$folds)) {
    ids <- match(data$folds, sort(unique(data$folds)))
    return(list(count = max(ids), share = function(fold) as.double(ids == fold)))
  }
  count <- check_count(folds, "folds", 2L, max_folds)
  # Rows are shuffled, then their whole units of weight are dealt out to the folds like cards.
  units <- pmax(round(row_weights(data)), 1)
  noise <- private_uniform(length(units), 1L)
  shuffled <- if (is.null(strata)) order(noise) else order(strata, noise)
  spare <- units %% count
  first <- numeric(length(units))
  first[shuffled] <- cumsum(spare[shuffled]) - spare[shuffled]
  share <- function(fold) (units %/% count + ((fold - 1 - first) %% count < spare)) / units
  list(count = count, share = share)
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
