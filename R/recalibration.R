#' Inspect a fit
#'
#' `print()` gives the method, and its effect on the predictions that it was fitted to. For `"auto"`
#' it gives the cross-validated loss and coverage, before and after. A parametric repair of risks
#' prints as an equation, and has [confint() and vcov()][vcov.recalibration].
#'
#' @param x,object A `recalibration`, from [recalibrate()]; for the summary's `print()` method, the
#'   result of `summary()`.
#' @param ... Must be empty for `summary()`, `coef()` and `weights()`; ignored otherwise.
#' @return
#' `coef()` gives a named vector, empty for methods without parameters; for a fit by group, a
#' matrix with a row a group. `weights()` gives a pool's weights in the same shape. `nobs()` gives
#' the number of rows, or their total weight.
#'
#' `summary()` gives a list with
#' * `method`, `n` and `coefficients`;
#' * `std_errors`, in the shape of `coefficients`, for the parametric repairs of risks;
#' * `validation`, for `"auto"`: the cross-validated loss and 90% coverage, before and after;
#' * `errors`, a data frame with a row a group: `n`, and the [calibration_error()] `before` and
#'   `after`. These are in-sample, so `after` flatters the fit, and they rest on a sample of 20,000
#'   rows (fewer beyond 10 classes) where there are more;
#' * `candidates`, for `"auto"`: a data frame with each candidate's `method`, its cross-validated
#'   score and its `weight` in the result. For classifiers the score is `log_score`. For
#'   distributions it is `log_score_change` or `pinball_ratio`, both against the raw forecast, and
#'   `NA` where the candidate was not judged by it. In a fit by group, the rows whose group is `NA`
#'   are those of the pooled fit. Where `"local"` acts on the others' blend, its weight is beside
#'   theirs.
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
  task <- kind_traits(fit$task)
  method <- fit_method(fit)
  groups <- if (!is.null(fit$groups)) paste(" in", count_of(nrow(fit$groups), "group"))
  within_width(c(
    paste0("Recalibration of ", task$title, ", from ", count_of(sum(fit$n), "row"), groups),
    describe_source(fit), kind_describe(fit), describe_pool(fit),
    if (!is.null(fit$spec[["imputations"]])) paste("Imputed data sets:", fit$spec$imputations),
    paste0("Method: \"", fit$method, "\" (", method$label, ")"),
    if (is.null(fit$groups)) {
      c(method$describe(fit$models[[1L]]), equation_lines(fit, method), effect_line(fit, 1L))
    } else {
      describe_groups(fit, method)
    }
  ))
}

equation_lines <- function(fit, method) {
  model <- fit$models[[1L]]
  if (!is.null(method$equation)) return(method$equation(model))
  changed <- length(model) > 0L && fit$method != "none" && !is_left_alone(model)
  if (changed && !is.null(fit_sketch(fit, 1L)[["range"]]) && is_map_fit(fit)) {
    "To apply it by hand or elsewhere, see recalibration_table()."
  }
}

describe_groups <- function(fit, method, most = 6L) {
  shown <- seq_len(min(nrow(fit$groups), most))
  hidden <- nrow(fit$groups) - most
  names <- format(encodeString(group_names(take_groups(fit$groups, shown))))
  rows <- format(vapply(fit$n[shown], count_of, "", "row"), justify = "right")
  lines <- lapply(shown, function(group) {
    start <- paste0("  ", names[[group]], "  ", rows[[group]])
    recipe <- group_recipe(fit, method, group)
    line <- paste(c(start, recipe), collapse = "  ")
    effect <- effect_line(fit, group)
    if (nchar(line, "width") <= line_width) return(c(line, sprintf("    %s", effect)))
    c(start, sprintf("    %s", c(recipe, effect)))
  })
  c(
    if (!is.null(method$pooling)) {
      c("All groups pooled:", sprintf("  %s", method$describe(fit$pooled)))
    },
    paste0("By ", toString(encodeString(names(fit$groups))), ":"), unlist(lines),
    if (hidden > 0L) paste("  and", show_count(hidden), "more: see summary()")
  )
}

group_recipe <- function(fit, method, group) {
  if (is.null(fit$models[[group]])) return("Used: the pooled fit")
  model <- fit_models(fit, group)[[1L]]
  coefs <- method$coef(model)
  numbers <- paste(sprintf("%s %.4g", names(coefs), coefs), collapse = "  ")
  equation <- if (!is.null(method$equation)) method$equation(model)
  if (length(equation) == 1L) return(equation)
  c(method$describe(model), if (length(coefs) %in% 1:4) numbers)
}

