# The density of forecasts that are made from quantiles, draws or IDR. The exact slope of their
# distribution function is noise, so it is estimated from a table of their quantiles: see
# src/density.h. A map or a blend is smoothed as a whole, since a map is fitted to the exact PITs.

# A kind's `log_density`, given the `exact` one, which serves the far tails and all other forecasts.
smoothed <- function(exact) {
  function(form, rows, y) {
    if (!needs_smoothing(form)) return(exact(form, rows, y))
    density <- numeric(length(y))
    sorted <- order(rows, y, method = "radix")
    ends <- which(c(diff(rows[sorted]) > 0L, TRUE))
    for (run in chunks(seq_along(ends), 150)) {
      at <- sorted[seq(c(0L, ends)[[run[[1L]]]] + 1L, ends[[run[[length(run)]]]])]
      density[at] <- smooth_log_density(form, rows[at], y[at], exact)
    }
    density
  }
}

needs_smoothing <- function(form) {
  has_kind(form, c("quantiles", "weighted", "idr")) && !has_only_atoms(form)
}

# Counts, conformal maps, and IDR of outcomes that were counts, whether declared or not.
has_only_atoms <- function(form) {
  if (form_traits(form)[["counts"]]) return(TRUE)
  if (has_whole_steps(form)) return(isTRUE(mean(diff(form$spec$thresholds) == 1) >= 0.5))
  (form$kind == "mapped" && map_kind(form$spec$map)$steps) ||
    (form$kind != "blend" && length(form$parts) && all(vapply(form$parts, has_only_atoms, NA)))
}

# For `rows` and `y` in order.
smooth_log_density <- function(form, rows, y, exact) {
  distinct <- unique(rows)
  row <- match(rows, distinct)
  untied <- form
  own <- distinct
  if (has_kind(form, "idr")) {
    untied <- untie_idr(slice_form(form, distinct))
    own <- seq_along(distinct)
  }
  z <- density_levels(untied)
  table <- form_grid(untied, own, z)
  atoms <- real_atoms(form, distinct, table, z)
  size <- rep_len(pmin(sample_size(form, distinct), max_sample_size), length(distinct))
  density <- .Call(ffi_smooth_density, table, z, size, atoms, row, y)
  far <- which(is.na(density))
  if (!length(far)) return(density)
  if (form$kind == "idr") exact <- form_log_density
  replace(density, far, exact(untied, own[row[far]], y[far]))
}

# Quantiles and draws are read at their own levels, or 128 of them, and on into the tails. Other
# forms are read at levels that are a little denser in the tails than even ones.
density_levels <- function(form) {
  count <- if (most_values(form) > 100L) 128L else 72L
  inner <- stats::qt(seq_len(count) / (count + 1), 10) * 1.05
  if (form$kind == "bounded") form <- form$parts[[1L]]
  if (form$kind == "quantiles") {
    own <- form$spec$levels_z
    inner <- if (length(own) > 128L) unique(own[pmax(findInterval(inner, own), 1L)]) else own
  }
  outer <- seq(-6, 6, by = 0.3)
  c(outer[outer < min(inner) - 0.1], inner, outer[outer > max(inner) + 0.1])
}

most_values <- function(form) {
  max(NCOL(form$data[["values"]]), vapply(form$parts, most_values, 1L))
}

# The table of quantiles shows no finer detail than a sample of this size does.
max_sample_size <- 5000

# How many draws would tell as much: one number, or one for each row. A part's noise enters a blend
# in proportion to its weight.
sample_size <- function(form, rows) {
  switch(form$kind,
    quantiles = quantiles_size(form, rows),
    weighted = .Call(ffi_level_sizes, form$data$levels, rows),
    idr = 50,
    blend = {
      noise <- lapply(form$parts, function(part) 1 / sample_size(part, rows))
      1 / weighted_sum(noise, lapply(blend_weights(form, rows), `^`, 2))
    },
    if (length(form$parts)) sample_size(form$parts[[1L]], rows) else Inf
  )
}

# Quantiles are steadier than as many draws, and far steadier if they lie on a smooth curve. Those
# interpolated between a few draws look smoother than they are, hence the factor of 20.
quantiles_size <- function(form, rows) {
  count <- length(form$spec$levels)
  if (form$spec$source != "quantiles") return(count)
  size <- 1 / (20 * .Call(ffi_roughness, form$data$values, form$spec$levels_z, rows))
  pmax(pmin(size, count^2 / 2), 2 * count)
}

# The values that keep a probability of their own: the bounds, ties that stand out, and outcomes
# that IDR saw often. They come in order, with the z on either side.
real_atoms <- function(form, rows, table, z) {
  cells <- .Call(ffi_find_atoms, table, z)
  limits <- form_limits(form, rows)
  common <- idr_atoms(form)
  y <- c(limits$lower, limits$upper, rep(common, each = length(rows)), table[cells])
  row <- c(rep(seq_along(rows), 2L + length(common)), as.integer((cells - 1) %% length(rows) + 1))
  sorted <- which(is.finite(y))
  sorted <- sorted[order(row[sorted], y[sorted], method = "radix")]
  kept <- sorted[diff(c(0L, row[sorted])) > 0L | diff(c(-Inf, y[sorted])) > 0]
  atoms <- list(row = row[kept], y = y[kept])
  atoms$before <- form_z(form, rows[atoms$row], atoms$y, left = TRUE)
  atoms$after <- form_z(form, rows[atoms$row], atoms$y)
  limit <- kept <= 2L * length(rows)
  # A limit with no probability on it only ends the curve, however little IDR left beside it.
  empty <- limit & !atoms$before < atoms$after
  atoms$before[empty] <- atoms$after[empty] <- ifelse(kept[empty] <= length(rows), -Inf, Inf)
  lapply(atoms, `[`, which(limit | atoms$before < atoms$after))
}
