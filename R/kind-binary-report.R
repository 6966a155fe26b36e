# The rows of calibration_report() for classifiers.

#' @export
kind_report.binary <- function(data, bins = 10L, norm = "absolute", classwise = FALSE,
                               threshold = NULL, ...) {
  if (check_flag(classwise, "classwise")) {
    return(kind_report.multiclass(as_two_classes(data), bins, norm, TRUE, threshold = threshold))
  }
  losses <- list(log_score = binary_log_loss(data), brier = binary_brier_loss(data))
  # Several measures sort the rows, which costs little once they are in order.
  sorted <- take_rows(data, order(data$x, method = "radix"))
  stated <- as_probabilities(sorted)
  test <- test_calibration(stated, bins, norm)
  risk <- risk_measures(sorted, threshold)
  fault <- name_fault(test, c("biased up", "biased down"), c("overconfident", "underconfident"))
  if (isTRUE(test$p_value < 0.05) && runs_backwards(risk$row, data)) fault <- "runs the wrong way"
  classifier_report(data, c(test, fault = fault, norm = norm), losses, brier_parts(stated), risk)
}

# Is the AUC below a half by twice the standard error of Mann and Whitney's statistic?
runs_backwards <- function(row, data) {
  isTRUE(row$auc < 0.5 - 2 * sqrt(sum(1 / tally_classes(data)$weight) / 12))
}

#' @export
kind_report.multiclass <- function(data, bins = 10L, norm = "absolute", classwise = FALSE,
                                   cumulative = FALSE, threshold = NULL, ...) {
  stated <- as_probabilities(data)
  events <- class_events(stated, classwise, cumulative)
  if (!is.null(events)) {
    return(list(classes = lapply(events, function(event) {
      judged <- event()
      c(kind_report.binary(judged, bins, norm, threshold = threshold), list(judged = judged))
    })))
  }
  if (!is.null(threshold)) abort("`threshold` is for one event, so give `classwise = TRUE` too.")
  classes <- seq_len(ncol(data$x))
  losses <- list(log_score = multiclass_log_loss(data), brier = multiclass_brier_loss(stated))
  if (!is.null(data$spec[["order"]])) losses$rps <- ranked_probability_loss(stated)
  parts <- vapply(
    classes, function(class) brier_parts(one_against_rest(stated, class)), numeric(3L)
  )
  top <- top_label(stated)
  test <- c(test_classes(stated, test_calibration(top, bins, norm)), norm = norm)
  confidence <- weighted_mean(top$x, top$weights)
  accuracy <- share_interval(top$y, top)
  measures <- list(
    row = list(confidence = confidence, accuracy = accuracy$estimate),
    intervals = list(accuracy = accuracy),
    findings = c(
      list(finding("top_label", accuracy, confidence), class_finding(stated)),
      if (test$bent) list(finding("top_bins", interval(kind_error(top), no_error), 0))
    ),
    advice = if (isTRUE(test$p_value < 0.05)) "`classwise = TRUE` shows which classes are off."
  )
  classifier_report(data, test, losses, rowSums(parts), measures)
}

# The `test` of the top label, joined to that of the classes' shares: its `fault`. Extreme
# logits inflate the second component, so a clear first one decides.
test_classes <- function(stated, test) {
  fault <- name_fault(test, c("overconfident", "underconfident"), c("wrong shape", "wrong shape"))
  if (fault == "wrong shape" && abs(test$components[[1L]]) > 3) {
    fault <- if (test$components[[1L]] < 0) "overconfident" else "underconfident"
  }
  test$bent <- fault == "wrong shape"
  if (!is.na(test$p_value)) {
    shares <- test_class_shares(stated)
    chances <- c(test$p_value, shares$p_value)
    test$p_value <- -expm1(length(chances) * log1p(-min(chances)))
    biased <- which.min(chances) == 2L && test$p_value < 0.05
    if (biased) fault <- paste(c(if (chances[[1L]] < 0.025) fault, shares$fault), collapse = "; ")
    if (test$p_value >= 0.05) fault <- no_fault
  }
  c(test, list(fault = fault))
}

# About the class whose count is furthest from what was expected.
class_finding <- function(stated) {
  weights <- row_weights(stated)
  gaps <- crossprod(weights, class_residuals(stated$x, stated$y))
  class <- which.max(gaps^2 / pmax(crossprod(weights, stated$x * (1 - stated$x)), 4))
  ratio <- ratio_interval(stated$y == class, stated$x[, class], stated)
  finding("events", ratio, 1, show_values(stated$spec$classes[[class]]))
}

classifier_report <- function(data, test, losses, parts, measures) {
  mean_loss <- function(loss) if (max(loss) == Inf) Inf else weighted_mean(loss, data$weights)
  scores <- lapply(losses, mean_loss)
  row <- c(
    list(n = row_count(data)), test[c("error", "error_floor", "p_value")],
    scores[c("log_score", "brier")], as.list(parts),
    measures$row[intersect(c("auc", "intercept", "slope"), names(measures$row))],
    test["fault"]
  )
  row <- c(row, setdiff_named(c(measures$row, scores), row))
  c(list(row = row, losses = losses, norm = test$norm), measures[names(measures) != "row"])
}

# Dimitriadis, Gneiting and Jordan (2021): the Brier score against that of its isotonic fit.
brier_parts <- function(data) {
  blocks <- isotonic_blocks(data)
  rates <- blocks$events / blocks$n
  base <- sum(blocks$events) / sum(blocks$n)
  calibrated <- weighted_mean(rates * (1 - rates), blocks$n)
  c(
    miscalibration = max(weighted_mean((data$x - data$y)^2, data$weights) - calibrated, 0),
    discrimination = weighted_mean((rates - base)^2, blocks$n), uncertainty = base * (1 - base)
  )
}

# `level` and `spread` each name a fault for too few outcomes where its feature is high, then for
# too many.
name_fault <- function(test, level, spread) {
  if (is.na(test$p_value)) return("not tested")
  if (test$p_value >= 0.05) return(no_fault)
  size <- abs(test$components)
  clear <- size >= max(min(2, max(size)), max(size) / 3)
  words <- c(level[[1L + (test$components[[1L]] > 0)]], spread[[1L + (test$components[[2L]] > 0)]])
  words <- setdiff(words[clear], "wrong shape")
  if (length(words) && max(size) > 1.5) paste(words, collapse = " and ") else "wrong shape"
}
