# The affine map, z' = (z - shift) / stretch, by maximum likelihood.

# Fewer rows than this say nothing about a spread.
min_smooth_rows <- 5

fit_affine_map <- function(data) {
  pits <- censor_pits(data)
  list(map = c(list(kind = "affine"), likeliest_normal(pits$z, pits$upper, pits$weights)))
}

# The mean and standard deviation of normal z, each exact or known to lie below `upper`.
likeliest_normal <- function(z, upper, weights) {
  highest_start <- scan_numbers(z)$max
  if (highest_start - scan_numbers(upper %||% z)$min <= 1e-9 * min(abs(highest_start), max_value)) {
    abort(
      "The PITs of `x` and `y` are all alike, so they say nothing about the forecasts' spread. ",
      "Use more varied rows, or method \"auto\"."
    )
  }
  middle <- z_midway(z, upper)
  shift <- weighted_mean(middle, weights)
  stretch <- sqrt(weighted_mean((middle - shift)^2, weights))
  if (is.null(upper)) return(list(shift = shift, stretch = stretch))
  # A faint prior keeps the fit finite where the intervals put no limit on the stretch.
  start <- c(0, -log(max(stretch, 1e-3)))
  theta <- newton(start, function(theta) {
    penalise(spline_loss(shift, theta, z, upper, weights), theta - start, diag(1e-4, 2L))
  })$theta
  list(shift = shift - theta[[1L]] * exp(-theta[[2L]]), stretch = exp(-theta[[2L]]))
}

fit_allowed_affine <- function(data) {
  model <- fit_affine_map(data)
  model$map$stretch <- model$map$stretch * estimation_stretch(data, 2)
  model
}

affine_method <- function() {
  map_method(
    fit_affine_map, "a shift and a stretch on the normal scale",
    coef = function(model) unlist(model$map[c("shift", "stretch")]), min_rows = min_smooth_rows,
    takes = "any weights",
    # The spline becomes this map where it needs no more.
    candidates = list(affine = map_candidate(fit_allowed_affine, default = FALSE))
  )
}
