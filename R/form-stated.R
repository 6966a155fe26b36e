# What a forecast has stated. Quantiles that all lie on one side of the median say nothing of the
# other. Fits and tests may go on with the guessed tail, but users get NA there.

# The range of z that the form speaks for.
stated_range <- function(form) {
  if (identical(form$spec[["source"]], "quantiles")) {
    z <- range(form$spec$levels_z)
    return(c(if (z[[1L]] > 0) z[[1L]] else -Inf, if (z[[2L]] < 0) z[[2L]] else Inf))
  }
  ends <- cbind(c(-Inf, Inf), vapply(form$parts, stated_range, numeric(2L)))
  ends <- c(max(ends[1L, ]), min(ends[2L, ]))
  if (is_decreasing(form)) -rev(ends) else ends
}

is_one_sided <- function(form) {
  any(is.finite(stated_range(form)))
}

# `values`, with NA where their `z` was never stated. Infinite z marks the bounds, which are known.
where_stated <- function(values, form, z) {
  if (!is_one_sided(form)) return(values)
  ends <- stated_range(form)
  replace(values, which(is.finite(z) & (z < ends[[1L]] - 1e-9 | z > ends[[2L]] + 1e-9)), NA)
}

known_z <- function(form, rows, y) {
  z <- form_z(form, rows, y)
  where_stated(z, form, z)
}

known_quantile <- function(form, rows, z, side = 0) {
  where_stated(stated_quantile(form, rows, z, side), form, z)
}

known_log_density <- function(form, rows, y) {
  where_stated(form_log_density(form, rows, y), form, form_z(form, rows, y))
}

known_mean <- function(form, rows, ...) {
  if (is_one_sided(form)) rep(NA_real_, length(rows)) else form_mean(redraw_tails(form), rows)
}

known_crps <- function(form, rows, y) {
  if (is_one_sided(form)) return(y + NA)
  crps <- form_crps(form, rows, y)
  if (scan_numbers(crps)$max < Inf) return(crps)
  diverged <- which(crps == Inf)
  replace(crps, diverged, form_crps(redraw_tails(form), rows[diverged], y[diverged]))
}

# The tails beyond quantiles or draws are a guess, which an exponential turns into a power law that
# may have no mean. So they are guessed afresh, from the transformed values.
redraw_tails <- function(form) {
  form$parts[] <- lapply(form$parts, redraw_tails)
  if (!has_exponential(form) || !has_kind(form, c("quantiles", "weighted"))) return(form)
  if (form_traits(form$parts[[1L]])[["counts"]]) return(form)
  rows <- seq_len(form_size(form))
  levels <- form_levels(form)$levels %||% stats::ppoints(max(most_values(form), 99L), 0)
  values <- clamp(form_grid(form, rows, stats::qnorm(levels)), -max_value, max_value)
  limits <- form_limits(form)
  constrain_form(new_quantiles_form(values, levels, "draws"), limits$lower, limits$upper, FALSE)
}
