# The order in which forecasts are issued and outcomes absorbed: the `schedule` of src/online.h.

# `ties` is a list of what a learner reads of each row. Sorting by it too makes every sum the same,
# to the last digit, in any order of the rows.
online_schedule <- function(data, ties) {
  n <- NROW(data$x)
  group <- row_groups(data)
  series <- dense_ranks(list(group, data$series %||% group))
  # One clock runs through the groups in turn.
  times <- c(data$issued, replace(data$known, is.na(data$y), Inf))
  clock <- dense_ranks(list(c(group, group), times))
  issued <- clock[seq_len(n)]
  known <- clock[-seq_len(n)]
  issue <- order(issued, method = "radix")
  last_issue <- replace(integer(max(group)), group[issue], issued[issue])
  absorb <- do.call(order, c(list(known, series, issued), unname(ties), method = "radix"))
  absorb <- absorb[(known <= last_issue[group])[absorb]]
  batch_end <- which(!duplicated(known[absorb], fromLast = TRUE))
  issues_so_far <- cumsum(tabulate(issued, max(clock)) > 0L)
  list(
    issue = issue, ready = findInterval(issued[issue], known[absorb[batch_end]]),
    group = group[issue], absorb = absorb, batch_end = batch_end,
    overlap = issues_so_far[known - 1L] - issues_so_far[issued] + 1L, series = series
  )
}

# The rows that are issued before any outcome of their group is known.
uninformed_rows <- function(schedule) {
  first <- match(schedule$group, schedule$group)
  schedule$issue[schedule$ready == schedule$ready[first]]
}
