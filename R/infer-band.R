# The one band: where the whole curve of a right forecast lies, 95 times in 100.

band_draws <- 1000L

# `gaps` has a row for each point and a column for each curve simulated from right forecasts. Each
# point's typical gaps `above` and `below` are stretched alike until 95% of the curves lie wholly
# within them. No typical gap is less than `least`.
simultaneous_band <- function(gaps, least) {
  above <- sqrt(rowMeans(pmax(gaps, 0)^2) + least^2)
  below <- sqrt(rowMeans(pmin(gaps, 0)^2) + least^2)
  # A simulated gap is measured without its own share in the typical one, as the observed gap is.
  typical <- (gaps > 0) * above^2 + (gaps <= 0) * below^2 - gaps^2 / ncol(gaps)
  worst <- row_max(t(abs(gaps) / sqrt(pmax(typical, least^2))))
  # The draws are fixed, so their error does not average out: allow one standard error for it.
  inside <- 0.95 * ncol(gaps) + sqrt(0.95 * 0.05 * ncol(gaps))
  stretch <- sort(worst)[[ceiling(inside)]] * (1 + 1e-9)
  list(above = stretch * above, below = stretch * below)
}

# Normal `gaps`, a row for each point, given the skew of a count by Cornish and Fisher's first term.
# `sizes` are the third cumulants over the `variances`.
skew_gaps <- function(gaps, variances, sizes) {
  gaps + sizes / 6 * (gaps^2 / variances - 1)
}

# What rows that err together add to the means of `terms`, whose variances on independent rows are
# `null`: a row for each term and a column for each simulated curve. NULL for independent rows.
shared_shocks <- function(terms, data, null) {
  if (!length(independent_units(data))) return(NULL)
  uniform <- matrix(private_uniform((length(null) + 1L) * band_draws, 6L), ncol = band_draws)
  shocks <- lapply(dependent_variances(terms, data, null), function(spread) {
    # The variance is itself uncertain, as in Student's t.
    variances <- spread$variance %o% (spread$df / stats::qchisq(uniform[1L, ], spread$df))
    sqrt(pmax(variances - null, 0))
  })
  do.call(pmax, unname(shocks)) * stats::qnorm(uniform[-1L, , drop = FALSE])
}
