# A monotone spline for the logit.
#
# Its argument is u = asinh((z - centre) / scale), nearly straight in the logit z except for
# outliers. Its slope runs straight between positive values at the knots. The penalty is on the
# differences of their logarithms, so a heavy one leaves a straight line.

spline_bins <- 1000L

fit_binary_spline <- function(data, shrink, classes) {
  link <- fit_link(data, shrink, c(min(classes$low), max(classes$high)))
  data$x <- link_logits(link, data$x)
  table <- fine_table(data, spline_bins)
  model <- c(list(link = link), spline_frame(table, classes$weight))
  table$mean <- spline_argument(model, table$mean)
  rows <- table_rows(table)
  line <- logistic_coefficients(fit_platt(rows, shrink, tally_classes(rows), monotone = TRUE))
  if (length(model$knots) < 3L || !isTRUE(area_under_roc(rows) > 0.5)) {
    straight <- list(knots = 0, logits = line[[1L]], slopes = line[[2L]], df = 1 + (line[[2L]] > 0))
    return(utils::modifyList(model, straight))
  }
  # A few confident misses can flatten the line, though the ranks run the right way.
  line[[2L]] <- max(line[[2L]], 0.1)
  targets <- smoothed_targets(classes$weight, shrink)
  events <- table$events * targets[[2L]] + (table$n - table$events) * targets[[1L]]
  # Beyond this total weight, rounding errors in the loss would outweigh the penalty.
  share <- min(1, 1e9 / sum(table$n))
  c(model, smoothest_fit(table$mean, share * table$n, share * events, model$knots, line))
}

# The centre, scale and knots, from quantiles in which both classes count alike.
spline_frame <- function(table, class_weights) {
  balanced <- cumsum(
    (table$n - table$events) / max(class_weights[[1L]], 1e-300) +
      table$events / max(class_weights[[2L]], 1e-300)
  )
  quantiles <- function(levels) {
    # The offset keeps rounding from deciding between two values.
    at <- findInterval((levels - 1e-9) * balanced[[length(balanced)]], balanced) + 1L
    table$mean[at]
  }
  spread <- c(diff(quantiles(c(0.1, 0.9)) / 2), diff(range(table$mean) / 2), 1)
  frame <- list(centre = quantiles(0.5), scale = min(4 * spread[spread > 1e-300][[1L]], 1e308))
  count <- clamp(round(2 * min(class_weights)^(1 / 3)), 5, 20)
  knots <- spline_argument(frame, quantiles(seq(0.005, 0.995, length.out = count)))
  c(frame, list(knots = knots[c(TRUE, diff(knots) > 1e-9)]))
}

spline_argument <- function(model, z) {
  asinh(clamp((z / 2 - model$centre / 2) / (model$scale / 2), -1e300, 1e300))
}

# Lowers the penalty until the marginal likelihood, by Laplace's approximation, clearly falls. The
# result has the `logits` and `slopes` at the knots, and the effective degrees of freedom `df`.
smoothest_fit <- function(u, n, events, knots, line) {
  count <- length(knots)
  slopes <- diag(count + 1L)[-1L, ]
  roughness <- crossprod(slopes[-1L, ] - slopes[-count, ]) * (count - 1)
  # The small ridge keeps slopes finite on separable classes.
  ridge <- crossprod(slopes) * (0.01 / count)
  start <- c(line[[1L]], rep(log(line[[2L]]), count))
  fit <- best <- list(theta = start, logits = line[[1L]] + line[[2L]] * knots, score = Inf)
  for (strength in 5^(3:-3)) {
    penalty <- strength * roughness + ridge
    fit <- .Call(ffi_fit_logit_spline, u, n, events, knots, start, penalty, fit$theta)
    hessian <- fit$information + penalty
    volume <- determinant.matrix(hessian)$modulus[[1L]] - (count - 1) * log(strength)
    score <- fit$value + volume / 2
    if (!is.finite(score) || score > best$score + 1) break
    if (score < best$score) best <- c(fit, list(score = score, hessian = hessian))
  }
  df <- if (best$score < Inf) -sum(diag(descent_step(best$information, best$hessian))) else 2
  list(logits = cummax(best$logits), slopes = exp(best$theta[-1L]), df = df)
}

apply_binary_spline <- function(model, x) {
  u <- spline_argument(model, link_logits(model$link, x))
  .Call(ffi_spline_probabilities, model$knots, model$logits, model$slopes, u)
}
