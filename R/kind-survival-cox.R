# Cox recalibration of whole curves (van Houwelingen 2000), and "auto".
#
# With G a row's guarded cumulative hazard, and its risk score r = log G at a reference time,
#
#   log H'(t) = log G(t) + a + b (log G(t) - r - centre[1]) + c (r - centre[2]).
#
# A model holds `theta` = (a, b, c), and the `reference` that says what G and r are.

#' @export
kind_methods.survival <- function(kind) {
  list(
    auto = auto_method(
      fit_survival_auto, apply_cox, leave_survival, fit_survival_groups,
      attach = function(model, pooled) c(model, pooled["reference"]), loss = NULL,
      label = "Cox recalibration, as far as the evidence goes", coef = cox_coefficients,
      equation = cox_equation
    ),
    none = method_row(
      function(data) list(), function(model, x) x, "no change", takes = c("few rows", "any weights")
    ),
    cox = method_row(
      fit_cox, apply_cox, "the hazard's level, shape in time and slope in risk", cox_coefficients,
      se = own_errors(cox_coefficients), equation = cox_equation
    )
  )
}

cox_coefficients <- function(model) {
  stats::setNames(model$theta + c(0, 1, 1), c("intercept", "shape", "slope"))
}

# Normal priors for a, b and c, as wide as the faults that transported and overfitted models show.
cox_precision <- 1 / c(0.5, 0.3, 0.5)^2

# Only holds still a coefficient that the rows say nothing about.
flat_precision <- rep(1e-8, 3L)

fit_cox <- function(data, shrink = TRUE) {
  check_some_events(data$status)
  reference <- cox_reference(data)
  precision <- if (check_flag(shrink, "shrink")) cox_precision else flat_precision
  design <- cox_design(data, reference)
  fitted <- solve_cox(design, precision)
  errors <- joint_errors(cox_influence(fitted, design), data)
  if (identical(data$weighting, "undeclared")) errors$se[] <- NA
  c(list(theta = fitted$theta, reference = reference), errors)
}

cox_inverse <- function(fitted) {
  tryCatch(solve(fitted$hessian, tol = 0), error = function(error) NA * fitted$hessian)
}

cox_influence <- function(fitted, design) {
  sum(design$weights) * cox_loss(fitted$theta, design)$scores %*% cox_inverse(fitted)
}

# The floor has so little weight that five of its points give a risk to about three digits.
cox_equation <- function(model) {
  theta <- model$theta
  if (all(theta == 0)) return(character())
  reference <- model$reference
  time <- sprintf("%.4g", reference$time)
  coefs <- c(theta[[1L]] - sum(theta[2:3] * reference$centre), 1 + theta[[2L]], diff(theta[2:3]))
  at <- unique(sort(c(thin_breaks(reference$times, 4L), reference$time)))
  c(
    "New risk by time t = 1 - exp(-exp(L)), where",
    paste("  L =", show_sum(coefs, c("", "log(G(t))", paste0("log(G(", time, "))")))),
    "  G(t) = -0.99 * log(old survival at t) + 0.01 * A(t)",
    paste(
      "  A, the mean old cumulative hazard, is linear from 0 through",
      toString(sprintf("A(%.4g)=%.3g", at, floor_hazard(reference, at)))
    ),
    "Its coefficients, centred on the events, are 0, 1 and 1 for no change."
  )
}

# The floor has a hundredth of the weight, so a coarse curve will do.
floor_knots <- 20L

# The floor's `times` and cumulative hazard `floor`, the `time` of the risk scores, and the `centre`
# of the terms for shape and slope, which is their mean over events.
cox_reference <- function(data) {
  events <- take_rows(data[c("x", "y", "weights")], which(data$status))
  levels <- tally_quantile(tally_values(events$y, events$weights), c(0.9, even_levels(floor_knots)))
  times <- unique(c(levels[-1L], max(data$y)))
  times <- times[times > 0]
  if (!length(times)) abort("`y` has no time above 0, so there is no curve to judge.")
  survival <- vapply(times, function(t) {
    weighted_mean(exp(-over_forecasts(data$x, form_hazard, pmin(t, data$last))), data$weights)
  }, 1)
  floor <- cummax(clamp(-log(survival), 0, hazard_cap)) + 1e-9 * times / max(times)
  reference <- list(times = times, floor = floor, time = max(levels[[1L]], times[[1L]]))
  score <- over_forecasts(events$x, risk_score, 0, reference)
  at_event <- log(over_forecasts(events$x, guarded_hazard, events$y, spec = reference))
  centre <- c(weighted_mean(at_event - score, events$weights), weighted_mean(score, events$weights))
  c(reference, list(centre = centre))
}

