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
  best <- smoothest_fit(slope_basis(table$mean, model$knots), share * table$n, share * events, line)
  slopes <- exp(best$theta[-1L])
  logits <- best$theta[[1L]] + drop(slope_basis(model$knots, model$knots) %*% slopes)
  c(model, list(logits = cummax(logits), slopes = slopes, df = best$df))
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

# Column j is the integral, from 0 to u, of the function that is 1 at knot j and 0 at the others.
slope_basis <- function(u, knots) {
  count <- length(knots)
  u <- c(0, u)
  widths <- rep(diff(knots), each = length(u))
  along <- clamp(outer(u, knots[-count], "-") / widths, 0, 1)
  rising <- widths * along^2 / 2
  basis <- cbind(widths * along - rising, pmax(u - knots[[count]], 0)) +
    cbind(pmin(u - knots[[1L]], 0), rising)
  basis[-1L, , drop = FALSE] - rep(basis[1L, ], each = length(u) - 1L)
}

# Lowers the penalty until the marginal likelihood, by Laplace's approximation, clearly falls.
smoothest_fit <- function(basis, n, events, line) {
  count <- ncol(basis)
  roughness <- crossprod(diff(diag(count))) * (count - 1)
  start <- c(line[[1L]], rep(log(line[[2L]]), count))
  fit <- list(theta = start)
  best <- list(theta = start, score = Inf, df = 2)
  for (strength in 5^(3:-3)) {
    # The small ridge keeps slopes finite on separable classes.
    penalty <- rbind(0, cbind(0, strength * roughness + diag(0.01 / count, count)))
    fit <- newton(fit$theta, spline_objective(basis, n, events, penalty, start), 1e-7, 40L)
    if (!is_finite_state(fit)) break
    volume <- determinant(fit$information + penalty)$modulus[[1L]] - (count - 1) * log(strength)
    score <- fit$value + volume / 2
    if (!is.finite(score) || score > best$score + 1) break
    if (score < best$score) best <- c(fit, list(score = score, penalty = penalty))
  }
  if (best$score == Inf) return(best)
  held <- qr.coef(qr(best$information + best$penalty), best$information)
  list(theta = best$theta, df = sum(diag(held), na.rm = TRUE))
}

spline_objective <- function(basis, n, events, penalty, prior) {
  design <- cbind(1, basis)
  slopes <- seq.int(1L, length(penalty), by = ncol(design) + 1L)[-1L]
  function(theta) {
    chain <- c(1, exp(theta[-1L]))
    loss <- .Call(ffi_binomial_loss, design, c(theta[[1L]], chain[-1L]), n, events)
    gradient <- loss$gradient * chain
    information <- loss$hessian * tcrossprod(chain)
    pull <- drop(penalty %*% (theta - prior))
    hessian <- information + penalty
    hessian[slopes] <- hessian[slopes] + gradient[-1L]
    list(
      value = loss$value + sum(pull * (theta - prior)) / 2, gradient = gradient + pull,
      information = information, hessian = hessian
    )
  }
}

apply_binary_spline <- function(model, x) {
  u <- spline_argument(model, link_logits(model$link, x))
  .Call(ffi_spline_probabilities, model$knots, model$logits, model$slopes, u)
}
