#' Internal validation by the bootstrap
#'
#' A model looks better on the rows that it was fitted to than it will on new ones. This estimates
#' by how much, for every measure of [calibration_report()], and takes that *optimism* off. Report
#' the column `corrected`. A corrected `slope` of 0.8 says that the model's coefficients are about a
#' quarter too large. The distances from a fitted curve (`error`, `miscalibration`, `ici`, `e50` and
#' `e90`) are mostly noise on a model's own rows, and their corrections are rough.
#'
#' `fn` is run again on each resample of the rows, so put the **whole procedure** in it: imputing,
#' choosing variables, tuning and fitting. Optimism is the mean, over resamples, of a measure on the
#' resample less the same on `data` (Harrell, Lee and Mark 1996). For a learner that can fit its
#' rows almost perfectly, such as a forest, that is too little: judge it with [out_of_fold()].
#'
#' @param data A data frame or a matrix, with a row for each observation.
#' @param fn A function of `train` and `test`, as for [out_of_fold()]: it fits a model to `train`,
#'   and returns its predictions for the rows of `test`.
#' @param y The outcomes: a vector, a `Surv` object, or a column of `data`, by its name.
#' @param ... Further arguments for [calibration_report()], by name, such as `event`, `horizon`,
#'   `threshold` or `weights`. They are looked up in `data` first. With `cluster`, whole clusters
#'   are resampled.
#' @param times A whole number: how many resamples. They use R's random number generator.
#' @return A data frame with a row for each `measure`: its `apparent` value, its `optimism`, and the
#'   `corrected` value. Its attribute `failed` counts the resamples on which `fn` stopped or gave
#'   predictions that could not be judged. Those are left out, with a warning.
#' @references Harrell, F. E., Lee, K. L. and Mark, D. B. (1996). Multivariable prognostic models.
#'   *Statistics in Medicine*, 15, 361-387.
#' @examples
#' fit_and_predict <- function(train, test) {
#'   predict(glm(case ~ age + parity + induced + spontaneous, binomial, train), test, "response")
#' }
#' set.seed(1)
#' calibration_bootstrap(infert, fit_and_predict, case, times = 50)
#' @export
calibration_bootstrap <- function(data, fn, y, ..., times = 200) {
  check_procedure(data, fn)
  times <- check_count(times, "times", 2L, 1e6)
  if (missing(y)) abort("`y` is missing: give the outcomes, or their column in `data`.")
  given <- read_resampled(substitute(list(y = y, ...)), data, parent.frame())
  n <- nrow(data)
  given$x <- check_fold_result(fn(data, data), n, "the full data")
  apparent <- resample_measures(given)
  units <- resampled_units(given, n)
  gaps <- lapply_with_progress(seq_len(times), function(resample) {
    rows <- unlist(units[sample.int(length(units), replace = TRUE)])
    tryCatch(error = identity, {
      x <- fn(slice(data, rows), slice(data, c(seq_len(n), rows)))
      x <- check_fold_result(x, n + length(rows), "a resample")
      given$x <- slice(x, seq_len(n))
      own <- replace(take_given(given, rows), "x", list(slice(x, -seq_len(n))))
      each <- suppressWarnings(lapply(list(own, given), resample_measures), "recalibrate_warning")
      (each[[1L]] - each[[2L]])[names(apparent)]
    })
  })
  failed <- vapply(gaps, inherits, NA, "error")
  report_failures(gaps[failed], times)
  optimism <- unname(colMeans(do.call(rbind, gaps[!failed]), na.rm = TRUE))
  table <- list(
    measure = names(apparent), apparent = unname(apparent), optimism = optimism,
    corrected = unname(apparent) - optimism
  )
  structure(
    list2DF(lapply(table, slice, !is.na(apparent))), failed = sum(failed),
    class = c("calibration_bootstrap", "data.frame")
  )
}

#' @export
print.calibration_bootstrap <- function(x, ..., digits = 3L) {
  # An apparent intercept is 0 but for rounding, which would print as 5e-14.
  shown <- lapply(x, function(column) {
    if (is.numeric(column)) formatC(round(column, 6L) + 0, digits, format = "fg") else column
  })
  print(list2DF(shown), row.names = FALSE)
  invisible(x)
}

# The call, as read_call() would give it, with the report's `options` and `na.rm`.
read_resampled <- function(code, data, env) {
  rows <- as.data.frame(data)
  args <- with_column_errors(eval(code, rows, env), code, rows, env)
  if (is.character(args$y) && length(args$y) == 1L) args$y <- term_value(args$y, rows, emptyenv())
  check_same_rows(NROW(args$y), nrow(rows), "y", "data")
  barred <- intersect(
    c("issued", "known", "by", "imputation", "classwise", "cumulative"), names(args)
  )
  if (length(barred)) {
    abort(
      "`", barred[[1L]], "` is not for a bootstrap. Validate dated rows on later ones, and each ",
      "group or class in a call of its own; impute inside `fn`."
    )
  }
  if (inherits(args[["censoring"]], "formula")) {
    args$censoring <- censoring_frame(args$censoring, rows)
  }
  list(
    y = args$y, about = args[names(args) %in% row_arguments], na.rm = args[["na.rm"]] %||% FALSE,
    options = args[!names(args) %in% c("y", "na.rm", row_arguments)]
  )
}

# The rows of each cluster.
resampled_units <- function(given, n) {
  cluster <- given$about[["cluster"]]
  if (is.null(cluster)) return(as.list(seq_len(n)))
  ids <- complete_ids(cluster, n, "cluster")
  rows_by_index(ids, max(ids))
}

# Counts describe the rows and not the model.
unvalidated_columns <- c(
  "n", "events", "observed", "expected", "at_risk", "uncertainty", "error_floor", "p_value"
)

resample_measures <- function(given) {
  given <- with_points(given)
  data <- read_forecasts(given$x, given$y, given$about, given$na.rm)[[1L]]
  if (!is_sampled(data) && any(row_weights(data) > 1)) {
    abort(
      "A bootstrap resamples rows, so `weights` cannot be frequencies. Repeat each row of `data` ",
      "that often, or give `weight_type = \"sampling\"`."
    )
  }
  options <- check_options(given$options, kind_traits(data)$options$report)
  # Tests and intervals are not wanted, and a resample's rows would not allow them.
  data$repeated <- TRUE
  row <- Filter(is.numeric, call_with_options(kind_report, data, options)$row)
  unlist(row[!names(row) %in% unvalidated_columns])
}

report_failures <- function(errors, times) {
  if (!length(errors)) return(invisible())
  text <- paste0(
    show_count(length(errors)), " of ", show_count(times), " resamples failed, the first with: ",
    conditionMessage(errors[[1L]])
  )
  if (length(errors) > times / 2) abort(text) else warn(text, "\nThey were left out.")
}
