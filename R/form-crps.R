# The CRPS of the families in closed form: E|X - y| less half the mean distance between two draws.
# Jordan, Krueger and Lerch (2019) collect the formulas. Here they are centred on the mean, which
# keeps their digits when a forecast is narrow.

family_crps <- function(form, rows, y) {
  p <- lapply(form$data, slice, rows)
  if (!is.null(p$mixing)) return(if (form$spec$family == "norm") normal_mixture_crps(p, y))
  # R's special functions warn about lost digits far out. What overflows is left to the integral.
  crps <- suppressWarnings(switch(form$spec$family,
    norm = normal_distance(y - p$mean, p$sd) - p$sd / sqrt(pi),
    t = student_crps(y - p$location, p$scale, p$df),
    logis = logistic_crps(abs(y - p$location), p$scale),
    lnorm = lognormal_crps(y, p$meanlog, p$sdlog),
    gamma = gamma_crps(y, p$shape, p$scale),
    weibull = weibull_crps(y, p$shape, p$scale),
    exp = abs(y) + (2 * exp(-p$rate * pmax.int(y, 0)) - 1.5) / p$rate,
    beta = beta_crps(y, p$shape1, p$shape2, family_kernel("cdf", form, rows, y)),
    point = abs(y - p$location),
    count_crps(form, rows, y, p)
  ))
  scan <- scan_numbers(crps)
  if (scan$min < 0 || scan$max == Inf) crps[crps < 0 | crps == Inf] <- NA
  crps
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

# The formula needs a mean, and its terms cancel as that ceases to exist.
student_crps <- function(gap, scale, df) {
  if (isTRUE(all(df == df[1L]))) df <- df[1L]
  df <- replace(pmin.int(df, 1e15), df < 1.001, NA)
  z <- gap / scale
  log_beta <- lbeta(0.5, df / 2)
  bend <- exp((1 - df) / 2 * log1p(z * z / df)) - exp(lbeta(0.5, df - 0.5) - log_beta)
  gap * (2 * stats::pt(z, df) - 1) + scale * (2 * sqrt(df) / (df - 1) / exp(log_beta)) * bend
}

logistic_crps <- function(distance, scale) {
  distance + scale * (2 * log1p(exp(-distance / scale)) - 1)
}

lognormal_crps <- function(y, meanlog, sdlog) {
  z <- (log(pmax.int(y, 0)) - meanlog) / sdlog
  y * (2 * stats::pnorm(z) - 1) -
    2 * exp(meanlog + sdlog^2 / 2) * (stats::pnorm(z - sdlog) - stats::pnorm(-sdlog / sqrt(2)))
}

gamma_crps <- function(y, shape, scale) {
  x <- y / scale
  bend <- 2 * shape * stats::dgamma(x, shape + 1) - exp(-lbeta(0.5, shape))
  scale * ((x - shape) * (2 * stats::pgamma(x, shape) - 1) + bend)
}

weibull_crps <- function(y, shape, scale) {
  x <- (pmax.int(y, 0) / scale)^shape
  y * (1 - 2 * exp(-x)) +
    scale * gamma(1 + 1 / shape) * (2^(-1 / shape) - 2 * stats::pgamma(x, 1 + 1 / shape))
}

beta_crps <- function(y, a, b, below) {
  total <- a + b
  bend <- 2 * a * b / (total * (total + 1)) * stats::dbeta(y, a + 1, b + 1) -
    exp(lbeta(0.5, total) - lbeta(0.5, a) - lbeta(0.5, b))
  (y - a / total) * (2 * below - 1) + bend / total
}

# The three families are one, with a `size` that is negative for the binomial.
count_crps <- function(form, rows, y, p) {
  mean <- family_mean(form, rows)
  size <- switch(form$spec$family, pois = mean + Inf, nbinom = p$size, binom = -pmax.int(p$size, 1))
  k <- floor(y)
  bend <- 2 * mean * (1 + k / size) * exp(family_kernel("log_density", form, rows, k))
  (y - mean) * (2 * family_kernel("cdf", form, rows, y) - 1) + bend -
    .Call(ffi_count_half_distance, mean * (1 + mean / size), size)
}
