#' recalibrate: check and repair probabilistic predictions
#'
#' Bring past predictions and their outcomes. [calibration_report()] and [calibration_curve()] show
#' whether the stated uncertainty is honest, [recalibrate()] learns a repair, and
#' [predict()][predict.recalibration] applies it. Start with `vignette("recalibrate")`.
#'
#' Give them a fitted model and new rows, a formula and a data frame, or vectors. Forecasts of a
#' number can also be made with [as_predictive()], [predictive()], [predictive_quantiles()],
#' [predictive_draws()] or [predictive_survival()]. The [glossary] says how to read each number.
#'
#' @section Which call:
#' | Your situation | Use |
#' |---|---|
#' | A table and a paragraph for a paper | `summary()` of a [calibration_report()] |
#' | Missing predictors; several centres | `imputation`; [calibration_heterogeneity()] |
#' | A model and only the rows that it was fitted to | [calibration_bootstrap()] |
#' | Several models of one outcome | A named list: see [pooling], and [forecast_table()] for a hub |
#' | A tidymodels workflow | [adjust_recalibrate()] |
#' | Forecasts made one after another | [recalibrate_online()], or `issued` and `known` |
#' | Rows that share a hospital, a school or a patient | `cluster` |
#' | A survey, a case-control study or undersampling | `weights` with `weight_type = "sampling"` |
#' | Censored times, or competing risks | A `Surv` outcome: see [survival-methods] |
#' | Right on average, but perhaps not for everyone | [calibration_scan()], then `covariates` |
#' | No rows to spare for calibration | [out_of_fold()] |
#' | A set of classes that holds the true one | [label_sets()] |
#'
#' @section Which method:
#' The default, `"auto"`, cross-validates the candidates and changes little or nothing where no
#' repair helps. Name a method when you need what only it gives.
#'
#' | You have or need | Method |
#' |---|---|
#' | A bias or a wrong width, and few rows | `"affine"` |
#' | Any shape of fault, with a smooth density | `"spline"` |
#' | Coverage that is guaranteed at any sample size | `"conformal"` |
#' | An error that grows with the forecast; a missing atom; point forecasts | `"emos"` |
#' | The same with many rows, no parametric form and no need to extrapolate | `"idr"` |
#' | A fault that varies with covariates | `"local"` |
#' | Two classes, with risks all too high or too low | `"intercept"` |
#' | Two classes and few rows, or scores from a support vector machine | `"platt"` |
#' | Two classes, with a fault that is not a sigmoid | `"beta"`, `"spline"`, `"isotonic"` |
#' | Many classes, with the predicted class unchanged | `"temperature"` |
#' | Many classes and many rows | `"vector"`, `"matrix"` |
#' | Survival curves | `"cox"` |
#'
#' [distribution-methods], [classifier-methods], [local-method] and [survival-methods] have the
#' formulas, options and limits.
#'
#' @aliases recalibrate-package NULL
#' @keywords internal
#' @useDynLib recalibrate, .registration = TRUE
#' @importFrom stats predict
"_PACKAGE"
