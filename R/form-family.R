# The form of parametric forecasts and their mixtures.

family_kernel <- function(operation, form, rows, x) {
  parameters <- form$data[names(families[[form$spec$family]])]
  # R's special functions warn about lost digits far out; the kernel checks its own results.
  suppressWarnings(.Call(
    ffi_family, operations[[operation]], form$spec$family, parameters, form$data$mixing, rows, x
  ))
}

family_form <- function() {
  c(kernel_operations(family_kernel), list(
    breaks = family_breaks, grid = family_grid, mean = family_mean, crps = family_crps,
    format = format_family,
    traits = function(form) {
      counts <- form$spec$family %in% c("pois", "nbinom", "binom")
      point <- form$spec$family == "point"
      c(atoms = counts || point, counts = counts, sampled = point)
    }
  ))
}

# Rows that differ only in location and scale share one set of standard quantiles.
family_grid <- function(form, rows, z) {
  p <- lapply(form$data, slice, rows)
  if (!is.null(p$mixing)) return(NULL)
  if (form$spec$family == "norm") return(p$mean + p$sd %o% z)
  if (!form$spec$family %in% c("t", "logis") || any(p$df != p$df[1L])) return(NULL)
  form$data <- list(df = p$df[1L], location = 0, scale = 1)
  p$location + p$scale %o% form_quantile(form, rep(1L, length(z)), z)
}

# A mixture's quantile function leaps between components that lie far apart.
family_breaks <- function(form, rows) {
  components <- ncol(form$data$mixing) %||% 1L
  point <- form$spec$family == "point"
  if (components == 1L || (components > 16L && !point)) return(shared_breaks(rows, numeric()))
  z <- shared_breaks(rows, if (point) 0 else c(-6, -4.5, -3:3, 4.5, 6))
  y <- lapply(seq_len(components), function(k) {
    single <- form
    single$data <- lapply(form$data[names(form$data) != "mixing"], function(x) x[rows, k])
    over_columns(form_quantile, single, seq_along(rows), z)
  })
  over_columns(form_z, form, rows, do.call(cbind, y))
}

family_mean <- function(form, rows) {
  p <- lapply(form$data, slice, rows)
  means <- switch(form$spec$family,
    norm = p$mean,
    t = ifelse(p$df > 1, p$location, NaN),
    lnorm = exp(p$meanlog + p$sdlog^2 / 2),
    gamma = p$shape * p$scale,
    weibull = exp(log(p$scale) + lgamma(1 + 1 / p$shape)),
    exp = 1 / p$rate,
    beta = p$shape1 / (p$shape1 + p$shape2),
    pois = p$lambda,
    nbinom = p$mu,
    binom = p$size * p$prob,
    p$location
  )
  if (is.null(p$mixing)) means else rowSums(replace(means * p$mixing, p$mixing == 0, 0))
}

format_family <- function(form, rows, digits) {
  family <- form$spec$family
  if (!is.null(form$data$mixing)) {
    return(rep(paste0("mixture(", ncol(form$data$mixing), " ", family, ")"), length(rows)))
  }
  values <- lapply(form$data, function(x) format_number(x[rows], digits))
  # These two have a choice of last parameter, so it is named.
  if (family %in% names(alternatives)) {
    values[[2L]] <- paste0(names(values)[[2L]], " = ", values[[2L]])
  }
  paste0(family, "(", do.call(paste, c(unname(values), sep = ", ")), ")")
}