# A curve that ends before the reference time is carried on in step with the average curve.
risk_score <- function(form, rows, unused, reference) {
  t <- pmin(form_end(form, rows), reference$time)
  carried <- floor_hazard(reference, reference$time) / floor_hazard(reference, t)
  log(guarded_hazard(form, rows, t, FALSE, reference) * carried)
}

# The rows as the likelihood sees them. Each is known to be free of the event up to a log hazard
# `low$offset`; those in `within` then have it before `high$offset`, and those in `exact` at once.
cox_design <- function(data, reference) {
  score <- over_forecasts(data$x, risk_score, 0, reference)
  terms <- function(rows, t, left) {
    x <- if (length(rows) < length(score)) data$x[rows] else data$x
    offset <- log(over_forecasts(x, guarded_hazard, t[rows], left, reference))
    # At time 0 no hazard has built up, whatever the coefficients.
    shape <- replace(offset - score[rows] - reference$centre[[1L]], offset == -Inf, 0)
    list(
      offset = offset, x = cbind(rep(1, length(rows)), shape, score[rows] - reference$centre[[2L]])
    )
  }
  low <- terms(seq_along(score), data$from, FALSE)
  within <- which(data$status & data$high > data$low | data$from < data$y)
  steps <- within[data$from[within] == data$y[within]]
  if (length(steps)) {
    before <- terms(steps, data$y, TRUE)
    low$offset[steps] <- before$offset
    low$x[steps, ] <- before$x
  }
  list(
    low = low, high = terms(within, data$y, FALSE), within = within, score = score,
    exact = replace(data$status, within, FALSE), weights = row_weights(data),
    entry = if (!is.null(data[["entry"]])) terms(seq_along(score), data$entry, FALSE)
  )
}

# Minus the log likelihood, less the terms in the forecast's own density, which no coefficient
# changes. `scores` are the rows' own gradients of the log likelihood.
cox_loss <- function(theta, design) {
  shape <- 1 + theta[[2L]]
  if (shape <= 0) return(list(value = Inf))
  x <- design$low$x
  exact <- design$exact
  change <- drop(x %*% theta)
  hazard <- exp(design$low$offset + change)
  gain <- exact * (log(shape) + change) - hazard
  scores <- (exact - hazard) * x
  scores[, 2L] <- scores[, 2L] + exact / shape
  hessian <- crossprod(x, design$weights * hazard * x)
  hessian[[2L, 2L]] <- hessian[[2L, 2L]] + sum(design$weights[exact]) / shape^2
  if (!is.null(design$entry)) {
    entered <- exp(design$entry$offset + drop(design$entry$x %*% theta))
    gain <- gain + entered
    scores <- scores + entered * design$entry$x
    hessian <- hessian - crossprod(design$entry$x, design$weights * entered * design$entry$x)
  }
  at <- design$within
  if (length(at)) {
    step <- interval_gain(theta, design$high, hazard[at], x[at, , drop = FALSE], design$weights[at])
    gain[at] <- gain[at] + step$gain
    scores[at, ] <- scores[at, ] + step$scores
    hessian <- hessian + step$hessian
  }
  list(
    value = -sum(design$weights * gain), gradient = -drop(crossprod(scores, design$weights)),
    hessian = unname(hessian), scores = scores
  )
}

# The same for the chance of an event within an interval, given that it has been reached.
interval_gain <- function(theta, high, low_hazard, low_x, weights) {
  hazard <- exp(high$offset + drop(high$x %*% theta))
  rise <- pmax(hazard - low_hazard, 1e-12 * hazard, 1e-100)
  odds <- 1 / expm1(rise)
  slope <- hazard * high$x - low_hazard * low_x
  list(
    gain = log(-expm1(-rise)), scores = odds * slope,
    hessian = crossprod(slope, weights * odds * (1 + odds) * slope) -
      crossprod(high$x, weights * odds * hazard * high$x) +
      crossprod(low_x, weights * odds * low_hazard * low_x)
  )
}

