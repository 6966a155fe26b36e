#' Density, distribution function, quantiles and draws
#'
#' These work on every forecast vector, recalibrated or not. They pair their first argument with
#' `dist` element by element; each must have length 1 or the other's length. A missing value or
#' forecast gives `NA` in that place only. Log probabilities keep their precision far into both
#' tails.
#'
#' @param x,q A numeric vector of outcomes.
#' @param p A numeric vector of probabilities.
#' @param n A whole number of draws: any number from one forecast, or else one from each.
#' @param dist A [predictive] vector.
#' @param log,log.p A flag: are densities or probabilities on the log scale?
#' @param lower.tail A flag: are probabilities \eqn{P(Y \le y)}, rather than \eqn{P(Y > y)}?
#' @return A numeric vector. At a count or an atom, `dpredictive()` gives its probability. For
#'   forecasts made from quantiles, draws or `"idr"`, the density is a smoothed estimate that agrees
#'   with `ppredictive()` only roughly: see [predictive_quantiles()].
#' @seealso [quantile.predictive()] for many quantiles or draws of each forecast.
#' @examples
#' x <- predictive("gamma", shape = c(2, 5), rate = 1)
#' dpredictive(3, x)
#' ppredictive(c(1, 4), x)
#' qpredictive(0.9, x)
#' rpredictive(2, x)
#' @export
dpredictive <- function(x, dist, log = FALSE) {
  x <- read_paired(x, dist, "x")
  density <- over_forecasts(dist, known_log_density, x)
  if (check_flag(log, "log")) density else exp(density)
}

#' @rdname dpredictive
#' @export
ppredictive <- function(q, dist, lower.tail = TRUE, log.p = FALSE) {
  q <- read_paired(q, dist, "q")
  stats::pnorm(
    over_forecasts(dist, known_z, q),
    lower.tail = check_flag(lower.tail, "lower.tail"), log.p = check_flag(log.p, "log.p")
  )
}

#' @rdname dpredictive
#' @export
qpredictive <- function(p, dist, lower.tail = TRUE, log.p = FALSE) {
  p <- read_paired(p, dist, "p")
  z <- if (check_flag(log.p, "log.p")) {
    z_from_log(refuse_values(p, p > 0, "p", "at most 0 on the log scale"))
  } else {
    stats::qnorm(check_unit_interval(p, "p"))
  }
  side <- if (check_flag(lower.tail, "lower.tail")) 1 else -1
  over_forecasts(dist, known_quantile, side * z, side = if (log.p) 0 else side)
}

#' @rdname dpredictive
#' @export
rpredictive <- function(n, dist) {
  n <- check_count(n, "n", 0L, max_cells)
  check_predictive(dist, "dist")
  if (length(dist) != 1L && length(dist) != n) {
    abort(
      "`n` is ", n, ", but `dist` has ", count_of(length(dist), "forecast"),
      ". For many draws from each, use `simulate()`."
    )
  }
  over_forecasts(dist, known_quantile, stats::rnorm(n))
}

read_paired <- function(values, dist, arg) {
  values <- as_numbers(values, arg)
  check_predictive(dist, "dist")
  if (length(values) != 1L && length(dist) != 1L && length(values) != length(dist)) {
    abort(
      "`", arg, "` has length ", length(values), " and `dist` has length ", length(dist),
      "; each must be 1 or the other's. For many quantiles of each forecast, use `quantile()`."
    )
  }
  values
}

# The largest table of quantiles or draws: 8 GB.
max_cells <- 1e9

