# The form whose distribution function is a weighted mean of its parts': a linear pool.
#
# `data$weights` has a column for each part. A part of weight 0 in a row only holds its place.

pool_form <- function() {
  list(
    z = pool_z, quantile = pool_quantile, log_density = smoothed(pool_log_density),
    breaks = pool_breaks, crps = pool_crps,
    mean = function(form, rows) over_members(form, rows, form_mean)
  )
}

# The weighted mean of `fn(part, rows, ...)`, where each of `...` has a value for each row.
over_members <- function(form, rows, fn, ...) {
  total <- numeric(length(rows))
  for (k in seq_along(form$parts)) {
    weights <- form$data$weights[rows, k]
    terms <- weights * fn(form$parts[[k]], rows, ...)
    if (anyNA(terms)) terms[weights == 0] <- 0
    total <- total + terms
  }
  total
}

# The same for a `fn` that gives logarithms.
log_over_members <- function(form, rows, fn) {
  terms <- lapply(seq_along(form$parts), function(k) {
    weights <- form$data$weights[rows, k]
    replace(log(weights) + fn(form$parts[[k]]), weights == 0, -Inf)
  })
  largest <- do.call(pmax.int, terms)
  sums <- Reduce(`+`, lapply(terms, function(term) exp(term - largest)))
  ifelse(is.finite(largest), largest + log(sums), largest)
}

pool_z <- function(form, rows, y, left) {
  below <- over_members(form, rows, function(part, rows) stats::pnorm(form_z(part, rows, y, left)))
  z <- stats::qnorm(pmin.int(below, 1))
  for (side in c(-1, 1)) {
    far <- which(if (side < 0) below < 1e-200 else below > 1 - 1e-4)
    if (!length(far)) next
    tail <- log_over_members(form, rows[far], function(part) {
      stats::pnorm(-side * form_z(part, rows[far], y[far], left), log.p = TRUE)
    })
    z[far] <- -side * z_from_log(tail)
  }
  z
}

# It lies among the members' own quantiles.
pool_quantile <- function(form, rows, z) {
  low <- rep(Inf, length(rows))
  high <- -low
  for (k in seq_along(form$parts)) {
    own <- replace(form_quantile(form$parts[[k]], rows, z), form$data$weights[rows, k] == 0, NA)
    low <- pmin.int(low, own, na.rm = TRUE)
    high <- pmax.int(high, own, na.rm = TRUE)
  }
  quantiles <- replace(ifelse(z > 0, high, low), low > high, NA)
  open <- which(low < high & is.finite(z) & is.finite(high - low))
  search <- if (form_traits(form)[["counts"]]) search_counts else search_pool
  # A level that rose by rounding must not pass a step.
  level <- z[open] - 1e-11 * (1 + abs(z[open])) * form_traits(form)[["atoms"]]
  replace(quantiles, open, search(form, rows[open], level, low[open], high[open]))
}

search_counts <- function(form, rows, z, low, high) {
  for (step in seq_len(64L)) {
    at <- which(low < high)
    if (!length(at)) break
    middle <- floor(low[at] / 2 + high[at] / 2)
    reached <- pool_z(form, rows[at], middle, FALSE) >= z[at]
    high[at[reached]] <- middle[reached]
    low[at[!reached]] <- middle[!reached] + 1
  }
  high
}

search_pool <- function(form, rows, z, low, high) {
  if (!length(rows)) return(numeric())
  width <- high - low
  excess <- function(at, share) {
    gap <- pool_z(form, rows[at], ifelse(share < 1, low[at] + share * width[at], high[at]), FALSE)
    gap <- clamp(gap, -1e9, 1e9) - z[at]
    replace(gap, gap == 0, .Machine$double.xmin)
  }
  y <- low + width * find_roots(excess, 0 * z, 0 * z + 1, tolerance = 1e-11)
  # The search stops just short of an atom.
  slack <- 1e-10 * width + 4 * .Machine$double.eps * abs(y)
  for (part in Filter(function(part) form_traits(part)[["atoms"]], form$parts)) {
    ends <- lapply(c(-1, 1), function(side) clamp(form_z(part, rows, y + side * slack), -40, 40))
    atom <- form_quantile(part, rows, (ends[[1L]] + ends[[2L]]) / 2)
    near <- which(abs(atom - y) <= slack)
    near <- near[form_log_mass(part, rows[near], atom[near]) > -Inf]
    y[near] <- atom[near]
  }
  y
}

pool_log_density <- function(form, rows, y) {
  density <- log_over_members(form, rows, function(part) form_log_density(part, rows, y))
  if (!form_traits(form)[["atoms"]]) return(density)
  mass <- form_log_mass(form, rows, y)
  replace(density, mass > -Inf, mass[mass > -Inf])
}

