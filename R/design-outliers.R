# The one policy on outliers. An outcome far beyond all others is left out of a fit, with a warning.
# A prediction far beyond all others is kept from steering the repair of the rest.

# The rows whose `size` is over `gap` times that of all the rest. They are at most a tenth of the
# rows, and beyond 2% only if they repeat one or two `values`, as codes for "missing" do.
far_rows <- function(size, gap, values = size) {
  most <- max(length(size) %/% 10L, length(size) > 4L)
  if (!most) return(integer())
  edge <- -sort(-size, partial = most + 1L)[[most + 1L]]
  if (!isTRUE(max(size) > gap * edge)) return(integer())
  top <- which(size >= edge)
  top <- utils::head(top[order(-size[top])], most + 1L)
  few <- seq_len(most) <= 0.02 * length(size) | cumsum(!duplicated(values[top]))[-(most + 1L)] <= 2L
  below <- size[top[-1L]]
  top[seq_len(max(which(few & below > 0 & size[top[-(most + 1L)]] > gap * below), 0L))]
}

# Even Cauchy errors leave a gap this large in only 1 sample in 100.
far_outcome_gap <- 100

# A regression cannot speak for a forecast this many times further out than all others, and would
# bend to pass through it.
far_forecast_gap <- 20

# Ten times the reach of ordinary logits is about `logit_limit`, and leaves skewed scores alone.
far_factor <- 10

# The size beyond which `sizes` are far, judged without the largest 1% or 2 rows; Inf if it cannot
# be.
far_limit <- function(sizes, weights) {
  n <- if (is.null(weights)) length(sizes) else sum(weights)
  if (n < few_rows) return(Inf)
  reach <- weighted_quantile(sizes, weights, 1 - max(0.01, 2.5 / n))
  if (reach > 0) far_factor * reach else Inf
}

# Named methods warn about a group with fewer rows, which is easy to overlook.
few_rows <- 10
