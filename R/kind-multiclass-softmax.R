# Temperature scaling of a row of logits.

fit_softmax_temperature <- function(data, shrink = TRUE) {
  fitted <- checked_softmax_slope(data, shrink, with_logits = FALSE)
  if (fitted$separable && !shrink) warn_separable()
  fitted[c("link", "slope")]
}

checked_softmax_slope <- function(data, shrink, with_logits = TRUE) {
  check_two_classes(data$y)
  fitted <- fit_softmax_slope(data, check_flag(shrink, "shrink"), with_logits)
  if (fitted$reversed) warn_reversed_columns()
  fitted
}

warn_reversed_columns <- function(classes = NULL) {
  warn(
    "The predictions", if (length(classes)) paste(" for", show_values(classes)),
    " run the wrong way: they are lower where the class occurs. ",
    "Are the columns named correctly, and is the scores' sign right?"
  )
}

# `slope` is 1 / T. The loss is least where the mean logit under the softmax equals `target`.
# Unless the result is wanted `with_logits`, scores need no copy.
fit_softmax_slope <- function(data, shrink, with_logits = TRUE) {
  link <- fit_link(data, shrink)
  logits <- if (is.null(link) && !with_logits) data$x else relative_logits(link, data$x)
  found <- .Call(ffi_mean_logits, logits, data$y, data$weights)
  far <- if (shrink && is.null(link)) far_margins(found$margins, data$weights)
  if (!is.null(far)) {
    logits[far$rows, ] <- relative_logits(NULL, slice(logits, far$rows)) * far$scale
    found <- .Call(ffi_mean_logits, logits, data$y, data$weights)
  }
  truth <- found$means[[1L]]
  rival <- found$means[[2L]]
  average <- found$means[[3L]]
  # Like Platt's smoothing: one row's worth of doubt goes to the best of the wrong classes.
  doubt <- if (shrink) 1 / (total_weight(data) + 2) else 0
  target <- (1 - doubt) * truth + doubt * rival
  slope <- if (average > -1e-300) {
    1
  } else if (target <= average) {
    0
  } else {
    start <- if (is.null(link)) -2 / average else 1
    solve_slope(logits, data$weights, min(target, average * 1e-14), start)
  }
  list(
    link = link, slope = slope, logits = if (with_logits) logits,
    reversed = truth < average * (1 + 1e-9), separable = truth == 0 && average < 0
  )
}

# Steps on the logarithm of the slope, inside a bracket that they narrow. Many rows start from the
# answer for a sixteenth of them, which is usually near enough for one step to finish.
solve_slope <- function(logits, weights, target, slope, stride = 1L) {
  if (length(logits) / stride > 1e6 && nrow(logits) / stride > 8000) {
    slope <- solve_slope(logits, weights, target, slope, 16L * stride)
  }
  bracket <- c(-690, 690)
  at <- clamp(log(slope), -689, 689)
  reach <- 1
  for (i in 1:100) {
    cumulants <- .Call(ffi_softmax_cumulants, logits, weights, exp(at), stride)
    gap <- cumulants[[1L]] - exp(at) * target
    bracket[[1L + (gap > 0)]] <- at
    terms <- slope_series(gap, cumulants)
    step <- log1p(max(sum(terms), -1))
    # The term after these is then about 1e-10 at most.
    enough <- if (length(terms) > 1L) 0.01^seq_along(terms) else 1e-8
    if (all(abs(terms) < enough)) return(exp(at + step))
    if (abs(step) > reach) {
      step <- sign(step) * reach
      reach <- 2 * reach
    }
    at <- if (at + step > bracket[[1L]] && at + step < bracket[[2L]]) at + step else mean(bracket)
  }
  exp(at)
}

# The terms of the relative change in the slope that closes `gap`, by reversion of the Taylor series
# whose derivatives are the cumulants. Where they do not shrink, only the first: Newton's step.
slope_series <- function(gap, cumulants) {
  variance <- max(cumulants[[2L]], 1e-300)
  newton <- -gap / variance
  a <- cumulants[3:5] / variance * newton^(1:3) / c(2, 6, 24)
  ratios <- c(-a[[1L]], 2 * a[[1L]]^2 - a[[2L]], 5 * a[[1L]] * (a[[2L]] - a[[1L]]^2) - a[[3L]])
  newton * c(1, if (isTRUE(all(abs(ratios) < 0.5^(1:3)))) ratios)
}

apply_softmax_temperature <- function(model, x) {
  on_complete_rows(x, function(x) softmax(relative_logits(model$link, x), model$slope))
}
