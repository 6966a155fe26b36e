# The PITs' distribution function, and how far chance alone moves it.

even_levels <- function(points) {
  seq_len(points) / points
}

# The share of the weight at or below each level; with `cluster`, a matrix of each one's weight.
interval_cdf <- function(lower, upper, weights, levels, normal_scale = FALSE, cluster = NULL) {
  below <- .Call(
    ffi_pit_cdf, lower, upper, weights, normal_scale, levels, cluster, max(cluster, 1L)
  )
  if (!is.null(cluster)) return(matrix(below, ncol = length(levels), byrow = TRUE))
  share <- clamp(below / if (is.null(weights)) length(lower) else sum(weights), 0, 1)
  replace(share, levels == 1, 1)
}

pit_cdf <- function(data, levels, cluster = NULL) {
  interval_cdf(data$z %||% data$x, data$upper, data$weights, levels, !is.null(data$z), cluster)
}

distribution_error <- function(data, points = 100, norm = "squared") {
  levels <- even_levels(check_count(points, "points", 1L, 1e6))
  gap_norm(pit_cdf(data, levels) - levels, norm)
}

# The `levels` and `source` of forecasts that are all unrecalibrated quantiles or draws at the same
# levels; otherwise NULL.
own_levels <- function(x) {
  core <- function(form) {
    if (form$kind %in% c("bounded", "rounded")) core(form$parts[[1L]]) else form
  }
  if (!inherits(x, "predictive")) return(NULL)
  specs <- unique(lapply(forecast_blocks(x), function(form) core(form)$spec))
  if (length(specs) == 1L && isTRUE(specs[[1L]]$source %in% c("quantiles", "draws"))) specs[[1L]]
}

# The PITs as far as the forecasts' own levels tell them, with no use of interpolation or tails.
#
# An outcome that ties with k draws is equally likely to take any of k + 1 ranks. One that ties with
# quantiles has an interval that covers their levels, and ends somewhere short of the next ones.
rank_pits <- function(data, own) {
  below <- through <- numeric(length(data$y))
  for (at in chunks(seq_along(own$levels), length(data$y))) {
    quantiles <- quantile_matrix(data$x, own$levels_z[at])
    below <- below + rowSums(quantiles < data$y)
    through <- through + rowSums(quantiles <= data$y)
  }
  levels <- c(0, own$levels, 1)
  middles <- (levels[-1L] + levels[-length(levels)]) / 2
  tied <- through > below & own$source == "draws"
  lower <- ifelse(tied, levels[below + 1], middles[below + 1])
  upper <- ifelse(tied, levels[through + 2], middles[through + 1])
  if (own$source == "quantiles" && any(through > below)) {
    # Nothing lies beyond a bound.
    lower[through > below & data$z == -Inf] <- 0
    upper[through > below & (data$upper %||% data$z) == Inf] <- 1
  }
  ranks <- list(x = lower, z = stats::qnorm(lower), weights = data$weights, cluster = data$cluster)
  ranks$upper <- if (any(through > below)) stats::qnorm(upper)
  ranks
}

# The `data` and `levels` on which calibration is tested.
test_design <- function(data, points) {
  own <- if (is.null(points)) own_levels(data$x)
  if (!is.null(own)) {
    return(list(data = rank_pits(data, own), levels = thin_breaks(own$levels, 100L)))
  }
  list(data = data, levels = even_levels(check_count(points %||% 100, "points", 2L, max_points)))
}

# The covariance, across levels, of one calibrated row's term in pit_cdf(); NULL if no PIT can be an
# interval, where it is that of the Brownian bridge.
null_covariance <- function(data, levels) {
  if (has_forecasts(data) && any(has_trait(data$x, "atoms"))) {
    return(atom_covariance(thin_rows(data, 256L), levels))
  }
  if (is.null(data$upper)) return(NULL)
  # Without the forecasts, the rows' own terms must serve.
  sample <- thin_rows(data, 2000L)
  weights <- row_weights(sample)
  terms <- cluster_gaps(sample, levels, seq_along(weights)) / sqrt(weights)
  crossprod(terms) / sum(weights)
}

