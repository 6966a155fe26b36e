# Whole numbers: the forms that round and unround any other, and sums over their counts.

# The count k takes the probability of (k - 0.5, k + 0.5].
rounded_form <- function() {
  list(
    z = function(form, rows, y, left) {
      form_z(form$parts[[1L]], rows, if (left) ceiling(y) - 0.5 else floor(y) + 0.5)
    },
    quantile = function(form, rows, z) {
      # As in src/normal_scale.h: a level that rose by rounding must not reach the next count.
      z <- z - 1e-11 * (1 + pmin.int(abs(z), max_value))
      ceiling(form_quantile(form$parts[[1L]], rows, z) - 0.5) + 0
    },
    log_density = form_log_mass,
    mean = function(form, rows) if (has_whole_steps(form$parts[[1L]])) form_mean(form$parts[[1L]], rows),
    crps = function(form, rows, y) {
      if (has_whole_steps(form$parts[[1L]])) form_crps(form$parts[[1L]], rows, y)
    },
    traits = function(form) c(atoms = TRUE, counts = TRUE),
    format = function(form, rows, digits) {
      paste0("round(", form_format(form$parts[[1L]], rows, digits), ")")
    }
  )
}

# Would rounding change nothing?
has_whole_steps <- function(form) {
  form$kind == "idr" && all(form$spec$thresholds == round(form$spec$thresholds))
}

spread_counts <- function(form) {
  if (form_traits(form)[["counts"]]) new_form("unrounded", parts = list(form)) else form
}

# The reverse of rounding: the count k is spread evenly over (k - 0.5, k + 0.5]. As a part of a
# blend it has no steps, which makes the blend's distribution function quick to find. The blend is
# rounded again, so no density or format is ever asked of it.
unrounded_form <- function() {
  list(
    z = function(form, rows, y, left) {
      counts <- form$parts[[1L]]
      k <- ceiling(y - 0.5)
      share <- replace(y - k + 0.5, is.infinite(y), 1)
      z_within(form_z(counts, rows, k, left = TRUE), form_z(counts, rows, k), share)
    },
    quantile = function(form, rows, z) {
      counts <- form$parts[[1L]]
      k <- form_quantile(counts, rows, z)
      from <- form_z(counts, rows, k, left = TRUE)
      share <- pmin(exp(log_between(from, z) - log_between(from, form_z(counts, rows, k))), 1)
      k + replace(share - 0.5, is.na(share) | is.infinite(z), 0)
    },
    grid = unrounded_grid,
    traits = function(form) c(atoms = FALSE, counts = FALSE)
  )
}

# Counts beyond this have no halves as doubles, and their steps do not matter.
max_summed_count <- 2^51

# A count's quantiles each take a search, so they are read off its distribution function instead.
unrounded_grid <- function(form, rows, z) {
  counts <- form$parts[[1L]]
  known <- count_points(counts, rows, z, if (form_traits(counts)[["sampled"]]) 48 else 16)
  if (is.null(known)) return(NULL)
  sizes <- tabulate(known$row, length(rows))
  .Call(ffi_spread_quantiles, known$k, known$z, sizes, z, stats::pnorm(z))
}

# Counts `k` that cover the increasing levels `z`, with their `row` and their own `z`: every count,
# or `pieces` between each two of 17 quantiles. A matrix of `more` is added. NULL if they are huge.
count_points <- function(form, rows, z, pieces, more = NULL) {
  marks <- over_columns(form_quantile, form, rows, shared_breaks(rows, thin_breaks(z, 17L)))
  marks <- cbind(marks[, 1L] - 1, marks, more)
  if (!all(is.finite(z)) || !isTRUE(all(abs(marks) < max_summed_count))) return(NULL)
  sorted <- order(row(marks), marks, method = "radix")
  known <- list(row = row(marks)[sorted], k = marks[sorted])
  known <- lapply(known, `[`, c(TRUE, diff(known$k) != 0 | diff(known$row) > 0))
  known$z <- form_z(form, rows[known$row], known$k)
  # A mixture's components may lie within one gap, so the large gaps are split again.
  for (pass in seq_len(20L)) {
    gaps <- diff(known$k) * (diff(known$row) == 0L)
    if (pass > 1L) pieces <- 4 * is_large_gap(known, gaps)
    added <- pmax.int(pmin.int(gaps, pieces) - 1, 0)
    if (!any(added > 0)) break
    gap <- rep(seq_along(gaps), added)
    new <- list(row = known$row[gap])
    new$k <- known$k[gap] + floor(sequence(added) * (gaps / (added + 1))[gap] + 0.5)
    new$z <- form_z(form, rows[new$row], new$k)
    sorted <- order(c(seq_along(known$k), gap), method = "radix")
    known <- Map(function(old, new) c(old, new)[sorted], known, new)
  }
  known
}

