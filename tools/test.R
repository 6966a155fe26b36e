# Runs the checkout's tests against the installed package, and ends with their counts.
# Usage: Rscript tools/test.R [FILTER]

filter <- commandArgs(trailingOnly = TRUE)
Sys.setenv(NOT_CRAN = Sys.getenv("NOT_CRAN", "true"))
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter)) filter[[1L]], reporter = "check",
  package = "recalibrate", load_package = "installed", stop_on_failure = FALSE
))

failed <- results$failed > 0L | results$error | results$warning > 0L
skipped <- results$skipped & !failed
writeLines(sprintf("Failed or warned: %s: %s", results$file[failed], results$test[failed]))
writeLines(sprintf(
  "Tests: %d passed, %d failed, %d skipped", sum(!failed & !skipped), sum(failed), sum(skipped)
))
quit(status = as.integer(any(failed)))
