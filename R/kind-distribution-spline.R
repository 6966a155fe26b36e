# The spline map, by penalised likelihood. See src/map_spline.h for its form.
#
# The penalty is on the first and second differences of the log slopes, so the stiffest spline is
# the affine map. Its strength maximises the Laplace approximation to the marginal likelihood.

# PITs are pooled into this many cells, so that the fit's cost beyond one sort is fixed.
spline_cells <- 400L

fit_spline_map <- function(data) {
  pits <- censor_pits(data)
  size <- as.integer(clamp(round(2 * total_weight(data)^(1 / 3)), 8, 40))
  middles <- tally_values(z_midway(pits$z, pits$upper), pits$weights)
  edges <- spline_grid(pits, middles)
  cells <- pool_pits(pits, middles, edges)
  normal <- likeliest_normal(cells$z, cells$upper, cells$weights)
  knots <- place_knots(edges, middles, size)
  start <- c(
    (knots[[size %/% 2L + 1L]] - normal$shift) / normal$stretch, rep(-log(normal$stretch), size)
  )
  fit <- choose_smoothness(knots, start, cells)
  list(map = list(kind = "spline", knots = knots, theta = fit$theta), df = fit$df)
}

spline_loss <- function(knots, theta, z, upper, weights) {
  .Call(ffi_spline_loss, knots, theta, z, upper %||% z, weights)
}

# Edges over the PITs' range: even in the middle, and ever wider apart in the tails.
spline_grid <- function(pits, middles) {
  quartiles <- tally_quantile(middles, c(0.25, 0.5, 0.75))
  ends <- range(middles$value[c(1L, length(middles$value))], pits$range, finite = TRUE)
  scale <- quartiles[[3L]] - quartiles[[1L]]
  if (scale <= 1e-9 * abs(quartiles[[2L]])) scale <- 1
  ends <- asinh((ends - quartiles[[2L]]) / scale)
  quartiles[[2L]] + scale * sinh(seq(ends[[1L]], ends[[2L]], length.out = spline_cells + 1L))
}

# Knots follow the grid, drawn part of the way towards where the PITs are.
place_knots <- function(edges, middles, size) {
  passed <- findInterval(edges[-c(1L, length(edges))], middles$value)
  share <- middles$cumulative[pmax(passed, 1L)] * (passed > 0L)
  share <- c(0, share / middles$cumulative[[length(middles$value)]], 1)
  position <- 0.6 * seq(0, 1, length.out = length(edges)) + 0.4 * share
  stats::approx(position, edges, seq(0, 1, length.out = size), rule = 2L, ties = "ordered")$y
}

# PITs whose ends share their cells become one, at their mean.
pool_pits <- function(pits, middles, edges) {
  inner <- edges[-c(1L, length(edges))]
  if (is.null(pits$upper)) {
    cells <- .Call(ffi_bin_tally, middles$value, middles$cumulative, inner)
    return(list(z = cells$value[cells$weight > 0], weights = cells$weight[cells$weight > 0]))
  }
  cell_of <- function(z) findInterval(z, c(-max_value, inner, max_value), left.open = TRUE)
  sums <- do.call(rbind, lapply(chunks(seq_along(pits$z), 4), function(rows) {
    z <- pits$z[rows]
    upper <- pits$upper[rows]
    key <- (cell_of(z) * (spline_cells + 2L) + cell_of(upper)) * 2L + (z < upper)
    rowsum((pits$weights[rows] %||% 1) * cbind(1, z, upper), key)
  }))
  sums <- unname(rowsum(sums, as.integer(rownames(sums))))
  list(z = sums[, 2L] / sums[, 1L], upper = sums[, 3L] / sums[, 1L], weights = sums[, 1L])
}

roughness_penalty <- function(size) {
  slopes <- cbind(0, diag(size))
  (size - 1)^3 * crossprod(diff(slopes, differences = 2L)) / 100 +
    (size - 1) * crossprod(diff(slopes))
}

# Walks from stiff to supple, each fit starting from the last.
choose_smoothness <- function(knots, start, cells) {
  size <- length(knots)
  roughness <- roughness_penalty(size)
  n <- sum(cells$weights)
  theta <- start
  best <- list(theta = start, evidence = -Inf, df = 2)
  # Few rows cannot support a supple spline, whatever they seem to show.
  strengths <- 3^(6:-6)
  for (strength in strengths[strengths >= 3e4 / n^3]) {
    precision <- strength * roughness + diag(1e-4, size + 1L)
    fit <- newton(theta, function(theta) {
      penalise(
        spline_loss(knots, theta, cells$z, cells$upper, cells$weights), theta - start, precision
      )
    }, tolerance = 1e-7)
    if (!is_finite_state(fit)) break
    theta <- fit$theta
    curvature <- eigen(fit$hessian, symmetric = TRUE)
    values <- pmax(abs(curvature$values), 1e-4)
    evidence <- -fit$value + ((size - 1) * log(strength) - sum(log(values))) / 2
    if (evidence > best$evidence) {
      held <- colSums(curvature$vectors * (precision %*% curvature$vectors)) / values
      best <- list(theta = theta, evidence = evidence, df = max(size + 1 - sum(held), 2))
    }
    if (evidence < best$evidence - 4) break
  }
  best
}

# The spline whose new normal scores are smaller by the factor `stretch`.
stretch_map <- function(map, stretch) {
  replace(map, "theta", list(c(map$theta[[1L]] / stretch, map$theta[-1L] - log(stretch))))
}

# A plug-in forecast is too narrow. At the 90% level, the prediction interval for a normal sample is
# wider by about 1 / n for each of its two coefficients.
estimation_stretch <- function(data, df) {
  1 + (df - 1 + level_design_effect(data)) / total_weight(data)
}

# How many times as uncertain the mean normal score is as on independent rows.
level_design_effect <- function(data) {
  if (!length(independent_units(data))) return(1)
  dependence(clamp(z_midway(data$z, data$upper), -far_z, far_z), data)
}

fit_allowed_spline <- function(data) {
  model <- fit_spline_map(data)
  replace(model, "map", list(stretch_map(model$map, estimation_stretch(data, model$df))))
}

spline_map_method <- function() {
  map_method(
    fit_spline_map, "a smooth monotone map",
    describe = function(model) sprintf("Effective parameters: %.1f (affine has 2)", model$df),
    min_rows = min_smooth_rows, candidates = list(spline = map_candidate(fit_allowed_spline))
  )
}
