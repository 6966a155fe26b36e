#' @rdname predictive_quantiles
#' @param draws_in A string: whether a forecast's draws run along the `"columns"` of `x` or, as in
#'   most Bayesian software, down its `"rows"`.
#' @param weights `NULL`, a numeric matrix like `x` with each draw's weight, or a numeric vector
#'   with a weight for each draw that serves every forecast. Only their ratios within a forecast
#'   matter, and 0 drops a draw. For leave-one-out forecasts, give `weights(psis, log = FALSE)`.
#' @param na.rm A flag: are missing draws, and draws whose weight is missing, dropped?
#' @export
predictive_draws <- function(x, ..., draws_in = c("columns", "rows"), weights = NULL, lower = -Inf,
                             upper = Inf, discrete = FALSE, na.rm = FALSE) {
  check_no_dots(...)
  transpose <- check_choice(draws_in, c("columns", "rows"), "draws_in") == "rows"
  data <- list(x = read_values(x, transpose))
  if (!is.null(weights)) data$weights <- read_draw_weights(weights, data$x, transpose)
  if (check_flag(na.rm, "na.rm") && any(vapply(data, anyNA, NA))) {
    absent <- is.na(data$x + data$weights %||% 0)
    data <- list(x = replace(data$x, absent, 0), weights = ifelse(absent, 0, data$weights %||% 1))
  }
  if (!is.null(data$weights)) data$block <- draw_blocks(data$weights)
  build <- function(data) {
    form <- new_draws_form(data)
    # Laplace's rule of succession, for a count that no draw has shown.
    with_spare_chance(form, discrete, 1 / (ncol(form$data$values) + 2))
  }
  once_each(new_forecasts(data, build, lower, upper, discrete))
}

# A matrix like `values`, with a largest weight of 1 in each row.
read_draw_weights <- function(given, values, transpose) {
  weights <- as_component_matrix(given, "weights")
  refuse_values(
    weights, weights < 0 | weights == Inf, "weights", "finite and at least 0",
    "If they are log weights, subtract the largest and use `exp()`."
  )
  shared <- length(dim(given)) != 2L
  if (transpose && !shared) weights <- t(weights)
  if (ncol(weights) != ncol(values) || (!shared && nrow(weights) != nrow(values))) {
    shape <- function(x) paste(if (transpose) rev(dim(x)) else dim(x), collapse = " by ")
    abort(
      "`weights` must be ", shape(values), " like `x`, or a vector with a weight for each of the ",
      ncol(values), " draws, but it ",
      if (shared) paste("has length", ncol(weights)) else paste("is", shape(weights)), "."
    )
  }
  if (shared) weights <- slice(weights, rep(1L, nrow(values)))
  known <- replace(weights, is.na(weights), 0)
  largest <- known[cbind(seq_len(nrow(known)), max.col(known, "first"))]
  empty <- which(largest == 0 & !missing_rows(weights + values))
  if (length(empty)) {
    abort(
      "`weights` are all 0 for ", count_of(length(empty), "forecast"), " (first, number ",
      empty[[1L]], "). Give some draws a weight, or use NA for a missing forecast."
    )
  }
  weights / largest
}

# Each row's number of draws, negative if their weights differ, and NA if they are too few.
draw_blocks <- function(weights) {
  members <- rowSums(weights > 0)
  lone <- which(members == 1)
  if (length(lone)) {
    warn(
      count_of(length(lone), "forecast has", "forecasts have"), " only one draw left (first, ",
      "number ", lone[[1L]], "). One draw says nothing of the spread, so the forecast is missing."
    )
  }
  equal <- rowSums(weights > 1 - 1e-12) == members
  ifelse(members < 2, NA_real_, ifelse(equal, members, -members))
}

# The rows of `data` are all of one block.
new_draws_form <- function(data) {
  size <- c(data[["block"]], ncol(data$x))[[1L]]
  if (abs(size) < ncol(data$x)) {
    kept <- t(data$weights > 0)
    data <- lapply(data[c("x", "weights")], function(x) t(matrix(t(x)[kept], abs(size))))
  }
  if (size < 0) {
    draws <- .Call(ffi_weigh_rows, data$x, data$weights)
    warn_heavy_tails(draws$levels)
    return(new_form("weighted", draws))
  }
  new_quantiles_form(.Call(ffi_sort_rows, data$x)$values, seq_len(size) / (size + 1), "draws")
}

# With more than this beyond an outer draw, the guessed tail moves a quartile, and the mean with it.
heavy_tail_share <- 0.25

warn_heavy_tails <- function(levels) {
  tails <- pmax(levels[, 1L], 1 - levels[, ncol(levels)])
  # A few draws have large tails even when their weights are equal.
  heavy <- which(tails > max(heavy_tail_share, 2 / (ncol(levels) + 1)))
  if (!length(heavy)) return(invisible())
  warn(
    "`weights` favour the lowest or highest draw so much that, in ",
    count_of(length(heavy), "forecast"), ", up to ", round(100 * max(tails[heavy])),
    "% of the probability lies beyond it. That tail is a guess, and so is the mean. Use more ",
    "draws, or a proposal that reaches further."
  )
}

# Draws whose `levels` are a matrix like their `values`.
weighted_form <- function() {
  c(quantile_operations(), list(breaks = function(form, rows) {
    levels <- form$data$levels
    stats::qnorm(levels[rows, thin_breaks(seq_len(ncol(levels))), drop = FALSE])
  }))
}

# Those of `levels` at which the forecasts in `pieces` can be judged. Weighted draws have no ranks,
# and beyond their outer two or three effective draws a PIT tests only the guessed tails.
levels_within_draws <- function(levels, pieces) {
  sizes <- unlist(lapply(pieces, function(piece) {
    form <- piece$form
    while (form$kind %in% c("bounded", "rounded", "transformed")) form <- form$parts[[1L]]
    if (form$kind == "weighted") sample_size(form, piece$rows)
  }))
  if (is.null(sizes)) return(levels)
  levels[levels == 1 | pmin(levels, 1 - levels) >= min(2.5 * mean(1 / sizes), 0.25)]
}
