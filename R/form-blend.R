# The form whose quantiles are a weighted mean of its parts' quantiles.

# `weights` are positive and sum to 1: a vector for all rows, or a matrix with a row for each.
new_blend_form <- function(parts, weights) {
  if (length(parts) == 1L) return(parts[[1L]])
  if (is.matrix(weights)) return(new_form("blend", list(weights = unname(weights)), parts = parts))
  new_form("blend", spec = list(weights = unname(weights)), parts = parts)
}

# An element for each part: one weight, or one for each of `rows`.
blend_weights <- function(form, rows) {
  form$spec[["weights"]] %||% lapply(seq_along(form$parts), function(k) form$data$weights[rows, k])
}

blend_form <- function() {
  list(
    z = blend_z, quantile = blend_quantile, log_density = smoothed(blend_log_density),
    breaks = function(form, rows) do.call(cbind, lapply(form$parts, row_breaks, rows)),
    common_breaks = function(form) unlist(lapply(form$parts, common_breaks)),
    grid = function(form, rows, z) {
      mean_quantiles(lapply(form$parts, form_grid, rows, z), blend_weights(form, rows))
    },
    crps = blend_crps,
    mean = function(form, rows) {
      weighted_sum(lapply(form$parts, form_mean, rows), blend_weights(form, rows))
    },
    traits = function(form) {
      c(
        atoms = all(vapply(form$parts, function(part) form_traits(part)[["atoms"]], NA)),
        counts = FALSE
      )
    }
  )
}

# Where the parts agree, as on a bound, the result is exactly their value.
mean_quantiles <- function(quantiles, weights) {
  `dim<-`(.Call(ffi_mean_quantiles, quantiles, as.list(weights)), dim(quantiles[[1L]]))
}

blend_quantile <- function(form, rows, z) {
  mean_quantiles(lapply(form$parts, form_quantile, rows, z), blend_weights(form, rows))
}

# The parts' quantiles at y's level split y among them, and their pinball losses then add at every
# level. Where the blend skips y, the CRPS has the slope 2 F(y) - 1.
blend_crps <- function(form, rows, y) {
  z <- clamp(blend_z(form, rows, y, FALSE), -8, 8)
  shares <- lapply(form$parts, form_quantile, rows, z)
  skipped <- y - mean_quantiles(shares, blend_weights(form, rows))
  known <- which(is.finite(skipped + Reduce(`+`, shares)))
  each <- Map(function(part, share) form_crps(part, rows[known], share[known]), form$parts, shares)
  crps <- replace(y + NA, known, weighted_sum(each, blend_weights(form, rows[known])))
  crps + skipped * (2 * stats::pnorm(z) - 1)
}

blend_z <- function(form, rows, y, left) {
  z <- solve_blend(form, rows, y, FALSE)
  if (!left || !form_traits(form)[["atoms"]]) return(z)
  # The search is not exact, so a second one is made only where the quantile function is flat.
  flat <- which(z > -Inf & blend_quantile(form, rows, pmin(z, 8) - 1e-7) >= y | z == Inf)
  replace(z, flat, solve_blend(form, rows[flat], y[flat], TRUE))
}

# The last z whose quantile is at most y, or with `left` below y. It lies among the parts' own z.
solve_blend <- function(form, rows, y, left) {
  each <- lapply(form$parts, form_z, rows, y, left)
  low <- do.call(pmin, each)
  high <- do.call(pmax, each)
  # Positive past the root.
  excess <- function(at, z) {
    gap <- blend_quantile(form, rows[at], z) - y[at]
    if (left) replace(gap, gap == 0, .Machine$double.xmin) else gap
  }
  # Far quantiles are slow and may be infinite, so close in from the middle outwards.
  for (probe in c(4.5, -4.5, 40, -40, 1e4, -1e4, 1e8, -1e8)) {
    at <- which(low < probe & probe < high)
    if (!length(at)) next
    past <- excess(at, rep(probe, length(at))) > 0
    high[at[past]] <- probe
    low[at[!past]] <- probe
  }
  open <- which(low < high & is.finite(low) & is.finite(high))
  z <- ifelse(high == Inf, Inf, low)
  replace(z, open, find_roots(function(at, z) excess(open[at], z), low[open], high[open]))
}

# The slopes of the parts' quantile functions add. A part that sits on an atom has none.
blend_log_density <- function(form, rows, y) {
  z <- blend_z(form, rows, y, FALSE)
  quantiles <- lapply(form$parts, form_quantile, rows, z)
  log_slopes <- Map(function(part, quantile, weight) {
    slope <- log(weight) - form_log_density(part, rows, quantile)
    if (form_traits(part)[["atoms"]]) slope[form_log_mass(part, rows, quantile) > -Inf] <- -Inf
    replace(slope, weight == 0, -Inf)
  }, form$parts, quantiles, blend_weights(form, rows))
  largest <- do.call(pmax, log_slopes)
  density <- -largest - log(Reduce(`+`, lapply(log_slopes, function(slope) exp(slope - largest))))
  # If a part has steps, y may lie in a gap that no quantile reaches.
  reached <- abs(mean_quantiles(quantiles, blend_weights(form, rows)) - y) <=
    1e-6 * (abs(y) + exp(-density))
  density[!(reached %in% TRUE) | is.infinite(z)] <- -Inf
  if (!form_traits(form)[["atoms"]]) return(density)
  mass <- log_between(blend_z(form, rows, y, TRUE), z)
  replace(density, mass > -Inf, mass[mass > -Inf])
}
