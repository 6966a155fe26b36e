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
  path <- testthat::test_path("..", "..", "..", "shared", "data", "forecasts", paste0(name, ".csv"))
  testthat::skip_if_not(file.exists(path), "the shared data are not here")
  table <- utils::read.csv(path, check.names = FALSE)
  split(table, table$role)
}