cluster_gaps <- function(data, levels, cluster) {
  pit_cdf(data, levels, cluster) - drop(rowsum(row_weights(data), cluster)) %o% levels
}

bridge_covariance <- function(levels) {
  outer(levels, levels, pmin) - levels %o% levels
}

# Where the levels p <= q fall in one atom (a, b], spreading its PITs evenly takes
# (p - a)(b - q) / (b - a) off the bridge's covariance.
atom_covariance <- function(data, levels) {
  inner <- levels[levels < 1]
  quantiles <- quantile_matrix(data$x, stats::qnorm(inner))
  pits <- forecast_pits(rep(data$x, length(inner)), as.vector(quantiles))
  if (is.null(pits$upper)) return(NULL)
  from <- matrix(stats::pnorm(pits$z), ncol = length(inner))
  to <- matrix(stats::pnorm(pits$upper), ncol = length(inner))
  shares <- row_weights(data) / total_weight(data)
  covariance <- bridge_covariance(levels)
  for (j in seq_along(inner)) {
    inside <- which(from[, j] < inner[[j]] & inner[[j]] < to[, j])
    slopes <- (shares * (inner[[j]] - from[, j]) / (to[, j] - from[, j]))[inside]
    later <- j:length(inner)
    covariance[j, later] <- covariance[later, j] <-
      covariance[j, later] - drop(slopes %*% pmax(outer(to[inside, j], inner[later], `-`), 0))
  }
  covariance
}

band_draws <- 2000L

# Simulated gaps G(p) - p of n calibrated rows: a row for each draw and a column for each level.
null_gaps <- function(n, levels, covariance) {
  if (is.null(covariance) && n <= 500) {
    # On few rows, the counts near 0 and 1 are far from normal.
    cells <- length(levels) + 1L
    cell <- findInterval(private_uniform(n * band_draws, 3L), levels) + 1L
    counts <- tabulate(cell + cells * rep(seq_len(band_draws) - 1L, each = n), cells * band_draws)
    below <- t(matrix(cumsum(counts), cells))[, -cells, drop = FALSE] -
      n * (seq_len(band_draws) - 1)
    return(below / n - rep(levels, each = band_draws))
  }
  parts <- eigen(covariance %||% bridge_covariance(levels), symmetric = TRUE)
  noise <- matrix(stats::qnorm(private_uniform(band_draws * length(levels), 3L)), band_draws)
  # The symmetric root, unlike the eigenvectors' signs, is the same on every platform.
  noise %*% (parts$vectors %*% (sqrt(pmax(parts$values, 0) / n) * t(parts$vectors)))
}

row_max <- function(x) {
  x[cbind(seq_len(nrow(x)), max.col(x, ties.method = "first"))]
}

# The simultaneous 95% band: a multiple of each level's standard error, plus a few rows' worth for
# the outer levels, whose counts are small and skewed.
null_band <- function(n, levels, covariance = NULL) {
  if (is.na(n)) return(list(lower = NA_real_ * levels, upper = NA_real_ * levels))
  n <- round(n)
  variances <- pmax(diag(covariance %||% bridge_covariance(levels)), 0)
  widths <- sqrt(variances / n) + 1.5 / n
  excursions <- row_max(abs(null_gaps(n, levels, covariance)) / rep(widths, each = band_draws))
  # Counts make excursions tie, so take the multiple whose coverage comes nearest.
  sizes <- tally_values(round(excursions, 10L))
  multiple <- sizes$value[[which.min(abs(sizes$cumulative / band_draws - 0.95))]]
  reach <- (multiple + 1e-9) * widths * (levels < 1)
  list(lower = pmax(levels - reach, 0), upper = pmin(levels + reach, 1))
}

distribution_curve <- function(data, points = NULL) {
  design <- test_design(data, points)
  n <- if (has_whole_weights(data)) total_weight(data) else NA
  c(
    list(predicted = design$levels, observed = pit_cdf(design$data, design$levels)),
    null_band(n, design$levels, null_covariance(design$data, design$levels))
  )
}
