# The rows of calibration_report() for classifiers.

report_binary <- function(data, bins = 10L, norm = "absolute") {
  stated <- as_probabilities(data)
  losses <- list(log_score = binary_log_loss(data), brier = (stated$x - data$y)^2)
  test <- test_calibration(stated, bins, norm)
  ranking <- ranking_measures(data)
  fault <- name_fault(test, c("biased up", "biased down"), c("overconfident", "underconfident"))
  if (isTRUE(test$p_value < 0.05 && ranking$backwards)) fault <- "runs the wrong way"
  classifier_report(data, test, losses, brier_parts(stated), ranking$row, fault, norm)
}

report_multiclass <- function(data, bins = 10L, norm = "absolute") {
  stated <- as_probabilities(data)
  truth <- true_class(stated$x, data$y)
  log_score <- if (data$spec$input == "prob") {
    -log(truth)
  } else {
    -true_class(softmax(relative_logits(NULL, data$x), log = TRUE), data$y)
  }
  losses <- list(log_score = log_score, brier = rowSums(stated$x^2) - truth^2 + (1 - truth)^2)
  parts <- vapply(seq_len(ncol(data$x)), function(class) {
    brier_parts(one_against_rest(stated, class))
  }, numeric(3L))
  test <- test_calibration(top_label(stated), bins, norm)
  fault <- name_fault(test, c("overconfident", "underconfident"), c("wrong shape", "wrong shape"))
  if (!is.na(test$p_value)) {
    shares <- test_class_shares(stated)
    chances <- c(test$p_value, shares$p_value)
    test$p_value <- -expm1(length(chances) * log1p(-min(chances)))
    if (which.min(chances) == 2L && test$p_value < 0.05) {
      fault <- paste(c(if (chances[[1L]] < 0.025) fault, shares$fault), collapse = "; ")
    }
    if (test$p_value >= 0.05) fault <- "nothing detectable"
  }
  classifier_report(data, test, losses, rowSums(parts), two_column_ranking(data), fault, norm)
}

classifier_report <- function(data, test, losses, parts, ranking, fault, norm) {
  mean_loss <- function(loss) if (max(loss) == Inf) Inf else weighted_mean(loss, data$weights)
  row <- c(
    list(n = row_count(data)), test[c("error", "error_floor", "p_value")],
    lapply(losses, mean_loss), as.list(parts), ranking, list(fault = fault)
  )
  list(row = row, losses = losses, norm = norm)
}

binary_log_loss <- function(data) {
  if (data$spec$input == "score") return(-stats::plogis((2 * data$y - 1) * data$x, log.p = TRUE))
  -log(abs(1 - data$y - data$x))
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

# AUC, and the logistic regression of the outcome on the logit, where they exist.
ranking_measures <- function(data) {
  classes <- tally_classes(data)
  row <- list(auc = NA_real_, intercept = NA_real_, slope = NA_real_)
  if (any(classes$weight == 0)) return(list(row = row, backwards = FALSE))
  row$auc <- area_under_roc(data)
  if (min(classes$low) < max(classes$high) && !is_separable(classes, "platt", data$spec$input)) {
    row[c("intercept", "slope")] <- logistic_coefficients(fit_platt(data, FALSE, classes))
  }
  # Twice the standard error of Mann and Whitney's statistic.
  list(row = row, backwards = row$auc < 0.5 - 2 * sqrt(sum(1 / classes$weight) / 12))
}

two_column_ranking <- function(data) {
  if (ncol(data$x) > 2L) return(NULL)
  event <- if (is.null(data$spec$event)) 2L else match(data$spec$event, data$spec$classes)
  x <- data$x[, event]
  if (data$spec$input == "score") x <- clamp(x - data$x[, 3L - event], -1e308, 1e308)
  ranking_measures(as_binary(data, x, data$y == event))$row
}

# `level` and `spread` each name a fault for too few outcomes where its feature is high, then for
# too many.
name_fault <- function(test, level, spread) {
  if (is.na(test$p_value)) return("not tested")
  if (test$p_value >= 0.05) return("nothing detectable")
  size <- abs(test$components)
  clear <- size >= max(min(2, max(size)), max(size) / 3)
  words <- c(level[[1L + (test$components[[1L]] > 0)]], spread[[1L + (test$components[[2L]] > 0)]])
  words <- setdiff(words[clear], "wrong shape")
  if (length(words) && max(size) > 1.5) paste(words, collapse = " and ") else "wrong shape"
}
