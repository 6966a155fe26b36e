#' Inspect a fit
#'
#' @param x,object A `recalibration`, from [recalibrate()]; for the summary's `print()` method, the
#'   result of `summary()`.
#' @param ... Must be empty for `summary()` and `coef()`; ignored otherwise.
#' @return
#' `coef()` gives a named vector, empty for methods without parameters; for a fit by group, a
#' matrix with a row a group. `nobs()` gives the number of rows, or their total weight.
#'
#' `summary()` gives a list with
#' * `method`, `n` and `coefficients`;
#' * `errors`, a data frame with a row a group: `n`, and the [calibration_error()] `before` and
#'   `after`. These are in-sample, so `after` flatters the fit, and they rest on a sample of 20,000
#'   rows (fewer beyond 10 classes) where there are more;
#' * `candidates`, for `"auto"`: a data frame with each candidate's `method`, its cross-validated
#'   score and its `weight` in the result. For classifiers the score is `log_score`. For
#'   distributions it is `log_score_change` or `pinball_ratio`, both against the raw forecast, and
#'   `NA` where the candidate was not judged by it. In a fit by group, the rows whose group is `NA`
#'   are those of the pooled fit.
#' @examples
#' set.seed(1)
#' fit <- recalibrate(predictive("norm", mean = rep(0, 300), sd = 1), rnorm(300, sd = 2))
#' fit
#' summary(fit)
#' coef(fit)
#' nobs(fit)
#' @name recalibration
NULL

#' @rdname recalibration
#' @export
print.recalibration <- function(x, ...) {
  writeLines(fit_heading(check_fit(x, "x")))
  if (is.null(x$groups)) print_coefficients(coef(x))
  invisible(x)
}

fit_heading <- function(fit) {
  task <- find_task(fit$task)
  method <- fit_method(fit)
  groups <- if (!is.null(fit$groups)) paste(" in", count_of(nrow(fit$groups), "group"))
  c(
    paste0("Recalibration of ", task$title, ", from ", count_of(sum(fit$n), "row"), groups),
    task$describe(fit$spec),
    paste0("Method: \"", fit$method, "\" (", method$label, ")"),
    if (is.null(fit$groups)) method$describe(fit$models[[1L]]) else describe_groups(fit, method)
  )
}

describe_groups <- function(fit, method, most = 6L) {
  shown <- seq_len(min(nrow(fit$groups), most))
  lines <- vapply(shown, function(group) {
    if (is.null(fit$models[[group]])) return("Used: the pooled fit")
    model <- fit_models(fit, group)[[1L]]
    coefs <- method$coef(model)
    numbers <- if (length(coefs) <= 4L) sprintf("%s %.4g", names(coefs), coefs)
    paste(c(method$describe(model), numbers), collapse = "  ")
  }, "")
  names <- format(encodeString(group_names(take_groups(fit$groups, shown))))
  rows <- format(vapply(fit$n[shown], count_of, "", "row"), justify = "right")
  c(
    if (!is.null(method$pooling)) {
      c("All groups pooled:", paste0("  ", method$describe(fit$pooled)), "By group:")
    },
    trimws(paste0("  ", names, "  ", rows, "  ", lines), "right"),
    if (nrow(fit$groups) > most) paste("  and", nrow(fit$groups) - most, "more: see summary()")
  )
}

print_coefficients <- function(coefs) {
  if (length(coefs) > 30L) {
    writeLines(paste0(count_of(length(coefs), "coefficient"), ": see coef()"))
  } else if (length(coefs)) {
    print(coefs, digits = 4L)
  }
}

#' @rdname recalibration
#' @export
summary.recalibration <- function(object, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  errors <- list2DF(c(
    object$groups,
    list(n = object$n, before = object$sketches$error[, 1L], after = object$sketches$error[, 2L])
  ))
  candidates <- lapply(object$models, function(model) if (is.list(model)) model[["candidates"]])
  compared <- which(lengths(candidates) > 0L)
  groups <- if (!is.null(object$groups)) take_groups(object$groups, compared)
  tables <- candidates[compared]
  if (!is.null(object$pooled$candidates)) {
    tables <- c(list(object$pooled$candidates), tables)
    groups <- take_groups(object$groups, c(NA_integer_, compared))
  }
  summary <- list(
    heading = fit_heading(object), method = object$method, n = sum(object$n),
    coefficients = coef(object), errors = errors,
    candidates = if (length(tables)) stack_groups(tables, groups)
  )
  structure(summary, class = "summary.recalibration")
}

#' @rdname recalibration
#' @export
print.summary.recalibration <- function(x, ...) {
  writeLines(x$heading)
  print_coefficients(x$coefficients)
  if (!is.null(x$candidates)) {
    writeLines("\nCandidates, by cross-validation (lower scores are better):")
    print(x$candidates, digits = 4L, row.names = FALSE)
  }
  writeLines("\nCalibration error, in-sample (judge the fit on other rows):")
  print(x$errors, digits = 3L, row.names = FALSE)
  invisible(x)
}

#' @rdname recalibration
#' @importFrom stats coef
#' @export
coef.recalibration <- function(object, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  coefs <- lapply(fit_models(object), fit_method(object)$coef)
  if (is.null(object$groups)) return(coefs[[1L]])
  matrix(
    unlist(coefs), nrow = length(coefs), byrow = TRUE,
    dimnames = list(group_names(object$groups), names(coefs[[1L]]))
  )
}

#' @rdname recalibration
#' @importFrom stats nobs
#' @export
nobs.recalibration <- function(object, ...) {
  object <- check_fit(object)
  sum(object$n)
}
