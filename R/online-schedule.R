# The order in which forecasts are issued and outcomes absorbed: the `schedule` of src/online.h.

# `group` and `series` are whole numbers, and `observed` marks the rows that have an outcome. `ties`
# is a list of the vectors that a learner reads: sorting by them too makes every sum the same to the
# last digit in any order of the rows.
online_schedule <- function(issued, known, observed, group, series, ties = list()) {
  n <- length(issued)
  # One clock runs through the groups in turn.
  clock <- dense_ranks(list(c(group, group), c(issued, replace(known, !observed, Inf))))
  issued <- clock[seq_len(n)]
  known <- clock[-seq_len(n)]
  issue <- order(issued, method = "radix")
  times <- unique(issued[issue])
  last_issue <- integer(max(group))
  last_issue[group[issue]] <- issued[issue]
  absorb <- do.call(order, c(list(known, series, issued), ties, method = "radix"))
  absorb <- absorb[(known <= last_issue[group])[absorb]]
  batch_end <- which(!duplicated(known[absorb], fromLast = TRUE))
  passed <- cumsum(tabulate(times, max(clock)))
  list(
    issue = issue, ready = findInterval(issued[issue], known[absorb][batch_end]),
    group = group[issue], absorb = absorb, batch_end = batch_end,
    overlap = passed[known - 1L] - passed[issued] + 1L, series = dense_ranks(list(group, series))
  )
}

# 1, 2, ... for the distinct rows of `columns`, in sorted order.
dense_ranks <- function(columns) {
  sorted <- do.call(order, c(columns, method = "radix"))
  changes <- lapply(columns, function(x) x[sorted[-1L]] != x[sorted[-length(sorted)]])
  replace(sorted, sorted, cumsum(c(TRUE, Reduce(`|`, changes))))
}
