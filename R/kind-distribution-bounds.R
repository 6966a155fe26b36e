# Lower bounds that the outcomes show and the forecasts do not state.

# The least outcome, if so many tie there that it must be a bound; otherwise NULL.
outcome_floor <- function(data) {
  lowest <- min(data$y)
  tied <- sum(row_weights(data)[data$y == lowest])
  stated <- any(data$counts) || any(data$lowest >= lowest)
  if (!stated && tied >= max(5, 0.2 * total_weight(data))) lowest
}

# Is zero a bound, given how many outcomes were `negative` and how many were `expected` to be? By
# the rule of three, seeing none has a chance below 5%. Outcomes that merely lie far above zero, as
# summer temperatures do, show nothing.
is_zero_bound <- function(negative, expected) {
  negative == 0 & expected >= 3
}

# Either bound, for rows with features; or NULL. Negative outcomes are expected by normal errors
# about the centres, once those are rid of their bias.
shown_floor <- function(data) {
  tied <- outcome_floor(data)
  if (!is.null(tied) || min(data$y) < 0 || all(data$lowest >= 0)) return(tied)
  centre <- data$centre + weighted_quantile(data$y - data$centre, data$weights, 0.5)
  miss <- weighted_mean(abs(data$y - centre), data$weights) * sqrt(pi / 2)
  chances <- stats::pnorm(0, centre, pmax(data$spread, miss))
  if (is_zero_bound(0, sum(row_weights(data) * chances))) 0
}

# Do outcomes tie on a bound, as on dry days, often enough to show in a 90% interval?
outcomes_pile_up <- function(data) {
  on_bound <- data$y == pmax(data$lowest, outcome_floor(data) %||% -Inf) | data$y == data$highest
  weighted_mean(on_bound & !data$counts, data$weights) >= 0.05
}

raised_limit <- function(limits, floor) {
  pmin(pmax(limits$lower, floor %||% -Inf), limits$upper)
}

within_limits <- function(form, limits, counts, floor = NULL) {
  if (counts && !is.null(floor)) floor <- floor(floor)
  constrain_form(form, raised_limit(limits, floor), limits$upper, counts)
}

floored_form <- function(form, floor) {
  if (is.null(floor)) return(form)
  limits <- form_limits(form)
  within_limits(form, limits, FALSE, if (limits$counts) floor(floor) else floor)
}

bound_below <- function(x, floor) {
  if (is.null(floor)) {
    x
  } else {
    update_forms(check_not_pits(x), function(form) floored_form(form, floor))
  }
}

# The rows, as if their forecasts had stated the bound. Centres and spreads stay, since they tell
# apart the forecasts that lie mostly below it.
with_floor <- function(data, floor) {
  if (is.null(floor)) return(data)
  data <- with_features(data)
  data$lowest <- raised_limit(data_features(data), floor)
  data$x <- bound_below(data$x, floor)
  if (any(data$y <= floor)) data[c("z", "upper")] <- NULL
  with_scores(data)
}

# Do the forecasts themselves expect outcomes below `floor`, enough to show that there are none?
crosses_floor <- function(data, floor) {
  !is.null(floor) && is_zero_bound(0, sum(row_weights(data) * ppredictive(floor, data$x)))
}
