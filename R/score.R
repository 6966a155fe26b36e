# The scoring rules of the task "binary" are listed by binary_rules(), and so for every task. Each
# takes `data` and gives a loss for each row. Its arguments after `data` are the user's options.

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
#' | `"brier"` | classifiers | The squared error, summed over the columns of `x` |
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
proper_score <- function(x, y, rule, ..., na.rm = FALSE, event = NULL, input = NULL, horizon = NULL,
                         resolution = NULL) {
  data <- read_rows(x, if (!missing(y)) y, about_rows())
  rules <- get(paste0(data$task, "_rules"), topenv(), inherits = FALSE)()
  loss <- rules[[check_choice(if (!missing(rule)) rule, names(rules), "rule")]]
  options <- check_options(list(...), option_names(loss))
  losses <- rep(NA_real_, NROW(data$x))
  rows <- usable_rows(list(data), na.rm)
  if (!length(rows %||% losses)) return(losses)
  data <- keep_rows(data, rows, find_task(data$task)[["prepare_scores"]])
  replace(losses, row_positions(data), call_with_options(loss, data, options))
}

binary_rules <- function() {
  list(log = binary_log_loss, brier = binary_brier_loss, rps = binary_brier_loss)
}

multiclass_rules <- function() {
  list(log = multiclass_log_loss, brier = multiclass_brier_loss, rps = ranked_probability_loss)
}

distribution_rules <- function() {
  list(
    crps = crps_loss, log = density_log_loss, pinball = quantile_loss,
    wis = function(data, probs = NULL) 2 * quantile_loss(data, probs)
  )
}

binary_log_loss <- function(data) {
  if (data$spec$input == "score") return(-stats::plogis((2 * data$y - 1) * data$x, log.p = TRUE))
  -log(abs(1 - data$y - data$x))
}

binary_brier_loss <- function(data) {
  (as_probabilities(data)$x - data$y)^2
}

multiclass_log_loss <- function(data) {
  if (data$spec$input == "prob") return(-log(true_class(data$x, data$y)))
  -true_class(softmax(relative_logits(NULL, data$x), log = TRUE), data$y)
}

multiclass_brier_loss <- function(data) {
  p <- as_probabilities(data)$x
  truth <- true_class(p, data$y)
  rowSums(p^2) - truth^2 + (1 - truth)^2
}

ranked_probability_loss <- function(data) {
  p <- as_probabilities(data)$x
  loss <- gap <- 0
  for (class in utils::head(data$spec[["order"]] %||% seq_len(ncol(p)), -1L)) {
    gap <- gap + p[, class] - (data$y == class)
    loss <- loss + gap^2
  }
  loss
}

check_scorable <- function(data) {
  if (!has_forecasts(data)) abort("PITs have no score: give the forecasts in `x`, and `y`.")
  data$x
}

density_log_loss <- function(data) {
  loss <- -over_forecasts(check_scorable(data), form_log_density, data$y)
  # A density that is infinite on its bound gives a PIT of 0 or 1 there.
  replace(loss, loss == -Inf, Inf)
}

crps_loss <- function(data) {
  over_forecasts(check_scorable(data), form_crps, data$y)
}

quantile_loss <- function(data, probs = NULL) {
  if (!is.null(probs)) probs <- check_levels(probs, "probs")
  over_forecasts(check_scorable(data), function(form, rows, y) {
    levels <- probs %||% given_levels(form)
    loss <- 0
    for (level in levels) {
      miss <- y - form_quantile(form, rows, rep(stats::qnorm(level), length(rows)))
      loss <- loss + miss * (level - (miss < 0))
    }
    loss / length(levels)
  }, data$y)
}

# The levels of the quantiles or draws that a form was made from, even if it has been repaired
# since.
given_levels <- function(form) {
  own <- form_levels(form)
  if (!is.null(own)) return(own$levels)
  if (length(form$parts)) return(given_levels(form$parts[[1L]]))
  abort(
    "`probs` is missing: these forecasts have no levels of their own. Give the levels to score, ",
    "such as `probs = c(0.05, 0.5, 0.95)`."
  )
}