# Each row's sorted quantiles of all members, at the normal scores `z(part)`.
member_marks <- function(form, rows, z) {
  marks <- lapply(form$parts, function(part) over_columns(form_quantile, part, rows, z(part)))
  marks <- do.call(cbind, marks)
  .Call(ffi_sort_rows, clamp(replace(marks, is.na(marks), 0), -max_value, max_value))$values
}

# The quantile function is steepest between the members. Each of many matters less.
pool_breaks <- function(form, rows) {
  marks <- member_marks(form, rows, function(part) shared_breaks(rows, c(-2.5, 0, 2.5)))
  over_columns(form_z, form, rows, marks[, thin_breaks(seq_len(ncol(marks)), 12L), drop = FALSE])
}

# The members' mean CRPS, less the integral of their distribution functions' variance. Gauss's rule
# for that needs no search for quantiles. Counts are left to their sums.
pool_crps <- function(form, rows, y) {
  if (any(vapply(form$parts, function(part) form_traits(part)[["counts"]], NA))) return(NULL)
  levels <- seq(-5, 5, length.out = clamp(120L %/% length(form$parts), 7L, 41L))
  variances <- lapply(chunks(rows, 400), function(rows) {
    marks <- member_marks(form, rows, function(part) {
      own <- form_breaks(part, rows)
      own <- own[, thin_breaks(seq_len(ncol(own)), length(levels) + 3L), drop = FALSE]
      cbind(shared_breaks(rows, levels), replace(own, !is.finite(own), 0))
    })
    widths <- marks[, -1L, drop = FALSE] - marks[, -ncol(marks), drop = FALSE]
    at <- rep(rows, ncol(widths))
    each <- lapply(0.5 + c(-0.5, 0.5) / sqrt(3), function(share) {
      x <- as.vector(marks[, -1L] - share * widths)
      moments <- over_members(form, at, function(part, at) {
        below <- stats::pnorm(form_z(part, at, x))
        complex(real = below, imaginary = below^2)
      })
      Im(moments) - Re(moments)^2
    })
    rowSums(widths * (each[[1L]] + each[[2L]])) / 2
  })
  crps <- over_members(form, rows, form_crps, y) - unlist(variances)
  replace(crps, !is.finite(crps) | crps < 0, NA)
}

# `weights` has a row for each forecast of the result.
pool_forecasts <- function(x, weights, type) {
  n <- nrow(weights)
  sorted <- order(enc2utf8(names(x) %||% character(length(x))), method = "radix")
  x <- x[sorted]
  if (is.unsorted(sorted)) weights <- weights[, sorted, drop = FALSE]
  places <- lapply(x, function(member) rep_len(forecast_positions(member), n))
  for (k in which(vapply(places, anyNA, NA))) weights[is.na(places[[k]]), k] <- 0
  weights <- unname(weights / row_max(weights))
  weights <- weights / rowSums(weights)
  kept <- which(!is.na(weights[, 1L]))
  if (!length(kept)) return(no_forecasts(n))
  starts <- lapply(x, function(member) cumsum(c(0L, block_sizes(forecast_blocks(member)))))
  block <- function(k, at) {
    findInterval(pmax(places[[k]][at], 1L, na.rm = TRUE), starts[[k]], left.open = TRUE)
  }
  # Rows share a form if each member's forecasts for them do.
  several <- lapply(which(lengths(starts) > 2L), block, kept)
  alike <- if (length(several)) unname(split(kept, dense_ranks(unname(several)))) else list(kept)
  forms <- lapply(alike, function(at) {
    used <- which(colSums(slice(weights, at)) > 0)
    parts <- lapply(used, function(k) {
      own <- block(k, at[[1L]])
      rows <- pmax(places[[k]][at] - starts[[k]][[own]], 1L, na.rm = TRUE)
      form <- forecast_blocks(x[[k]])[[own]]
      if (identical(rows, seq_len(form_size(form)))) form else slice_form(form, rows)
    })
    members <- names(x)[used] %||% as.character(used)
    new_pool_form(parts, weights[at, used, drop = FALSE], members, type)
  })
  new_predictive(forms, match(seq_len(n), unlist(alike)))
}

new_pool_form <- function(parts, weights, members, type) {
  pooled <- function(kind, parts) {
    new_form(kind, list(weights = weights), list(members = members), parts)
  }
  if (type == "linear") return(pooled("pool", parts))
  counts <- all(vapply(parts, function(part) form_traits(part)[["counts"]], NA))
  if (!counts) return(pooled("blend", parts))
  constrain_form(pooled("blend", lapply(parts, spread_counts)), NULL, NULL, TRUE)
}
