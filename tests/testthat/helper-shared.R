expect_refusal <- function(object, regexp = NULL, ...) {
  testthat::expect_error({{ object }}, regexp, class = "recalibrate_error", ...)
}

expect_caution <- function(object, regexp = NULL, ...) {
  testthat::expect_warning({{ object }}, regexp, class = "recalibrate_warning", ...)
}

# Tiny cases draw warnings about their size, which other tests check.
quietly <- function(code) {
  suppressWarnings(code, classes = "recalibrate_warning")
}

# A table of real forecasts from beside the checkout, split by its column `role`.
shared_forecasts <- function(name) {
  table <- shared_table("forecasts", name)
  split(table, table$role)
}

shared_table <- function(folder, name) {
  path <- testthat::test_path("..", "..", "..", "shared", "data", folder, paste0(name, ".csv"))
  testthat::skip_if_not(file.exists(path), "the shared data are not here")
  utils::read.csv(path, check.names = FALSE)
}

hub_levels <- c(0.01, 0.025, 1:19 / 20, 0.975, 0.99)

# A hub's table, with its forecasts as `x`.
shared_hub <- function(name) {
  rows <- shared_table("hubs", name)
  rows$x <- predictive_quantiles(rows[paste0("q", hub_levels)], hub_levels, lower = 0)
  rows[!startsWith(names(rows), "q0")]
}

points_at <- function(location) predictive("point", location = location)

# How often the reports that `draw()` makes find a fault.
alarm_rate <- function(times, draw) mean(replicate(times, isTRUE(quietly(draw())$p_value < 0.05)))

# The share of a true distribution, `cdf`, that the central 90% intervals of `x` hold.
true_coverage <- function(x, cdf) {
  ends <- quantile(x, c(0.05, 0.95))
  mean(cdf(ends[, 2L]) - cdf(ends[, 1L]))
}
