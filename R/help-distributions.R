#' Methods for predictive distributions
#'
#' The `method`s of [recalibrate()] for forecasts of a number, and their options.
#'
#' Most are *maps*: they turn a forecast \eqn{F} into \eqn{R(F)}, for one increasing function
#' \eqn{R} fitted to the PITs \eqn{u = F(y)}. Below, \eqn{z} is `qnorm(u)`. A map mends a fault
#' that all forecasts share. It cannot mend one that depends on the forecast, make an atom, or
#' reach far beyond an ensemble; `"emos"` and `"idr"` can. Every method keeps counts whole and
#' stays within the forecast's bounds. Point forecasts have no spread for a map to mend, so they
#' take only `"auto"`, `"none"`, `"conformal"`, `"emos"` and `"idr"`. The [glossary] explains the
#' terms.
#'
#' A few outcomes that miss their forecasts over 100 times as far as any other, as a code such as
#' -9999 does, are left out of the fit with a warning that names their rows; `"isotonic"` and
#' `"conformal"` use only ranks, and keep them. `"auto"`, `"emos"` and `"idr"` also leave out, in
#' silence, the odd forecast that lies 20 times as far out as all the others.
#'
#' @section `"auto"`:
#' Cross-validates `"spline"` and `"emos"`, and delivers a blend, in tenths, of their quantiles.
#'
#' * If a map of the PITs raises the likelihood out of sample by 2 nats, the forecasts are taken to
#'   be miscalibrated, and the blend with the least pinball loss is delivered. With clusters, dates
#'   or your own folds, that gain must also be clear across them. Otherwise the raw forecast comes
#'   back exactly, unless a blend's gain exceeds two standard errors.
#' * Both candidates are widened for having been estimated, as a prediction interval is, so that
#'   intervals cover from few rows too. EMOS may also get a smooth curve for its centre, and the
#'   spline as the shape of its errors.
#' * Points always get a spread: under 20 rows, that of Student's t. Other forecasts are then left
#'   alone.
#' * Zero becomes a lower bound if no outcome is negative where three or more would be expected. So
#'   does the least outcome, if a fifth of them tie there.
#' * With `by`, each group of 20 rows or more is judged in the same way, with the pooled fit in
#'   place of the raw forecast. One with under 2% of the rows is judged only if its PITs look wrong,
#'   and under 50 independent rows it gets an empirical Bayes shift and stretch.
#'
#' The loss is taken at 23 levels from 0.01 to 0.99, each divided by the normal density there, and
#' each row's by its forecast's spread plus the mean spread. At most 20,000 rows are compared. A
#' spline that would make a mean infinite or absurd is not used. `summary()` shows the scores.
#'
#' From under about 100 rows a repair is uncertain, and can lose on new forecasts that lie far
#' beyond those that it saw.
#'
#' Options:
#'
#' * `folds`: a whole number from 2 to 100 (5 by default), or a vector with each row's fold. For
#'   dated or clustered rows, give `issued` and `known`, or `cluster`, which make the folds.
#' * `candidates`: a character vector of the methods to try, among `"affine"`, `"spline"`, `"emos"`
#'   and `"idr"`. One that cannot be fitted is an error. With only the first two the result is a
#'   map, as [recalibration_table()] needs.
#'
#' @section `"temperature"`:
#' \eqn{R(u) = u^T} (Utpala and Rai 2020), with \eqn{T} from 1e-6 to 1e6. It cannot widen a forecast
#' without moving it. With \eqn{G} the PITs' distribution function and \eqn{p} running over `points`
#' even levels (100 by default, at most 1,000), the option `objective` is one of:
#'
#' * `"calibration"`: minimises [calibration_error()] after the map, the mean of
#'   \eqn{(G(p^{1/T}) - p)^2}. That is a step function of \eqn{T}; the search finds the best step
#'   of all, nearest 1 among ties. With counts or atoms it is searched on a grid and refined.
#' * `"likelihood"`: \eqn{T = -n / \sum \log u}.
#' * `"paper"`: minimises the mean of \eqn{(G(p)^T - p)^2}, as the paper prints it. **Do not use it
#'   to repair forecasts.** It raises the wrong quantity to the power, so it finds about \eqn{1 / T}
#'   and makes calibration worse. It is here for `vignette("paper")`.
#'
#' @section `"isotonic"`:
#' The isotonic regression of the levels \eqn{i / (n + 1)} on the sorted PITs, joined linearly
#' (Kuleshov, Fenner and Ermon 2018). It calibrates quantiles well, but its density is jagged, and
#' the fit holds every distinct PIT.
#'
#' @section `"affine"`:
#' \eqn{z' = (z - shift) / stretch}, by maximum likelihood. For normal forecasts it moves the mean
#' by `shift` standard deviations and multiplies the standard deviation by `stretch`. It needs 5
#' rows.
#'
#' @section `"spline"`:
#' \eqn{z' = h(z)}, where \eqn{\log h'} is linear between 8 to 40 knots and constant beyond them. So
#' \eqn{h} increases strictly and the density is continuous. It maximises the likelihood, less a
#' penalty on the changes in \eqn{\log h'} whose strength is chosen by marginal likelihood. On few
#' rows, or where nothing more is needed, it becomes the affine map. It needs 5 rows.
#'
#' @section `"conformal"`:
#' The quantile at level \eqn{p} is the past PIT of rank `ceiling((n + 1) * p)` from 0.5 up, and of
#' rank `floor((n + 1) * p)` below.
#' On exchangeable rows, one-sided limits and central intervals then cover at least their level, at
#' any \eqn{n}. Where there is no such rank the limit is infinite, or the forecast's bound. The
#' result has steps, no density and no mean. Weights must be whole. For point forecasts the
#' residuals, outcome minus point, are ranked in place of the PITs: split conformal prediction.
#'
#' @section `"emos"`:
#' Ensemble model output statistics (Gneiting, Raftery, Westveld and Goldman 2005). A forecast's
#' *centre* \eqn{m} is the mean of its nine deciles, and its *spread* \eqn{s} their mean distance
#' from the median. With \eqn{v} the standardised centre, held within its past range, the outcome
#' has a Student t distribution with
#' \deqn{location = a + b m + g (\sqrt{1 + v^2} - 1),}
#' \deqn{\log(scale) = c + d \log(s / median(s) + 0.1) + e \cdot asinh(v).}
#' `coef()` calls these `intercept`, `slope`, `bend`, `log_scale`, `spread_power` and `scale_trend`,
#' and adds `df`. The fit is by likelihood with a light ridge, censored at the bounds. It needs 20
#' rows.
#'
#' Outcomes with a lower bound or a long right tail may be modelled on the scale
#' `asinh((y - origin) / unit)`, which bends like a logarithm; `print()` says so. Such a scale is
#' chosen by likelihood, among those whose pinball loss is within 5% of the best, and turns straight
#' again at about 20 times the median so that the mean is finite. If a fifth of the outcomes tie at
#' their least value, that value is taken for a bound.
#'
#' @section `"idr"`:
#' Isotonic distributional regression (Henzi, Ziegel and Gneiting 2021): the only assumption is that
#' a larger centre means a larger outcome. The result is a step function on past outcomes,
#' interpolated between past centres. It cannot extrapolate, and `predict()` warns when asked to.
#' It is exact up to `thresholds` distinct outcomes (1,000 by default, at most 10,000); beyond that,
#' outcomes are rounded up to as many of their quantiles. It needs 10 rows.
#'
#' @section `"none"`:
#' Changes nothing, except that points get the spread of Student's t about themselves.
#'
#' @references
#' Gneiting, T., Raftery, A. E., Westveld, A. H. and Goldman, T. (2005). Calibrated probabilistic
#' forecasting using ensemble model output statistics and minimum CRPS estimation. *Monthly Weather
#' Review* 133, 1098-1118.
#'
#' Henzi, A., Ziegel, J. F. and Gneiting, T. (2021). Isotonic distributional regression. *Journal of
#' the Royal Statistical Society B* 83, 963-993.
#'
#' Kuleshov, V., Fenner, N. and Ermon, S. (2018). Accurate uncertainties for deep learning using
#' calibrated regression. *ICML 2018*.
#'
#' Utpala, S. and Rai, P. (2020). Temperature scaling for quantile calibration. *1st I Can't Believe
#' It's Not Better Workshop, NeurIPS 2020*.
#' @examples
#' set.seed(1)
#' x <- predictive("norm", mean = runif(1000, 0, 10), sd = 1)
#' y <- mean(x) + rt(1000, df = 3)
#' past <- 1:500
#' methods <- c("none", "temperature", "isotonic", "affine", "spline", "emos")
#' repaired <- sapply(methods, simplify = FALSE, function(method) {
#'   predict(recalibrate(x[past], y[past], method), x[-past])
#' })
#' calibration_report(repaired, y[-past])
#' @name distribution-methods
NULL
