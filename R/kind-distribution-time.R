# What the curve through time and the anytime-valid test see of distributions.

# An interval PIT counts by its share, so that right forecasts of counts lie on the line too.
#' @export
kind_timeline.distribution <- function(data, level = 0.9, ...) {
  level <- check_levels(level, "level")
  if (length(level) != 1L) abort("`level` must be one number, but it has ", length(level), ".")
  data <- with_scores(data)
  lower <- stats::pnorm(data$z)
  upper <- stats::pnorm(data$upper %||% data$z)
  below <- function(p) ifelse(upper > lower, clamp((p - lower) / (upper - lower), 0, 1), lower <= p)
  measures <- list(
    list(observed = below((1 + level) / 2) - below((1 - level) / 2), predicted = level),
    list(observed = below(0.5), predicted = 0.5)
  )
  names(measures) <- c(sprintf("Inside the %.4g%% interval", 100 * level), "Below the median")
  measures
}

# Quantiles and draws say only which of them an outcome fell between. Where it ties with some, its
# atom covers their levels, and may or may not reach as far as the next level on either side.
#' @export
kind_anytime.distribution <- function(data) {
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
