# The diagnostics of risks at a horizon: a classifier's, on the known outcomes with their weights.

#' @export
kind_report.horizon <- function(data, bins = 10L, norm = "absolute", threshold = NULL, ...) {
  # The classifier's report then keeps the rows' order, on which `expand` relies.
  sorted <- order(data$x, method = "radix")
  data <- take_rows(data, sorted)
  short <- why_unfollowed(data)
  judge <- if (is.null(short)) censored_report else empty_report
  report <- judge(data, bins, norm, threshold = threshold)
  report$losses <- lapply(report$losses, function(loss) replace(loss, sorted, loss))
  counts <- row_counts(data)
  at_risk <- sum(counts[data$time >= data$spec$horizon])
  if (!is.null(short) || (at_risk < min_followed && any(is_lost(data)) && !all_ended(data))) {
    report$row[c("p_value", "fault")] <- list(NA_real_, "not tested")
    report$untested <- "too few rows are followed to the horizon; try an earlier one"
  }
  report$row[c("n", "events", "expected", "at_risk")] <- list(
    row_count(data), sum(counts[data$y == 1L]),
    row_count(data) * weighted_mean(as_probabilities(data)$x, data$weights), at_risk
  )
  report$labels <- c(report$labels[names(report$labels) != "events"], horizon_labels)
  report$methods <- describe_horizon(data$spec)
  report$notes <- c(report$notes, describe_levels(data$spec))
  report
}

horizon_labels <- c(
  events = "Events", observed = "Events, weighted", at_risk = "At risk at the horizon",
  cox_slope = "Slope in a Cox model"
)

censored_report <- function(data, ...) {
  censoring <- horizon_weights(data)
  report <- kind_report.binary(known_outcomes(data, censoring), ...)
  observed <- censoring$pseudo_values(data$y)
  if (any(censoring$weights == 0)) {
    # Every row's risk is known, so the expected events need no weights.
    ratio <- ratio_interval(observed, as_probabilities(data)$x, data)
    report$intervals$oe_ratio <- ratio
    report$row$oe_ratio <- ratio$estimate
    report$findings[[1L]] <- finding("events", ratio, 1)
    losses <- list(log_score = binary_log_loss(data), brier = binary_brier_loss(data))
    report$losses <- lapply(losses, report_losses, censoring)
  }
  report$intervals$cox_slope <- cox_slope_interval(data)
  report$row$observed <- row_count(data) * weighted_mean(censoring$weights * data$y, data$weights)
  report$row$cox_slope <- report$intervals$cox_slope$estimate
  if (report$row$fault == "runs the wrong way") {
    report$notes <- c(report$notes, "If `x` holds chances of survival, give `1 - x`.")
  }
  report
}

# The same columns with nothing in them, for a group that is not followed to the horizon.
empty_report <- function(data, ...) {
  data$ended[] <- TRUE
  report <- censored_report(data, ...)
  numbers <- vapply(report$row, is.numeric, NA)
  report$row[numbers] <- NA_real_
  list(
    row = report$row, losses = lapply(report$losses, `*`, NA), norm = report$norm,
    labels = report$labels,
    intervals = lapply(report$intervals, function(x) interval(NA, no_error))
  )
}

describe_horizon <- function(spec) {
  paste0(
    "Censoring was allowed for by inverse probability weights, from ",
    if (isTRUE(spec$marginal)) "one Kaplan-Meier curve" else "a Cox model in strata of the risk",
    if (isTRUE(spec$adjusted)) ", with further variables", "."
  )
}

#' @export
kind_paired.horizon <- function(data, threshold = NULL, ...) {
  censoring <- horizon_weights(data)
  values <- c(
    list(auc = auc_values(data, row_weights(data) * censoring$weights)),
    if (!is.null(threshold)) list(net_benefit = benefits(as_probabilities(data), threshold))
  )
  lapply(values, if (is.null(why_unfollowed(data))) censoring$pseudo_values else function(x) NA * x)
}

#' @export
kind_level.horizon <- function(data) {
  level <- kind_level.binary(data)
  replace(level, "residuals", list(horizon_weights(data)$pseudo_values(level$residuals)))
}

# The slope of McLernon et al. (2023): a Cox model on log(-log(1 - risk)), up to the horizon. Its
# standard error is Cox's own where his likelihood holds, as papers report it.
cox_slope_interval <- function(data) {
  none <- interval(NA, no_error)
  if (!is.null(data$spec$competing %||% data[["entry"]]) || !any(data$y == 1L)) return(none)
  logits <- link_logits(fit_link(data, TRUE), data$x)
  x <- log(-stats::plogis(clamp(-logits, -700, 700), log.p = TRUE))
  sets <- risk_sets(data, data$time, data$y == 1L)
  fitted <- fit_hazards(cbind(x), sets, start = 1)
  information <- drop(fitted$information)
  # Where the risks tie, or put the events in perfect order, the information vanishes.
  if (!isTRUE(information > 1e-2)) return(none)
  if (!is_sampled(data) && !length(independent_units(data)) && can_test(data)) {
    return(interval(fitted$beta, list(se = information^-0.5, df = Inf)))
  }
  influence <- replace(x, sets$order, fitted$scores) * total_weight(data) / information
  interval(fitted$beta, mean_error(influence, data))
}

#' @export
kind_error.horizon <- function(data, ...) {
  if (is.null(why_unfollowed(data))) kind_error.binary(known_outcomes(data), ...) else NA_real_
}

#' @export
kind_curve.horizon <- function(data, ...) {
  if (is.null(why_unfollowed(data))) return(kind_curve.binary(known_outcomes(data), ...))
  data$ended[] <- TRUE
  curve <- kind_curve.binary(known_outcomes(data), ...)
  unknown <- setdiff(names(curve), c("predicted", "threshold", "n"))
  replace(curve, unknown, lapply(curve[unknown], `*`, NA))
}

#' @export
kind_rules.horizon <- function(kind) {
  lapply(list(log = binary_log_loss, brier = binary_brier_loss), function(rule) {
    function(data) weigh_losses(rule(data), horizon_weights(data))
  })
}
