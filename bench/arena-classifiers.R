# Scores every classifier method on the test rows of real forecasts, and checks "auto"'s targets.
# Usage: Rscript bench/arena-classifiers.R [DATA_DIR]
library(recalibrate)
source("bench/targets.R")
options(width = 140L)

folder <- c(commandArgs(trailingOnly = TRUE), "../shared/data/forecasts")[[1L]]
read_table <- function(name) {
  utils::read.csv(file.path(folder, paste0(name, ".csv")), check.names = FALSE)
}
reference <- read_table("reference")
reference <- reference[reference$score == "log_loss", ]
cases <- unique(reference[c("table", "column")])

# The probability that `method`, fitted to the calibration rows, gives each test row's outcome.
chances <- function(rows, column, method) {
  binary <- nzchar(column)
  columns <- if (binary) column else setdiff(names(rows$cal), c("role", "y"))
  fit <- suppressWarnings(
    recalibrate(rows$cal[columns], rows$cal$y, method, input = if (column == "svm") "score"),
    classes = "recalibrate_warning"
  )
  p <- predict(fit, rows$test[columns])
  y <- rows$test$y
  if (binary) ifelse(y == 1, p, 1 - p) else as.matrix(p)[cbind(seq_along(y), match(y, columns))]
}

# Log loss, with the raw forecast floored at 1e-15 as in reference.csv.
score_case <- function(table, column, methods) {
  rows <- read_table(table)
  rows <- split(rows, rows$role)
  scores <- vapply(methods, function(method) {
    -mean(log(pmax(chances(rows, column, method), if (method == "none") 1e-15 else 0)))
  }, 1)
  best <- min(reference$value[reference$table == table & reference$column == column])
  c(scores, reference = best, ratio = scores[["auto"]] / best)
}

score_cases <- function(cases, methods) {
  scores <- t(mapply(score_case, cases$table, cases$column, MoreArgs = list(methods = methods)))
  rownames(scores) <- trimws(paste(cases$table, cases$column))
  print(round(scores, 4L))
  cat("\n")
  scores
}

shared <- c("none", "temperature", "platt", "beta", "isotonic", "spline")
cat("Test log loss. `reference` is the best method in reference.csv; `ratio` is auto over it.\n\n")
binary <- score_cases(cases[nzchar(cases$column), ], c(shared, "auto"))
multiclass <- score_cases(cases[!nzchar(cases$column), ], c(shared, "vector", "matrix", "auto"))

over_raw <- function(scores) scores[, "auto"] / scores[, "none"]
target("Binary: auto over the reference, geometric mean", geometric_mean(binary[, "ratio"]), 1.01)
target("Binary: auto over the reference, worst case", max(binary[, "ratio"]), 1.03)
target(
  "Multiclass: auto over the reference, geometric mean", geometric_mean(multiclass[, "ratio"]), 0.92
)
target("Auto over raw, worst case", max(over_raw(binary), over_raw(multiclass)), 1.01)
target("Infinite losses, of any method", sum(!is.finite(c(binary, multiclass))), 0)
