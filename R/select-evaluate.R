# The one evaluator: candidates fitted to each training set, and judged on its test set.

# A candidate for "auto", as a row of the method table lists it:
#
#   fit(train)           a model
#   apply(model, x)      its predictions
#   refit(model, train)  optional: a quicker fit, from the model for all rows
#
# and whatever else the task's rule reads. Saved fits find a candidate by its name, so a name never
# changes its meaning.
candidate <- function(fit, apply, ...) {
  list(fit = fit, apply = apply, ...)
}

# `judge(candidate, model, test)` gives a vector or matrix with a row for each test row: its loss,
# or what the losses of blends are made from. `prepare(train)` does work that candidates share.
#
# The result has those matrices in `values`, less any candidate that could not be fitted; the rows
# that they belong to in `test`; and in `models` those that were fitted to all rows on the way. It
# is NULL if the rows make only one fold.
evaluate_candidates <- function(data, candidates, folds, judge, prepare = identity, strata = NULL,
                                repeats = 1L) {
  refitted <- Filter(function(candidate) !is.null(candidate$refit), candidates)
  models <- lapply(refitted, function(candidate) try_fit(candidate$fit(prepare(data))))
  run_fold <- function(train, test) {
    train <- prepare(train)
    values <- Map(function(candidate, name) {
      model <- if (is.null(candidate$refit)) {
        try_fit(candidate$fit(train))
      } else if (!is.null(models[[name]])) {
        try_fit(candidate$refit(models[[name]], train))
      }
      if (!is.null(model)) as.matrix(judge(candidate, model, test))
    }, candidates, names(candidates))
    list(values = values, row = test$row, weights = row_weights(test))
  }
  results <- unlist(recursive = FALSE, lapply(seq_len(repeats), function(round) {
    cross_validate(data, folds, run_fold, strata, 10L + round)
  }))
  if (!length(results)) return(NULL)
  gather <- function(field) lapply(results, `[[`, field)
  values <- lapply(stats::setNames(nm = names(candidates)), function(name) {
    by_fold <- lapply(gather("values"), `[[`, name)
    if (all(lengths(by_fold) > 0L)) do.call(rbind, by_fold)
  })
  test <- take_rows(data, unlist(gather("row")))
  test$weights <- unlist(gather("weights")) / repeats
  list(values = Filter(Negate(is.null), values), test = test, models = models)
}

# The mean g of each column of `gains`, less m^2 / g (Breiman's garrote), or less m where g is below
# it. The margin m is two standard errors, by the most cautious count of units: rows, clusters,
# blocks of dates or the user's folds. It is 0 for a column of zeros.
clear_gains <- function(gains, test) {
  units <- c(list(NULL), independent_units(test), if (!is.null(test$folds)) list(test$folds))
  margins <- do.call(pmax, lapply(mean_errors(gains, test, units), error_margin))
  means <- drop(crossprod(row_weights(test), gains)) / total_weight(test)
  # Taking off the whole margin would leave two standard errors of even the plainest bias unmended.
  clear <- means - margins * pmin(margins / pmax(means, 0), 1)
  replace(replace(clear, is.na(clear), -Inf), colSums(gains != 0) == 0, 0)
}
