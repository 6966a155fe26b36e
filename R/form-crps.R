# The CRPS of the families in closed form: E|X - y| less half the mean distance between two draws.
# src/family.c has the formulas for single continuous forecasts.

family_crps <- function(form, rows, y) {
  if (!is.null(form$data$mixing)) {
    return(if (form$spec$family == "norm") normal_mixture_crps(lapply(form$data, slice, rows), y))
  }
  if (!form_traits(form)[["counts"]]) return(family_kernel("crps", form, rows, y))
  crps <- count_crps(form, rows, y)
  # What overflows is left to the integral.
  replace(crps, which(crps < 0 | crps == Inf), NA)
}

# E|X| for a normal X.
normal_distance <- function(mean, sd) {
  z <- mean / sd
  mean * (2 * stats::pnorm(z) - 1) + sd * sqrt(2 / pi) * exp(-z * z / 2)
}

normal_mixture_crps <- function(p, y) {
  crps <- rowSums(p$mixing * (normal_distance(y - p$mean, p$sd) - p$mixing * p$sd / sqrt(pi)))
  for (k in seq_len(ncol(p$mixing))[-1L]) {
    before <- lapply(p, function(x) x[, seq_len(k - 1L), drop = FALSE])
    sd <- p$sd[, k] * sqrt(1 + (before$sd / p$sd[, k])^2)
    pairs <- before$mixing * normal_distance(before$mean - p$mean[, k], sd)
    crps <- crps - p$mixing[, k] * rowSums(pairs)
  }
  replace(crps, is.infinite(crps), NA)
}

# The three families are one, with a `size` that is negative for the binomial.
count_crps <- function(form, rows, y) {
  p <- lapply(form$data, slice, rows)
  mean <- family_mean(form, rows)
  size <- switch(form$spec$family, pois = mean + Inf, nbinom = p$size, binom = -pmax.int(p$size, 1))
  k <- floor(y)
  bend <- 2 * mean * (1 + k / size) * exp(family_kernel("log_density", form, rows, k))
  (y - mean) * (2 * family_kernel("cdf", form, rows, y) - 1) + bend -
    .Call(ffi_count_half_distance, mean * (1 + mean / size), size)
}
