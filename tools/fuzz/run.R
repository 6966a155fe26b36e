# Throws seeded hostile calls at every export and S3 method. Each must give a valid answer or a
# recalibrate_error, with no other kind of warning, and must not crash or hang.
#
# Usage: Rscript tools/fuzz/run.R [CALLS [FIRST]]   at least CALLS hostile calls, from episode FIRST
#
# An episode is a chain of calls from one seed, so `1 N` replays episode N. The first call to show
# each fault is saved under build/fuzz, as a list of `fn` and `args` for do.call().
library(recalibrate)
for (part in c("values", "attempt", "validity", "forecasts", "fits", "models")) {
  source(file.path("tools", "fuzz", paste0(part, ".R")))
}

given <- as.numeric(commandArgs(trailingOnly = TRUE))
settings <- replace(c(calls = 1e5, first = 1), seq_along(given), given)
batch_size <- if (settings[["calls"]] < 1000) 1L else 200L
hang_seconds <- 120

episodes <- list(
  list(run = forecast_episode, share = 30), list(run = pit_episode, share = 8),
  list(run = distribution_fit_episode, share = 22), list(run = classifier_episode, share = 26),
  list(run = pav_episode, share = 5), list(run = out_of_fold_episode, share = 3),
  list(run = model_episode, share = 6)
)

run_batch <- function(seeds, marker) {
  grDevices::pdf(NULL)
  sink(nullfile())
  for (seed in seeds) {
    writeLines(as.character(seed), marker)
    start_episode(seed)
    episodes[[sample.int(length(episodes), 1L, prob = vapply(episodes, `[[`, 1, "share"))]]$run()
  }
  mget(c("calls", "hostile_calls", "answered", "reached", "faults"), state)
}

# Runs a batch in a child process, so that a crash or a hang is seen and its episode named.
supervise <- function(seeds) {
  marker <- tempfile(tmpdir = "build/fuzz")
  on.exit(unlink(marker))
  file.create(marker)
  job <- parallel::mcparallel(run_batch(seeds, marker))
  repeat {
    result <- suppressWarnings(parallel::mccollect(job, wait = FALSE, timeout = 5))
    hung <- difftime(Sys.time(), file.mtime(marker), units = "secs") > hang_seconds
    if (!is.null(result) || hung) break
  }
  if (is.list(result[[1L]])) return(result[[1L]])
  if (hung) tools::pskill(job$pid, tools::SIGKILL)
  what <- if (hung) "hung" else paste("died", result[[1L]])
  list(faults = list(list(name = "episode", seed = as.integer(readLines(marker)), what = what)))
}

# Exports, S3 methods, recalibration methods and forms: all that a full run must reach.
required <- function() {
  package <- asNamespace("recalibrate")
  s3 <- getNamespaceInfo(package, "S3methods")
  methods <- lapply(c("distribution", "binary", "multiclass"), function(task) {
    paste(task, names(package$method_table(task)))
  })
  forms <- sub("_form$", "", grep("_form$", all.names(body(package$form_kind)), value = TRUE))
  c(
    getNamespaceExports(package), paste(s3[, 1L], s3[, 2L], sep = "."), unlist(methods),
    paste("form", c(forms, names(package$families)))
  )
}

report_faults <- function(faults) {
  kinds <- vapply(faults, function(fault) {
    paste(fault$name, gsub("[0-9]+", "#", substr(fault$what, 1L, 70L)))
  }, "")
  for (i in which(!duplicated(kinds))) {
    fault <- faults[[i]]
    saveRDS(fault, sprintf("build/fuzz/%d.rds", i))
    writeLines(sprintf(
      "%d.rds (episode %d, %d alike) %s: %s",
      i, fault$seed, sum(kinds == kinds[[i]]), fault$name, substr(fault$what, 1L, 200L)
    ))
  }
}

unlink("build/fuzz", recursive = TRUE)
dir.create("build/fuzz", recursive = TRUE)
state$partners <- suppressMessages(fit_partners())
warm_up()
batches <- list()
gathered <- function(field) do.call(c, lapply(batches, `[[`, field))
seed <- settings[["first"]]
repeat {
  batches <- c(batches, list(supervise(seq(seed, length.out = batch_size))))
  seed <- seed + batch_size
  lost <- length(batches) - length(gathered("calls"))
  if (batch_size == 1L || lost >= 5L || sum(gathered("hostile_calls")) >= settings[["calls"]]) break
}

report_faults(gathered("faults"))
unreached <- if (settings[["calls"]] >= 1e5) setdiff(required(), gathered("reached"))
if (length(unreached)) writeLines(paste("No recipe reached:", toString(unreached)))
writeLines(sprintf(
  "%d calls in %d episodes: %d hostile, %d answered, %d faults",
  sum(gathered("calls")), seed - settings[["first"]], sum(gathered("hostile_calls")),
  sum(gathered("answered")), length(gathered("faults"))
))
quit(status = as.integer(length(gathered("faults")) + length(unreached) > 0L))
