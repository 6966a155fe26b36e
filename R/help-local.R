#' Repairs that vary with covariates
#'
#' A forecast can be right on average and wrong for everyone: too wide for the young, say, and too
#' narrow for the old. Give [recalibrate()] `covariates`, and the repair can differ from row to row.
#' This is for predictive distributions and binary classifiers. [calibration_scan()] shows whether
#' and where it is needed.
#'
#' * `"auto"` fits as it would without covariates, and then cross-validates the local repair against
#'   that fit. It uses the repair, in full or by half, if the gain exceeds its standard error.
#'   Otherwise it predicts exactly what it would have without covariates.
#' * `"local"` is the repair itself, used whether or not it helps. It needs 50 rows. Its option
#'   `folds` is as for `"auto"`.
#'
#' Much of the gain is re-modelling: the repair learns what the model missed. So it is for models
#' that cannot be refitted. If yours can be, add the covariates and the new rows to it. The repair
#' gives **no conditional guarantee**: coverage in a subgroup is estimated, and may still be off.
#' For a guarantee within named groups, use `"conformal"` with `by`.
#'
#' @section Reading the fit:
#' `print()` and `summary()` list the covariates that matter, with the extremes of each one's
#' effect, and [plot()][plot.recalibration] has a panel for each. An effect is relative to the
#' average row, with the other covariates as they come. `width x0.60 at 18 to x1.70 at 94` means
#' that intervals are 0.6 times as wide at 18, and 1.7 times at 94, as the overall repair would make
#' them. A `shift` moves the forecast up by that many standard deviations. Both hold on the normal
#' scale, and so only roughly for skewed forecasts. For classifiers, the effect is a factor on the
#' `odds`. Covariates that go together share their effect.
#'
#' The prediction itself always counts among the covariates: a forecast by its centre and spread,
#' and a probability by its logit. So such a fit has no [recalibration_table()], and need not keep
#' the order of a classifier's predictions.
#'
#' @section Covariates:
#' They are a data frame of at most 50 columns. `predict()` matches them by name, and asks for
#' them only if the fit uses them.
#'
#' | Case | What happens |
#' |---|---|
#' | Numbers, dates, times | A piecewise linear effect. Text like `"2024-01-31"` is a date |
#' | A new value beyond the fitted ones | The nearest effect; a trend is never extrapolated |
#' | Factors, text, flags | An effect for each of the 100 commonest levels with 3 rows or more |
#' | Rarer levels | One effect that they share |
#' | A level never seen | That shared effect; or if there is none, the average one, with a warning |
#' | A flag that comes back as 0 and 1 | The same effect |
#' | Numbers that were read as text; the outcome itself | An error |
#' | A constant column | It is ignored |
#' | An id, with a level a row | It is ignored, with a warning |
#' | Missing values | An error in the fit, unless `na.rm = TRUE`; a missing row in `predict()` |
#'
#' With `by`, `"local"` fits each group alone, while `"auto"` fits the groups as usual and then
#' tries one local repair for all of them. Folds keep clusters and blocks of dates together. Beyond
#' 100,000 rows, the local repair is fitted to a sample of that size.
#'
#' @section The model:
#' For distributions, with \eqn{z} the PIT on the normal scale, the repaired one is
#' \eqn{g((z - \mu(x)) / \sigma(x))}. The map \eqn{g} is that of `"spline"`, fitted to out-of-fold
#' residuals. The PITs of counts and other atoms enter as intervals. Beyond the most extreme past
#' PIT, tails come to fall at least as fast as the forecast's own, so a finite mean stays finite.
#' `"auto"` also tries the repair on top of its own result if half of that or more is a regression,
#' which is how it serves point forecasts. For classifiers, \eqn{\mu(x)} is added to the logit from
#' `"spline"`, or from `"auto"`.
#'
#' Each of \eqn{\mu} and \eqn{\log\sigma} is a sum of a term for each covariate, with up to 8 knots,
#' and a joint term of 80 smooth bumps, which takes up interactions. They are fitted by a logistic
#' likelihood, with each term shrunk as far as the data suggest (MacKay 1992).
#'
#' The fit stores the knots, the levels, and the bumps' centres. A centre is a mean of rows'
#' covariates, and may be a single row's: mind that before sharing a fit to confidential data.
#'
#' @references MacKay, D. J. C. (1992). Bayesian interpolation. *Neural Computation*, 4, 415-447.
#' @examples
#' # The noise grows with age, and the forecasts do not know it
#' set.seed(1)
#' people <- data.frame(age = runif(600, 18, 94), height = rnorm(600, 170, 9))
#' y <- rnorm(600, sd = people$age / 50)
#' fit <- recalibrate(predictive("norm", mean = 0, sd = 1), y, covariates = people)
#' fit
#'
#' new <- data.frame(age = c(20, 50, 90), height = 170)
#' quantile(predict(fit, predictive("norm", mean = rep(0, 3)), covariates = new), c(0.05, 0.95))
#' @name local-method
NULL
