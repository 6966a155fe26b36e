# The intervals of a report.

#' Confidence intervals for a report's measures
#'
#' The intervals honour the `weights`, `cluster` and dates that the report was made with. They treat
#' the rows as a sample from a population, and the predictions as fixed.
#'
#' @section How they are computed:
#' Most are the estimate plus or minus a multiple of its robust (sandwich) standard error, from
#' Student's t with one degree of freedom fewer than there are independent rows, clusters or blocks
#' of dates. That is done on the log scale for `oe_ratio` and on the logit scale for `auc`, whose
#' standard error is DeLong's. Coverage has Wilson's interval. Differences in score are paired.
#' Without sampling weights, a risk model's `slope` and `intercept` never have a smaller standard
#' error than [glm()] gives them, since the robust one is too small where events are few.
#'
#' `ici`, `e50` and `e90` are distances, so noise makes them too large and never 0. Their intervals
#' come from test inversion, by simulation, and start at 0 if the rows do not rule out a perfect
#' curve. They are approximate.
#'
#' Imputed data sets are pooled by Rubin's rules, on the same scales, with Barnard and Rubin's
#' degrees of freedom.
#'
#' @param object A [calibration_report()], some of its rows, or several joined by `rbind()`.
#' @param parm A character vector: the measures, by their columns' names. By default all that have
#'   an interval.
#' @param level A number between 0 and 1: the confidence level.
#' @param ... Must be empty.
#' @return A data frame with a row for each forecast, group and measure: `forecast` (for a list),
#'   the columns of `by`, `measure`, `estimate`, `lower`, `upper`, and the estimate's standard
#'   error `se`. The limits are `NA` where the estimate is not finite or the rows are too few.
#' @seealso [glossary] for how to read each measure.
#' @examples
#' set.seed(1)
#' p <- runif(500)
#' report <- calibration_report(p, runif(500) < p^1.3)
#' confint(report)
#' confint(report, c("oe_ratio", "slope"), level = 0.9)
#' @importFrom stats confint
#' @export
confint.calibration_report <- function(object, parm, level = 0.95, ...) {
  check_no_dots(...)
  level <- check_confidence(level)
  intervals <- check_report(object)$intervals
  if (!missing(parm)) {
    parm <- check_choices(parm, unique(attr(object, "details")$intervals$measure), "parm")
    intervals <- intervals[intervals$measure %in% parm, ]
    intervals <- intervals[order(intervals$row, match(intervals$measure, parm)), ]
  }
  columns <- as.list(
    with_limits(intervals, level)[c("measure", "estimate", "lower", "upper", "se")]
  )
  keys <- report_keys(object)
  clash <- intersect(names(keys), names(columns))
  if (length(clash)) {
    abort("`by` had a column ", show_names(clash), ", a name that the result needs. Rename it.")
  }
  list2DF(c(lapply(keys, slice, intervals$row), columns))
}
