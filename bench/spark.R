# R's two stages of spark.py.
# Usage: Rscript bench/spark.R fit|check FOLDER
library(recalibrate)

arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[[2L]])
tolerance <- 1e-4

if (arguments[[1L]] == "fit") {
  counts <- utils::read.csv("counts.csv")
  fit <- recalibrate(
    counts$p, counts$y, weights = counts$n, weight_type = "frequency", by = counts["site"]
  )
  saveRDS(fit, "fit.rds")
  pieces <- recalibration_table(fit, tolerance = tolerance)
  # write.csv() alone keeps 15 digits, too few to tell narrow pieces apart.
  pieces[] <- lapply(pieces, sprintf, fmt = "%.17g")
  utils::write.csv(pieces, "pieces.csv", quote = FALSE, row.names = FALSE)
  writeLines(sprintf("  %d rows of counts in, %d pieces out", nrow(counts), nrow(pieces)))
} else {
  column <- function(file) readBin(file, "double", file.size(file) / 8)
  predicted <- predict(readRDS("fit.rds"), column("p.bin"), by = column("site.bin"))
  gap <- max(abs(column("calibrated.bin") - predicted))
  writeLines(sprintf("  Largest gap from predict(): %.3g, with tolerance %g", gap, tolerance))
  stopifnot(gap <= tolerance)
}
