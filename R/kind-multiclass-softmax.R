# Temperature scaling of a row of logits.

fit_softmax_temperature <- function(data, shrink = TRUE) {
  fitted <- checked_softmax_slope(data, shrink)
  if (fitted$separable && !shrink) warn_separable()
  fitted[c("link", "slope")]
}

checked_softmax_slope <- function(data, shrink) {
  check_two_classes(data$y)
  fitted <- fit_softmax_slope(data, check_flag(shrink, "shrink"))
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
fit_softmax_slope <- function(data, shrink) {
  link <- fit_link(data, shrink)
  logits <- relative_logits(link, data$x)
  if (shrink && is.null(link)) logits <- fence_logits(logits, data)
  means <- .Call(ffi_mean_logits, logits, data$y, data$weights)
  truth <- means[[1L]]
  rival <- means[[2L]]
  average <- means[[3L]]
  # Like Platt's smoothing: one row's worth of doubt goes to the best of the wrong classes.
  doubt <- if (shrink) 1 / (total_weight(data) + 2) else 0
  target <- (1 - doubt) * truth + doubt * rival
  slope <- if (average > -1e-300) {
    1
  } else if (target <= average) {
    0
  } else {
    rows <- list(x = logits, weights = data$weights)
    solve_slope(rows, min(target, average * 1e-14), if (is.null(link)) -2 / average else 1)
  }
  list(
    link = link, slope = slope, logits = logits, reversed = truth < average * (1 + 1e-9),
    separable = truth == 0 && average < 0
  )
}

# Halley's method on the logarithm of the slope, inside a bracket that it narrows.
solve_slope <- function(rows, target, slope) {
  if (length(rows$x) > 1e6 && nrow(rows$x) > 8000L) {
    slope <- solve_slope(thin_rows(rows, nrow(rows$x) %/% 16L), target, slope)
  }
  bracket <- c(-690, 690)
  at <- clamp(log(slope), -689, 689)
  reach <- 1
  for (i in 1:100) {
    cumulants <- .Call(ffi_softmax_cumulants, rows$x, rows$weights, exp(at)) / total_weight(rows)
    gap <- cumulants[[1L]] - exp(at) * target
    bracket[[1L + (gap > 0)]] <- at
    step <- halley_step(gap, cumulants)
    if (abs(step) < 1e-4) return(exp(at + step))
    if (abs(step) > reach) {
      step <- sign(step) * reach
      reach <- 2 * reach
    }
    at <- if (at + step > bracket[[1L]] && at + step < bracket[[2L]]) at + step else mean(bracket)
  }
  exp(at)
}

halley_step <- function(gap, cumulants) {
  newton <- -gap / max(cumulants[[2L]], 1e-300)
  bend <- newton * cumulants[[3L]] / max(cumulants[[2L]], 1e-300) / 2
  change <- if (isTRUE(abs(bend) < 0.5)) newton / (1 + bend) else newton
  log1p(max(change, -1))
}

apply_softmax_temperature <- function(model, x) {
  on_complete_rows(x, function(x) softmax(relative_logits(model$link, x), model$slope))
}
