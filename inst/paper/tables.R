# Turns the jobs' scores into the small tables that the vignette reads.

# `parts` has a data frame for each job; each gains that job's `labels`.
bind_jobs <- function(jobs, parts, labels) {
  job <- rep(seq_len(nrow(jobs)), vapply(parts, nrow, 0L))
  data.frame(jobs[job, labels], do.call(rbind, parts), row.names = NULL)
}

# Unlike the formula method, this keeps a score that is NaN.
summarise_by <- function(scores, keys, statistic) {
  stats::aggregate(scores["value"], scores[rev(keys)], statistic)[c(keys, "value")]
}

# The mean over folds, then the mean and sd over repeats.
summarise_scores <- function(scores) {
  keys <- c("protocol", "data", "model", "measure", "method")
  runs <- summarise_by(scores, c(keys, "run"), mean)
  cbind(
    summarise_by(runs, keys, mean),
    sd = summarise_by(runs, keys, stats::sd)$value,
    repeats = summarise_by(runs, keys, length)$value
  )
}

# A row for each fold's calibration curve, averaged over repeats, and a column for each level.
summarise_curves <- function(scores) {
  keys <- c("data", "model", "method", "fold")
  curves <- summarise_by(scores, c(keys, "measure"), function(share) round(mean(share), 3))
  wide <- stats::reshape(curves, direction = "wide", idvar = keys, timevar = "measure")
  stats::setNames(wide, sub("^value[.]", "", names(wide)))
}

write_table <- function(table, folder, name) {
  numbers <- vapply(table, is.double, NA)
  table[numbers] <- lapply(table[numbers], signif, 5)
  utils::write.csv(table, file.path(folder, name), row.names = FALSE, quote = FALSE)
}

write_score_tables <- function(scores, folder) {
  on_curve <- startsWith(scores$measure, "p0.")
  summary <- summarise_scores(scores[!on_curve, ])
  printed <- summary$measure %in% c("calibration_error", "nll", "rmse", "temperature")
  write_table(summary[printed, ], folder, "results.csv")
  write_table(summary[!printed, ], folder, "diagnostics.csv")
  curves <- summarise_curves(scores[on_curve & scores$protocol == "paper", ])
  write_table(curves, folder, "curves.csv")
}
