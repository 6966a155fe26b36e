# The time that "auto" takes with nine covariates, cross-validation included, beside mgcv's
# location-scale model of the same PITs. The rows are from the UCI table "protein".
#
#   Rscript bench/speed-covariates.R [DATA_DIR]

library(recalibrate)
source("bench/measure.R")

folder <- c(commandArgs(trailingOnly = TRUE), "../shared/data/uci")[[1L]]
table <- read.csv(file.path(folder, "protein.csv"))
set.seed(1)
table <- table[sample(nrow(table)), ]
inputs <- setdiff(names(table), "rmsd")
forecasts <- as_predictive(lm(rmsd ~ ., table[-(1:40000), ]), table)

sizes <- c(5000L, 20000L)
seconds <- vapply(sizes, function(n) {
  cpu_seconds(
    function() recalibrate(forecasts[1:n], table$rmsd[1:n], covariates = table[1:n, inputs])
  )
}, 1)
print(data.frame(rows = sizes, seconds = seconds), row.names = FALSE)
growth <- log(seconds[[2L]] / seconds[[1L]]) / log(sizes[[2L]] / sizes[[1L]])
cat(sprintf("Time grows as rows^%.2f: %s\n", growth, verdict(growth <= 1.1)))

# mgcv takes many minutes, so it is stopped once the target is settled.
rows <- cbind(table, z = qnorm(as.double(pit_values(forecasts, table$rmsd))))[1:20000, ]
smooths <- sprintf("s(%s)", inputs)
finished <- FALSE
peer <- cpu_seconds(function() {
  setTimeLimit(cpu = 5.1 * seconds[[2L]], transient = TRUE)
  on.exit(setTimeLimit())
  try({
    mgcv::gam(list(reformulate(smooths, "z"), reformulate(smooths)), mgcv::gaulss(), rows)
    finished <<- TRUE
  })
})
ratio <- peer / seconds[[2L]]
cat(sprintf(
  "gam(family = gaulss()) on 20,000 rows %s %.0f s, %.1f times as long: %s\n",
  if (finished) "took" else "was stopped after", peer, ratio, verdict(ratio >= 5)
))
