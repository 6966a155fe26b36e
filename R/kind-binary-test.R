# Tests of a classifier's calibration.

# The binned `error`, its mean `error_floor` under calibration, the test's `p_value`, and the
# standardised `components` for the level and the spread of the predictions.
test_calibration <- function(data, bins, norm) {
  bins <- check_count(bins, "bins", max = max_bins)
  # Both kinds of bin rise with x, so their sum numbers the cells that they make together.
  width <- .Call(ffi_width_bins, data$x, bins)
  counted <- if (is_sampled(data)) data[c("x", "y")] else data
  cell <- rank_bins(counted, 100L, fine_ends = TRUE) + width
  table <- equivalent_table(data, cell)
  simulated <- null_residuals(table)
  basis <- test_basis(table)
  components <- drop(crossprod(basis, table$events - table$n * table$mean))
  basis <- basis * rep(component_weights, each = nrow(basis))
  p_value <- score_test(
    component_terms(data, cell, table, basis), data, diag(component_weights^2 * is_used(basis)),
    components * component_weights, crossprod(basis, simulated)
  )
  floor <- mean_null_error(
    simulated * table$unit, width[match(table$bin, cell)], bin_table(data, bins = bins)$n, norm
  )
  list(
    error = binned_error(data, bins, norm), error_floor = floor, p_value = p_value,
    components = components[1:2]
  )
}

is_used <- function(basis) {
  colSums(basis != 0) > 0
}

# Each row of `residuals` lies in one `bin`, and the bins have the weights `n`.
mean_null_error <- function(residuals, bin, n, norm) {
  gaps <- abs(rowsum(residuals, bin)) / n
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

# Do the classes occur as often as predicted? Only the 100 most probable are tested, and only
# those whose count has a variance of at least 4; NULL if that leaves none.
test_class_shares <- function(data) {
  weights <- row_weights(data)
  expected <- drop(crossprod(data$x, weights))
  tested <- utils::head(order(-expected), 100L)
  p <- data$x[, tested, drop = FALSE]
  covariance <- class_covariance(data, tested)
  kept <- diag(covariance) >= 4 * class_row_weights(data)[tested]^2
  if (!any(kept)) return(NULL)
  tested <- tested[kept]
  sd <- sqrt(diag(covariance)[kept])
  residuals <- outer(data$y, tested, "==") - p[, kept, drop = FALSE]
  gaps <- drop(crossprod(weights, residuals)) / sd
  worst <- which.max(abs(gaps))
  p_value <- score_test(
    residuals * rep(sum(weights) / sd, each = nrow(p)), data,
    covariance[kept, kept, drop = FALSE] / tcrossprod(sd), gaps
  )
  class <- show_values(data$spec$classes[[tested[[worst]]]])
  direction <- if (gaps[[worst]] < 0) "up" else "down"
  list(p_value = p_value, fault = paste("biased", direction, "for", class))
}

# The weight that one row of each class brings: its weighted mean for sampling weights, and else 1.
class_row_weights <- function(data) {
  k <- ncol(data$x)
  if (!is_sampled(data)) return(rep(1, k))
  weights <- c(data$weights, rep(mean(data$weights) / 100, k))
  sums <- rowsum(cbind(weights, weights^2), c(data$y, seq_len(k)))
  sums[, 2L] / sums[, 1L]
}

# The covariance under calibration of the weighted sums of the residuals of the classes `tested`.
class_covariance <- function(data, tested) {
  weights <- row_weights(data)
  brought <- class_row_weights(data)
  p <- data$x[, tested, drop = FALSE]
  own <- p * rep(brought[tested], each = nrow(p))
  cross <- crossprod(own * weights, p)
  diag(colSums(own * weights), length(tested)) - cross - t(cross) +
    crossprod(p * sqrt(weights * drop(data$x %*% brought)))
}
