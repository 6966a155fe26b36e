#' Recalibrate new predictions
#'
#' Applies a fit from [recalibrate()] to predictions of the kind that it was fitted to.
#'
#' @param object A `recalibration`, from [recalibrate()].
#' @param newdata New predictions: a [predictive] vector or [pit_values] for a fit to
#'   distributions, a numeric vector for a binary classifier, and a matrix or data frame with a
#'   column a class for more classes.
#' @param ... Must be empty.
#' @param by A vector or a data frame: the group of each row, if the fit was made with `by`.
#' @param unseen A string: what a group that the fit never saw gets. `"error"` refuses it, and
#'   `"pooled"` gives it the fit to all groups together.
#' @param covariates A data frame with a row for each prediction, if the fit was made with
#'   covariates. Its columns are matched by name, and others are ignored.
#' @return Predictions of the same kind and length as `newdata`; a classifier's scores come back as
#'   probabilities. A row that is missing in `newdata` or `by` is missing in the result.
#' @examples
#' set.seed(1)
#' fit <- recalibrate(predictive("norm", mean = rep(0, 200), sd = 1), rnorm(200, sd = 2), "affine")
#' new <- predict(fit, predictive("norm", mean = c(0, 10), sd = 1))
#' quantile(new, c(0.05, 0.95))
#' @export
predict.recalibration <- function(object, newdata, ..., by = NULL, unseen = c("error", "pooled"),
                                  covariates = NULL) {
  check_no_dots(...)
  fit <- check_fit(object)
  unseen <- check_choice(unseen, c("error", "pooled"), "unseen")
  if (missing(newdata)) abort("`newdata` is missing: a fit keeps no copy of its predictions.")
  rows <- list(x = kind_read_new(fit, newdata))
  rows$by <- read_new_groups(by, fit, NROW(rows$x), unseen)
  rows$covariates <- read_new_covariates(covariates, fit$spec$covariates, NROW(rows$x))
  kind_deliver(fit, apply_fit(fit, rows), newdata)
}

# Each row's group. One past the fit's groups stands for the pooled model.
read_new_groups <- function(by, fit, n, unseen) {
  if (is.null(fit$groups)) {
    if (!is.null(by)) abort("`by` is not used: this fit was made without groups.")
    return(NULL)
  }
  if (is.null(by)) abort("`by` is missing: this fit was made by group, so give each row's group.")
  groups <- match_groups(by, fit$groups, n, unseen)
  if (is.null(fit$pooled) && any(groups > nrow(fit$groups), na.rm = TRUE)) {
    abort(
      "`unseen = \"pooled\"` needs a fit to all groups together, and `object` holds none. ",
      "Fit it again, or use a fit without `by` for the new groups."
    )
  }
  groups
}
