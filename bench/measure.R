# What speed.R and scaling.R share: choosing cases by name, timing, and saving results.

# The cases whose names match the pattern on the command line, or else `default`.
chosen_cases <- function(cases, default = ".") {
  pattern <- Find(nzchar, c(commandArgs(trailingOnly = TRUE), default))
  chosen <- cases[grepl(pattern, names(cases))]
  if (!length(chosen)) stop("No case matches. They are: ", toString(names(cases)), call. = FALSE)
  chosen
}

# User and system time, which other work on the machine disturbs less than it does the clock.
cpu_seconds <- function(job, calls = 1L) {
  sum(system.time(for (i in seq_len(calls)) job())[c("user.self", "sys.self")]) / calls
}

# The best of up to 7 runs, and of at least 2. A run repeats a short job until it lasts 0.1 s.
best_seconds <- function(job, budget = 2) {
  first <- max(cpu_seconds(job), 1e-3)
  calls <- ceiling(0.1 / first)
  runs <- min(max(floor(budget / (first * calls)), 1), 6)
  min(replicate(runs, cpu_seconds(job, calls)), if (calls == 1) first)
}

verdict <- function(met) {
  ifelse(met, "met", "MISSED")
}

# Rewrites the rows of the cases that were run, and keeps the others, in the order of `cases`.
save_results <- function(results, cases, file) {
  processor <- grep("^model name", readLines("/proc/cpuinfo"), value = TRUE)
  processor <- sub(".*: ", "", c(processor, R.version$arch)[[1L]])
  results$machine <- paste0(processor, ", R ", getRversion())
  if (file.exists(file)) {
    old <- utils::read.csv(file)
    results <- rbind(old[old$case %in% setdiff(names(cases), results$case), ], results)
  }
  utils::write.csv(results[order(match(results$case, names(cases))), ], file, row.names = FALSE)
  writeLines(paste("Wrote", file))
}
