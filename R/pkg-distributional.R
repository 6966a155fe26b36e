#' Forecasts as distributional vectors
#'
#' Converts forecasts for the distributional package, which ggdist and fable build on.
#'
#' A plain family becomes that package's own, such as `dist_normal()`. Every other forecast,
#' recalibrated ones included, becomes a distribution of class `dist_predictive` whose `cdf()`,
#' `quantile()`, `density()`, `mean()`, `variance()` and `generate()` call this package. Nothing is
#' approximated, and [as_predictive()] converts back. A distributional vector holds an R object for
#' each forecast, so convert last, and only the rows that you need.
#'
#' @param x A [predictive] vector.
#' @return A vector of class `distribution`, of the same length.
#' @examplesIf requireNamespace("distributional", quietly = TRUE)
#' set.seed(1)
#' fit <- recalibrate(predictive("norm", mean = rep(0, 200), sd = 1), rt(200, 3), "spline")
#' x <- as_distributional(predict(fit, predictive("norm", mean = 1:2, sd = 1)))
#' distributional::hilo(x, 90)
#' as_predictive(x)
#' @export
as_distributional <- function(x) {
  check_predictive(x, "x")
  need_package("distributional")
  elements <- vector("list", length(x))
  for (piece in forecast_pieces(x)) {
    twin <- has_twin(piece$form)[piece$rows]
    if (any(twin)) {
      elements[piece$at[twin]] <- unclass(twin_family(slice_form(piece$form, piece$rows[twin])))
    }
    singles <- lapply(piece$rows[!twin], function(row) {
      predictive_from_form(slice_form(piece$form, row), FALSE)
    })
    wrapped <- distributional::new_dist(forecast = singles, class = "dist_predictive")
    elements[piece$at[!twin]] <- unclass(wrapped)
  }
  vctrs::vec_restore(stats::setNames(elements, names(x)), distributional::dist_normal())
}

twin_family <- function(form) {
  p <- form$data
  switch(form$spec$family,
    norm = distributional::dist_normal(p$mean, p$sd),
    t = distributional::dist_student_t(p$df, p$location, p$scale),
    logis = distributional::dist_logistic(p$location, p$scale),
    lnorm = distributional::dist_lognormal(p$meanlog, p$sdlog),
    gamma = distributional::dist_gamma(p$shape, 1 / p$scale),
    weibull = distributional::dist_weibull(p$shape, p$scale),
    exp = distributional::dist_exponential(p$rate),
    beta = distributional::dist_beta(p$shape1, p$shape2),
    pois = distributional::dist_poisson(p$lambda),
    nbinom = distributional::dist_negative_binomial(p$size, p$size / (p$size + p$mu)),
    binom = distributional::dist_binomial(p$size, p$prob),
    point = distributional::dist_degenerate(p$location)
  )
}

# Which rows can distributional's own families hold?
# It finds a mixture's quantiles to about four digits, keeps a binomial's size as an integer,
# and has a negative binomial's `prob`, which loses a mean that is tiny beside the size.
has_twin <- function(form) {
  p <- form$data
  if (form$kind != "family" || !is.null(p$mixing)) return(logical(form_size(form)))
  switch(form$spec$family,
    binom = p$size <= .Machine$integer.max,
    nbinom = p$size <= 1e4 * p$mu,
    rep(TRUE, form_size(form))
  )
}

#' @export
format.dist_predictive <- function(x, ...) {
  format(x[["forecast"]])
}

#' @export
dim.dist_predictive <- function(x) {
  1L
}

#' @importFrom stats density
#' @export
density.dist_predictive <- function(x, at, ...) {
  dpredictive(at, x[["forecast"]])
}

#' @export
quantile.dist_predictive <- function(x, p, ...) {
  qpredictive(p, x[["forecast"]])
}

#' @export
mean.dist_predictive <- function(x, ...) {
  mean(x[["forecast"]])
}

#' @exportS3Method distributional::cdf
cdf.dist_predictive <- function(x, q, ...) {
  ppredictive(q, x[["forecast"]])
}

# distributional takes integer draws as the sign of a discrete distribution.
#' @exportS3Method distributional::generate
generate.dist_predictive <- function(x, times, ...) {
  draws <- rpredictive(times, x[["forecast"]])
  fits <- all(abs(draws) <= .Machine$integer.max, na.rm = TRUE)
  counts <- fits && all(has_trait(x[["forecast"]], "counts"))
  if (counts) as.integer(draws) else draws
}

# The default integrates the density, which misses atoms.
#' @exportS3Method distributional::covariance
covariance.dist_predictive <- function(x, ...) {
  centre <- mean(x)
  if (!is.finite(centre)) return(NaN)
  form <- forecast_blocks(x[["forecast"]])[[1L]]
  tails <- far_tail(form, 1L, centre, 1, 0.5) + far_tail(form, 1L, centre, -1, 0.5)
  if (tails == Inf) Inf else integrate_quantiles(form, 1L, centre, function(gap, z) gap^2, 4.5)
}
