#' Predictions for rows that the model never saw
#'
#' A model fits its training rows better than it will fit new ones, so calibrating on them does
#' harm. This runs your model on each fold in turn and gathers predictions for every row, each made
#' without that row. Recalibrate on those, then apply the fit to a model trained on all the rows.
#'
#' @param data A data frame or matrix.
#' @param fn A function of `train` and `test`, both subsets of the rows of `data`. It returns a
#'   prediction for each row of `test`: a [predictive] vector, a numeric vector of probabilities or
#'   scores, or a matrix or data frame with a column for each class.
#' @param folds A whole number of random folds, or a vector with each row's fold. Give your own to
#'   keep clusters or blocks of dates together.
#' @param ... Must be empty.
#' @param strata A vector of labels, such as the class, to be spread evenly over random folds.
#' @return What `fn` returns, for all the rows of `data` in their order. Random folds come from R's
#'   generator, so use [set.seed()] to repeat them.
#' @examples
#' forecast <- function(train, test) {
#'   model <- lm(dist ~ speed, train)
#'   predictive("norm", mean = predict(model, test), sd = sigma(model))
#' }
#' set.seed(1)
#' past <- out_of_fold(cars, forecast)
#' fit <- recalibrate(past, cars$dist, method = "affine")
#' predict(fit, forecast(cars, data.frame(speed = 21)))
#' @export
out_of_fold <- function(data, fn, folds = 5, ..., strata = NULL) {
  check_no_dots(...)
  check_procedure(data, fn)
  ids <- draw_fold_ids(drop_to_vector(folds), strata, nrow(data))
  rows <- rows_by_index(ids, max(ids))
  pieces <- lapply_with_progress(seq_along(rows), patience = 0, function(fold) {
    test <- rows[[fold]]
    check_fold_result(fn(slice(data, -test), slice(data, test)), length(test), paste("fold", fold))
  })
  result <- combine_rows(align_fold_results(pieces), rows, nrow(data))
  if (is.data.frame(result)) rownames(result) <- NULL
  result
}

check_procedure <- function(data, fn) {
  if (missing(data) || length(dim(data)) != 2L || nrow(data) < 2L) {
    abort(
      "`data` must be a data frame or a matrix with at least two rows. The model is fitted anew ",
      "each time, by the function in `fn`."
    )
  }
  if (missing(fn) || !is.function(fn)) abort("`fn` must be a function of `train` and `test`.")
}

complete_ids <- function(labels, n, arg) {
  ids <- label_ids(check_labels(labels, n, arg, "data", typos = TRUE))
  if (anyNA(ids)) abort("`", arg, "` has missing values in ", count_of(sum(is.na(ids)), "row"), ".")
  ids
}

draw_fold_ids <- function(folds, strata, n) {
  if (length(folds) > 1L) {
    if (!is.null(strata)) abort("`strata` is not used when `folds` gives each row's fold.")
    ids <- complete_ids(folds, n, "folds")
    if (max(ids) < 2L) abort("`folds` must name at least two folds.")
    return(ids)
  }
  count <- check_count(folds, "folds", 2L, n)
  strata <- if (is.null(strata)) integer(n) else complete_ids(strata, n, "strata")
  replace(integer(n), order(strata, sample.int(n)), rep_len(seq_len(count), n))
}

check_fold_result <- function(result, n, fold) {
  check_not_classes(result, "fn(train, test)")
  result <- drop_fold_shape(result, n)
  if (!is.numeric(result) && !is.data.frame(result) && !inherits(result, "predictive")) {
    abort(
      "`fn` must return forecasts, probabilities or scores, but for ", fold, " it returned ",
      show_type(result), "."
    )
  }
  if (NROW(result) != n || length(dim(result)) > 2L) {
    abort(
      "`fn` must return a prediction for each row of `test`, but ", fold, " has ",
      count_of(n, "row"), " and it returned ", show_count(NROW(result)), "."
    )
  }
  result
}

# A data frame stays one, even with a single column.
drop_fold_shape <- function(result, n) {
  if (!is.numeric(result)) return(result)
  plain_shape(result, "fn(train, test)", if (n == 1L) names(result))
}

# Models may order their classes differently from fold to fold, so columns are matched by name.
align_fold_results <- function(pieces) {
  shape <- function(x) {
    list(is.object(x) && !is.table(x), inherits(x, "predictive"), dim(x)[-1L], sort(colnames(x)))
  }
  first <- pieces[[1L]]
  lapply(seq_along(pieces), function(fold) {
    piece <- pieces[[fold]]
    if (!identical(shape(piece), shape(first))) {
      abort(
        "`fn` returned a different kind of result, or other columns, for fold ", fold,
        " than for fold 1. If a class is rare, spread it over the folds with `strata`."
      )
    }
    if (identical(colnames(piece), colnames(first))) {
      piece
    } else {
      piece[, colnames(first), drop = FALSE]
    }
  })
}
