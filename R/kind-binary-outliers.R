# Scores that lie far beyond all the others. Logits of probabilities are bounded already.

score_fences <- function(data) {
  centre <- weighted_quantile(data$x, data$weights, 0.5)
  centre + c(-2, 2) * far_limit(abs(data$x / 2 - centre / 2), data$weights)
}

# Enough rows to tell that the rest have no far score.
fence_rows <- 2000L

# Shrinking doubts every outcome a little, so one huge score would flatten a fit even if it is
# right. The result has the rows in `data`, with far scores at the fence on a side where all of them
# are right; and in `left` the far scores that stay, since they may be all that the rows say of that
# end.
fence_scores <- function(data, classes = tally_classes(data)) {
  if (data$spec$input != "score") return(list(data = data))
  ends <- c(min(classes$low), max(classes$high))
  fences <- score_fences(thin_rows(data[names(data) %in% c("x", "weights")], fence_rows))
  if (length(data$x) > fence_rows && any(c(-1, 1) * (ends - fences) > -diff(fences / 4))) {
    fences <- score_fences(data)
  }
  far <- c(-1, 1) * (ends - fences) > 0
  if (!any(far)) return(list(data = data))
  right <- c(classes$low[[2L]] >= fences[[1L]], classes$high[[1L]] <= fences[[2L]])
  limits <- ifelse(right, fences, c(-Inf, Inf))
  data$x <- clamp(data$x, limits[[1L]], limits[[2L]])
  list(data = data, moved = any(far & right), left = ends[far & !right])
}

warn_far_scores <- function(scores) {
  warn(
    "`x` has scores far beyond the rest, such as ", show_values(scores, 2L), ", and not all of ",
    "them are right, so they can decide the fit. If they are codes for missing values, leave ",
    "those rows out; otherwise use method \"spline\", \"isotonic\" or \"auto\"."
  )
}

# The true class's lead or lag in a row of logits is its margin. The `rows` whose margins are far
# beyond the others', and the `scale` that brings each back to the fence.
far_margins <- function(margins, weights) {
  sample <- thin_rows(list(x = margins, weights = weights), fence_rows)
  if (max(margins) <= far_limit(sample$x, sample$weights) / 2) return(NULL)
  scale <- far_limit(margins, weights) / margins
  rows <- which(scale < 1)
  if (length(rows)) list(rows = rows, scale = scale[rows])
}
