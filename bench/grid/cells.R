# One cell of the grid: a kind of prediction under a design, held to five promises. It sees only the
# exported functions, with their defaults. A refusal gives NA, as does a test that is not made.

attempt <- function(code) tryCatch(suppressWarnings(code), recalibrate_error = function(error) NULL)

call_on <- function(verb, kind, d, s, ...) {
  predictions <- list(kind$state(d$m, s), kind$outcome(d$m, d$e))
  attempt(do.call(verb, c(predictions, kind$arguments, d$arguments, ...)))
}

# With groups, the first one is judged.
verdict <- function(kind, design, s) {
  report <- call_on(calibration_report, kind, design$draw(), s)
  intervals <- if (!is.null(report) && length(kind$ideal)) {
    attempt(confint(report, names(kind$ideal)))
  }
  at <- match(names(kind$ideal), intervals$measure)
  missed <- rep(NA, length(at))
  if (NROW(intervals)) missed <- intervals$lower[at] > kind$ideal | intervals$upper[at] < kind$ideal
  c(rejected = if (is.null(report)) NA else report$p_value[[1L]] < 0.05, missed)
}

leaves_band <- function(kind, design, s) {
  curve <- call_on(calibration_curve, kind, design$draw(), s)
  for (key in intersect(c("forecast", "group"), names(curve))) {
    curve <- curve[curve[[key]] == curve[[key]][[1L]], ]
  }
  isTRUE(any(curve$observed < curve$lower - 1e-9 | curve$observed > curve$upper + 1e-9))
}

repair <- function(kind, design, s) {
  d <- design$draw()
  fit <- call_on(recalibrate, kind, d, s, d$for_fit)
  if (is.null(fit)) return(c(loss = NA, coverage = NA, raw = NA))
  raw <- kind$state(fresh_m, s)
  about <- if (!is.null(design$new)) design$new(length(fresh_m))
  new <- suppressWarnings(do.call(predict, c(list(fit, raw), about)))
  coverage <- if (is.null(kind$coverage)) NA else kind$coverage(new)
  c(loss = kind$loss(new), coverage = coverage, raw = kind$loss(raw))
}

measure_cell <- function(kind, design, repeats) {
  again <- function(n, f, s) do.call(rbind, lapply(seq_len(n), function(i) f(kind, design, s)))
  right <- again(repeats, verdict, 1)
  wrong <- again(repeats %/% 6, verdict, too_sure)[, 1]
  spared <- colMeans(again(repeats %/% 5, repair, 1), na.rm = TRUE)
  repairs <- again(repeats %/% 5, repair, too_sure)
  mended <- colMeans(repairs, na.rm = TRUE)
  c(
    alarms = sum(right[, 1], na.rm = TRUE) / repeats,
    misses = max(0, colSums(right[, -1, drop = FALSE], na.rm = TRUE)) / repeats,
    leaves = mean(again(repeats %/% 2, leaves_band, 1)),
    overlooked = mean(wrong %in% 0), untested = mean(is.na(wrong)),
    harm = spared[["loss"]] / spared[["raw"]],
    mended = (mended[["raw"]] - mended[["loss"]]) / (mended[["raw"]] - spared[["raw"]]),
    coverage = mended[["coverage"]], refused = mean(is.na(repairs[, "loss"]))
  )
}

# A rate of 7% passes 99.5% of the time, so more repeats are stricter.
most_misses <- function(repeats) qbinom(0.995, repeats, 0.07) / repeats

# The names of the promises that a cell breaks.
broken <- function(cell, kind, design, repeats) {
  is <- function(what) isTRUE(design[[what]])
  testable <- !is("few") && !is("undeclared")
  mendable <- !is("few") && !(is("small") && isTRUE(kind[["rare"]]))
  least <- if (is("small")) c(0.35, 0.86) else c(0.7, 0.87)
  names(which(c(
    cleared = cell[["alarms"]] > most_misses(repeats),
    intervals = cell[["misses"]] > most_misses(repeats),
    bands = cell[["leaves"]] > most_misses(repeats %/% 2),
    noticed = !is("small") & cell[["overlooked"]] + testable * cell[["untested"]] > 0.5,
    unharmed = cell[["harm"]] > 1.02 + 0.01 * (is("small") | is("few")),
    mended = mendable & any(
      cell[["refused"]] > 0.2 & !is("undeclared"), cell[c("mended", "coverage")] < least,
      cell[["coverage"]] > 0.94
    )
  )))
}

# A data frame with a row for each of `cells`, whose columns name its `kind` and `design`.
run_cells <- function(cells, repeats, cores = 1L) {
  figures <- parallel::mclapply(seq_len(nrow(cells)), function(i) {
    set.seed(1 + sum(utf8ToInt(paste(cells$kind[i], cells$design[i]))))
    measure_cell(kinds[[cells$kind[i]]], designs[[cells$design[i]]], repeats)
  }, mc.cores = cores, mc.preschedule = FALSE)
  failed <- Filter(function(x) inherits(x, "try-error"), figures)
  if (length(failed)) stop(failed[[1L]])
  faults <- Map(broken, figures, kinds[cells$kind], designs[cells$design], repeats)
  cbind(cells, round(do.call(rbind, figures), 3), broken = vapply(faults, toString, ""))
}
