# Tests that every kind of prediction shares.

# The p-value of the sum of squares of `colSums(sums)`, where `sums` has a row for each independent
# cluster and mean zero under the null hypothesis: its rank among random flips of the rows' signs.
sign_flip_test <- function(sums) {
  observed <- sum(colSums(sums)^2)
  if (nrow(sums) > many_units) return(chisq_sum_test(observed, crossprod(sums)))
  flipped <- rowSums(flip_signs(sums)^2)
  (1 + sum(flipped >= observed * (1 - 1e-9))) / (length(flipped) + 1)
}

# Beyond this many units, their sum is as good as normal.
many_units <- 200L

# The column sums under each of many random flips of the rows' signs.
flip_signs <- function(sums, flips = 1999L) {
  matrix(sign(private_uniform(flips * nrow(sums), 2L) - 0.5), flips) %*% sums
}

# The p-value of `independent()`, or for rows that err together the largest of `dependent(ids)`.
honest_p_value <- function(data, independent, dependent) {
  if (!can_test(data)) return(NA_real_)
  units <- independent_units(data)
  if (length(units)) max(vapply(units, dependent, 1)) else independent()
}

# The chance that a normal vector with mean zero and this covariance has a sum of squares of at
# least `observed`, by Lugannani and Rice's saddlepoint approximation.
chisq_sum_test <- function(observed, covariance) {
  scales <- eigen(covariance, symmetric = TRUE, only.values = TRUE)$values
  if (scales[[1L]] <= 1e-300) return(as.double(observed <= 1e-20))
  observed <- observed / scales[[1L]]
  scales <- scales[scales > 1e-12 * scales[[1L]]] / scales[[1L]]
  if (observed < 1e-10) return(1)
  if (observed > 1e5) return(0)
  # The formula is 0 / 0 at the mean itself.
  if (abs(observed / sum(scales) - 1) < 1e-3) observed <- sum(scales) * (1 + 1e-3)
  slope <- function(t) sum(scales / (1 - 2 * t * scales)) - observed
  t <- stats::uniroot(slope, c(-length(scales), observed / 2 - 0.25) / observed, tol = 1e-13)$root
  w <- sign(t) * sqrt(2 * t * observed + sum(log1p(-2 * t * scales)))
  v <- t * sqrt(2 * sum((scales / (1 - 2 * t * scales))^2))
  stats::pnorm(w + log(v / w) / w, lower.tail = FALSE)
}
