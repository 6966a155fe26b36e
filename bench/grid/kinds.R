# The kinds of prediction in the grid.
#
# A row has a known part `m` and an error `e`, both standard normal. A kind turns them into an
# outcome, and states a forecast with spread `s`: right at 1, and far too sure at `too_sure`.

too_sure <- 0.45
hub_levels <- c(0.01, 0.025, 1:19 / 20, 0.975, 0.99)
fresh_m <- qnorm(ppoints(21))
fresh_e <- qnorm(ppoints(400))

# `loss(x)` is the expected loss of forecasts for `fresh_m`, and `coverage(x)` that of their
# 90% intervals. `ideal` has the values that a right forecast's measures estimate.

number_kind <- function(outcome, state, continuous = TRUE) {
  truth <- outer(fresh_m, fresh_e, outcome)
  list(
    outcome = outcome, state = state, ideal = if (continuous) c(coverage_90 = 0.9),
    covariates = TRUE, online = TRUE,
    loss = function(x) {
      q <- quantile(x, hub_levels)
      mean(sapply(seq_along(hub_levels), function(j) {
        mean((truth - q[, j]) * (hub_levels[j] - (truth < q[, j])))
      }))
    },
    coverage = if (continuous) function(x) {
      q <- quantile(x, c(0.05, 0.95))
      mean(q[, 1] <= truth & truth <= q[, 2])
    }
  )
}

event_kind <- function(cut) {
  state <- function(m, s) pnorm((m - cut) / s)
  truth <- state(fresh_m, 1)
  list(
    outcome = function(m, e) m + e > cut, state = state, rare = abs(cut) > 2,
    ideal = c(oe_ratio = 1, citl = 0, slope = 1), covariates = TRUE, online = TRUE,
    loss = function(p) mean(truth * (1 - p)^2 + (1 - truth) * p^2)
  )
}

class_kind <- function(cuts) {
  classes <- letters[seq_len(length(cuts) + 1)]
  state <- function(m, s) {
    below <- cbind(0, pnorm(outer(-m, cuts, "+") / s), 1)
    structure(below[, -1] - below[, -ncol(below)], dimnames = list(NULL, classes))
  }
  truth <- state(fresh_m, 1)
  list(
    outcome = function(m, e) cut(m + e, c(-Inf, cuts, Inf), classes), state = state, online = TRUE,
    loss = function(p) mean(rowSums(p^2 - 2 * p * truth) + 1)
  )
}

# Log-normal times have no proportional hazards, and follow-up is shorter where the risk is high.
censored <- function(follow) {
  function(m, e) {
    time <- exp(m + e)
    end <- follow(m)
    survival::Surv(pmin(time, end), time <= end)
  }
}

curve_kind <- function(follow, times = c(0.5, 1, 2)) {
  state <- function(m, s) predictive("lnorm", meanlog = m, sdlog = s)
  risks <- function(x) sapply(times, ppredictive, x)
  truth <- risks(state(fresh_m, 1))
  list(
    outcome = censored(follow), state = state, ideal = c(oe_ratio = 1, slope = 1),
    loss = function(x) mean(truth * (1 - risks(x))^2 + (1 - truth) * risks(x)^2)
  )
}

horizon_kind <- function(follow, horizon = 1) {
  state <- function(m, s) plnorm(horizon, m, s)
  truth <- state(fresh_m, 1)
  list(
    outcome = censored(follow), state = state, arguments = list(horizon = horizon),
    ideal = c(oe_ratio = 1, citl = 0, slope = 1),
    loss = function(p) mean(truth * (1 - p)^2 + (1 - truth) * p^2)
  )
}

# A list is compared by the diagnostics, where its first member is judged, and pooled by the repair.
pool_kind <- function(kind, other) {
  utils::modifyList(kind, list(
    state = function(m, s) list(first = kind$state(m, s), second = other(m, s)),
    loss = function(x) kind$loss(if (is.list(x) && !is.object(x)) x$first else x)
  ))
}

follow_up <- function(m) exp(0.4 + 0.7 * m + rnorm(length(m)))
seven <- c(0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
kinds <- list(
  numbers = number_kind(`+`, function(m, s) predictive("norm", mean = m, sd = s)),
  skewed = number_kind(
    function(m, e) exp((m + e) / 2),
    function(m, s) predictive("lnorm", meanlog = m / 2, sdlog = s / 2)
  ),
  quantiles = number_kind(
    `+`, function(m, s) predictive_quantiles(outer(m, s * qnorm(seven), "+"), seven)
  ),
  draws = number_kind(
    `+`, function(m, s) predictive_draws(m + matrix(rnorm(39L * length(m), sd = s), length(m)))
  ),
  counts = number_kind(
    function(m, e) qnbinom(pnorm(e), mu = exp(3 + m / 2), size = 5),
    function(m, s) predictive("nbinom", mu = exp(3 + m / 2), size = 5 / s^6), continuous = FALSE
  ),
  events = event_kind(0.4),
  `rare events` = event_kind(2.1),
  classes = class_kind(c(-0.7, 0.7)),
  curves = curve_kind(follow_up),
  horizon = horizon_kind(follow_up)
)

kinds$`pooled numbers` <- pool_kind(kinds$numbers, kinds$quantiles$state)
kinds$`pooled events` <- pool_kind(kinds$events, function(m, s) kinds$events$state(m + 0.1, s))
