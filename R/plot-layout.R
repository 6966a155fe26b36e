# What a panel of calibration curves shows, worked out once for base graphics and for ggplot2.
#
# A task's `curve_style` has the axes' titles `xlab` and `ylab`, and optionally
#
#   counts     TRUE if the curve is in counts and not in probabilities
#   subject    what a fit's curve is about
#   estimate   TRUE if the band lies about the curve, and not about the diagonal
#   types      for some of the curve's `type`s, a list of the fields that differ

type_style <- function(style, type) {
  if (!is.character(type) || length(type) != 1L) return(style)
  utils::modifyList(style, as.list(style[["types"]][[type]]))
}

band_label <- function(style) {
  if (isTRUE(style$estimate)) "95% confidence band" else "95% band if calibrated"
}

curve_gaps <- function(rows) {
  c(rows$observed, rows$lower, rows$upper) - rows$predicted
}

# Gaps under this share of the axis are too thin to see.
thin_gap <- 0.03

# On a log scale the gaps that matter are ratios, so differences are drawn only on request.
use_difference <- function(rows, difference, log = "") {
  thin <- function() max(abs(curve_gaps(rows)), na.rm = TRUE) < thin_gap * axis_end(rows$predicted)
  difference <- check_flag(difference %||% (identical(log, "") && thin()), "difference")
  if (difference && is_logged(log, "y")) {
    abort("`difference = TRUE` gives negative values, so `log` cannot include \"y\".")
  }
  difference
}

is_logged <- function(log, axis) {
  grepl(axis, check_choice(log, c("", "x", "y", "xy", "yx"), "log"), fixed = TRUE)
}

# The share of the rows whose predictions and curve the axes must hold. The rest could squeeze a
# rare outcome's curve into a corner.
shown_share <- 0.99

# The share of the panel's height that the histogram of predictions takes.
strip_height <- 0.11

# The limits `x` and `y`, with room for the histogram below the `floor`; and the titles.
curve_axes <- function(series, style, difference, log = "") {
  rows <- stack_tables(lapply(series, curve_window))
  limits <- if (isTRUE(style$counts)) {
    rep(list(c(0, max(rows$predicted, rows$observed, 1e-10))), 2L)
  } else {
    probability_limits(rows, style)
  }
  least <- min(rows$predicted[rows$inside & rows$predicted > 0], limits[[1L]][[2L]] / 10)
  for (axis in which(c(is_logged(log, "x"), is_logged(log, "y")))) limits[[axis]][[1L]] <- least
  if (difference) {
    gaps <- curve_gaps(rows[rows$predicted <= limits[[1L]][[2L]], ])
    limits[[2L]] <- c(-1.1, 1.5) * max(abs(gaps), 1e-6 * limits[[1L]][[2L]], na.rm = TRUE)
  }
  strip <- if (is.null(series[[1L]][["n"]])) 0 else strip_height + 0.01
  list(
    x = limits[[1L]], floor = limits[[2L]][[1L]], log = log,
    y = along_axis(limits[[2L]], c(-strip / (1 - strip), 1), is_logged(log, "y")),
    xlab = paste0(style$xlab, hidden_note(rows, limits[[1L]][[2L]])),
    ylab = if (difference) "Observed minus predicted" else style$ylab
  )
}

# A curve's columns, with each point's `share` of the rows and whether it is `inside` the bulk.
curve_window <- function(rows) {
  n <- rows[["n"]] %||% rep(1, length(rows$predicted))
  bulk <- c(0, Inf)
  if (!is.null(rows[["n"]])) {
    bulk <- weighted_quantile(rows$predicted, n, c(1 - shown_share, shown_share))
  }
  c(
    rows[c("predicted", "observed", "lower", "upper")],
    list(share = n / sum(n), inside = rows$predicted >= bulk[[1L]] & rows$predicted <= bulk[[2L]])
  )
}

probability_limits <- function(rows, style) {
  right <- axis_end(min(max(rows$predicted), 1.5 * max(rows$predicted[rows$inside])))
  heights <- c(rows$observed[rows$inside], if (isTRUE(style$estimate)) rows$upper[rows$inside])
  list(c(0, right), c(0, axis_end(c(right, heights[!is.na(heights)]))))
}