# Is a gap's width times its probability large beside its row's mean distance from the median?
is_large_gap <- function(known, gaps) {
  if (all(gaps <= 1)) return(FALSE)
  u <- stats::pnorm(known$z)
  row <- known$row[-1L]
  spread <- rowsum(gaps * pmin(u, 1 - u)[-1L], row)
  gaps > 1 & gaps * diff(u) > 6e-4 * spread[row]
}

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

# As integrate_form(), with each tail's probability at the body's end. The latent distribution
# function is taken as linear between many quantiles, over which the sums have closed forms.
sum_counts <- function(form, rows, origin, pinball) {
  if (!length(rows)) return(numeric())
  latent <- latent_form(form)
  z <- add_common_breaks(dense_levels(pinball), latent)
  totals <- lapply(chunks(seq_along(rows), length(z)), function(at) {
    table <- form_grid(latent, rows[at], z)
    exact <- exact_steps(latent, rows[at], table, z, pinball)
    if (has_kind(latent, "unrounded")) exact <- Map(c, exact, leap_points(latent, rows[at], table, z))
    sorted <- order(exact$row, exact$z, method = "radix", na.last = NA)
    .Call(
      ffi_sum_counts, table, stats::pnorm(z), exact$row[sorted], exact$y[sorted],
      stats::pnorm(exact$z[sorted]), origin[at], pinball
    )
  })
  unlist(totals, use.names = FALSE)
}

# Further points (`row`, `y`, `z`) where lines would not do: at IDR's jumps, and at each count that
# holds much probability. A blend's take a search, so its CRPS asks for fewer.
exact_steps <- function(latent, rows, table, z, pinball) {
  blended <- has_kind(latent, "blend")
  if (has_kind(latent, "idr") && !has_kind(latent, c("blend", "unrounded"))) {
    jumps <- either_side(row_breaks(latent, rows))
    inside <- which(abs(jumps) < body_edge(pinball))
    row <- (inside - 1L) %% length(rows) + 1L
    return(list(row = row, y = form_quantile(latent, rows[row], jumps[inside]), z = jumps[inside]))
  }
  # In counts for a unit of z. The mean of a forecast with few counts takes them all.
  steepest <- rep(if (!blended && has_kind(latent, "unrounded")) 30 else 7, length(rows))
  if (!pinball) steepest[table[, length(z)] - table[, 1L] < 200] <- Inf
  steps <- .Call(ffi_wide_steps, table, z, steepest)
  row <- as.integer(steps$row)
  y <- steps$y
  if (!blended) return(list(row = row, y = y, z = form_z(latent, rows[row], y)))
  before <- steps$column
  found <- find_roots(
    function(at, z) form_quantile(latent, rows[row[at]], z) - y[at], z[before], z[before + 1],
    table[cbind(row, before)] - y, table[cbind(row, before + 1)] - y, if (pinball) 1e-6 else 1e-9
  )
  list(row = row, y = y, z = found)
}

# Likewise where the quantiles leap, as from a mixture's zeros to its other counts.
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

# As integrate_form(), for the monotone function `fn(rows, k)` of counts, where `origin` is its value
# at `v`. NA where the function is so steep that the far tails may matter.
sum_count_function <- function(form, rows, origin, pinball, v, fn) {
  z <- thin_breaks(dense_levels(pinball), 17L)
  totals <- lapply(chunks(seq_along(rows), 400), function(at) {
    ends <- form_grid(form, rows[at], range(z))
    split <- floor(clamp(v[at], ends[, 1L], ends[, 2L]))
    known <- count_points(form, rows[at], z, if (pinball) 20 else 60, cbind(split, split + 1))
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
