#' Recalibrate new predictions
#'
#' Applies a fit from [recalibrate()] to new rows. A fit made from a model runs that model first.
#'
#' @section New class shares:
#' Where the classes have become more or less common, and are otherwise as they were, `prevalence`
#' moves the probabilities to match. `"estimate"` finds the new shares from `newdata` alone, by the
#' EM algorithm of Saerens, Latinne and Decaestecker (2002), so give it many rows at once. It
#' changes nothing unless the shares have clearly moved.
#'
#' @param object A `recalibration`, from [recalibrate()].
#' @param newdata,new_data A data frame, from which the fit takes by name the columns that it needs:
#'   the model's predictors or the predictions, the groups and any covariates. Or the predictions
#'   alone, of the kind that it was fitted to; for a pool, a named list of them. `new_data` is
#'   tidymodels' name for the same argument.
#' @param ... Must be empty.
#' @param by A vector or a data frame: the group of each row, if the fit was made with `by` and
#'   `newdata` does not hold it.
#' @param unseen A string: what a group that the fit never saw gets. `"error"` refuses it, and
#'   `"pooled"` gives it the fit to all groups together.
#' @param covariates A data frame with a row for each prediction, if the fit uses covariates and
#'   `newdata` does not hold them. Its columns are matched by name, and others are ignored.
#' @param prevalence For a classifier: a numeric vector with each class's new share, or for two
#'   classes the event's alone; or the string `"estimate"`.
#' @param type A string, for a tibble with tidymodels' columns: `"prob"` or `"class"` for a
#'   classifier; `"numeric"` (the mean), `"pred_int"` or `"quantile"` for forecasts of a number.
#' @param level A number: the level of the intervals, for `type = "pred_int"`.
#' @param quantile_levels A numeric vector: the levels, for `type = "quantile"`.
#' @return Predictions of the same kind as those that were repaired, with a row for each of
#'   `newdata`; a classifier's scores come back as probabilities, and points as forecasts. A row
#'   with a missing value is missing in the result.
#' @references Saerens, M., Latinne, P. and Decaestecker, C. (2002). Adjusting the outputs of a
#'   classifier to new a priori probabilities. *Neural Computation*, 14, 21-41.
#' @examples
#' rows <- split(quakes, rep(1:3, length.out = nrow(quakes)))
#' fit <- recalibrate(glm(stations ~ mag, poisson, rows[[1]]), rows[[2]])
#' quantile(predict(fit, data.frame(mag = c(4.5, 5.5))), c(0.05, 0.95))
#' predict(fit, head(rows[[3]]), type = "pred_int", level = 0.9)
#' @export
predict.recalibration <- function(object, newdata, ..., by = NULL, unseen = c("error", "pooled"),
                                  covariates = NULL, prevalence = NULL, type = NULL, level = 0.95,
                                  quantile_levels = 1:9 / 10, new_data) {
  check_options(list(...), advice = paste(
    "For intervals give `type = \"pred_int\"`; for the risk by a time, call ppredictive() on the",
    "result."
  ))
  fit <- check_fit(object)
  if (missing(newdata) == missing(new_data)) {
    abort("Give `newdata`, once: a fit keeps no copy of its predictions.")
  }
  if (missing(newdata)) newdata <- new_data
  result <- predict_new(fit, newdata, environment(), parent.frame(), prevalence)
  if (is.null(type)) return(result$delivered)
  tidy_columns(result$x, kind_chances(fit, result$x), type, level, quantile_levels)
}

# The repaired predictions `x`, and the same `delivered` in the shape that they came in. The verb's
# `frame` has `by`, `covariates` and `unseen`. `given` overrides the predictions in `newdata`.
predict_new <- function(fit, newdata, frame, env, prevalence = NULL, given = NULL) {
  unseen <- check_choice(frame$unseen, c("error", "pooled"), "unseen")
  members <- if (!is.null(fit$spec[["pool"]])) new_members(newdata, fit, env)
  given <- given %||% members[[1L]] %||% new_predictions(newdata, fit, env)
  rows <- list(x = kind_read_new(fit, given))
  n <- NROW(rows$x)
  by <- new_columns("by", names(fit$groups), newdata, fit, frame, env)
  rows$by <- read_new_groups(by, fit, n, unseen)
  if (!is.null(members)) rows$x <- pool_new(fit, members, rows$by)
  used <- if (uses_covariates(fit)) fit$spec$covariates
  covariates <- new_columns("covariates", used, newdata, fit, frame, env)
  if (!is.null(covariates %||% used)) {
    rows$covariates <- read_new_covariates(covariates, fit$spec$covariates, n)
  }
  x <- apply_fit(fit, rows)
  if (!is.null(prevalence)) x <- at_new_shares(fit, x, prevalence)
  list(x = x, delivered = kind_deliver(fit, x, given))
}

uses_covariates <- function(fit) {
  model <- if (is.null(fit$groups)) fit$models[[1L]] else fit$pooled
  fit$method == "local" || (is.list(model) && !is.null(model[["local"]]))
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