hidden_note <- function(rows, right) {
  share <- sum(rows$share[rows$predicted > right]) / sum(rows$share)
  percent <- format(100 * share, digits = 1L, scientific = FALSE)
  if (share > 0) paste0(" (", percent, "% lie further right)")
}

# The values at the shares `at` of the way along an axis, and the reverse.
along_axis <- function(limits, at, logged) {
  if (logged) exp(along_axis(log(limits), at, FALSE)) else limits[[1L]] + at * diff(limits)
}

axis_share <- function(limits, values, logged) {
  if (logged) return(axis_share(log(limits), log(values), FALSE))
  (values - limits[[1L]]) / diff(limits)
}

# A curve as it is drawn: `x`, `y`, `lower` and `upper`. A log axis has no place for 0.
curve_shape <- function(rows, axes, difference) {
  kept <- rows$predicted > 0 | !is_logged(axes$log, "x")
  heights <- lapply(rows[c("observed", "lower", "upper")], function(y) {
    y <- (y - difference * rows$predicted)[kept]
    if (is_logged(axes$log, "y")) pmax(y, axes$floor) else y
  })
  list(x = rows$predicted[kept], y = heights$observed, lower = heights$lower, upper = heights$upper)
}

# Points mark where a short curve was measured.
is_short_curve <- function(points, style) {
  points < 30L & (points == 1L | !isTRUE(style$estimate))
}

# Bands that differ, or that belong to their curves, take the curves' colours; a shared one is grey.
are_bands_tinted <- function(series, style) {
  bands <- lapply(series, function(rows) c(rows$predicted, rows$lower, rows$upper))
  bands <- Filter(Negate(anyNA), bands)
  alike <- vapply(bands, function(band) isTRUE(all.equal(band, bands[[1L]])), NA)
  isTRUE(style$estimate) || !all(alike)
}

histogram_bins <- 50L

# The histogram of predictions, as rectangles with the `series` side by side; NULL without `n`.
prediction_bars <- function(series, axes) {
  if (is.null(series[[1L]][["n"]])) return(NULL)
  logged <- c(is_logged(axes$log, "x"), is_logged(axes$log, "y"))
  bins <- ceiling(histogram_bins / sqrt(length(series)))
  bars <- stack_tables(Map(function(rows, index) {
    shares <- bin_shares(axis_share(axes$x, rows$predicted, logged[[1L]]), rows$n, bins)
    left <- (which(shares > 0) - 1 + 0.85 * (index - 1) / length(series)) / bins
    list(series = rep(index, length(left)), left = left, share = shares[shares > 0])
  }, series, seq_along(series)))
  across <- function(at) along_axis(axes$x, at, logged[[1L]])
  # The least height keeps a lone prediction in sight.
  heights <- strip_height * (0.04 + 0.96 * bars$share / max(bars$share, 0))
  list2DF(list(
    series = bars$series, xmin = across(bars$left),
    xmax = across(bars$left + 0.85 / length(series) / bins),
    ymin = rep(axes$y[[1L]], length(heights)), ymax = along_axis(axes$y, heights, logged[[2L]])
  ))
}

# The share of the weight `n` in each of `bins` even bins of `at` from 0 to 1. The points of a long
# curve stand for runs of rows, and are spread out so that their spacing leaves no pattern.
bin_shares <- function(at, n, bins) {
  sorted <- order(at)
  at <- clamp(at[sorted], -1, 2)
  below <- c(0, cumsum(n[sorted])) / sum(n)
  edges <- c(0:(bins - 1) / bins - 1e-9, 1 + 1e-9)
  whole <- diff(below[findInterval(edges, at) + 1L])
  if (length(unique(at)) < 100L) return(whole)
  ends <- (c(at[[1L]], at) + c(at, at[[length(at)]])) / 2
  diff(stats::approx(ends, below, edges, rule = 2L, ties = "ordered")$y) * (whole > 0)
}
