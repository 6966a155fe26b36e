# The one variance routine: the cluster-robust (sandwich) variance of a weighted mean, which honours
# the kind of weights, clusters and dates. For any other estimate, give its influence values.

# The standard error `se` of the weighted mean of `x`, or of each of its columns, and its degrees of
# freedom `df`; NA where they cannot be had.
mean_error <- function(x, data) {
  if (!can_test(data)) return(list(se = rep(NA_real_, NCOL(x)), df = rep(NA_real_, NCOL(x))))
  units <- independent_units(data)
  # var() makes no copy, and a report asks this of a dozen columns.
  if (is.null(dim(x)) && is.null(data$weights %||% data$spec$expand) && !length(units)) {
    se <- sqrt(stats::var(x) / length(x))
    return(list(se = if (is.finite(se)) se else NA_real_, df = max(length(x) - 1, 1)))
  }
  largest_error(mean_errors(as.matrix(x), data, if (length(units)) units else list(NULL)))
}

# The errors of several estimates from their `influence` values, as split_covariance() has them.
joint_errors <- function(influence, data) {
  error <- mean_error(influence, data)
  noise <- unit_scatters(influence, data, c(independent_units(data), list(NULL))[1L])[[1L]]$noise
  replace(split_covariance(crossprod(noise), min(error$df)), "se", list(error$se))
}

# As a model keeps it: `se`, `correlation`, and the degrees of freedom `error_df`.
split_covariance <- function(covariance, df = Inf) {
  se <- unname(sqrt(diag(covariance)))
  list(se = se, correlation = unname(covariance / tcrossprod(pmax(se, 1e-150))), error_df = df)
}

# An `se` and `df` for each of `units`, in which NULL stands for the rows themselves.
mean_errors <- function(x, data, units) {
  lapply(unit_scatters(x, data, units), function(scatter) {
    se <- unname(sqrt(colSums(scatter$noise^2)))
    list(se = replace(se, !is.finite(se), NA), df = rep(scatter$df, length(se)))
  })
}

# For each of `units`, a matrix `noise` with a row for each unit, whose crossprod() estimates the
# covariance of the weighted means of the columns of `x` with `df` degrees of freedom. Where the
# weights were themselves estimated, `data$spec$expand` adds their influence.
unit_scatters <- function(x, data, units) {
  weights <- data$weights %||% rep(1, nrow(x))
  shares <- weights / sum(weights)
  terms <- shares * centre_columns(x, shares)
  if (!is.null(data$spec$expand)) terms <- data$spec$expand(terms)
  lapply(units, function(ids) {
    if (!is.null(ids)) return(scatter(rowsum(terms, ids), rowsum(shares, ids), ids))
    if (is_sampled(data)) return(scatter(terms, shares))
    # A row of frequency w is w units, each with its w-th part.
    scatter(terms / sqrt(pmax(weights, 1e-300)), count = sum(weights))
  })
}

# From the units' centred `sums`. Units with unequal `shares` of the weight give a noisier estimate,
# as fewer equal ones would (Satterthwaite 1946).
scatter <- function(sums, shares, ids = NULL, count = 1 / sum(shares^2)) {
  factor <- if (count > 1 + 1e-9) count / (count - 1) / variance_seen(ids) else NA_real_
  list(noise = sums * sqrt(factor), df = max(count - 1, 1))
}

# In each column, the error that gives the widest interval.
largest_error <- function(errors) {
  Reduce(function(a, b) {
    wider <- which(error_margin(b) > error_margin(a))
    Map(function(a, b) replace(a, wider, b[wider]), a, b)
  }, errors)
}

# As sure as two standard errors would be if they were known exactly.
error_margin <- function(error) {
  error$se * stats::qt(stats::pnorm(2), error$df)
}

# What dependence adds to the variance of the means of `terms`, which is `null` on independent rows
# of a right forecast. For each way in which the rows err together: the `variance` in all, its `df`,
# and the terms' `correlation` (Rao and Scott 1981).
dependent_variances <- function(terms, data, null) {
  units <- independent_units(data)
  if (!length(units)) return(list())
  scatters <- unit_scatters(terms, data, c(list(NULL), units))
  rows <- colSums(scatters[[1L]]$noise^2)
  # Rare events come in bursts. A sample that missed the bursts shows too little variance between
  # rows, and the square of that too little between units.
  missed <- clamp(null / pmax(rows, 1e-300), 1, 2)^2
  lapply(scatters[-1L], function(scatter) {
    covariance <- crossprod(scatter$noise)
    excess <- pmax(diag(covariance) - rows, 0) * missed
    shared <- sqrt(excess / pmax(diag(covariance) * (null + excess), 1e-300))
    correlation <- `diag<-`(covariance * tcrossprod(shared), 1)
    list(variance = null + excess, df = scatter$df, correlation = correlation)
  })
}
