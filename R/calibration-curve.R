#' Calibration curves
#'
#' Observed frequencies against stated probabilities, with a band for what chance alone would give
#' a perfectly calibrated forecast. The band is simultaneous: such a forecast's curve stays wholly
#' inside it 95% of the time. Smooth and decision curves have a band about themselves instead.
#'
#' @section Distributions:
#' The option `type` is a string. With `"quantile"`, the default, the curve is the share of outcomes
#' at or below each predicted quantile, at the levels
#' \eqn{1/M, \ldots, 1}, where \eqn{M} is the option `points` (a whole number, 100 by default, at
#' most 1,000). Unless `points` is given, forecasts made of quantiles or draws are shown at their
#' own levels (at most 100 of them), since they say nothing in between; so are their results from
#' [recalibrate_online()]. For counts and atoms the band narrows to match.
#'
#' With `type = "coverage"` the curve is the share of outcomes inside each central interval, against
#' its stated level: below the diagonal, the intervals are too narrow. Their ends are the levels
#' above, with `points` 200 by default. An outcome on a count or an atom at an interval's end counts
#' in part, so that right forecasts follow the diagonal; [calibration_report()] counts it wholly.
#'
#' With `type = "smooth"` the curve is the mean outcome against the forecasts' means, as for risks.
#'
#' @section Classifiers:
#' The option `type` is a string:
#' * `"isotonic"`, the default, needs no bins: it is the isotonic regression of the outcomes on the
#'   predictions (Dimitriadis, Gneiting and Jordan 2021). It is given at each distinct prediction,
#'   or at up to 1,000 points if there are more.
#' * `"smooth"` is the flexible curve of validation studies: local lines as in [lowess()] without
#'   its robust steps (Austin and Steyerberg 2014), at the same points. `lower` and `upper` are a
#'   pointwise 95% confidence band about it, so look for where the diagonal leaves the band.
#' * `"count"` makes `bins` bins of equal weight, as near as ties allow.
#' * `"width"` makes `bins` bins of equal width, closed on the left, and leaves out the empty ones.
#' * `"decision"` is the decision curve (Vickers and Elkin 2006), at the option `thresholds` (0.01
#'   to 0.99 by default). Its columns are `threshold`, `net_benefit`, `treat_all`, and a pointwise
#'   95% band's `lower` and `upper`. See [plot.decision_curve()].
#'
#' `bins` is a whole number, 10 by default and at most 10,000. The band for bins joins binomial
#' limits, so it is wider than it need be where bins hold few events. The columns `n` and `events`
#' have the weight of the rows at each point, which the plot shows along the bottom. Scores are read
#' as logits.
#'
#' With more than two classes, the curve is for the probability of the top label. With the flag
#' `classwise = TRUE` there is one for each class against the rest, named in a column `class`; with
#' `cumulative = TRUE`, one for each cut of an ordered outcome.
#'
#' @section Through time:
#' With `issued` and `known`, `type = "time"` shows coverage and bias in successive windows of
#' dates: see [plot.calibration_timeline()].
#'
#' @section Censored times:
#' See [survival-methods].
#'
#' @section Weights, clusters, dates and imputations:
#' The band honours them, as described in [recalibrate()], and is wider where rows err together.
#' It is `NA`, with a warning, if there are too few clusters or dates.
#'
#' @inheritParams recalibrate
#' @param x Predictions, as for [recalibrate()], a named list of them to compare, a formula or a
#'   model.
#' @param ... Options, by name: `type`, and those that it takes. See below.
#' @param by A vector, or a data frame of vectors: each group gets its own results.
#' @return A data frame of class `calibration_curve`, with a [plot()][plot.calibration_curve]
#'   method. Its columns are `forecast` (for a list), those of `by`, `predicted`, `observed`, and
#'   the band's `lower` and `upper`.
#' @references Austin, P. C. and Steyerberg, E. W. (2014). Graphical assessment of internal and
#'   external calibration of logistic regression models by using loess smoothers. *Statistics in
#'   Medicine*, 33, 517-535.
#'
#'   Dimitriadis, T., Gneiting, T. and Jordan, A. I. (2021). Stable reliability diagrams for
#'   probabilistic classifiers. *Proceedings of the National Academy of Sciences*, 118, e2016191118.
#' @examples
#' set.seed(1)
#' y <- rnorm(300, sd = 1.5)
#' forecasts <- predictive("norm", mean = 0, sd = rep(1, 300))
#' curve <- calibration_curve(forecasts, y)
#' head(curve)
#' plot(curve)
#' plot(calibration_curve(forecasts, y, type = "coverage"))
#'
#' risk <- plogis(rnorm(1000, -2))
#' plot(calibration_curve(risk, runif(1000) < risk / 2, type = "smooth"))
#' @export
calibration_curve <- function(x, y, ..., data = NULL, by = NULL, weights = NULL, na.rm = FALSE,
                              event = NULL, input = NULL, weight_type = NULL, cluster = NULL,
                              issued = NULL, known = NULL, horizon = NULL, resolution = NULL,
                              censored = NULL, censoring = NULL, imputation = NULL) {
  given <- read_call(environment(), parent.frame())
  options <- list(...)
  type <- if (is.character(options[["type"]])) as.vector(options[["type"]])
  diagnose_call(given, na.rm, pool_curves, function(sets) {
    subject <- diagnosis_subject(sets, given$labels$y)
    if (identical(type, "time")) {
      return(structure(time_curve(sets, options, given$about[["issued"]]), subject = subject))
    }
    class <- c(if (identical(type, "decision")) "decision_curve", "calibration_curve")
    # The curve remembers a type that is drawn in a way of its own.
    styled <- names(kind_traits(sets[[1L]])$curve_style[["types"]])
    structure(
      stack_diagnoses(diagnose(sets, "curve", options), sets, class),
      type = if (isTRUE(type %in% styled)) type, subject = subject
    )
  })
}
