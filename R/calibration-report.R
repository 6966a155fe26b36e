#' Is the stated uncertainty honest?
#'
#' Tests calibration, scores the predictions and names the fault in words. Given a named list it
#' compares forecasts on the same rows. All scores are losses: lower is better. The [glossary] says
#' how to read each number, [confint()][confint.calibration_report] gives intervals, and
#' [summary()][summary.calibration_report] gives a table and sentences for a paper.
#'
#' @section Distributions:
#' * `error` is [calibration_error()], with the options `points` (at most 1,000) and `norm`, and
#'   `error_floor` is what a perfectly calibrated forecast would show on average on as many
#'   independent rows.
#' * `p_value` is from a test of Anderson and Darling's type: the squared gaps of the
#'   [calibration_curve()], each divided by \eqn{p(1 - p)}. Its null distribution allows for counts
#'   and atoms. Quantile forecasts are tested at their own levels, and draws by their ranks.
#' * `log_score` is minus the mean log density (or log probability, at a count or an atom), and
#'   `crps` the mean continuous ranked probability score. Either may be `Inf`. Draws are scored as
#'   the distribution that [predictive_draws()] makes of them, which joins them up and adds tails.
#'   `scoringRules::crps_sample()` scores their step function instead, so the two differ, and most
#'   for few draws.
#' * `coverage_50`, `width_50` and so on describe the central intervals at `levels`, ends included.
#'   Intervals for counts cover more than their level, because their ends are whole. For quantile
#'   forecasts, ends that are not among their own levels are interpolated, and the print says so.
#' * `fault` is `"nothing detectable"` if `p_value` is at least 0.05. Otherwise it says whether the
#'   forecasts are `"biased up"` (too high) or `"biased down"`, `"too narrow"` or `"too wide"`, or,
#'   failing those, have the `"wrong shape"`.
#'
#' [pit_values] alone have no scores or widths, so those are `NA`.
#'
#' @section Classifiers:
#' Scores are read as logits. With a column for each class, `error` is about the top label.
#' * `error` is [calibration_error()], with the options `bins` and `norm`, and `error_floor` is what
#'   these predictions would show on average if they were calibrated.
#' * `p_value` needs no bins. It sums the residuals \eqn{y - p} against a constant, the logit and
#'   four waves in the rank of \eqn{p}, and compares a weighted sum of their squares with 1,999
#'   simulations. With a column for each class, this test of the top label is joined, by Sidak's
#'   rule, to a test that the classes (the 100 most probable) occur as often as predicted.
#' * `log_score` is the log loss, which is `Inf` if an outcome had probability 0.
#' * `brier` is the mean squared error, and equals `miscalibration - discrimination + uncertainty`.
#'   The split compares it with that of the isotonic fit and of the base rate (Dimitriadis, Gneiting
#'   and Jordan 2021). With a column for each class, all four are sums over the classes.
#' * `rps` is the ranked probability score, if `y` is an ordered factor.
#' * `fault` is `"nothing detectable"` if `p_value` is at least 0.05. Otherwise the predictions are
#'   `"biased up"` (too high) or `"biased down"`, `"overconfident"` (too extreme) or
#'   `"underconfident"`, or, failing those, have the `"wrong shape"`; or the classifier `"runs the
#'   wrong way"`. With a column for each class, a bias names the class that shows it most.
#'
#' With the option `classwise = TRUE`, each class has a row, as a risk model for that class against
#' the rest. Two columns with `event` are the risk of that event; without it they are two classes.
#'
#' @section Risk models:
#' For two classes there are also these, about the event or else the second column. They are `NA`
#' where they do not exist, as when nothing happened.
#' * `events` and `expected` are the totals of the outcomes and of the risks, and `oe_ratio` is
#'   their ratio. Sampling weights are scaled to a mean of 1 for them.
#' * `citl` is calibration-in-the-large: the intercept of a logistic regression of the outcome on
#'   the logit, with the slope held at 1. `intercept` and `slope` are from the same with both free.
#' * `ici`, `e50` and `e90` are the mean, median and 90th percentile of the distance between the
#'   risks and the smooth curve `lowess(x, y, iter = 0)` (Austin and Steyerberg 2019), here with
#'   weights. `rms::val.prob()` calls the first `Eavg`. Beyond 1,000 distinct risks, near ones are
#'   merged.
#' * `auc` is the area under the receiver operating characteristic curve.
#'
#' For censored outcomes, see [survival-methods].
#'
#' @section Weights, clusters and dates:
#' The test and the standard errors honour them, as described in [recalibrate()]. With `cluster` the
#' test flips the signs of whole clusters, so it needs at least six to reach 0.05. With `issued` and
#' `known` the clusters are blocks of dates, four times as long as the wait for an outcome, or eight
#' equal ones if that makes fewer. If those are shorter than about twice the wait, `fault` is
#' `"not tested"`, and a warning says why.
#'
#' @section Monitoring:
#' With `issued` and `known` the report has `p_anytime`, a p-value that may be looked at after every
#' new outcome: if each forecast is calibrated given what was known when it was issued, the chance
#' that it ever falls below 0.05 is at most 5%, however the rows depend on each other. It never
#' rises as later outcomes arrive, so a small value says that there has been a fault, perhaps one
#' that has passed; `calibration_curve(type = "time")` shows when. It bets on shifts and stretches
#' of the PITs (after Arnold, Henzi and Ziegel 2023), at their own levels for quantiles and draws,
#' and on the top label for many classes. It needs more dates than `p_value` does, and is `NA` under
#' sampling weights and for censored outcomes. See `vignette("time")`.
#'
#' @inheritParams calibration_curve
#' @param ... Options: `norm`, and `points` or `bins`, as for [calibration_error()]; and
#'   `classwise`, a flag, where `x` has a column for each class.
#' @param levels A numeric vector: the levels of the central intervals, for distributions.
#' @return A data frame of class `calibration_report`, with a row for each forecast and group. Its
#'   columns are `forecast` (for a list), those of `by`, `class` (if `classwise`), `n`, `error`,
#'   `error_floor`, `p_value`, `log_score`, `fault` and those described below. For a list, each
#'   score also has columns such as `log_score_diff`, its difference from the first forecast's, and
#'   `log_score_se`, the standard error of that difference. The report keeps no copy of the rows.
#' @references Austin, P. C. and Steyerberg, E. W. (2019). The Integrated Calibration Index (ICI)
#'   and related metrics for quantifying the calibration of logistic regression models. *Statistics
#'   in Medicine*, 38, 4051-4065.
#'
#'   Van Calster, B., McLernon, D. J., van Smeden, M., Wynants, L. and Steyerberg, E. W. (2019).
#'   Calibration: the Achilles heel of predictive analytics. *BMC Medicine*, 17, 230.
#' @examples
#' set.seed(1)
#' y <- rnorm(300, sd = 1.5)
#' narrow <- predictive("norm", mean = 0, sd = rep(1, 300))
#' right <- predictive("norm", mean = 0, sd = rep(1.5, 300))
#' calibration_report(list(narrow = narrow, right = right), y)
#'
#' # A risk model
#' risk <- runif(500)
#' calibration_report(risk, runif(500) < 0.8 * risk)
#' @export
calibration_report <- function(x, y, ..., data = NULL, by = NULL, levels = c(0.5, 0.9),
                               cluster = NULL, weights = NULL, na.rm = FALSE, event = NULL,
                               input = NULL, weight_type = NULL, issued = NULL, known = NULL,
                               horizon = NULL, resolution = NULL, censored = NULL, censoring = NULL,
                               imputation = NULL) {
  given <- read_call(environment(), parent.frame())
  options <- c(list(...), if (!missing(levels)) list(levels = levels))
  diagnose_call(given, na.rm, pool_reports, function(sets) {
    report <- new_report(diagnose(sets, "report", options), sets, options)
    structure(report, subject = diagnosis_subject(sets, given$labels$y))
  })
}
