# The scoring rules for classifiers.

#' @export
kind_rules.binary <- function(kind) {
  list(log = binary_log_loss, brier = binary_brier_loss, rps = binary_brier_loss)
}

#' @export
kind_rules.multiclass <- function(kind) {
  list(log = multiclass_log_loss, brier = multiclass_brier_loss, rps = ranked_probability_loss)
}

binary_log_loss <- function(data) {
  if (data$spec$input == "score") return(-stats::plogis((2 * data$y - 1) * data$x, log.p = TRUE))
  -log(abs(1 - data$y - data$x))
}

binary_brier_loss <- function(data) {
  (as_probabilities(data)$x - data$y)^2
}

multiclass_log_loss <- function(data) {
  if (data$spec$input == "prob") return(-log(true_class(data$x, data$y)))
  -true_class(softmax(relative_logits(NULL, data$x), log = TRUE), data$y)
}

multiclass_brier_loss <- function(data) {
  p <- as_probabilities(data)$x
  truth <- true_class(p, data$y)
  rowSums(p^2) - truth^2 + (1 - truth)^2
}

ranked_probability_loss <- function(data) {
  p <- as_probabilities(data)$x
  loss <- gap <- 0
  for (class in utils::head(data$spec[["order"]] %||% seq_len(ncol(p)), -1L)) {
    gap <- gap + p[, class] - (data$y == class)
    loss <- loss + gap^2
  }
  loss
}
