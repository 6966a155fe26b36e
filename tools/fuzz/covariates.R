# Recipes for covariates, and for the scan of them.

make_covariates <- function(n) {
  columns <- some(
    age = with_missing(spice(reals(n) * units_of_measure(), extreme_doubles)),
    flag = with_missing(reals(n) > 0), `a name` = pick_from(c("a", "%s\n", ""), n),
    level = factor(group_ids(n)), day = .Date(counts(n)), .p = 0.5
  )
  list2DF(columns, n)
}

takes_covariates <- function(task, method) {
  "covariates" %in% asNamespace("recalibrate")$kind_methods(task)[[method]]$takes
}

scan_episode <- function() {
  n <- pick(row_count(), 80L, 200L, 200L)
  rows <- stream_rows(n)
  if (is.null(rows[["x"]])) return()
  rows$track <- NULL
  rows$covariates <- make_covariates(n)
  args <- c(rows, row_options(n), some(by = group_labels(n), .p = 0.1))
  scan <- build("calibration_scan", args, function(answer, args) {
    valid_table(answer)
    stopifnot(in_unit(answer$p_value), !is.nan(answer$p_value), at_most(0, answer$n))
  })
  if (is.null(scan)) return()
  attempt("print", list(scan), class = "calibration_scan")
  attempt("plot", list(scan), class = "calibration_scan")
  if (chance(0.2)) attempt("ggplot2::autoplot", list(scan), valid_ggplot, "calibration_scan")
}

# The outcomes' ranks leak into one covariate, so that there is something to find.
with_covariates <- function(case) {
  case$rows$covariates <- data.frame(
    age = rank(case$rows$y) / case$n + stats::rnorm(case$n, sd = pick(0.3, 3)),
    region = factor(pick_from(c("east", "west"), case$n))
  )
  case
}

ask_scan <- function(case) {
  scan <- as.data.frame(call_on("calibration_scan", case))
  table_numbers(scan[c("covariate", "fault", "n")], case)
}

scan_invariance_episode <- function() {
  case <- with_covariates(ordinary_case(pick("distribution", "binary")))
  check_invariance("ask_scan", perhaps(case, with_weights))
}
