# The axes of calibration curves, and the histogram of predictions along their bottom.

# Gaps from the diagonal under this share of the axis are too thin to see.
thin_gap <- 0.03

# The share of the rows whose predictions and curve the axes must hold. The rest could squeeze a
# rare outcome's curve into a corner.
shown_share <- 0.99

# The axes `x` and `y` for all the `curves` and grouped `dots`; whether they show the `difference`;
# and the share of the height that the histogram's `strip` takes.
curve_axes <- function(curves, dots, style, difference, cases, log, xlim, ylim) {
  rows <- stack_tables(lapply(curves, curve_window))
  logged <- c(is_logged(log, "x"), is_logged(log, "y"))
  gaps <- c(rows$observed, rows$lower, rows$upper) - rows$predicted
  free <- isTRUE(style$unbounded) && !isTRUE(style$counts)
  thin <- !free && max(abs(gaps), na.rm = TRUE) < thin_gap * from_zero(rows$predicted)[[2L]]
  difference <- check_difference(difference, thin, logged)
  bulk <- rows[rows$inside, ]
  x <- from_zero(min(max(rows$predicted), 1.5 * max(bulk$predicted)))
  y <- from_zero(x, bulk$observed, dots$observed, if (isTRUE(style$estimate)) bulk$upper)
  if (isTRUE(style$counts)) x <- y <- c(0, max(rows$predicted, rows$observed, 1e-10))
  if (free) x <- y <- range(rows$predicted, rows$observed)
  if (difference) {
    gaps <- c(gaps[rows$predicted <= x[[2L]]], dots$observed - dots$predicted)
    y <- c(-1.1, 1.5) * max(abs(gaps), 1e-6 * x[[2L]], na.rm = TRUE)
  }
  least <- min(bulk$predicted[bulk$predicted > 0], x[[2L]] / 10)
  usable <- function(limits, logged) replace(limits, logged & limits <= 0, least)
  y <- usable(ylim %||% y, logged[[2L]])
  strip <- if (is.null(curves[[1L]][["n"]])) 0 else if (cases) 0.18 else 0.11
  below <- if (is.null(ylim)) 1.1 * strip else 0
  list(
    x = list(
      limits = usable(xlim %||% x, logged[[1L]]), log = logged[[1L]],
      title = paste0(style$xlab, if (is.null(xlim)) hidden_note(rows, x[[2L]]))
    ),
    y = list(
      limits = along_axis(y, c(-below / (1 - below), 1), logged[[2L]]), log = logged[[2L]],
      title = if (difference) "Observed minus predicted" else style$ylab, floor = min(y)
    ),
    difference = difference, strip = strip
  )
}

# On a log scale the gaps that matter are ratios, so differences are drawn only on request.
check_difference <- function(difference, thin, logged) {
  difference <- check_flag(difference %||% (thin && !any(logged)), "difference")
  if (difference && logged[[2L]]) {
    abort("`difference = TRUE` gives negative values, so `log` cannot include \"y\".")
  }
  difference
}

# A curve's columns, with each point's `share` of the rows and whether it is `inside` the bulk.
curve_window <- function(rows) {
  n <- rows[["n"]] %||% rep(1, length(rows$predicted))
  bulk <- c(-Inf, Inf)
  if (!is.null(rows[["n"]])) {
    bulk <- weighted_quantile(rows$predicted, n, c(1 - shown_share, shown_share))
  }
  c(
    rows[curve_columns_drawn],
    list(share = n / sum(n), inside = rows$predicted >= bulk[[1L]] & rows$predicted <= bulk[[2L]])
  )
}

hidden_note <- function(rows, right) {
  share <- sum(rows$share[rows$predicted > right]) / sum(rows$share)
  percent <- format(100 * share, digits = 1L, scientific = FALSE)
  if (share > 0) paste0("\n(", percent, "% lie further right)")
}

# The values at the shares `at` of the way along an axis, and the reverse.
along_axis <- function(limits, at, logged) {
  if (logged) exp(along_axis(log(limits), at, FALSE)) else limits[[1L]] + at * diff(limits)
}

axis_share <- function(limits, values, logged) {
  if (logged) return(axis_share(log(limits), log(values), FALSE))
  (values - limits[[1L]]) / diff(limits)
}

# The histogram, with the `curves` side by side. With `cases`, the non-cases hang below the cases.
histogram_layers <- function(curves, axes, cases) {
  bins <- ceiling(50 / sqrt(length(curves)))
  width <- 0.85 / length(curves) / bins
  base <- if (cases) axes$strip / 2 else 0
  across <- function(at) along_axis(axes$x$limits, at, axes$x$log)
  up <- function(at) along_axis(axes$y$limits, at, axes$y$log)
  bars <- function(weights, reach, ...) {
    shares <- vapply(curves, function(rows) {
      bin_shares(axis_share(axes$x$limits, rows$predicted, axes$x$log), weights(rows), bins)
    }, numeric(bins))
    at <- which(shares > 0, arr.ind = TRUE)
    left <- (at[, 1L] - 1) / bins + (at[, 2L] - 1) * width
    series <- vapply(curves, function(rows) as.integer(rows$series[[1L]]), 1L)
    # The least height keeps a lone prediction in sight.
    heights <- reach * (0.04 + 0.96 * shares[at] / max(shares))
    new_layer(
      "rect", x = across(left), xend = across(left + width), y = up(base),
      yend = up(base + heights), series = series[at[, 2L]], style = list(...)
    )
  }
  if (!cases) return(list(bars = bars(function(rows) rows$n, axes$strip)))
  list(
    cases = bars(function(rows) rows$events, base),
    others = bars(function(rows) rows$n - rows$events, -base, opacity = 0.35),
    sides = new_layer(
      "text", x = across(1), y = up(base * c(1.6, 0.4)), label = c("Cases", "Non-cases"),
      style = list(adj = 1)
    )
  )
}

# The share of the weight `n` in each of `bins` even bins of `at` from 0 to 1. The points of a long
# curve stand for runs of rows, and are spread out so that their spacing leaves no pattern.
bin_shares <- function(at, n, bins) {
  if (sum(n) <= 0) return(numeric(bins))
  sorted <- order(at)
  at <- clamp(at[sorted], -1, 2)
  below <- c(0, cumsum(n[sorted])) / sum(n)
  edges <- c(0:(bins - 1) / bins - 1e-9, 1 + 1e-9)
  whole <- diff(below[findInterval(edges, at) + 1L])
  if (length(unique(at)) < 100L) return(whole)
  ends <- (c(at[[1L]], at) + c(at, at[[length(at)]])) / 2
  diff(stats::approx(ends, below, edges, rule = 2L, ties = "ordered")$y) * (whole > 0)
}
