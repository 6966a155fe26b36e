#' Is the stated uncertainty honest?
#'
#' Tests calibration, scores the predictions and names the fault. `print()` gives the verdict,
#' [summary()][summary.calibration_report] a table and a paragraph for a paper,
#' [confint()][confint.calibration_report] the intervals, and [plot()][plot.calibration_report] a
#' forest plot. The [glossary] says how to read each number.
#'
#' A large sample finds faults that nobody would mind, so the verdict says "only slightly" where all
#' that is clear is small: within 5% of the event rate, 0.1 of a slope of 1, or about 2 points of
#' coverage. It says so too where the rows could not rule out a fault five times that size.
#'
#' @section Forecasts of a number:
#' * `p_value` is from a test of Anderson and Darling's type on the [pit_values()], joined to a test
#'   of their trend along the forecasts' medians. It allows for counts and atoms. Quantile forecasts
#'   are tested at their own levels, and draws by their ranks.
#' * `fault` is `"nothing detectable"` if `p_value` is at least 0.05. Otherwise the forecasts are
#'   `"biased up"` or `"biased down"`, `"too narrow"` or `"too wide"`, `"too extreme"` or `"too
#'   moderate"` in their centres, or have the `"wrong shape"`.
#' * `coverage_50`, `width_50` and so on describe the central intervals at `levels`, ends included.
#' * `slope`, `bias`, `rmse` and `r_squared` are about the forecasts' means, and `NA` without them.
#' * `log_score` and `crps` may be `Inf`. Draws are scored as the distribution that
#'   [predictive_draws()] makes of them, which joins them up and adds tails, so for few draws the
#'   result differs from `scoringRules::crps_sample()`. Quantile forecasts also get `wis`.
#' * `error` is [calibration_error()], with the options `points` (at most 1,000) and `norm`.
#'
#' [pit_values] alone have no scores or widths, so those are `NA`.
#'
#' @section Classifiers:
#' Scores are read as logits. Two columns are the risk of one event: `event`, or else the first of
#' tidymodels' `.pred_` columns, or the second of any others.
#' * `p_value` is from a score test, which needs no bins: the residuals \eqn{y - p} against a
#'   constant, the logit and four waves in the rank of \eqn{p}. For more classes, this test of the
#'   top label is joined by Sidak's rule to one that each class occurs as often as predicted.
#' * `fault` is as above, with `"overconfident"`, `"underconfident"` or `"runs the wrong way"`. For
#'   more classes, a bias names the class that shows it most.
#' * `brier` equals `miscalibration - discrimination + uncertainty` (Dimitriadis, Gneiting and
#'   Jordan 2021). For more classes, all four are sums over the classes.
#' * `error` is [calibration_error()], with the options `bins` and `norm`.
#'
#' An event's risk also has `events`, `expected`, `oe_ratio`, `citl`, `intercept`, `slope`, `ici`,
#' `e50`, `e90`, `auc` and `scaled_brier` (Van Calster et al. 2019), and with the option `threshold`
#' its `net_benefit`. They are `NA` where they do not exist. `ici` is the mean distance from
#' `lowess(x, y, iter = 0)` (Austin and Steyerberg 2019), which `rms::val.prob()` calls `Eavg`;
#' beyond 1,000 distinct risks, near ones are merged. Sampling weights are scaled to a mean of 1.
#'
#' More classes have the top label's `confidence` and `accuracy`, and `rps` if `y` is ordered. With
#' `classwise = TRUE` each class has a row, as a risk against the rest. With `cumulative = TRUE`,
#' so has each "this class or a higher one" of an ordered `y`.
#'
#' For censored outcomes, see [survival-methods].
#'
#' @section Several forecasts:
#' A named list, or a formula with several terms, gets a row for each, in its own order. With
#' `na.rm = TRUE` each is judged on the rows that it has. Each score, `auc` and `net_benefit` gains
#' its difference from the first forecast's on the rows that the two share, as in `crps_diff`, and
#' the standard error of that, as in `crps_se`. More than three forecasts print as a league table,
#' by `relative_skill`.
#'
#' @section Weights, clusters, dates and imputations:
#' Tests and intervals honour them, as described in [recalibrate()]. With too few clusters or dates,
#' `fault` is `"not tested"` and `p_value` is `NA`. With `cluster` the test is about the average
#' cluster; if clusters clearly differ the report says so, and [calibration_heterogeneity()] says
#' how much. Imputed sets' p-values are pooled by the rule D2 of Li, Meng, Raghunathan and Rubin
#' (1991).
#'
#' @section Monitoring:
#' With `issued` and `known` the report has `p_anytime`, a p-value that may be looked at after every
#' new outcome: if each forecast is calibrated given what was known when it was issued, the chance
#' that it ever falls below 0.05 is at most 5%, however the rows depend on each other. It never
#' rises as later outcomes arrive, so a small value says that there has been a fault, perhaps one
#' that has passed; `calibration_curve(type = "time")` shows when. It bets on shifts and stretches
#' of the PITs (after Arnold, Henzi and Ziegel 2023), and on the top label for many classes. It
#' needs more dates than `p_value` does. It is `NA` under sampling weights, for censored outcomes,
#' and where waits differ so much that most dates may still lack outcomes; `summary()` says why.
#'
#' @inheritParams calibration_curve
#' @param ... Options, by name: `threshold`, a number between 0 and 1, to treat where the risk is at
#'   least that; `classwise` and `cumulative`, flags; and `norm`, `points` and `bins`, as for
#'   [calibration_error()].
#' @param levels A numeric vector: the levels of the central intervals, for forecasts of a number.
#' @return A data frame of class `calibration_report`, with a row for each forecast, horizon, group
#'   and class. Its columns name those, and then are `n`, `error`, `error_floor`, `p_value`,
#'   `log_score`, `fault` and the measures described below. A `by` from a data frame has its own
#'   columns and `group`. The report keeps no copy of the rows.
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
