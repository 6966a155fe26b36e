# Dependence that the rows show though nobody declared it: repeated cases, repeated outcomes, and
# neighbours that err alike.

# The outcomes as numbers that sort and tie as they do; NULL if the rows have none.
outcome_key <- function(data) {
  if (!is.null(data$y)) as.double(data$y)
}

# Ids for cases that occur in several rows with the same covariates and outcome, as after repeated
# cross-validation; NULL if there are none. Cases that merely share their covariates would often
# differ in outcome. The commonest outcome shows nothing of that.
repeated_cases <- function(data) {
  y <- outcome_key(data)
  if (is.null(data$covariates) || is.null(y)) return(NULL)
  ids <- dense_ranks(c(lapply(unname(data$covariates), xtfrm), list(row_groups(data))))
  if (max(ids) > length(ids) * 0.75) return(NULL)
  outcomes <- dense_ranks(list(y))
  varied <- tabulate(ids[!duplicated(dense_ranks(list(ids, outcomes)))]) > 1L
  telling <- unique(ids[outcomes != which.max(tabulate(outcomes)) & tabulate(ids)[ids] > 1L])
  if (length(telling) >= 10L && mean(varied[telling]) <= 0.05) ids
}

# Does each outcome occur under several forecasts? Values on a scale repeat by chance, but those far
# from all others should not. Marks on an uneven scale do, though not equally often: their counts
# vary at least as much as Poisson's.
outcomes_repeat <- function(data) {
  y <- outcome_key(data)
  if (is.null(y)) return(FALSE)
  values <- unique(y)
  if (length(values) < 10L || length(values) > length(y) * 0.75) return(FALSE)
  values <- sort(values)
  gaps <- diff(values)
  isolated <- pmin(c(Inf, gaps), c(gaps, Inf)) > 1.5 * min(gaps)
  rows <- which(isolated[match(y, values)])
  if (length(rows) < 20L) return(FALSE)
  data <- take_rows(data, rows)
  cases <- dense_ranks(list(row_groups(data), y[rows]))
  # Exact copies of a row are how a table states its frequency.
  counts <- tabulate(cases[!duplicated(dense_ranks(list(cases, kind_centres(data))))])
  if (length(counts) < 10L || mean(counts > 1L) < 0.9) return(FALSE)
  usual <- which.max(tabulate(counts))
  chance <- stats::dpois(usual, usual) / stats::ppois(0, usual, lower.tail = FALSE)
  stats::pbinom(sum(counts == usual) - 1, length(counts), chance, lower.tail = FALSE) < 1e-4
}

# The first rows show how the table is ordered.
neighbour_rows <- 20000L

# In standard errors. Up to 0.2% of independent samples pass it.
neighbour_z <- 3.7

# If neighbouring rows err alike in a way that clusters, groups, covariates and sorting do not
# explain, each row's place in time; otherwise NULL. A run of rows of one cluster has one place.
alike_runs <- function(data) {
  n <- NROW(data$x)
  if (!is.null(data$issued) || n < 30L) return(NULL)
  ids <- data$cluster %||% data$folds
  runs <- if (is.null(ids)) as.double(seq_len(n)) else cumsum(c(1, diff(ids) != 0))
  if (n > neighbour_rows) data <- take_rows(data, seq_len(neighbour_rows))
  residuals <- kind_residuals(data)
  if (is.null(residuals)) return(NULL)
  first <- runs[seq_len(nrow(residuals))]
  residuals <- less_group_means(residuals, row_groups(data))
  # Clusters that keep coming back would look like a cycle.
  if (first[[length(first)]] > 2 * length(unique(data$cluster %||% first))) {
    residuals <- less_group_means(residuals, data$cluster)
  }
  evidence <- neighbour_evidence(residuals, first)
  if (any(evidence > neighbour_z) && !is_order_explained(residuals, first, data, evidence)) runs
}

is_order_explained <- function(residuals, runs, data, evidence) {
  centres <- kind_centres(data)
  outcomes <- lapply(Filter(length, kind_outcome_parts(data)), as.double)
  keys <- Filter(length, c(list(residuals[, 1L], centres), outcomes))
  if (any(vapply(keys, is_mostly_sorted, NA), vapply(outcomes, is_blocked, NA))) return(TRUE)
  for (x in c(list(centres), data$covariates)) {
    bins <- if (is.factor(x)) as.integer(x) else ceiling(10 * rank(xtfrm(x)) / length(x))
    residuals <- less_group_means(residuals, bins)
  }
  # One smooth trend is the mark of sorting by something else, and makes no mean less sure.
  place <- stats::qnorm(stats::ppoints(length(runs)))
  residuals <- qr.resid(qr(cbind(1, place, place^2)), residuals)
  # A strong trend leaves some misfit, so a quarter of the evidence must remain.
  remains <- neighbour_evidence(residuals, runs) > max(evidence / 4, 2.5)
  !any(evidence > neighbour_z & remains)
}

less_group_means <- function(x, groups) {
  groups <- dense_ranks(list(groups))
  x - (sums_by(x, groups) / tabulate(groups))[groups, , drop = FALSE]
}

# For each column, the autocorrelation at the first lag, and their sum with weights that fade over a
# dozen rows, in standard errors: the score tests for a brief and for a lasting shock. One that is
# too small to matter, or rests on a few rare events, counts as 0.
neighbour_evidence <- function(residuals, runs) {
  n <- nrow(residuals)
  # A row that is merely repeated is no neighbour.
  fresh <- c(TRUE, rowSums(residuals[-1L, , drop = FALSE] != residuals[-n, , drop = FALSE]) > 0)
  series <- residuals[fresh, , drop = FALSE]
  if (runs[[n]] < n) series <- rowsum(series, runs[fresh])
  n <- nrow(series)
  if (n < 30L) return(0)
  matters <- replace(rep(0.1, ncol(series)), colnames(series) %in% "proxy", 0.5)
  vapply(seq_along(matters), function(j) {
    x <- series[, j] - mean(series[, j])
    vapply(c(0, 11 / 12), function(fade) {
      products <- x[-1L] * as.vector(stats::filter(x, fade, "recursive"))[-n]
      total <- sum(products) / sum(x^2)
      counts <- isTRUE(total > matters[[j]] && sum(products) > 2 * sqrt(sum(products^2)))
      if (counts) total * sqrt(n * (1 - fade^2)) else 0
    }, 1)
  }, c(1, 1))
}

# Also true of a table that is sorted within each of its parts.
is_mostly_sorted <- function(x) {
  # Two infinite medians have no difference.
  steps <- stats::na.omit(sign(diff(x)))
  abs(sum(steps)) > 0.8 * sum(abs(steps))
}

# Do a few distinct outcomes come in blocks, as the cases and the controls of each centre do?
is_blocked <- function(y) {
  shares <- tabulate(dense_ranks(list(y))) / length(y)
  length(shares) <= 30L && mean(diff(y) != 0) < 0.15 * (1 - sum(shares^2))
}
