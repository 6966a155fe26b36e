#' Glossary: how to read each number
#'
#' The terms and measures that the package uses. Names in `code` are columns of
#' [calibration_report()]; [confint()][confint.calibration_report] gives their intervals.
#'
#' @section Ideas:
#' * **Calibration.** Stated probabilities come true as often as stated: of the rows given a risk of
#'   20%, a fifth have the event, and 90% intervals hold 90% of the outcomes.
#' * **Discrimination** and **sharpness.** How well risks tell events from non-events, and how
#'   narrow forecasts are. Giving everyone the average risk is calibrated, and useless.
#' * **Recalibration,** or repair. A rule, learnt from past predictions and outcomes, that turns new
#'   predictions into calibrated ones. Judge it on rows that it was not fitted to.
#' * **Logit.** The log of the odds, \eqn{\log(p / (1 - p))}.
#' * **Top label.** The class with the highest probability in a row.
#' * **Probability integral transform (PIT).** The probability that a forecast gave to values at or
#'   below its outcome. Calibrated forecasts have PITs spread evenly from 0 to 1. A heap at both
#'   ends means that forecasts are too narrow, a hump that they are too wide, and a slope that they
#'   are biased.
#' * **Atom.** A single value with a probability of its own, such as no rain at all, or any count.
#' * **Ensemble model output statistics (EMOS)** and **isotonic distributional regression (IDR).**
#'   Repairs that regress the outcome on the forecast: see [distribution-methods].
#'
#' @section Is there a fault?:
#' * `p_value`. Below 0.05, the rows are hard to square with calibration. It does not say that the
#'   fault matters: many rows find trivial faults, and few rows miss large ones. Read the intervals.
#' * `p_anytime`. The same, but it may be looked at after every new outcome.
#' * `fault`. The kind of fault, where `p_value` is below 0.05. In print, predictions are **too
#'   high** or **too low**; **overconfident** (risks too near 0 and 1, intervals too narrow) or
#'   **underconfident**; or, if it is none of those, **wrong in shape**: see [calibration_curve()].
#' * `error` and `error_floor`. An `error` near its floor is what chance alone gives. It is the gap
#'   between stated probabilities and observed frequencies: see [calibration_error()]. For a rare
#'   event it says little, since nearly all rows share one bin; read `oe_ratio`, `slope` and `ici`.
#'
#' @section Risks of an event:
#' * `oe_ratio`, **observed over expected (O/E).** 1 is ideal. At 0.8 there were 20% fewer events
#'   than predicted, so the risks are too high. It is `events` over `expected`, the sum of the
#'   risks.
#' * `citl`, **calibration-in-the-large.** 0 is ideal, and below 0 the risks are too high. It is
#'   what must be added to every logit for `expected` to equal `events`: the intercept of a logistic
#'   regression whose slope is held at 1.
#' * `slope`, **calibration slope.** 1 is ideal. Below 1 the risks are too extreme, as overfitting
#'   makes them; above 1 they are too moderate. It is the coefficient of the logit in a logistic
#'   regression of the outcome.
#' * `intercept`. That regression's intercept, which describes only risks near 50%. It is not
#'   calibration-in-the-large, and can have the opposite sign.
#' * `ici`, **integrated calibration index (ICI).** 0 is ideal. At 0.02 the risks are off by 2
#'   percentage points on average, so judge it against the size of the risks. It is the mean
#'   distance between a row's risk and a smooth curve of the outcome on the risk. Noise alone keeps
#'   it above 0.
#' * `e50` and `e90`. Half of the risks, and nine tenths, are off by less than these: the median and
#'   90th percentile of the same distances.
#' * `auc`, **area under the receiver operating characteristic curve (AUC),** or c-statistic. 0.5 is
#'   a coin's toss and 1 is perfect. It is the chance that a row with the event has a higher risk
#'   than one without, and says nothing of calibration.
#' * `concordance`, **Harrell's C.** The same for survival curves: the chance that, of two rows, the
#'   one whose event came first had the higher risk.
#' * `scaled_brier`. 0 is as good as giving everyone the event rate, and 1 is perfect. It is the
#'   share of that Brier score which the risks remove, also called the index of prediction accuracy.
#' * `net_benefit`. At 0.05, treating those whose risk reaches the `threshold` is worth 5 true
#'   positives in 100 rows and no false ones. Compare it with treating all and treating none. A
#'   false positive counts against it by the threshold's odds.
#' * `confidence` and `accuracy`, for many classes. They should be equal: the top label's mean
#'   probability, and how often it is right.
#'
#' @section Forecasts of a number:
#' * `coverage_90`. 0.9 is ideal, or more for counts. It is the share of outcomes inside the central
#'   90% interval.
#' * `width_90`. Narrower is better, once coverage is right. It is that interval's mean width.
#' * `bias`. 0 is ideal, and above 0 the forecasts are too high. It is the mean of the forecast's
#'   mean less the outcome, and `rmse` is the **root mean squared error** of the same.
#' * `slope`. 1 is ideal. Below 1 the forecasts' means vary more than the outcomes follow them.
#' * `r_squared`. The share of the outcomes' variance that the forecasts' means, as they are,
#'   account for. It is below 0 if the outcomes' own mean would do better.
#'
#' @section Scores:
#' Lower is better. A score means little alone: compare forecasts on the same rows. All are
#' *proper*, so that no forecaster gains by stating other than what they believe. See
#' [proper_score()].
#' * `log_score`, **log loss.** A fall of 0.05 means that the outcomes got about 5% more
#'   probability, on average. It is minus the mean log of that probability or density, and is harsh
#'   on confident misses.
#' * `brier`, **Brier score.** Giving every row the event rate scores `uncertainty`. A model gains
#'   `discrimination` on that, and loses `miscalibration`. It is the mean squared difference between
#'   the probability and the outcome, 0 or 1.
#' * `crps`, **continuous ranked probability score (CRPS).** Read it as a mean absolute error, in
#'   the outcome's units, which it equals for a point forecast. It is the Brier score of "the
#'   outcome is at most \eqn{t}", integrated over \eqn{t}.
#' * `rps`, **ranked probability score.** The same for ordered classes, so that a near miss costs
#'   less than a far one.
#' * `wis`, **weighted interval score (WIS).** Read it as the CRPS of a few
#'   quantiles. It is twice the mean **pinball loss**, which at level 0.9 charges 0.9 for each unit
#'   by which the outcome is above the quantile, and 0.1 for each below.
#' * `log_score_diff`, `log_score_se` and the like. Below 0, the forecast beats the first in the
#'   list. They are the mean difference on the same rows, and its standard error.
#' * `relative_skill`. At 0.9, a forecast's score is a tenth lower than is typical of the list. It
#'   is the geometric mean of its ratios to each forecast's, on the rows that the two share: of the
#'   WIS for quantiles, and otherwise of the CRPS or the Brier score.
#' @name glossary
NULL
