# The mean and the CRPS of counts, as sums over them.

# A function of counts may skip most whole numbers, so it lists its steps as breaks instead.
is_summed <- function(form) {
  if (form$kind %in% c("bounded", "mapped")) return(is_summed(form$parts[[1L]]))
  form$kind != "transformed" && form_traits(form)[["counts"]]
}

# A form that rounds to this form of counts, and has few steps or none.
latent_form <- function(form) {
  if (form$kind == "rounded") return(form$parts[[1L]])
  if (!form$kind %in% c("bounded", "mapped") || !has_kind(form, "rounded")) {
    return(spread_counts(form))
  }
  form$parts[[1L]] <- latent_form(form$parts[[1L]])
  form
}

# Levels so close that lines between them give five digits. The CRPS needs fewer in the tails.
dense_levels <- function(pinball) {
  shares <- if (pinball) sinh(seq(-2, 2, length.out = 601L)) / sinh(2) else seq(-700, 700) / 700
  body_edge(pinball) * shares
}

# As integrate_form(), with each tail's probability at the body's `ends`. The latent distribution
# function is taken as linear between many quantiles, over which the sums have closed forms.
sum_counts <- function(form, rows, origin, pinball, ends) {
  latent <- latent_form(form)
  blended <- has_kind(latent, "blend")
  # Where every count gets its own point, a few quantiles suffice to find them.
  few <- ends[, 2L] - ends[, 1L] < if (pinball && blended) 60 else 200
  dense <- dense_levels(pinball)
  totals <- numeric(length(rows))
  for (each in unique(few)) {
    # Only a blend has no distribution function but by search.
    direct <- each && !blended
    z <- if (each) thin_breaks(dense, 81L) else dense
    z <- if (direct) range(z) else add_common_breaks(z, latent)
    for (at in chunks(which(few == each), max(length(z), 200))) {
      quick <- if (!direct) tabulate_counts(latent, rows[at], z)
      table <- if (direct) ends[at, , drop = FALSE] else form_grid(quick, seq_along(at), z)
      exact <- further_points(form, rows[at], quick, table, z, pinball, each)
      sorted <- order(exact$row, exact$z, method = "radix", na.last = NA)
      totals[at] <- .Call(
        ffi_sum_counts, table, stats::pnorm(z), exact$row[sorted], exact$y[sorted],
        stats::pnorm(exact$z[sorted]), origin[at], pinball
      )
    }
  }
  totals
}

# Points (`row`, `y`, `z`) where lines between the quantiles in `table` would not do. `quick` is the
# latent form of these rows, with its counts tabulated.
further_points <- function(form, rows, quick, table, z, pinball, each) {
  latent <- latent_form(form)
  steps <- if (has_kind(latent, "blend")) {
    blend_steps(quick, table, z, each)
  } else {
    exact_steps(form, rows, table, z, pinball, each)
  }
  if (each || !has_kind(latent, "unrounded")) return(steps)
  Map(c, steps, leap_points(latent, rows, table, z))
}

# The ends `y` of counts that hold much probability, with their `row`, and the `column` of `table`
# before. `steepest` is in counts for a unit of z.
wide_steps <- function(table, z, steepest) {
  steps <- .Call(ffi_wide_steps, table, z, steepest)
  replace(steps, "row", list(as.integer(steps$row)))
}

# Points at IDR's jumps, and at each count that holds much probability.
exact_steps <- function(form, rows, table, z, pinball, each) {
  latent <- latent_form(form)
  spread <- has_kind(latent, "unrounded")
  if (!each && !spread && has_kind(latent, "idr")) {
    jumps <- either_side(row_breaks(latent, rows))
    inside <- which(abs(jumps) < body_edge(pinball))
    row <- (inside - 1L) %% length(rows) + 1L
    return(list(row = row, y = form_quantile(latent, rows[row], jumps[inside]), z = jumps[inside]))
  }
  steps <- wide_steps(table, z, if (each) Inf else if (spread) 30 else 7)
  list(row = steps$row, y = steps$y, z = form_z(form, rows[steps$row], steps$y - 0.5))
}

