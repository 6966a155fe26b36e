# Every kind of prediction, under every way that rows come about, held to the package's promises.
# Usage: Rscript bench/grid/run.R [REPEATS] [KINDS] [DESIGNS]; the last two are patterns.
library(recalibrate)
for (part in c("kinds", "kinds-censored", "designs", "cells", "online")) {
  source(file.path("bench", "grid", paste0(part, ".R")))
}
given <- commandArgs(trailingOnly = TRUE)
given <- replace(c("200", "", ""), seq_along(given), given)
options(width = 160L)

run_kind <- function(name, run, settings) {
  chosen <- grep(given[[3L]], names(settings), value = TRUE)
  if (!length(chosen)) return(NULL)
  cells <- data.frame(kind = name, design = chosen)
  result <- run(cells, as.integer(given[[1L]]), parallel::detectCores())
  print(result, row.names = FALSE)
  result$broken
}

faults <- unlist(lapply(grep(given[[2L]], names(kinds), value = TRUE), function(name) {
  kind <- kinds[[name]]
  suited <- Filter(function(design) is.null(design$needs) || isTRUE(kind[[design$needs]]), designs)
  c(
    run_kind(name, run_cells, suited),
    if (isTRUE(kind$online)) run_kind(name, run_online_cells, waits)
  )
}))
cat(sum(faults == ""), "of", length(faults), "cells keep every promise\n")
quit(status = as.integer(any(faults != "")))
