# Times the exported functions, checking included, beside their peers, and stops if answers differ.
# Usage, on Linux: make bench [CASES=PATTERN] [PEERS=FOLDER]
library(recalibrate)
source("bench/measure.R")
source("bench/speed-cases.R")

python <- file.path(Sys.getenv("PEERS", "build/peers"), "bin", "python")

time_contender <- function(contender) {
  list(seconds = best_seconds(contender$job), answer = contender$answer(contender$job()))
}

time_python <- function(request) {
  if (is.null(request)) return(NULL)
  folder <- tempfile()
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  for (name in names(request)[-1L]) {
    writeBin(as.double(request[[name]]), file.path(folder, paste0(name, ".in")))
  }
  stopifnot(system2(python, c("bench/speed-peers.py", request[[1L]], shQuote(folder))) == 0L)
  files <- list.files(folder, "[.]out$", full.names = TRUE)
  lapply(stats::setNames(files, tools::file_path_sans_ext(basename(files))), function(file) {
    values <- readBin(file, "double", file.size(file) / 8)
    list(seconds = values[[1L]], answer = values[-1L])
  })
}

# The rise in R's heap, which also holds the kernels' memory. scaling.R has the process's peak.
heap_peak_bytes <- function(job) {
  before <- gc(reset = TRUE)["Vcells", "used"]
  job()
  8 * (gc()["Vcells", "max used"] - before)
}

run_case <- function(make_case, name) {
  set.seed(1)
  case <- make_case()
  peak <- heap_peak_bytes(case$ours$job)
  ours <- time_contender(case$ours)
  peers <- c(lapply(case$peers, time_contender), time_python(case$python))
  rows <- do.call(rbind, Map(peers, names(peers), f = function(peer, peer_name) {
    stopifnot(length(peer$answer) == length(ours$answer))
    gap <- max(abs(peer$answer - ours$answer))
    if (!isTRUE(gap <= case$tolerance)) stop(name, ": ", peer_name, " differs by ", gap)
    applies <- names(case$targets) == "all" | startsWith(peer_name, names(case$targets))
    target <- case$targets[[which(applies)]]
    ratio <- peer$seconds / ours$seconds
    data.frame(
      case = name, ms = signif(1000 * ours$seconds, 3), peak_mb = round(peak / 1e6),
      peer = peer_name, ratio = signif(ratio, 3), target = target,
      verdict = verdict(ratio >= target), gap = signif(gap, 1)
    )
  }))
  writeLines(do.call(sprintf, c("%-35s %6g %7g  %-30s %6g %6g %-7s %g", unname(rows))))
  rows
}

writeLines(sprintf(
  "%-35s %6s %7s  %-30s %6s %14s %s",
  "Case", "CPU ms", "Peak MB", "Peer", "Ratio", "Target        ", "Answers differ by"
))
chosen <- chosen_cases(cases)
results <- do.call(rbind, Map(run_case, chosen, names(chosen)))
writeLines(sprintf("Targets: %d of %d met", sum(results$verdict == "met"), nrow(results)))
save_results(results[names(results) != "peak_mb"], cases, "vignettes/scale-speed.csv")
