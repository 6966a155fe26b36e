#' Methods and diagnostics for censored outcomes
#'
#' A time is *censored* when a row left the study, or the study ended, before its event. Give such
#' outcomes to [recalibrate()], the diagnostics and [proper_score()] as
#' `survival::Surv(time, status)`. Dropping the censored rows, or counting them as free of the
#' event, makes a sound model look biased.
#'
#' | `x` | Also give | What is judged and repaired |
#' |---|---|---|
#' | [Survival curves][predictive_survival], or any forecast of a time | | The whole curve |
#' | The same, or a vector of risks | `horizon` | The risk of the event by that time |
#' | A vector of risks of one cause | `horizon`, `event` | That risk, where other causes compete |
#'
#' Left and interval censoring are not handled.
#'
#' @section The status:
#' A status that is a factor may name competing causes. Its first level is taken to mean censored
#' only if it plainly does: 0, "censored", "none", "no event" or "alive". Otherwise name that level
#' in `censored`. Make codes 0, 1, 2 a factor, since `Surv()` misreads them as numbers.
#'
#' A row with a competing cause can never have the `event`, so it is not censored: it counts as free
#' of the event.
#'
#' @section What must be true of the censoring:
#' Censoring may depend on the risk that the forecast states and, at a horizon, on the variables in
#' `censoring`. Given those, rows that are censored must be no more or less likely to have the event
#' than those that stay. No data can show whether that holds: if the sickest patients drop out and
#' nothing records that they were sick, a right forecast is reported as wrong.
#'
#' @section Delayed entry:
#' With `y = Surv(entry, exit, status)`, each curve is judged given survival to its entry, so age
#' can be the time scale. A `horizon` is on the same scale, and a risk by then is that from the
#' row's entry. Every row must enter before it, and rows like it must be followed that long.
#'
#' @section Repairing whole curves:
#' Method `"cox"` is van Houwelingen's (2000) recalibration. It has three coefficients:
#'
#' | | Ideal | Below the ideal |
#' |---|---|---|
#' | `intercept` | 0 | The forecasts expect too many events; `exp(intercept)` is a hazard ratio |
#' | `shape` | 1 | The curves fall too slowly at first and too fast later |
#' | `slope` | 1 | The risks differ too much between rows, as after overfitting |
#'
#' With \eqn{L(t)} the log of a forecast's cumulative hazard \eqn{-\log S(t)}, and its risk score
#' \eqn{r} the value of \eqn{L} when 90% of the events have happened, the new log cumulative hazard
#' is \eqn{L + a + b (L - r - w_0) + c (r - r_0)}. The coefficients are \eqn{a}, \eqn{1 + b} and
#' \eqn{1 + c}, and \eqn{w_0} and \eqn{r_0} are means over the events. Each curve is first mixed
#' with 1% of the average one, so that no early event is impossible. Weak normal priors (standard
#' deviations 0.5, 0.3 and 0.5) steady a fit to few events; the flag `shrink = FALSE` removes them.
#'
#' `"auto"` weighs no change, the intercept alone, intercept and slope, and all three, by their
#' Bayesian evidence, which `summary()` shows as `log_evidence` (higher is better). If no change is
#' more probable than the others together, the forecasts come back untouched. `"none"` changes
#' nothing. Other methods cannot take whole curves.
#'
#' @section Diagnosing whole curves:
#' A forecast's cumulative hazard at a row's last time is the number of events that it *expected* of
#' that row. The diagnostics compare these with the events observed. Outcomes are censored where
#' the curves end; in a list of forecasts, where the one that ends earliest does.
#'
#' * [calibration_curve()] gives running totals of `observed` and expected (`predicted`) events,
#'   from the start of each row's curve to its end, at `points` steps (100 by default). The band is
#'   simultaneous. It shows a wrong level well, and a wrong slope hardly at all.
#' * [calibration_error()] is the norm of that curve's gaps, as shares of all the expected events.
#' * [calibration_report()] has `events`, `expected` and their `oe_ratio`, the `slope` and `shape`
#'   of `"cox"` without priors, and Harrell's `concordance` of the risk scores. `p_value` is from a
#'   score test of observed less expected events, early, midway and late along the curves, and of
#'   their trend with the risk. `fault` may be `"risk too high"`, `"risk too low"`,
#'   `"overconfident"`, `"underconfident"` or `"wrong shape"`.
#' * `log_score`, the rule `"log"` of [proper_score()], is minus the log of the density at an event,
#'   and of the survival at a censored time. `brier`, the rule `"brier"`, is the censoring-weighted
#'   Brier score averaged over time, up to the 90th percentile of the follow-up or, in
#'   `proper_score()`, the option `until`.
#'
#' @section Rounded times:
#' Times in whole months or years, taken as exact, make a right curve look wrong, so many ties are
#' an error. Give the step as `resolution`: an event at time `t` then means one after `t -
#' resolution` and by `t`. For times that were rounded down, add a step first. Estimates take a
#' censored row to have been seen to the end of its step, as Kaplan and Meier's does. The test and
#' the band also allow for its having left during the step. A `horizon` must be a whole number of
#' steps.
#'
#' @section A risk at a horizon:
#' The measures, curves, test and repairs are those of a binary classifier, on the rows whose
#' outcome by the horizon is known. So they assume nothing of the hazards, and without censoring
#' they equal the yes-or-no results. `predict()` takes risks or curves, and gives risks. The
#' diagnostics take several horizons, with curves or with a column of risks for each.
#'
#' The known rows have inverse probability of censoring weights, from a Cox model of the censoring
#' in up to eight strata of the stated risk. Forecasts that are compared share their weights.
#' Standard errors allow for the weights being estimated; with clusters or dates they take them as
#' known, which errs on the safe side. Published figures mostly use one Kaplan-Meier curve for all
#' rows, which is `censoring = ~ 1`. A group with too few rows followed to the horizon is not
#' tested.
#'
#' The report also has:
#'
#' * `events`, as counted, and `observed`, the number that there would have been without censoring,
#'   which `oe_ratio` divides by `expected`;
#' * `at_risk`, the rows still followed at the horizon;
#' * `cox_slope`, the slope of McLernon et al. (2023), from a Cox model on \eqn{\log(-\log(1 - p))}.
#'   It is 1 for a right model only if hazards are proportional.
#'
#' The losses from [proper_score()] are weighted, and 0 for a row that was censored before the
#' horizon.
#'
#' @references van Houwelingen, H. C. (2000). Validation, calibration, revision and combination of
#'   prognostic survival models. *Statistics in Medicine*, 19, 3401-3415.
#'
#'   McLernon, D. J. et al. (2023). Assessing performance and clinical usefulness in prediction
#'   models with survival outcomes: practical guidance for Cox proportional hazards models. *Annals
#'   of Internal Medicine*, 176, 105-114.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' library(survival)
#' model <- coxph(Surv(dtime, death) ~ age + log1p(nodes), rotterdam)
#' curves <- as_predictive(model, gbsg)
#'
#' # A model of death expects too few events when recurrences count too
#' y <- Surv(gbsg$rfstime, gbsg$status)
#' calibration_report(curves, y)
#' fit <- recalibrate(curves, y)
#' fit
#' predict(fit, curves[1:3])
#'
#' # The risk by five years
#' calibration_report(curves, y, horizon = 5 * 365.25)
#' @name survival-methods
NULL
