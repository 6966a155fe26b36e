# The option `prevalence`: rows reweighted to the event rate of the population.

# Frequencies become at most about this many rows.
max_expanded_rows <- 1e6

# `data` as a sample from a population with this event rate, and otherwise like its own rows.
#' @export
kind_at_prevalence.binary <- function(data, prevalence) {
  check_weight_type(data)
  if (!is_number(prevalence) || prevalence < 1e-12 || prevalence > 1 - 1e-12) {
    abort(
      "`prevalence` must be one number strictly between 0 and 1: the event's rate in the ",
      "population where the predictions will be used."
    )
  }
  data <- expand_counts(data)
  totals <- tally_classes(data)$weight
  data$weights <- row_weights(data) * (c(1 - prevalence, prevalence) / totals)[data$y + 1L]
  data$weighting <- "sampling"
  data$spec$prevalence <- prevalence[[1L]]
  settle_weights(data)
}

# A row with a sampling weight is one observation, so a count must first become its rows.
expand_counts <- function(data) {
  if (is.null(data$weights) || is_sampled(data)) return(data)
  copies <- ceiling(round(data$weights) * min(1, max_expanded_rows / total_weight(data)))
  data$weights <- data$weights / copies
  take_rows(data, rep(seq_along(copies), copies))
}

# A given event rate has no error, so only the variation within each class counts in an estimate's
# `influence`. One group's share of the events is not given.
given_prevalence <- function(influence, data) {
  rate <- data$spec$prevalence
  if (is.null(rate) || abs(weighted_mean(data$y, data$weights) / rate - 1) > 1e-9) return(influence)
  class <- data$y + 1L
  means <- rowsum(data$weights * influence, class) / drop(rowsum(data$weights, class))
  influence - means[class, , drop = FALSE]
}
