# A p-value that may be looked at after every outcome. See src/online_anytime.h.

# The alternatives, as normal PITs on the normal scale: from slight faults to gross ones.
anytime_shifts <- c(-1, -0.5, -0.25, 0.25, 0.5, 1, 0, 0, 0, 0)
anytime_stretches <- c(1, 1, 1, 1, 1, 1, 0.5, 0.75, 4 / 3, 2)

# For one forecast and group's prepared rows.
anytime_p_value <- function(data) {
  find_ranges <- anytime_readers()[[data$task]]
  ranges <- if (!is.null(find_ranges) && !is_sampled(data)) find_ranges(data)
  if (is.null(ranges)) return(NA_real_)
  # Batches by `known` are complete at every look, so that later looks only add to them. A mean of
  # e-values is one too, however they depend on each other.
  batch <- dense_ranks(list(data$known))
  weights <- row_weights(data)
  totals <- rowsum(weights, batch)
  e <- Map(function(shift, stretch) {
    ratios <- do.call(pmin, lapply(ranges, likelihood_ratio, shift, stretch))
    rowsum(weights * ratios, batch) / totals
  }, anytime_shifts, anytime_stretches)
  sorted <- order(batch, data$issued, method = "radix")
  first <- sorted[!duplicated(batch[sorted])]
  .Call(ffi_anytime_p, do.call(cbind, e), data$issued[first], data$known[first])
}

# For each task, `function(data)`: a list of PITs (`z` and `upper`), of which each row's least
# likelihood ratio has a mean of at most 1 if the forecasts are calibrated; or NULL.
anytime_readers <- function() {
  list(
    distribution = distribution_ranges,
    binary = function(data) list(event_pits(as_probabilities(data))),
    multiclass = function(data) list(event_pits(top_label(as_probabilities(data))))
  )
}

# An event is a count of 0 or 1.
event_pits <- function(data) {
  edge <- -stats::qnorm(data$x)
  list(z = ifelse(data$y == 1, edge, -Inf), upper = ifelse(data$y == 1, Inf, edge))
}

# A cap keeps one wild or impossible outcome from being endless evidence.
likelihood_ratio <- function(pits, shift, stretch) {
  map <- list(kind = "affine", shift = shift, stretch = stretch)
  pmin(exp(map_log_gain(map, pits$z, pits$upper)), 100, na.rm = TRUE)
}

# Quantiles and draws say only which of them an outcome fell between. Where it ties with some, its
# atom covers their levels, and may or may not reach as far as the next level on either side.
distribution_ranges <- function(data) {
  data <- with_scores(data)
  ranges <- rep(list(list(z = data$z, upper = data$upper %||% data$z)), 4L)
  stated <- FALSE
  for (piece in if (has_forecasts(data)) forecast_pieces(data$x)) {
    # An outcome's rank among weighted draws has no known distribution.
    if (has_kind(piece$form, "weighted")) return(NULL)
    own <- form_levels(piece$form)
    if (is.null(own)) next
    levels <- stats::qnorm(own$levels)
    stated <- TRUE
    ranks <- count_quantiles(piece$form, piece$rows, levels, data$y[piece$at])
    edges <- c(-Inf, levels, Inf)
    for (corner in 1:4) {
      from <- ranks$below + 1L + corner %% 2L
      to <- ranks$through + 1L + (corner > 2L)
      whole <- ranks$through == ranks$below | from >= to
      ranges[[corner]]$z[piece$at] <- edges[ifelse(whole, ranks$below + 1L, from)]
      ranges[[corner]]$upper[piece$at] <- edges[ifelse(whole, ranks$through + 2L, to)]
    }
  }
  if (stated) ranges else ranges[1L]
}

# How many of each forecast's quantiles lie `below` y, and how many at or below it (`through`).
count_quantiles <- function(form, rows, z, y) {
  below <- through <- 0
  for (at in chunks(seq_along(z), length(rows))) {
    quantiles <- over_columns(form_quantile, form, rows, shared_breaks(rows, z[at]))
    below <- below + rowSums(quantiles < y)
    through <- through + rowSums(quantiles <= y)
  }
  list(below = below, through = through)
}
