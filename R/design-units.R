# Which rows may be taken as independent, and the standard errors that follow.

# A list with an id for each row in each way that rows err together: by `cluster`, and in blocks of
# dates. It is empty for independent rows. With both, results take whichever is the more cautious.
independent_units <- function(data) {
  c(
    if (!is.null(data$cluster)) list(match(data$cluster, sort(unique(data$cluster)))),
    if (!is.null(data$issued)) list(date_blocks(data)$ids)
  )
}

can_test <- function(data) {
  is.null(data$issued) || date_blocks(data)$long
}

warn_untested <- function(data) {
  if (can_test(data)) return(invisible())
  warn(
    "Not tested, and no bands or standard errors: the ",
    count_of(length(unique(data$issued)), "date"), " in `issued` span too little time. Forecasts ",
    "err together until their outcomes are known, so a test needs about ",
    min_blocks * min_block_waits, " times the wait from `issued` to `known`. Use more dates, or ",
    "judge the shorter horizons apart with `by`."
  )
}

# The standard error `se` of the weighted mean of `x`, or of each of its columns, and its degrees of
# freedom `df`. It honours the kind of weights, clusters and dates, and is NA where it cannot be
# had. For any other estimate, give its influence function as `x`.
mean_error <- function(x, data) {
  if (!can_test(data)) return(list(se = rep(NA_real_, NCOL(x)), df = rep(NA_real_, NCOL(x))))
  units <- independent_units(data)
  # var() makes no copy, and a report asks this of a dozen columns.
  if (is.null(dim(x)) && is.null(data$weights) && !length(units)) {
    se <- sqrt(stats::var(x) / length(x))
    return(list(se = if (is.finite(se)) se else NA_real_, df = max(length(x) - 1, 1)))
  }
  largest_error(mean_errors(as.matrix(x), data, if (length(units)) units else list(NULL)))
}

standard_error <- function(x, data) {
  mean_error(x, data)$se
}

# An `se` and `df` for each of `units`, in which NULL stands for the rows themselves.
mean_errors <- function(x, data, units) {
  weights <- data$weights %||% rep(1, nrow(x))
  shares <- weights / sum(weights)
  residuals <- x - rep(drop(crossprod(shares, x)), each = nrow(x))
  lapply(units, function(ids) {
    counted <- is.null(ids) && !is_sampled(data)
    sizes <- if (is.null(ids)) shares else rowsum(shares, ids)
    squares <- if (is.null(ids)) {
      drop(crossprod(shares * if (counted) 1 / sum(weights) else shares, residuals^2))
    } else {
      colSums(rowsum(shares * residuals, ids)^2)
    }
    # Units of unequal size give a noisier estimate, as fewer equal ones would.
    count <- if (counted) sum(weights) else 1 / sum(sizes^2)
    se <- if (count > 1 + 1e-9) sqrt(squares * count / (count - 1)) else NA_real_ * squares
    list(se = unname(replace(se, !is.finite(se), NA)), df = rep(max(count - 1, 1), ncol(x)))
  })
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

# How many times as much the sums of `residuals` (a vector, or a column for each of several) vary
# within groups as they would on independent rows; at least 1.
dependence <- function(residuals, data) {
  units <- independent_units(data)
  if (!length(units)) return(1)
  weights <- row_weights(data)
  groups <- row_groups(data)
  means <- group_sums(weights * residuals, data) / drop(group_sums(weights, data))
  residuals <- residuals - means[groups, , drop = FALSE]
  independent <- sum(weights^(1 + is_sampled(data)) * residuals^2)
  ratios <- vapply(units, function(ids) {
    sums <- rowsum(weights * residuals, groups + max(groups) * as.double(ids))
    sum(sums^2) / independent * nrow(sums) / max(nrow(sums) - length(unique(groups)), 1)
  }, 1)
  max(ratios, 1, na.rm = TRUE)
}
