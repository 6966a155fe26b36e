# The order in which forecasts are issued and outcomes absorbed: the `schedule` of src/online.h.

# `ties` is a list of what a learner reads of each row. Sorting by it too makes every sum the same,
# to the last digit, in any order of the rows. `variance` is that of each row's residual, on a scale
# where none exceeds 1; the default is that of falling below the median.
online_schedule <- function(data, ties, variance = 1 / 4) {
  n <- NROW(data$x)
  group <- row_groups(data)
  series <- dense_ranks(list(group, data$series %||% group))
  # One clock runs through the groups in turn.
  times <- c(data$issued, replace(data$known, is.na(data$known), Inf))
  clock <- dense_ranks(list(c(group, group), times))
  issued <- clock[seq_len(n)]
  known <- clock[-seq_len(n)]
  issue <- order(issued, method = "radix")
  variance <- rep_len(variance, n)
  usable <- replace(
    known, issue, usable_times(issued[issue], known[issue], group[issue], variance[issue])
  )
  last <- replace(integer(max(group)), group[issue], issue)[group]
  in_time <- usable <= issued[last]
  check_not_stalled(data, !in_time, data$issued[last])
  # Dates that were held back are absorbed one by one, as if they had come in order.
  held <- tabulate(usable[usable > known], max(clock)) > 0L
  batch <- dense_ranks(list(usable, issued * held[usable]))
  absorb <- do.call(order, c(list(batch, series, issued), unname(ties), method = "radix"))
  absorb <- absorb[replace(in_time, is.na(data$y), FALSE)[absorb]]
  batch_end <- which(!duplicated(batch[absorb], fromLast = TRUE))
  date_rows <- tabulate(issued, max(clock))
  issues_so_far <- cumsum(date_rows > 0L)
  list(
    issue = issue, ready = findInterval(issued[issue], usable[absorb[batch_end]]),
    group = group[issue], absorb = absorb, batch_end = batch_end,
    overlap = issues_so_far[known - 1L] - issues_so_far[issued] + 1L, series = series,
    date_rows = date_rows[issued]
  )
}

# To use each outcome as soon as it comes would select on it, wherever the wait depends on it. So it
# serves once the outcomes of its date of issue and of all earlier ones are in, but for a few
# stragglers. The rows come in order of issue, and the times are those of the clock.
usable_times <- function(issued, known, group, variance) {
  ends <- which(!duplicated(issued, fromLast = TRUE))
  date <- rep(seq_along(ends), diff(c(0L, ends)))
  if (!is.unsorted(known) && all(known == known[ends][date])) return(known)
  spare <- spare_rows(variance, ends, group[ends])
  complete <- issued[ends]
  rest <- known
  # Each pass strikes out the running maximum, and so finds the next largest.
  for (passed in 0:max(spare)) {
    latest <- cummax(rest)
    at <- which(spare == passed)
    complete[at] <- pmax(complete[at], latest[ends[at]])
    rest <- pmin(rest, c(0L, latest[-length(latest)]))
  }
  pmax(known, rev(cummin(rev(complete)))[date])
}

# The learners' weights remember about this many dates.
remembered_dates <- 1000L

# For each date, how many rows may be lacking: too few to move the sum of the residuals that are
# remembered by more than half its standard error. Sums of whole numbers are exact in any order.
spare_rows <- function(variance, ends, group) {
  sums <- c(0, cumsum(round(1e6 * variance))[ends])
  dates <- seq_along(ends)
  first <- pmax(match(group, group), dates - remembered_dates + 1L)
  floor(sqrt((sums[dates + 1L] - sums[first]) / 1e6) / 2)
}

# Outcomes that are lost look just like those of a kind that is slow to come.
check_not_stalled <- function(data, unused, today) {
  longest <- max(data$known - data$issued, 0, na.rm = TRUE)
  overdue <- today - data$issued > 2 * longest
  lost <- which(overdue & is.na(data$known))
  if (!length(lost) || !any(overdue & unused & !is.na(data$y))) return(invisible())
  abort(
    "`y` and `known` are both NA in ", count_of(length(lost), "old row"), " (first in row ",
    row_positions(data)[[lost[[1L]]]], "). Later outcomes wait for these, since those that come ",
    "first may not be typical. Give as `known` when each is expected or, if it is lost, when it ",
    "was due."
  )
}

# The rows that are issued before any outcome of their group is known.
uninformed_rows <- function(schedule) {
  first <- match(schedule$group, schedule$group)
  schedule$issue[schedule$ready == schedule$ready[first]]
}

# For each row, the last batch of its own group that was absorbed when it was issued, or 0.
last_batches <- function(schedule, groups) {
  ready <- replace(schedule$ready, schedule$issue, schedule$ready)
  own <- c(0L, groups[schedule$absorb[schedule$batch_end]])[ready + 1L] == groups
  ready * own
}

# The batch of each absorbed row, in the order of `absorb`.
absorbed_batches <- function(schedule) {
  rep(seq_along(schedule$batch_end), diff(c(0L, schedule$batch_end)))
}

# A function of a value for each batch. It gives each row the sum over the batches of its group that
# were known when it was issued, each counting `decay` times as much as the next.
known_sums <- function(schedule, groups, decay = 1) {
  last <- last_batches(schedule, groups)
  runs <- split(seq_along(schedule$batch_end), groups[schedule$absorb[schedule$batch_end]])
  function(x) {
    for (run in runs) x[run] <- stats::filter(x[run], decay, "recursive")
    c(0, x)[last + 1L]
  }
}