#' Quantiles, means and draws of each forecast
#'
#' Means with no closed form are integrals of the quantile function, good to at least four digits.
#' Where the integral diverges, the mean is `Inf`, `-Inf` or `NaN`; that is judged by the tail at
#' a probability of about 1e-100. A matrix may have at most 1e9 cells.
#'
#' @param x,object A [predictive] vector of n forecasts.
#' @param probs A numeric vector of k probabilities.
#' @param nsim A whole number: the draws from each forecast.
#' @param like `NULL`, or a numeric matrix with a row for each forecast: see the section on paths.
#' @param seed `NULL`, or a whole number for [set.seed()]; the generator is then restored.
#' @param na.rm Ignored: a missing forecast gives `NA`.
#' @param ... Must be empty.
#' @section Paths:
#' Forecasts hold each row's own distribution and no more, so `simulate()` draws the rows
#' **independently**. A total or a peak over horizons or places then varies far too little. `like`
#' puts the dependence back: each path takes the ranks of one of its columns, and each row keeps its
#' distribution. Give the raw ensemble's members (ensemble copula coupling), or the [pit_values()]
#' of the same targets on past dates, a column a date (the Schaake shuffle).
#' @return `quantile()` gives an n by k matrix, `simulate()` an n by `nsim` matrix, and `mean()` and
#'   `median()` a vector of n.
#' @examples
#' x <- predictive("lnorm", meanlog = 1:3, sdlog = 0.5)
#' quantile(x, c(0.1, 0.5, 0.9))
#' mean(x)
#' simulate(x, nsim = 4, seed = 1)
#'
#' # A total over four weeks, whose errors went together on 50 past dates
#' set.seed(1)
#' past <- pnorm(t(rnorm(50, sd = 0.9) + matrix(rnorm(200, sd = 0.44), 50)))
#' weeks <- predictive("nbinom", mu = c(100, 120, 150, 160), size = 10)
#' quantile(colSums(simulate(weeks, 2000)), c(0.05, 0.95))
#' quantile(colSums(simulate(weeks, 2000, like = past)), c(0.05, 0.95))
#' @importFrom stats quantile
#' @export
quantile.predictive <- function(x, probs = c(0.05, 0.25, 0.5, 0.75, 0.95), ...) {
  check_no_dots(...)
  check_predictive(x, "x")
  probs <- check_unit_interval(as_numbers(probs, "probs"), "probs")
  quantiles <- quantile_matrix(x, stats::qnorm(probs), known_quantile, side = 1)
  dimnames(quantiles) <- list(names(x), sprintf("%.7g%%", 100 * probs))
  quantiles
}

check_cells <- function(rows, columns) {
  if (as.double(rows) * columns > max_cells) {
    abort(
      "The result would have ", show_count(as.double(rows) * columns), " cells, and the limit is ",
      show_count(max_cells), ". Work through the forecasts in chunks."
    )
  }
}

# `z` is a vector for every forecast, or a matrix with a row for each.
quantile_matrix <- function(x, z, quantile = form_quantile, ...) {
  columns <- if (is.matrix(z)) ncol(z) else length(z)
  check_cells(length(x), columns)
  result <- matrix(NA_real_, length(x), columns)
  known <- if (is.matrix(z)) seq_len(columns) else which(!is.na(z))
  for (piece in forecast_pieces(x)) {
    for (at in chunks(known, length(piece$at))) {
      levels <- if (is.matrix(z)) z[piece$at, at, drop = FALSE] else shared_breaks(piece$at, z[at])
      result[piece$at, at] <- over_columns(quantile, piece$form, piece$rows, levels, ...)
    }
  }
  result
}

# `x` in runs that keep the working memory small, when each element takes `cost` numbers.
chunks <- function(x, cost) {
  size <- max(floor(2e5 / cost), 1)
  lapply(seq_len(ceiling(length(x) / size)), function(i) {
    x[seq((i - 1) * size + 1, min(i * size, length(x)))]
  })
}

#' @rdname quantile.predictive
#' @export
mean.predictive <- function(x, ...) {
  check_no_dots(...)
  check_predictive(x, "x")
  stats::setNames(over_forecasts(x, known_mean, 0), names(x))
}

#' @rdname quantile.predictive
#' @importFrom stats median
#' @export
median.predictive <- function(x, na.rm = FALSE, ...) {
  check_no_dots(...)
  stats::setNames(qpredictive(0.5, x), names(x))
}

#' @rdname quantile.predictive
#' @importFrom stats simulate
#' @export
simulate.predictive <- function(object, nsim = 1, seed = NULL, ..., like = NULL) {
  check_no_dots(...)
  check_predictive(object, "object")
  if (!is.null(like)) like <- read_like(like, length(object))
  if (!is.null(like) && missing(nsim)) nsim <- ncol(like)
  nsim <- check_count(nsim, "nsim", 0L, max_cells)
  check_cells(length(object), nsim)
  if (!is.null(seed)) {
    seed <- check_count(seed, "seed", -max_rows)
    if (is.null(globalenv()$.Random.seed)) stats::runif(1L)
    saved <- globalenv()$.Random.seed
    on.exit(assign(".Random.seed", saved, globalenv()))
    set.seed(seed)
  }
  z <- if (is.null(like)) stats::rnorm(length(object) * nsim) else ranked_like(like, nsim)
  quantile_matrix(object, matrix(z, length(object), nsim), known_quantile)
}
