#' Score each prediction
#'
#' A proper scoring rule gives a loss whose mean is lowest for the true probabilities, so that it
#' rewards both honesty and sharpness. These are the losses that [calibration_report()] averages.
#'
#' @section Rules:
#' | `rule` | For | The loss |
#' |---|---|---|
#' | `"log"` | distributions, classifiers | Minus the log of the outcome's probability or density |
#' | `"crps"` | distributions | The continuous ranked probability score, in the outcome's units |
#' | `"pinball"` | distributions | The quantile loss, averaged over the levels `probs` |
#' | `"wis"` | distributions | The weighted interval score: twice `"pinball"` |
#' | `"brier"` | classifiers | The squared error; for over two classes, its sum |
#' | `"rps"` | classifiers | The ranked probability score, summed over the classes |
#' | `"log"`, `"brier"` | censored times | See [survival-methods] |
#'
#' `"wis"` is that of Bracher et al. (2021) when `probs` holds 0.5 and pairs of levels about it.
#' `"rps"` is the squared error of the cumulative probabilities. It takes the classes in the order
#' of an ordered factor `y`, and otherwise in that of the columns.
#'
#' Quantiles and draws are scored as the whole distribution that the package makes of them: see
#' [calibration_report()] for how that differs from the CRPS of a sample.
#'
#' @inheritParams recalibrate
#' @param rule A string: the scoring rule, from the table below.
#' @param ... Options. `probs`, a numeric vector, has the levels for `"pinball"` and `"wis"`. By
#'   default they are each forecast's own, if it was made from quantiles or draws.
#' @param na.rm A flag: should rows with missing values score `NA`, rather than raise an error?
#' @return A numeric vector with a loss for each row. Lower is better.
#' @references Gneiting, T. and Raftery, A. E. (2007). Strictly proper scoring rules, prediction,
#'   and estimation. *Journal of the American Statistical Association*, 102, 359-378.
#'
#'   Bracher, J., Ray, E. L., Gneiting, T. and Reich, N. G. (2021). Evaluating epidemic forecasts in
#'   an interval format. *PLOS Computational Biology*, 17, e1008618.
#' @examples
#' x <- predictive("norm", mean = c(0, 1, 2))
#' proper_score(x, c(0.2, 3, 1.5), "crps")
#' proper_score(x, c(0.2, 3, 1.5), "wis", probs = c(0.1, 0.5, 0.9))
#' proper_score(c(0.1, 0.8), c(0, 1), "brier")
#' @export
proper_score <- function(x, y, rule, ..., data = NULL, na.rm = FALSE, event = NULL, input = NULL,
                         horizon = NULL, resolution = NULL, censored = NULL, censoring = NULL) {
  data <- read_given(read_call(environment(), parent.frame()), read_rows)
  rules <- kind_rules(data)
  loss <- rules[[check_choice(if (!missing(rule)) rule, names(rules), "rule")]]
  options <- check_options(list(...), option_names(loss))
  n <- NROW(data$x)
  rows <- usable_rows(data, na.rm)
  if (!length(rows %||% data$x)) return(rep(NA_real_, n))
  data <- keep_rows(data, rows, scoring = TRUE)
  losses <- as.double(call_with_options(loss, data, options))
  if (is.null(data$position)) losses else replace(rep(NA_real_, n), data$position, losses)
}
