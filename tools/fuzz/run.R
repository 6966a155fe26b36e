# Throws seeded hostile calls at every export and S3 method. Each must give a valid answer or a
# recalibrate_error, with no other kind of warning, and must not crash or hang. On ordinary data,
# the answers themselves are checked: see invariance.R and agreement.R.
#
# Usage: Rscript tools/fuzz/run.R [CALLS [FIRST [KIND]]]
#   at least CALLS hostile calls and checks, from episode FIRST, of the kinds that match KIND
#
# An episode is a chain of calls from one seed, so `1 N` replays episode N. The first call to show
# each fault is saved under build/fuzz, as a list of `fn` and `args` for do.call().
library(recalibrate)
for (part in setdiff(dir("tools/fuzz", full.names = TRUE), "tools/fuzz/run.R")) source(part)

given <- commandArgs(trailingOnly = TRUE)
settings <- replace(list(calls = 1e5, first = 1, kind = ""), seq_along(given), given)
settings[c("calls", "first")] <- as.numeric(settings[c("calls", "first")])
batch_size <- if (settings[["calls"]] == 1) 1L else 100L
hang_seconds <- 120

# How often each kind of episode is run: "pit" is the function pit_episode().
shares <- c(
  forecast = 30, pit = 8, distribution_fit = 22, classifier = 26, pav = 5, out_of_fold = 3,
  model = 6, survival = 12, online = 8, scan = 5, table = 8, pool = 6, hub = 3, study = 6,
  invariance = 20, scan_invariance = 2, odd_row = 5, agreement = 10, stream = 3
)

if (!any(grepl(settings[["kind"]], names(shares)))) stop("KIND matches no kind of episode.")

run_batch <- function(seeds, marker) {
  grDevices::pdf(NULL)
  sink(nullfile())
  for (seed in seeds) {
    writeLines(as.character(seed), marker)
    start_episode(seed)
    kind <- sample(names(shares), 1L, prob = shares)
    if (grepl(settings[["kind"]], kind)) match.fun(paste0(kind, "_episode"))()
  }
  mget(c("calls", "hostile_calls", "checks", "answered", "reached", "faults"), state)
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
  methods <- lapply(c("distribution", "binary", "multiclass", censored_tasks), function(task) {
    paste(task, names(package$kind_methods(task)))
  })
  is_kind <- function(name) is.function(package[[name]]) && is.null(formals(package[[name]]))
  forms <- sub("_form$", "", Filter(is_kind, ls(package, pattern = "_form$")))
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
  done <- sum(gathered("hostile_calls"), gathered("checks"))
  if (batch_size == 1L || lost >= 5L || done >= settings[["calls"]]) break
}

report_faults(gathered("faults"))
unreached <- if (settings[["calls"]] >= 1e5 && !nzchar(settings[["kind"]])) {
  setdiff(required(), gathered("reached"))
}
if (length(unreached)) writeLines(paste("No recipe reached:", toString(unreached)))
writeLines(sprintf(
  "%d calls in %d episodes: %d hostile, %d answered, %d answers checked, %d faults",
  sum(gathered("calls")), seed - settings[["first"]], sum(gathered("hostile_calls")),
  sum(gathered("answered")), sum(gathered("checks")), length(gathered("faults"))
))
quit(status = as.integer(length(gathered("faults")) + length(unreached) > 0L))
