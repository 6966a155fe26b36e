# Tests of a classifier's calibration.

null_draws <- 1999L

# The binned `error`, its mean `error_floor` under calibration, the test's `p_value`, and the
# standardised `components` for the level and the spread of the predictions.
test_calibration <- function(data, bins, norm) {
  bins <- check_count(bins, "bins", max = max_bins)
  result <- list(error = binned_error(data, bins, norm), error_floor = NA_real_, p_value = NA_real_)
  if (!has_whole_weights(data)) return(result)
  # Both kinds of bin rise with x, so their sum numbers the cells that they make together.
  width <- .Call(ffi_width_bins, data$x, bins)
  cell <- rank_bins(data, 100L, fine_ends = TRUE) + width
  table <- bin_table(data, cell)
  table$width <- width[match(table$bin, cell)]
  simulated <- draw_binomials(table$n, table$mean, null_draws) - table$n * table$mean
  result$error_floor <- mean_null_error(simulated, table, norm)

  basis <- test_basis(table)
  components <- drop(crossprod(basis, table$events - table$n * table$mean))
  result$components <- components[1:2]
  basis <- basis * rep(component_weights, each = nrow(basis))
  result$p_value <- if (is.null(data$cluster)) {
    simulated_p_value(sum((components * component_weights)^2), crossprod(basis, simulated))
  } else {
    residuals <- row_weights(data) * (data$y - data$x)
    sums <- rowsum(basis[match(cell, table$bin), , drop = FALSE] * residuals, data$cluster)
    sign_flip_test(restore_spread(sums))
  }
  result
}

# When rare events happen to be absent, the clusters' sums vary less than even independent rows
# would make them. Two opposite clusters put back half of the level's missing variance.
restore_spread <- function(sums) {
  shortfall <- max(1 - sum((sums[, 1L] - mean(sums[, 1L]))^2), 0)
  extra <- c(sqrt(shortfall) / 2, numeric(ncol(sums) - 1L))
  rbind(sums, extra, -extra)
}

mean_null_error <- function(residuals, table, norm) {
  n <- drop(rowsum(table$n, table$width))
  gaps <- abs(rowsum(residuals, table$width)) / n
  switch(check_choice(norm, norms, "norm"),
    squared = weighted_mean(rowMeans(gaps^2), n),
    absolute = weighted_mean(rowMeans(gaps), n),
    max = mean(apply(gaps, 2L, max))
  )
}

# Faults of level and of spread are the commonest, so their components count most.
component_weights <- c(1, 1, 0.8, 0.6, 0.5, 0.4)

# Features of the prediction whose sums with the residuals are uncorrelated, with variance at most
# 1, under calibration: a constant, the logit, and waves in the rank.
test_basis <- function(table) {
  variance <- table$n * table$mean * (1 - table$mean)
  rank <- (cumsum(table$n) - table$n / 2) / sum(table$n)
  logit <- clamp(stats::qlogis(table$mean), -logit_limit, logit_limit)
  basis <- cbind(1, logit, cos(pi * outer(rank, 2:5)))
  for (j in seq_len(ncol(basis))) {
    earlier <- basis[, seq_len(j - 1L), drop = FALSE]
    feature <- basis[, j] - drop(earlier %*% crossprod(earlier, variance * basis[, j]))
    size <- sum(variance * feature^2)
    # A feature that adds nothing is dropped, and one that rests on few events is scaled down.
    basis[, j] <- if (j > 1L && size <= 1e-9 * sum(variance)) 0 else feature / sqrt(size + 1e-6)
  }
  basis
}

# Beyond the reach of the simulation, the normal approximation says how far.
simulated_p_value <- function(observed, simulated) {
  beyond <- sum(colSums(simulated^2) >= observed * (1 - 1e-9))
  p_value <- (1 + beyond) / (null_draws + 1)
  if (beyond > 0L) p_value else min(p_value, chisq_sum_test(observed, diag(component_weights^2)))
}

# Do the classes occur as often as predicted? Only the 100 most probable are tested, and only
# those whose count has a variance of at least 4; NULL if that leaves none.
test_class_shares <- function(data) {
  weights <- row_weights(data)
  expected <- drop(crossprod(data$x, weights))
  tested <- utils::head(order(-expected), 100L)
  p <- data$x[, tested, drop = FALSE]
  covariance <- diag(expected[tested], length(tested)) - crossprod(p * sqrt(weights))
  kept <- diag(covariance) >= 4
  if (!any(kept)) return(NULL)
  tested <- tested[kept]
  sd <- sqrt(diag(covariance)[kept])
  residuals <- weights * (outer(data$y, tested, "==") - p[, kept, drop = FALSE])
  gaps <- colSums(residuals) / sd
  worst <- which.max(abs(gaps))
  p_value <- if (is.null(data$cluster)) {
    chisq_sum_test(sum(gaps^2), covariance[kept, kept, drop = FALSE] / tcrossprod(sd))
  } else {
    sums <- rowsum(residuals, data$cluster)
    sign_flip_test(sums / rep(sd, each = nrow(sums)))
  }
  class <- show_values(data$spec$classes[[tested[[worst]]]])
  direction <- if (gaps[[worst]] < 0) "up" else "down"
  list(p_value = p_value, fault = paste("biased", direction, "for", class))
}
