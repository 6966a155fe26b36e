# Predictions that differ only by rounding, as 0.7 + 0.1 and 0.8 do, are one prediction.

# About 1,000 units in the last place: enough for 1 - 0.9999, or for 15 digits in a text file.
tie_tolerance <- 2^-42

# Near ties that a sample of this size does not show hold too few rows to matter.
tie_sample <- 5000L

merge_tied_rows <- function(data) {
  sample <- thin_rows(data[names(data) %in% c("x", "weights")], max(tie_sample %/% NCOL(data$x), 100L))
  if (any(is_near_previous(sorted_values(sample$x)))) data$x <- merge_near_ties(data$x)
  data
}

# `x`, with each run of nearly equal values replaced by the roundest of them.
merge_near_ties <- function(x) {
  values <- sorted_values(x)
  run <- cumsum(!is_near_previous(values))
  ranked <- order(run, abs(values - signif(values, 10L)))
  x[] <- values[ranked[!duplicated(run[ranked])]][run][match(x, values)]
  x
}

sorted_values <- function(x) {
  sort.int(unique.default(x), method = "quick")
}

is_near_previous <- function(values) {
  near <- c(FALSE, diff(values) <= tie_tolerance * abs(values[-1L]))
  # A model that saturates tells its rows apart by the last digits below 1, as it does near 0.
  saturated <- values > 1 - 1e-9 & values <= 1
  near & !(saturated & any(values[saturated] < 1 - 1e-15))
}