# The posterior mode `theta` when the coefficients `free` may leave `start`, with the `hessian`
# there and Laplace's approximation to the `log_evidence`.
solve_cox <- function(design, precision, free = 1:3, start = numeric(3L)) {
  precision <- precision[free]
  objective <- function(move) {
    loss <- cox_loss(replace(start, free, start[free] + move), design)
    if (!is.finite(loss$value)) {
      return(list(value = Inf, gradient = 0 * move, hessian = diag(length(free))))
    }
    list(
      value = loss$value + sum(precision * move^2) / 2,
      gradient = loss$gradient[free] + precision * move,
      hessian = loss$hessian[free, free, drop = FALSE] + diag(precision, length(free))
    )
  }
  fitted <- newton(numeric(length(free)), objective)
  narrowing <- determinant(fitted$hessian)$modulus[[1L]] - sum(log(precision))
  list(
    theta = replace(start, free, start[free] + fitted$theta), hessian = fitted$hessian,
    log_evidence = -fitted$value - narrowing / 2
  )
}

# The coefficients that each of "auto"'s models sets free.
nested_cox_models <- list(intercept = 1L, intercept_slope = c(1L, 3L), cox = 1:3)

# The `thetas` of no change and of the nested models, and their `evidence`, as its logarithm against
# no change. Rows that err together count `discount` times less.
fit_nested_models <- function(design, discount, start = numeric(3L)) {
  design$weights <- design$weights / discount
  fits <- lapply(nested_cox_models, function(free) solve_cox(design, cox_precision, free, start))
  list(
    thetas = cbind(start, vapply(fits, `[[`, start, "theta")),
    evidence = c(none = 0, vapply(fits, `[[`, 1, "log_evidence") + cox_loss(start, design)$value)
  )
}

# The posterior mean `theta`, when a change has the prior chance `changed`, shared evenly by the
# nested models. No change wins outright if it is more probable than not.
weigh_cox_models <- function(fits, changed = 0.5, unchanged = "none") {
  evidence <- fits$evidence
  count <- length(nested_cox_models)
  weights <- c(1 - changed, rep(changed / count, count)) * exp(evidence - max(evidence))
  weights <- weights / sum(weights)
  if (weights[[1L]] > 0.5) weights <- as.double(names(evidence) == "none")
  candidates <- list(method = names(evidence), log_evidence = evidence, weight = weights)
  candidates <- list2DF(lapply(candidates, unname))
  theta <- drop(fits$thetas %*% weights)
  c(weighted_members(candidates, unchanged), list(theta = theta, candidates = candidates))
}

leave_survival <- function(data, reason) {
  new_blend(list(none = list()), theta = numeric(3L), reason = reason)
}

# The posterior mean of the share of groups that differ from the pooled fit, from an even prior.
share_of_changed_groups <- function(fits) {
  ratios <- vapply(fits, function(fit) mean(exp(pmin(fit$evidence[-1L], 100))), 1)
  shares <- stats::ppoints(100L)
  likelihood <- vapply(shares, function(share) sum(log(1 - share + share * ratios)), 1)
  weighted_mean(shares, exp(likelihood - max(likelihood)))
}

# Episodes and clusters show in the residuals that are left once lasting faults are mended.
cox_dependence <- function(design, data, theta = solve_cox(design, cox_precision)$theta) {
  if (!length(independent_units(data))) return(1)
  dependence(cox_loss(theta, design)$scores[, 1L], data)
}

fit_survival_auto <- function(data) {
  data$by <- NULL
  reference <- cox_reference(data)
  design <- cox_design(data, reference)
  fits <- fit_nested_models(design, cox_dependence(design, data))
  c(weigh_cox_models(fits), list(reference = reference))
}

# For a group, no change means the pooled fit.
fit_survival_groups <- function(data, pooled) {
  discount <- cox_dependence(cox_design(data, pooled$reference), data, pooled$theta)
  fits <- map_groups(data, function(rows) {
    fit_nested_models(cox_design(rows, pooled$reference), discount, pooled$theta)
  })
  models <- lapply(fits, weigh_cox_models, share_of_changed_groups(fits), "pooled")
  lapply(models, function(model) if (model$candidates$weight[[1L]] < 1) model)
}

apply_cox <- function(model, x) {
  theta <- model$theta
  if (all(theta == 0)) return(x)
  reference <- model$reference
  update_forms(x, function(form) {
    score <- risk_score(form, seq_len(form_size(form)), 0, reference)
    level <- theta[[1L]] - theta[[2L]] * (score + reference$centre[[1L]]) +
      theta[[3L]] * (score - reference$centre[[2L]])
    data <- list(level = level, shape = rep(1 + theta[[2L]], length(level)))
    repaired <- new_form("cox", data, reference[c("times", "floor")], list(spread_counts(form)))
    constrain_form(repaired, NULL, NULL, form_traits(form)[["counts"]])
  })
}