# What the fit did to the predictions that it was fitted to, as far as its sketch tells.
effect_line <- function(fit, group) {
  sketch <- fit_sketch(fit, group)
  if (length(sketch[["effect"]])) {
    effect <- forecast_effect(fit$sketches$effect[group, 1L], fit$sketches$effect[group, 2L])
    if (length(effect)) paste("On average:", effect)
  } else if (!is.null(sketch[["tables"]])) {
    effect <- probability_effect(sketch$tables, kind_traits(fit$task)$curve_style[["subject"]])
    if (length(effect)) paste("On average, bin by bin:", effect)
  }
}

forecast_effect <- function(shift, ratio) {
  percent <- round(100 * abs(ratio - 1))
  width <- if (isTRUE(ratio == Inf)) {
    "gives the forecasts a spread"
  } else if (isTRUE(percent > 0)) {
    paste0(if (ratio > 1) "widens" else "narrows", " 90% intervals by ", show_count(percent), "%")
  }
  # Less than this is what rounding leaves of no shift at all.
  centre <- if (is.finite(shift) && abs(shift) > 1e-9) {
    paste(if (shift > 0) "raises" else "lowers", "the median by", format(signif(abs(shift), 2L)))
  }
  join_words(c(width, centre))
}

# The mean probability in the lowest, a middle and the highest of the sketch's bins.
probability_effect <- function(tables, subject) {
  before <- tables$before$mean
  after <- tables$after$mean
  if (length(before) != length(after) || all(abs(after - before) < 1e-9)) return(NULL)
  bins <- unique(round(seq(1, length(before), length.out = 3L)))
  percent <- function(p) {
    decimals <- as.integer(clamp(1 - floor(log10(100 * pmin(p, 1 - p)) + 1e-9), 0, 4))
    paste0(formatC(round(100 * p, decimals), format = "fg", digits = 7L, width = 1L), "%")
  }
  changes <- paste(percent(before[bins]), "becomes", percent(after[bins]))
  paste0(if (!is.null(subject)) paste0("the ", tolower(subject), "'s "), toString(changes))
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
  coefficients <- coef(object)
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
    coefficients = coefficients, errors = errors, validation = fit_validation(object),
    candidates = if (length(tables)) stack_groups(tables, groups),
    std_errors = stack_coefficients(coefficient_errors(object), object$groups)
  )
  structure(summary, class = "summary.recalibration")
}

#' @rdname recalibration
#' @export
print.summary.recalibration <- function(x, ...) {
  writeLines(x$heading)
  if (is.null(x$std_errors)) {
    print_coefficients(x$coefficients)
  } else if (is.matrix(x$std_errors)) {
    errors <- `colnames<-`(x$std_errors, paste0("se(", colnames(x$std_errors), ")"))
    print_coefficients(cbind(x$coefficients, errors))
  } else {
    print(cbind(estimate = x$coefficients, `std. error` = x$std_errors), digits = 4L)
  }
  if (!is.null(x$candidates)) {
    writeLines(if (is.null(x$candidates[["log_evidence"]])) {
      "\nCandidates, by cross-validation (lower scores are better):"
    } else {
      "\nCandidates, by their evidence (higher is better):"
    })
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
  stack_coefficients(lapply(fit_models(object), fit_method(object)$coef), object$groups)
}

# A named vector for each group, as a matrix with a row for each; without groups, the one vector.
stack_coefficients <- function(coefs, groups) {
  if (is.null(groups) || is.null(coefs)) return(coefs[[1L]])
  matrix(
    unlist(coefs), nrow = length(coefs), byrow = TRUE,
    dimnames = list(group_names(groups), names(coefs[[1L]]))
  )
}

#' @rdname recalibration
#' @importFrom stats nobs
#' @export
nobs.recalibration <- function(object, ...) {
  object <- check_fit(object)
  sum(object$n)
}

#' @rdname recalibration
#' @export
weights.recalibration <- function(object, ...) {
  check_no_dots(...)
  object <- check_fit(object)
  if (is.null(object$spec[["pool"]])) {
    abort("`object` holds no pool of several forecasts, so it has no weights.")
  }
  stack_coefficients(lapply(seq_along(object$models), pool_weights, fit = object), object$groups)
}
