# The size and the time of "auto" by 10,000 groups of 20 rows, beside an earlier version.
# Usage: Rscript bench/speed-groups.R LIBRARY   (a library that holds that version)

source("bench/targets.R")

measure <- function(library) {
  recalibrate <- getExportedValue(loadNamespace("recalibrate", library), "recalibrate")
  set.seed(1)
  groups <- 10000L
  n <- 20L * groups
  by <- rep_len(seq_len(groups), n)
  shift <- rnorm(groups, sd = 0.3)[by]
  logits <- matrix(rnorm(3L * n), n, dimnames = list(NULL, c("a", "b", "c")))
  cases <- list(
    distribution = list(recalibrate::predictive("norm", mean = numeric(n)), rnorm(n, shift, 1.3)),
    binary = list(plogis(logits[, 1L]), runif(n) < plogis(logits[, 1L] / 2 + shift)),
    multiclass = list(
      proportions(exp(logits), 1L),
      colnames(logits)[max.col(logits / 2 + cbind(shift, 0, 0) - log(rexp(3L * n)))]
    )
  )
  vapply(cases, function(case) {
    seconds <- system.time(fit <- recalibrate(case[[1L]], case[[2L]], by = by))[["user.self"]]
    c(seconds = seconds, bytes = as.double(object.size(fit)) / groups)
  }, numeric(2L))
}

# One session can load only one version.
in_child <- function(library) parallel::mccollect(parallel::mcparallel(measure(library)))[[1L]]
now <- in_child(NULL)
before <- in_child(commandArgs(trailingOnly = TRUE)[[1L]])
for (case in colnames(now)) {
  target(
    paste(case, "bytes a group"), now["bytes", case], 1000,
    note = sprintf("before, %.0f", before["bytes", case])
  )
  target(
    paste(case, "times as fast"), before["seconds", case] / now["seconds", case], least = 3,
    note = sprintf("%.1f s, %.1f s", now["seconds", case], before["seconds", case])
  )
}