# The same for every row of a blend.
blend_steps <- function(latent, table, z, each) {
  steps <- wide_steps(table, z, if (each) Inf else 7)
  row <- steps$row
  y <- steps$y
  before <- steps$column
  # The levels matter only through their probabilities, so those in the tails need no search.
  near <- pmin.int(abs(z[-1L]), abs(z[-length(z)]))
  tolerance <- 1e-6 / (stats::pnorm(-near) * (1 + near)^2)
  found <- find_roots(
    function(at, z) form_quantile(latent, row[at], z) - y[at], z[before], z[before + 1],
    tolerance[before], table[cbind(row, before)] - y, table[cbind(row, before + 1)] - y, TRUE
  )
  list(row = row, y = y, z = found)
}

# Points where the quantiles leap, as from a mixture's zeros to its other counts.
leap_points <- function(latent, rows, table, z) {
  u <- stats::pnorm(z)
  rises <- table[, -1L, drop = FALSE] - table[, -length(z), drop = FALSE]
  spread <- drop(rises %*% pmin(u, 1 - u)[-1L]) + 1
  added <- rises * ((1e4 / spread) %o% diff(u))
  cell <- which(added >= 1)
  added <- pmin(floor(added[cell]), 100)
  row <- rep((cell - 1L) %% length(rows) + 1L, added)
  before <- rep((cell - 1L) %/% length(rows) + 1L, added)
  between <- z[before] + diff(z)[before] * sequence(added) / rep(added + 1, added)
  list(row = row, y = form_quantile(latent, rows[row], between), z = between)
}

# As integrate_form(), for the monotone function `fn(rows, k)` of counts, where `origin` is its
# value at `v`. NA where the function is so steep that the far tails may matter.
sum_count_function <- function(form, rows, origin, pinball, v, fn) {
  z <- thin_breaks(dense_levels(pinball), 17L)
  totals <- lapply(chunks(seq_along(rows), 400), function(at) {
    ends <- form_grid(form, rows[at], range(z))
    split <- floor(clamp(v[at], ends[, 1L], ends[, 2L]))
    known <- count_points(
      form, rows[at], shared_breaks(at, z), if (pinball) 20 else 60, cbind(split, split + 1)
    )
    if (is.null(known)) return(rep(NA_real_, length(at)))
    known$x <- fn(rows[at][known$row], clamp(known$k, ends[known$row, 1L], ends[known$row, 2L]))
    areas <- step_areas(known, origin[at], 1 + pinball)
    first <- fn(rows[at], ends[, 1L])
    last <- fn(rows[at], ends[, 2L])
    outside <- abs(origin[at] - clamp(origin[at], pmin(first, last), pmax(first, last)))
    size <- outside + areas[, 1L] + areas[, 2L]
    total <- if (pinball) size else sign(last - first) * (areas[, 2L] - areas[, 1L])
    replace(total, !(abs(last - first) < size * if (pinball) 1000 else 50), NA)
  })
  unlist(totals, use.names = FALSE)
}

# For each row, the integrals over x of F to the `power` before the origin, and of 1 - F after it.
# Between the `known` counts, F rises in equal steps.
step_areas <- function(known, origin, power) {
  from <- which(diff(known$row) == 0L)
  start <- known$x[from]
  end <- known$x[from + 1L]
  u <- stats::pnorm(known$z)
  gap <- diff(known$k)[from]
  rise <- diff(u)[from] * (1 - 1 / gap)
  mean <- u[from] + rise / 2
  variance <- if (power == 2) rise * diff(u)[from] * (1 + 1 / gap) / 12 else 0
  inside <- clamp(origin[known$row[from]], pmin.int(start, end), pmax.int(start, end))
  before <- abs(inside - start) * (mean^power + variance)
  unname(rowsum(cbind(before, abs(end - inside) * ((1 - mean)^power + variance)), known$row[from]))
}
