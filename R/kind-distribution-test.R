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
  table <- form_grid(latent, rows, z)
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

# Units beyond this many are merged, which keeps them independent and the memory small.
max_units <- 2000L

# What each unit adds to the curve's gaps: a row for each unit, and a column for each level.
unit_gaps <- function(design, ids, most = max_units) {
  ids <- (ids - 1L) %% most + 1L
  gaps <- matrix(0, max(ids), length(design$levels))
  for (part in design$parts) {
    present <- sort(unique(ids[part$rows]))
    gaps[present, part$slots] <- gaps[present, part$slots] +
      cluster_gaps(part$pits, part$levels, match(ids[part$rows], present))
  }
  gaps / rep(design$totals, each = nrow(gaps))
}

# Anderson and Darling's weights let the tails, where intervals end, count as much as the middle.
calibration_test <- function(design) {
  inner <- design$levels < 1
  scale <- sqrt(design$levels * (1 - design$levels) * max(design$totals) / design$totals)[inner]
  honest_p_value(
    design$data,
    independent = function() {
      statistic <- design$n * sum(((design$observed - design$levels)[inner] / scale)^2)
      covariance <- design_covariance(design)[inner, inner, drop = FALSE]
      chisq_sum_test(statistic, covariance / tcrossprod(scale))
    },
    dependent = function(ids) {
      gaps <- unit_gaps(design, ids)[, inner, drop = FALSE]
      sign_flip_test(gaps / rep(scale, each = nrow(gaps)))
    }
  )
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
  band_about(levels, (multiple + 1e-9) * widths)
}

band_about <- function(levels, reach) {
  reach <- reach * (levels < 1)
  list(lower = pmax(levels - reach, 0), upper = pmin(levels + reach, 1))
}

calibration_band <- function(design) {
  if (!can_test(design$data)) return(null_band(NA, design$levels))
  units <- independent_units(design$data)
  if (!length(units)) return(null_band(design$n, design$levels, design$covariance))
  band_about(design$levels, do.call(pmax, lapply(units, dependent_reach, design)))
}

# The curve leaves this band when its largest gap, over the root of the units' squared gaps, is in
# the top 5% of those with flipped signs. Written with the units' scatter about their mean, the
# band does not widen with the fault.
dependent_reach <- function(ids, design) {
  gaps <- unit_gaps(design, ids, many_units)
  scatter <- pmax(colSums(gaps^2) - colSums(gaps)^2 / nrow(gaps), 0)
  # At the outer levels most units may have no outcome at all, and so seem to agree. Each level
  # therefore borrows the variance that the levels show together.
  independent <- pmax(diag(design_covariance(design)), 0) / design$n + 1e-12
  borrowed <- independent * max(sum(scatter) / sum(independent), 1)
  flipped <- abs(flip_signs(gaps))
  largest <- row_max(flipped / rep(sqrt(colSums(gaps^2) + borrowed), each = nrow(flipped)))
  multiple <- sort(largest)[[ceiling(0.95 * length(largest))]] * (1 + 1e-9)
  multiple * sqrt((scatter + borrowed) / max(1 - multiple^2 / nrow(gaps), 1e-12))
}
