# Predictions that differ only by rounding, as 0.7 + 0.1 and 0.8 do, are one prediction.

# Near ties that a sample of this size does not show hold too few rows to matter.
tie_sample <- 5000L

merge_tied_rows <- function(data) {
  size <- max(tie_sample %/% NCOL(data$x), 100L)
  sample <- thin_rows(data[names(data) %in% c("x", "weights")], size)
  if (any(is_tied_to_previous(sorted_values(sample$x)))) data$x <- merge_near_ties(data$x)
  data
}

# `x`, with each run of nearly equal values replaced by the roundest of them.
merge_near_ties <- function(x) {
  values <- sorted_values(x)
  run <- cumsum(!is_tied_to_previous(values))
  ranked <- order(run, abs(values - signif(values, 10L)))
  x[] <- values[ranked[!duplicated(run[ranked])]][run][match(x, values)]
  x
}

sorted_values <- function(x) {
  sort.int(unique.default(x), method = "quick")
}

# What rounding may do to `x`: 15 digits in a text file, or the last digit of 1 as in 1 - 0.9999.
rounding_error <- function(x) {
  pmax.int(2^-46 * abs(x), pmin.int(2^-52, 1e-9 * abs(x)))
}

# Values tie if they are within rounding of each other, and a hundred times as far from all others.
# So scores that are all huge and close together keep their differences.
is_tied_to_previous <- function(values) {
  error <- rounding_error(values)
  near <- c(FALSE, diff(values) <= 100 * error[-1L])
  if (!any(near)) return(near)
  first <- which(!near)
  last <- c(first[-1L] - 1L, length(values))
  narrow <- values[last] - values[first] <= error[last]
  # A model that saturates tells its rows apart by the last digits below 1, as it does near 0.
  saturated <- values > 1 - 1e-9 & values <= 1
  near & narrow[cumsum(!near)] & !(saturated & any(values[saturated] < 1 - 1e-15))
}
