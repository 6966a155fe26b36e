# More censored kinds: competing risks, crossing hazards, delayed entry, and censoring that falls
# with the risk.
# In the `curves` and `horizon` of kinds.R, censoring rises with the risk.

longer_for_the_sick <- function(m) exp(0.4 - 0.7 * m + rnorm(length(m)))

# A quarter of the rows have another cause, whatever their time.
competing_kind <- function(follow, share = 0.75) {
  state <- function(m, s) share * plnorm(1, m, s)
  truth <- state(fresh_m, 1)
  list(
    outcome = function(m, e) {
      y <- censored(follow)(m, e)
      cause <- y[, "status"] * (1 + (runif(length(m)) > share))
      survival::Surv(y[, "time"], factor(cause, 0:2, c("censored", "relapse", "death")))
    },
    state = state, arguments = list(horizon = 1, event = "relapse"),
    ideal = c(oe_ratio = 1, citl = 0, slope = 1),
    loss = function(p) mean(truth * (1 - p)^2 + (1 - truth) * p^2)
  )
}

# Where the typical time is late, times vary more, so the rows' hazards and curves cross.
crossing <- function(kind, times, as_forecast) {
  spread <- function(m) exp(0.4 * m)
  state <- function(m, s) as_forecast(predictive("lnorm", meanlog = m, sdlog = s * spread(m)))
  risks <- function(x) if (inherits(x, "predictive")) sapply(times, ppredictive, x) else x
  truth <- risks(state(fresh_m, 1))
  outcome <- kind$outcome
  utils::modifyList(kind, list(
    outcome = function(m, e) outcome(m, e * spread(m)), state = state,
    loss = function(x) mean(truth * (1 - risks(x))^2 + (1 - truth) * risks(x)^2)
  ))
}

# Rows enter by time 0.5, if they have lasted. The last digits of `m` say when.
entry <- function(m) (1000 * m) %% 1 / 2

entering <- function(kind, state = kind$state) {
  outcome <- function(m, e) {
    time <- qlnorm(plnorm(entry(m), m, lower.tail = FALSE) * pnorm(-e), m, lower.tail = FALSE)
    end <- entry(m) + follow_up(m)
    survival::Surv(entry(m), pmin(time, end), time <= end)
  }
  utils::modifyList(kind, list(outcome = outcome, state = state))
}

risk_since_entry <- function(m, s) {
  -expm1(plnorm(1, m, s, FALSE, TRUE) - plnorm(entry(m), m, s, FALSE, TRUE))
}

entering_horizon <- entering(kinds$horizon, risk_since_entry)
entering_horizon$loss <- function(p) {
  truth <- risk_since_entry(fresh_m, 1)
  mean(truth * (1 - p)^2 + (1 - truth) * p^2)
}

kinds <- c(kinds, list(
  `curves, delayed entry` = entering(kinds$curves), `horizon, delayed entry` = entering_horizon,
  `competing risks` = competing_kind(follow_up),
  `horizon, sick stay` = horizon_kind(longer_for_the_sick),
  `curves, sick stay` = curve_kind(longer_for_the_sick),
  `horizon, crossing` = crossing(horizon_kind(follow_up), 1, function(x) ppredictive(1, x)),
  `curves, crossing` = crossing(curve_kind(follow_up), c(0.5, 1, 2), identity)
))
