# One measurement for scaling.R, in a process of its own, so that its peak memory is the fit's.
# Usage: Rscript bench/scaling-job.R INPUT.rds METHOD
library(recalibrate)
source("bench/measure.R")

arguments <- commandArgs(trailingOnly = TRUE)
input <- readRDS(arguments[[1L]])
fit <- NULL
fit_input <- function() {
  fit <<- suppressWarnings(recalibrate(input$x, input$y, arguments[[2L]], by = input$by))
}
predict_input <- function() predict(fit, input$x, by = input$by)

# Short jobs, which noise disturbs most, get more runs.
at_best <- function(job, first = cpu_seconds(job)) {
  runs <- min(floor(0.6 / max(first, 1e-3)), 3)
  max(min(first, vapply(seq_len(runs), function(run) cpu_seconds(job), 1)), 1e-3)
}

# How far `job()` raises the process's resident memory at its peak, in bytes. Linux only.
peak_bytes <- function(job) {
  status <- function(field) {
    1024 * as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
  }
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- status("^VmRSS")
  job()
  status("^VmHWM") - before
}

first <- NULL
peak <- peak_bytes(function() first <<- cpu_seconds(fit_input))
cat(at_best(fit_input, first), at_best(predict_input), peak, utils::object.size(input), "\n")
