# How far chance alone moves the PITs' distribution function: the test, the band and the floor.

# A pit_curve() with its `data`, their effective number `n`, and n times the `covariance` of a
# calibrated forecast's curve on independent rows, which is NULL if it is the Brownian bridge's.
test_design <- function(data, points) {
  design <- c(pit_curve(data, points), list(data = data, n = effective_size(data)))
  each <- lapply(design$parts, function(part) null_covariance(part$pits, part$levels))
  if (length(each) == 1L && !is_sampled(data)) return(c(design, list(covariance = each[[1L]])))
  sums <- diag(0, length(design$levels))
  for (i in seq_along(each)) {
    part <- design$parts[[i]]
    own <- each[[i]] %||% bridge_covariance(part$levels)
    if (is_sampled(data)) own <- sampled_covariance(own, part$pits, part$levels)
    sums[part$slots, part$slots] <- sums[part$slots, part$slots] + total_weight(part$pits) * own
  }
  c(design, list(covariance = design$n * sums / tcrossprod(design$totals)))
}

design_covariance <- function(design) {
  design$covariance %||% bridge_covariance(design$levels)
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
  from <- to <- matrix(NA_real_, length(data$x), length(inner))
  for (piece in forecast_pieces(data$x)) {
    ends <- atom_ends(piece$form, piece$rows, inner)
    from[piece$at, ] <- ends$from
    to[piece$at, ] <- ends$to
  }
  if (all(from == to)) return(NULL)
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

# The levels `from` and `to` between which each row's quantile at each of `levels` stays the same.
atom_ends <- function(form, rows, levels) {
  searched <- has_kind(form, "blend")
  if (searched && is_summed(form)) return(count_ends(latent_form(form), rows, levels))
  quantiles <- function(z) over_columns(stated_quantile, form, rows, shared_breaks(rows, z), 0)
  at <- quantiles(stats::qnorm(levels))
  flat <- if (searched) which(at == quantiles(stats::qnorm(levels) + 1e-7)) else seq_along(at)
  row <- rows[row(at)[flat]]
  end <- function(left) {
    replace(shared_breaks(rows, levels), flat, stats::pnorm(form_z(form, row, at[flat], left)))
  }
  list(from = end(TRUE), to = end(FALSE))
}

# A blend's distribution function takes a search, so it is read off the quantiles before rounding.
count_ends <- function(latent, rows, levels) {
  z <- sort(unique(c(stats::qnorm(levels), seq(-4.5, 4.5, by = 0.125))))
  table <- form_grid(tabulate_counts(latent, rows, z), seq_along(rows), z)
  counts <- ceiling(table[, match(stats::qnorm(levels), z), drop = FALSE] - 0.5)
  ends <- vapply(seq_along(rows), function(i) {
    y <- c(counts[i, ] - 0.5, counts[i, ] + 0.5)
    stats::approx(cummax(table[i, ]), z, y, yleft = -Inf, yright = Inf, ties = "ordered")$y
  }, c(levels, levels))
  ends <- t(stats::pnorm(ends))
  first <- seq_along(levels)
  list(from = ends[, first, drop = FALSE], to = ends[, -first, drop = FALSE])
}

# Under sampling weights, the PITs between two levels vary more by the mean weight, itself weighted,
# of the rows that fall there. That is measured in tenths, since the weights may depend on the
# outcome; how many rows fall there is taken from the null hypothesis.
sampled_covariance <- function(covariance, pits, levels) {
  weights <- pits$weights
  widths <- diff(c(0, levels, 1))
  tenth <- label_ids(floor(10 * (c(levels, 1) - widths / 2) - 1e-9))
  moment <- function(power) {
    shares <- diff(c(0, pit_cdf(replace(pits, "weights", list(weights^power)), levels), 1))
    # One average row keeps an empty tenth from having no variance.
    rowsum(shares, tenth) * sum(weights^power) + mean(weights^power)
  }
  steps <- diff(rbind(0, diag(length(levels)), 0))
  squares <- steps %*% covariance %*% t(steps) + tcrossprod(widths)
  gaps <- outer(seq_along(widths), seq_along(levels), `<=`) - rep(levels, each = length(widths))
  gaps <- gaps * sqrt(moment(2) / moment(1))[tenth]
  crossprod(gaps, squares %*% gaps)
}

# Dependence is measured in this many components. The others hold a sixth of the statistic's mean
# and next to none of its variance.
leading_components <- 5L

# The principal components of the curve's gaps under Anderson and Darling's weights, which let the
# tails count as much as the middle (Durbin and Knott 1972). The first is much like a shift, and the
# second like a stretch. Gaps times `weights` give the components, whose `variances` are for right
# forecasts on independent rows, and the `shapes` times the components give the gaps back.
gap_components <- function(design) {
  levels <- design$levels
  scale <- sqrt(levels * (1 - levels) * max(design$totals) / design$totals)
  inverse <- ifelse(levels < 1, 1 / scale, 0)
  parts <- eigen(design_covariance(design) * tcrossprod(inverse) / design$n, symmetric = TRUE)
  # An eigenvector's sign differs between platforms.
  vectors <- t(t(parts$vectors) * sign(drop(sqrt(seq_along(levels)) %*% parts$vectors) + 1e-300))
  list(
    weights = vectors * inverse, shapes = vectors * scale, variances = pmax(parts$values, 0),
    leading = seq_len(min(leading_components, length(levels)))
  )
}

# Each row's part in the gaps times `weights`, scaled so that its weighted mean is that product.
gap_terms <- function(design, weights) {
  terms <- matrix(0, NROW(design$data$x), ncol(weights))
  for (part in design$parts) {
    own <- (weights * total_weight(design$data) / design$totals)[part$slots, , drop = FALSE]
    terms[part$rows, ] <- terms[part$rows, ] + level_sums(part$pits, part$levels, own)
  }
  terms
}

# For each PIT, the sum over `levels` of `weights` times its share at or below the level, less the
# level. An interval's is the mean over it, which is a difference of integrals.
level_sums <- function(pits, levels, weights) {
  rising <- order(levels)
  levels <- levels[rising]
  weights <- weights[rising, , drop = FALSE]
  steps <- outer(seq_len(length(levels) + 1L), seq_along(levels), `<=`) %*% weights
  steps <- steps - rep(drop(levels %*% weights), each = nrow(steps))
  edges <- c(0, levels)
  cell <- function(u) findInterval(u, levels, left.open = TRUE) + 1L
  from <- if (is.null(pits$z)) as.double(unclass(pits$x)) else stats::pnorm(pits$z)
  sums <- steps[cell(from), , drop = FALSE]
  if (is.null(pits$upper)) return(sums)
  to <- stats::pnorm(pits$upper)
  wide <- which(to - from > 1e-9)
  before <- lower.tri(diag(length(edges))) %*% (steps * c(diff(edges), 0))
  integral <- function(u) {
    before[cell(u), , drop = FALSE] + steps[cell(u), , drop = FALSE] * (u - edges[cell(u)])
  }
  sums[wide, ] <- (integral(to[wide]) - integral(from[wide])) / (to - from)[wide]
  sums
}

# A slope matters about as much as a stretch, whose variance is a third of a shift's.
trend_variance <- 0.4

# The `p_value`, and the `trend`: by how many standard errors the PITs rise with the forecasts'
# centres. They can be uniform overall and still do so.
calibration_test <- function(design) {
  data <- design$data
  components <- gap_components(design)
  means <- drop((design$observed - design$levels) %*% components$weights)
  variances <- components$variances
  terms <- function() gap_terms(design, components$weights[, components$leading, drop = FALSE])
  trend <- trend_terms(data, trend_variance * variances[[1L]])
  if (is.null(trend)) {
    return(
      list(p_value = score_test(terms(), data, diag(variances, length(means)), means), trend = 0)
    )
  }
  variances <- c(trend_variance * variances[[1L]], variances)
  means <- c(weighted_mean(trend, data$weights), means)
  list(
    p_value = score_test(cbind(trend, terms()), data, diag(variances), means),
    trend = means[[1L]] / sqrt(variances[[1L]])
  )
}

# Each row's PIT times the rank of its forecast's median, both centred, and scaled so that their
# mean has this `variance`; NULL where there is no trend to test. Draws are exempt: their median is
# itself a draw, and one that is high by chance makes the outcome's rank low.
trend_terms <- function(data, variance) {
  if (!has_forecasts(data) || any(vapply(forecast_blocks(data$x), is_sample, NA))) return(NULL)
  weights <- row_weights(data)
  centres <- weighted_ranks(kind_centres(data), data$weights) - 0.5
  pits <- mid_pits(data)
  terms <- centres * (pits - weighted_mean(pits, data$weights))
  size <- sum(weights^(1 + is_sampled(data)) * terms^2) / sum(weights)^2
  if (size > 1e-20 / sum(weights) && variance > 0) terms * sqrt(variance / size)
}

is_sample <- function(form) {
  identical(form$spec[["source"]], "draws") || form$kind == "weighted" ||
    any(vapply(form$parts, is_sample, NA))
}

mid_pits <- function(data) {
  data <- with_scores(data)
  from <- stats::pnorm(data$z)
  if (is.null(data$upper)) from else (from + stats::pnorm(data$upper)) / 2
}

# Ranks keep their meaning where a gross fault piles the PITs up at 0 and 1.
#' @export
kind_residuals.distribution <- function(data) {
  data <- with_scores(data)
  errors <- if (are_points(data)) data$y - kind_centres(data) else z_midway(data$z, data$upper)
  ranks <- weighted_ranks(errors, data$weights) - 0.5
  cbind(ranks, abs(ranks) - 0.25)
}

# The mean error of as many calibrated and independent rows.
null_error <- function(design, norm) {
  gaps <- function() abs(null_gaps(round(design$n), design$levels, design$covariance))
  switch(norm,
    squared = mean(round(diag(design_covariance(design)), 14L) / design$n),
    absolute = mean(gaps()),
    max = mean(row_max(gaps()))
  )
}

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
  gaps <- noise %*% (parts$vectors %*% (sqrt(pmax(parts$values, 0) / n) * t(parts$vectors)))
  if (!is.null(covariance)) return(gaps)
  # The outer counts are still skewed.
  variances <- pmax(levels * (1 - levels), 1e-300) / n
  t(skew_gaps(t(gaps), variances, (1 - 2 * levels) / n * (levels < 1)))
}

# The band for n independent rows, to whose gaps dependent ones add `shocks`. The outer levels'
# counts are small and skewed, so no typical gap is less than a row's worth.
null_band <- function(n, levels, covariance = NULL, shocks = NULL) {
  if (is.na(n)) return(list(lower = NA_real_ * levels, upper = NA_real_ * levels))
  band <- simultaneous_band(t(null_gaps(round(n), levels, covariance)) + (shocks %||% 0), 1 / n)
  list(
    lower = pmax(levels - band$below * (levels < 1), 0), upper = pmin(levels + band$above, 1)
  )
}

calibration_band <- function(design) {
  if (!can_test(design$data)) return(null_band(NA, design$levels))
  components <- gap_components(design)
  leading <- components$leading
  shocks <- shared_shocks(
    gap_terms(design, components$weights[, leading, drop = FALSE]), design$data,
    components$variances[leading]
  )
  if (!is.null(shocks)) shocks <- components$shapes[, leading, drop = FALSE] %*% shocks
  null_band(design$n, design$levels, design$covariance, shocks)
}
