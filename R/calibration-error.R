#' Calibration error
#'
#' One number for how far stated probabilities lie from observed frequencies. Even a perfect
#' forecast shows some error on finitely many rows; [calibration_report()] says how much.
#'
#' @section Distributions:
#' With \eqn{G} the empirical distribution function of the [pit_values()], the gaps are
#' \eqn{G(p) - p} at \eqn{p = 1/M, 2/M, \ldots, 1}, where \eqn{M} is the option `points` (a whole
#' number, 100 by default, at most a million). Their mean square is Eq. 3 of Utpala and Rai (2020).
#' A PIT on a level counts as at or below it. The PIT of a count or an atom is an interval, and
#' counts as spread evenly over it. Unless `points` is given, quantiles and draws are judged at
#' their own levels, as in [calibration_curve()].
#'
#' @section Classifiers:
#' The gaps are between the mean prediction and the observed frequency in each of `bins` bins of
#' equal width (a whole number, 10 by default), weighted by the bins' shares of the rows. With more
#' than two classes, the prediction is the probability of the top label.
#'
#' @inheritParams calibration_curve
#' @param ... Options: `points` for distributions, `bins` for classifiers.
#' @param norm A string: `"squared"` for the mean squared gap, `"absolute"` for the mean absolute
#'   gap, or `"max"` for the largest. `NULL` means squared for distributions and absolute for
#'   classifiers.
#' @return A number. For a list of forecasts, or with `by`, a data frame with a row for each
#'   forecast and group, and the number in the column `error`.
#' @references Utpala, S. and Rai, P. (2020). Temperature scaling for quantile calibration. *1st I
#'   Can't Believe It's Not Better Workshop, NeurIPS 2020*.
#' @examples
#' set.seed(1)
#' y <- rnorm(500, sd = 2)
#' calibration_error(predictive("norm", mean = 0, sd = rep(1, 500)), y)
#' calibration_error(predictive("norm", mean = 0, sd = rep(2, 500)), y)
#' @export
calibration_error <- function(x, y, ..., data = NULL, norm = NULL, by = NULL, weights = NULL,
                              na.rm = FALSE, event = NULL, input = NULL, weight_type = NULL,
                              cluster = NULL, issued = NULL, known = NULL, horizon = NULL,
                              resolution = NULL, censored = NULL, censoring = NULL,
                              imputation = NULL) {
  given <- read_call(environment(), parent.frame())
  options <- c(list(...), if (!is.null(norm)) list(norm = norm))
  table <- diagnose_call(given, na.rm, pool_errors, function(sets) {
    errors <- lapply(diagnose(sets, "error", options), lapply, function(error) list(error = error))
    stack_diagnoses(errors, sets, NULL)
  })
  if (length(table) == 1L) table$error else list2DF(c(table))
}
