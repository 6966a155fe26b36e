# Paths across rows that have the ranks of a template: ensemble copula coupling, or the Schaake
# shuffle (Schefzik, Thorarinsdottir and Gneiting 2013).

read_like <- function(like, n) {
  if (inherits(like, "predictive")) {
    abort(
      "`like` must be the matrix of raw members, not forecasts made from it, which keep each ",
      "row's draws in sorted order."
    )
  }
  if (inherits(like, "pit_values") && is.matrix(like)) like <- unclass(like)
  like <- as_number_matrix(like, "like")
  if (nrow(like) != n || ncol(like) < 2L) {
    abort(
      "`like` must have a row for each of the ", show_count(n),
      " forecasts, and a column for each ",
      "of at least 2 members or past dates, but it is ", nrow(like), " by ", ncol(like), ".",
      if (ncol(like) == n) " Give `t(like)`."
    )
  }
  like
}

# Normal scores for `nsim` paths. Each follows a column of `like`, and falls anywhere within its
# rank's share of the distribution, so every row keeps its margin. Ties break at random, and a
# missing cell is independent of the others.
ranked_like <- function(like, nsim) {
  count <- ncol(like)
  sorted <- order(row(like), like, stats::runif(length(like)))
  ranks <- replace(like, sorted, rep(seq_len(count), nrow(like)))
  columns <- c(rep(seq_len(count), nsim %/% count), sample.int(count, nsim %% count))
  uniform <- stats::runif(nrow(like) * nsim)
  levels <- (ranks[, columns] - uniform) / rowSums(!is.na(like))
  stats::qnorm(ifelse(is.na(like[, columns]), uniform, levels))
}
