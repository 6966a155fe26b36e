# Whole numbers: the forms that round and unround any other.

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
    mean = function(form, rows) {
      if (has_whole_steps(form$parts[[1L]])) form_mean(form$parts[[1L]], rows)
    },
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

# The form without the steps of counts or of estimated curves.
spread_counts <- function(form) {
  form <- join_steps(form)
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
      share <- exp(log_between(from, z) - log_between(from, form_z(counts, rows, k)))
      # A share of 0 would round to the count below, which may be outside the support.
      share <- clamp(share, 1e-12, 1)
      share[is.na(share)] <- 0.5
      ends <- is.infinite(z)
      k + replace(share - 0.5, ends, sign(z[ends]) * (0.5 - 1e-6))
    },
    traits = function(form) c(atoms = FALSE, counts = FALSE)
  )
}

# Counts beyond this have no halves as doubles, and their steps do not matter.
max_summed_count <- 2^51

# A count's quantiles each take a search, so integrals read them off a table of its distribution
# function. This is the form of `rows` with such tables for its unrounded parts. It gives only
# quantiles, within the range of the increasing `z`.
tabulate_counts <- function(form, rows, z) {
  with_count_tables(slice_form(form, rows), shared_breaks(rows, thin_breaks(z, 17L)))
}

# Tables are finer where a map may bring their tails into the body, or their shape is a guess.
with_count_tables <- function(form, z, mapped = FALSE) {
  rows <- seq_len(nrow(z))
  if (form$kind == "mapped") {
    map <- form_map(form, rep(rows, ncol(z)))
    z[] <- map_kind(map)$inverse(map, as.vector(z))
    mapped <- TRUE
  }
  if (form$kind %in% c("mapped", "bounded", "blend")) {
    form$parts[] <- lapply(form$parts, with_count_tables, z, mapped)
  }
  if (form$kind != "unrounded") return(form)
  counts <- form$parts[[1L]]
  known <- count_points(counts, rows, z, if (mapped || form_traits(counts)[["sampled"]]) 48 else 16)
  if (is.null(known)) return(form)
  sizes <- tabulate(known$row, length(rows))
  new_form("tabulated", list(last = cumsum(sizes), size = sizes), known[c("k", "z")])
}

tabulated_form <- function() {
  read <- function(form, rows, z, grid) {
    .Call(
      ffi_spread_quantiles, form$spec$k, form$spec$z, form$data$last[rows], form$data$size[rows], z,
      grid
    )
  }
  list(
    quantile = function(form, rows, z) read(form, rows, z, FALSE),
    grid = function(form, rows, z) read(form, rows, z, TRUE)
  )
}

# Counts `k` that cover each row's increasing levels `z`, with their `row` and their own `z`: every
# count, or `pieces` between each two of the quantiles. A matrix of `more` is added. NULL if they
# are huge.
count_points <- function(form, rows, z, pieces, more = NULL) {
  ends <- over_columns(form_quantile, form, rows, z[, c(1L, ncol(z)), drop = FALSE])
  range <- ends[, 2L] - ends[, 1L]
  marks <- ends[, 1L] + round(range %o% seq(0, 1, length.out = ncol(z)))
  # A short range is quicker to list in full than to search.
  long <- which(range > pieces * (ncol(z) - 1L) / 2)
  marks[long, ] <- over_columns(form_quantile, form, rows[long], z[long, , drop = FALSE])
  marks <- cbind(marks[, 1L] - 1, marks, more)
  if (!all(is.finite(z)) || !isTRUE(all(abs(marks) < max_summed_count))) return(NULL)
  sorted <- order(row(marks), marks, method = "radix")
  known <- list(row = row(marks)[sorted], k = marks[sorted])
  known <- lapply(known, `[`, c(TRUE, diff(known$k) != 0 | diff(known$row) > 0))
  known$z <- form_z(form, rows[known$row], known$k)
  # A mixture's components may lie within one gap, so the large gaps are split again.
  for (pass in seq_len(20L)) {
    first <- pass == 1L
    known <- .Call(ffi_split_gaps, known$row, known$k, known$z, if (first) pieces else 4, !first)
    new <- which(is.na(known$z))
    if (!length(new)) break
    known$z[new] <- form_z(form, rows[known$row[new]], known$k[new])
  }
  known
}

# The function of counts, such as a rate, that the form is or maps; otherwise NULL.
scaled_counts <- function(form) {
  if (form$kind == "mapped") return(scaled_counts(form$parts[[1L]]))
  if (form$kind != "transformed" || form_traits(form)[["counts"]]) return(NULL)
  if (form_traits(form$parts[[1L]])[["counts"]]) form
}

has_scaled_counts <- function(x) {
  any(lengths(lapply(forecast_blocks(x), scaled_counts)) > 0L)
}

# An outcome that was rounded, as for a table, may lie this many counts from its own.
count_slack <- 0.1

# The outcomes `y`, moved onto the values that functions of counts can take.
onto_scaled_counts <- function(x, y) {
  if (!has_scaled_counts(x)) return(y)
  for (piece in forecast_pieces(x)) {
    form <- scaled_counts(piece$form)
    if (is.null(form)) next
    counts <- undo_steps(form, piece$rows, y[piece$at])
    refuse_values(
      y, seq_along(y) %in% piece$at[which(abs(counts - round(counts)) > count_slack)], "y",
      "what whole counts give, as `x` forecasts a function of counts",
      "Work the outcomes out from their counts without rounding, or judge the counts themselves."
    )
    at <- which(is.finite(counts))
    y[piece$at[at]] <- apply_steps(form, piece$rows[at], round(counts[at]))
  }
  y
}

# For repairs that would give them a density, which no score could compare with their probabilities.
refuse_scaled_counts <- function(x) {
  if (inherits(x, "predictive") && has_scaled_counts(x)) {
    abort(
      "`x` forecasts a function of counts, such as a rate, whose steps this method would lose. ",
      "Repair the forecasts of the counts and transform the result, as in ",
      "`1000 * predict(fit, counts) / population`."
    )
  }
}
