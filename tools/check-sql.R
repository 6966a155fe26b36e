# Runs the database chunks of vignettes/scale.Rmd, and compares their results with R's own.
# Usage: Rscript tools/check-sql.R PORT, as in check-sql.sh, which starts the server on that port.

library(recalibrate)

script <- tempfile(fileext = ".R")
has_sqlite <- TRUE
invisible(knitr::purl("vignettes/scale.Rmd", script, quiet = TRUE))
knitr::read_chunk(script)

run_chunk <- function(label, page) {
  code <- knitr::knit_code$get(label)
  if (!length(code)) stop("The vignette has no chunk called ", label, call. = FALSE)
  eval(parse(text = code), page)
}

agree <- function(what, got, expected, tolerance = 1e-12) {
  same_shape <- length(got) == length(expected) && all(is.na(got) == is.na(expected))
  gap <- if (same_shape) max(abs(got - expected), na.rm = TRUE) else Inf
  cat(sprintf("  %-34s largest gap %.1e\n", what, gap))
  if (gap > tolerance) stop("The database and R disagree on ", what, call. = FALSE)
}

# The sums of `n` for each of the distinct rows of `keys`, in their order.
totals <- function(keys, n = 1) {
  unlist(stats::aggregate(list(n = rep_len(n, nrow(keys))), keys, sum), use.names = FALSE)
}

check_counts <- function(page) {
  code <- function(rows) data.frame(rows$site == "north", round(rows$p, 3L), rows$y)
  agree("counts of scores", totals(code(page$counts), page$counts$n), totals(code(page$scores)))
}

# Scores at the ends of the range and of every piece, and a missing one.
add_awkward_scores <- function(page) {
  p <- c(NA, 0, 1, 1e-300, 1 - 1e-12, page$pieces$x_min[page$pieces$x_min >= 0])
  extra <- data.frame(id = nrow(page$scores) + seq_len(2L * length(p)), site = c("north", "south"))
  extra <- cbind(extra, p = rep(p, each = 2L), y = 0L)
  DBI::dbWriteTable(page$db, "scores", extra, append = TRUE, row.names = FALSE)
  page$scores <- rbind(page$scores, extra)
}

check_database <- function(name, db) {
  on.exit(DBI::dbDisconnect(db))
  cat(name, "\n")
  page <- list2env(list(db = db), parent = globalenv())
  for (label in c("store", "fit", "table")) run_chunk(label, page)
  check_counts(page)

  add_awkward_scores(page)
  run_chunk("score", page)
  expected <- stats::predict(page$fit, page$scores$p, by = page$scores["site"])
  agree("scores from the join", page$scored$calibrated, expected, tolerance = 1e-4)

  run_chunk("pits", page)
  middles <- (findInterval(page$pits$u, 1:9999 / 10000) + 0.5) / 10000
  agree("counts of PITs", totals(page$bins["u"], page$bins$n), totals(data.frame(middles)))
}

check_database("SQLite", DBI::dbConnect(RSQLite::SQLite(), ":memory:"))
check_database("PostgreSQL", DBI::dbConnect(
  RPostgreSQL::PostgreSQL(), host = "127.0.0.1", port = commandArgs(trailingOnly = TRUE)[[1L]],
  dbname = "postgres", user = "recalibrate", password = Sys.getenv("PGPASSWORD")
))
cat("The vignette's SQL agrees with R on both databases.\n")
