# Rows of vectors, matrices and tables: taking, splitting and joining them.

slice <- function(x, rows) {
  if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
}

missing_rows <- function(field) {
  if (length(dim(field)) == 2L) rowSums(is.na(field)) > 0 else is.na(field)
}

# The rows of each of `count` groups.
rows_by_index <- function(index, count) {
  levels <- as.character(seq_len(count))
  unname(split(seq_along(index), structure(index, levels = levels, class = "factor")))
}

# Puts `pieces` back in order: piece i holds the rows `rows[[i]]` of n, and other rows are missing.
combine_rows <- function(pieces, rows, n) {
  whole <- do.call(if (length(dim(pieces[[1L]])) == 2L) rbind else c, unname(pieces))
  position <- rep(NA_integer_, n)
  rows <- unlist(rows, use.names = FALSE)
  position[rows] <- seq_along(rows)
  slice(whole, position)
}

# rbind() for many small tables (lists or data frames) with the same columns, in linear time.
stack_tables <- function(tables) {
  columns <- stats::setNames(nm = names(tables[[1L]]))
  list2DF(lapply(columns, function(name) unname(do.call(c, lapply(unname(tables), `[[`, name)))))
}

setdiff_named <- function(x, other) {
  x[!names(x) %in% names(other)]
}

# A tibble is a data frame with two more classes, so making one needs no package.
plain_tibble <- function(columns) {
  `class<-`(list2DF(lapply(columns, identity)), c("tbl_df", "tbl", "data.frame"))
}

# 1, 2, ... for the distinct rows of `columns`, in sorted order.
dense_ranks <- function(columns) {
  sorted <- do.call(order, c(columns, method = "radix"))
  changes <- lapply(columns, function(x) x[sorted[-1L]] != x[sorted[-length(sorted)]])
  replace(sorted, sorted, cumsum(c(TRUE, Reduce(`|`, changes))))
}

in_order <- function(labels) {
  factor(labels, unique(labels))
}
