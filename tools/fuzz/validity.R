# What a valid answer is. Each function stops if the `answer` to a call with `args` is not.

in_unit <- function(x) all(x >= 0 & x <= 1, na.rm = TRUE)

# Is `a` at most `b`, but for rounding?
at_most <- function(a, b) all(a <= b | a - b <= 1e-9 * pmin(abs(a), abs(b)), na.rm = TRUE)

flat <- function(x) if (is.list(x)) unlist(x, use.names = FALSE) else as.vector(unclass(x))

# Is `answer` missing just where that is `due`? Quantiles on one side of the median, among the
# `args`, leave the other side missing too.
missing_as_due <- function(answer, due, args) {
  forecasts <- Filter(function(x) inherits(x, "predictive"), args)
  forms <- unlist(lapply(forecasts, attr, "blocks"), recursive = FALSE)
  one_sided <- any(vapply(forms, asNamespace("recalibrate")$is_one_sided, NA))
  all(if (one_sided) is.na(answer) >= due else is.na(answer) == due)
}

valid_forecasts <- function(answer, args) {
  stopifnot(inherits(answer, "predictive"), length(format(answer)) == length(answer))
}

valid_pits <- function(answer, args) {
  stopifnot(inherits(answer, "pit_values"), in_unit(as.double(answer)))
}

# A subset of numbers that are no longer PITs is plain numbers.
valid_pit_subset <- function(answer, args) {
  if (is.object(answer) || in_unit(flat(args[[1L]]))) valid_pits(answer)
}

# One number for each pair of a value and a forecast, missing just where one of them is.
valid_paired <- function(answer, args) {
  due <- is.na(flat(args[[1L]])) | is.na(flat(args[[2L]]))
  stopifnot(is.double(answer), length(answer) == length(due), missing_as_due(answer, due, args))
}

valid_density <- function(answer, args) {
  valid_paired(answer, args)
  stopifnot(isTRUE(args$log) || all(answer >= 0, na.rm = TRUE))
}

valid_probability <- function(answer, args) {
  valid_paired(answer, args)
  stopifnot(in_unit(if (isTRUE(args$log.p)) exp(answer) else answer))
}

valid_quantiles <- function(answer, args) {
  probs <- flat(args$probs)
  due <- outer(is.na(flat(args[[1L]])), is.na(probs), `|`)
  stopifnot(identical(dim(answer), dim(due)), missing_as_due(answer, due, args))
  sorted <- answer[, order(probs, na.last = NA), drop = FALSE]
  stopifnot("quantiles cross" = at_most(sorted[, -ncol(sorted)], sorted[, -1L]))
}

valid_intervals <- function(answer, args) {
  valid_each(answer, args)
  stopifnot(ncol(answer) == 2L, at_most(answer[, 1L], answer[, 2L]))
}

valid_each <- function(answer, args) {
  due <- is.na(flat(args[[1L]]))
  stopifnot(NROW(answer) == length(due), missing_as_due(answer, due, args))
}

# A mean lies within the support, and can be undefined only if that is unbounded on both sides.
valid_mean <- function(answer, args) {
  ends <- stats::quantile(args[[1L]], 0:1)
  open <- is.na(ends[, 1L]) | (ends[, 1L] == -Inf & ends[, 2L] == Inf)
  slack <- 1e-5 * abs(replace(answer, !is.finite(answer), 0)) + 1e-300
  stopifnot(
    length(answer) == nrow(ends), missing_as_due(answer[!open], FALSE, args),
    "mean outside the support" = at_most(ends[, 1L], answer + slack),
    "mean outside the support" = at_most(answer - slack, ends[, 2L])
  )
}

valid_text <- function(answer, args) {
  stopifnot(is.character(answer), length(answer) == length(args[[1L]]))
}

valid_fit <- function(answer, args) {
  stopifnot(inherits(answer, "recalibration"), nobs(answer) > 0, !anyNA(coef(answer)))
}

# The error of survival curves is relative to the events expected, so it has no upper limit.
is_error <- function(x, y) if (inherits(y, "Surv")) at_most(0, x) else in_unit(x)

valid_summary <- function(answer, args) {
  errors <- c(answer$errors$before, answer$errors$after)
  stopifnot(length(errors) > 0L, !anyNA(errors), errors >= 0)
  stopifnot(args[[1L]]$task == "survival" || in_unit(errors))
}

valid_prediction <- function(answer, args) {
  newdata <- args[[2L]]
  stopifnot(NROW(answer) == NROW(newdata))
  if (inherits(answer, "predictive")) valid_forecasts(answer) else stopifnot(in_unit(flat(answer)))
  incomplete <- function(x) rowSums(matrix(is.na(flat(x)), NROW(x))) > 0
  if (is.null(args$by) && is.null(args$covariates)) {
    stopifnot(incomplete(answer) == incomplete(newdata))
  }
  if (NCOL(answer) > 1L) stopifnot(all(abs(rowSums(answer) - 1) < 1e-9, na.rm = TRUE))
}

valid_error <- function(answer, args) {
  stopifnot(is.double(answer), length(answer) == 1L, !is.na(answer), is_error(answer, args$y))
}

valid_curve <- function(answer, args) {
  if (inherits(answer, "decision_curve")) {
    return(stopifnot(at_most(answer$net_benefit, 1), at_most(answer$lower, answer$upper)))
  }
  # At a horizon, `n` also counts the censored rows that the known ones stand for.
  known <- if (length(args$horizon)) nrow(answer) else sum(answer$n)
  stopifnot(
    nrow(answer) > 0L, !anyNA(answer$predicted), !anyNA(answer$observed),
    # A curve for survival times counts events.
    attr(answer, "task") == "survival" ||
      in_unit(flat(answer[c("predicted", "observed", "lower", "upper")])),
    at_most(answer$lower, answer$upper),
    # A band needs a few independent rows.
    !anyNA(answer$lower) || any(c("weights", "cluster", "issued") %in% names(args)) ||
      (identical(args$type, "smooth") && known <= 2)
  )
}

valid_report <- function(answer, args) {
  coverage <- flat(answer[startsWith(names(answer), "coverage_")])
  widths <- flat(answer[startsWith(names(answer), "width_")])
  if (inherits(args[[1L]], c("coxph", "survfit", "survreg"))) args$y <- survival::Surv(1)
  stopifnot(
    nrow(answer) > 0L, answer$n > 0, !anyNA(answer$error), is_error(answer$error, args$y),
    is_error(answer$error_floor, args$y), in_unit(answer$p_value), in_unit(coverage),
    !is.nan(c(answer$error_floor, answer$p_value)), !is.nan(answer$log_score),
    !is.nan(c(0, answer[["crps"]], answer[["brier"]])), !is.nan(c(0, coverage, widths)),
    all(c(answer[["crps"]], answer[["brier"]], widths) >= 0, na.rm = TRUE)
  )
}

valid_limits <- function(answer, args) {
  valid_table(answer)
  stopifnot(at_most(answer$lower, answer$upper), !is.nan(c(answer$lower, answer$upper)))
}

valid_losses <- function(answer, args) {
  stopifnot(is.double(answer), !is.nan(answer), args$rule == "log" || at_most(0, answer))
}

valid_pav <- function(answer, args) {
  y <- flat(args$y)
  along <- answer[if (is.null(args$x)) seq_along(y) else order(flat(args$x))]
  stopifnot(
    length(answer) == length(y), is.finite(answer), at_most(min(y), answer),
    at_most(answer, max(y)), !is.unsorted(if (isTRUE(args$decreasing)) -along else along)
  )
}
