#' How much does calibration differ between centres?
#'
#' A model can be right on average and wrong in most hospitals. This sums up a report that was made
#' `by` centre, study or region, in a random-effects meta-analysis of each measure.
#'
#' Read `new_lower` and `new_upper` first: they say what to expect in a centre that was not
#' studied. [plot()][plot.calibration_report] of the report shows each centre.
#'
#' `tau` is estimated by restricted maximum likelihood, and the mean has Hartung and Knapp's
#' interval. The interval for a new centre uses Student's t with two degrees of freedom fewer than
#' there are centres. `oe_ratio` is analysed on the log scale, and `auc`, `concordance` and coverage
#' on the logit scale (Snell et al. 2018); `tau` stays on that scale. `ici`, `e50` and `e90` are
#' left out, since noise inflates them most in the smallest centres. A centre in which a measure has
#' no standard error is left out of that measure, with a warning.
#'
#' @param report A [calibration_report()] with at least three groups of `by`.
#' @param level A number between 0 and 1: the level of both intervals.
#' @return A data frame with a row for each measure, and for each forecast, horizon and class where
#'   the report has them:
#'   * `measure`: the name of its column in the report;
#'   * `estimate`, `lower` and `upper`: its mean over centres, with a confidence interval;
#'   * `tau`: the standard deviation of its true value between centres;
#'   * `new_lower` and `new_upper`: a prediction interval for its true value in a new centre.
#' @references Snell, K. I. E., Ensor, J., Debray, T. P. A., Moons, K. G. M. and Riley, R. D.
#'   (2018). Meta-analysis of prediction model performance across multiple studies. *Statistical
#'   Methods in Medical Research*, 27, 3505-3522.
#' @examples
#' set.seed(1)
#' centre <- rep(1:12, each = 200)
#' logit <- rnorm(2400, -1)
#' y <- runif(2400) < plogis(logit + rnorm(12, sd = 0.4)[centre])
#' calibration_heterogeneity(calibration_report(plogis(logit), y, by = centre))
#' @export
calibration_heterogeneity <- function(report, level = 0.95) {
  level <- check_confidence(level)
  intervals <- check_report(if (!missing(report)) report, "report")$intervals
  keys <- report_keys(report)
  kept <- keys[setdiff(names(keys), attr(report, "details")$centres)]
  intervals <- intervals[!intervals$measure %in% c("ici", "e50", "e90"), ]
  labels <- c(lapply(kept, slice, intervals$row), list(measure = intervals$measure))
  rows <- split(seq_len(nrow(intervals)), in_order(group_names(labels)))
  if (length(kept) == length(keys) || max(lengths(rows), 0L) < 3L) {
    abort("`report` needs at least 3 groups. Make it with the centres as `by`.")
  }
  each <- lapply(rows, function(at) on_analysis_scale(intervals[at, ]))
  known <- vapply(rows, function(at) any(!is.na(intervals$estimate[at])), NA)
  short <- known & vapply(each, function(x) length(x$estimates), 1L) < lengths(rows)
  first <- take_groups(labels, vapply(rows[known], min, 1L))
  if (any(short)) {
    warn(
      "Some groups have no standard error for ", show_names(unique(first$measure[short[known]])),
      ", as when they have no events, and are left out of those."
    )
  }
  list2DF(c(first, stack_tables(lapply(each[known], summarise_groups, level))))
}

# The `estimates` and `variances` of the groups that have them, and the way back `from` their scale.
on_analysis_scale <- function(intervals) {
  scale <- c(intersect(c("log", "logit", "share"), intervals$scale), "plain")[[1L]]
  scale <- averaging_scale(if (scale == "share") "logit" else scale)
  estimates <- scale$to(intervals$estimate)
  variances <- (intervals$se * scale$slope(intervals$estimate))^2
  usable <- is.finite(estimates + variances) & variances > 0
  list(estimates = estimates[usable], variances = variances[usable], from = scale$from)
}

summarise_groups <- function(groups, level) {
  count <- length(groups$estimates)
  columns <- c("estimate", "lower", "upper", "tau", "new_lower", "new_upper")
  if (count < 3L) return(stats::setNames(as.list(rep(NA_real_, 6L)), columns))
  fit <- random_effects(groups$estimates, groups$variances)
  mean <- groups$from(fit$mean + c(0, -1, 1) * t_multiple(count - 1, level) * fit$se)
  new <- groups$from(new_group_limits(fit, count, level))
  stats::setNames(as.list(c(mean, fit$tau, new)), columns)
}
