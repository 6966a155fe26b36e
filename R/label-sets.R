#' Sets of classes that hold the true one
#'
#' For each new prediction, a set of classes that holds the true class with probability at least
#' `level`. A small set marks an easy row, and a large one a row that the model cannot decide. A set
#' may be empty: no class is then as probable as true classes usually are.
#'
#' These are split-conformal sets. A class is in a set if its probability is at least the \eqn{k}th
#' smallest of those that `x` gave to the true classes, where \eqn{k} is \eqn{(1 - level)(n + 1)},
#' rounded down, and \eqn{n} is the number of rows. With `classwise`, each class has a threshold
#' from its own rows.
#'
#' The guarantee holds for any model and any \eqn{n}, provided that the model was **not trained or
#' recalibrated on** the rows of `x`, and that those and the new rows are exchangeable, as
#' independent draws from one population are. It is an average over samples and over new rows, not
#' a promise about one row. Without ties, coverage is below \eqn{level + 1 / (n + 1)}; ties raise
#' it. Fewer than \eqn{level / (1 - level)} rows can rule nothing out, so with a warning their
#' class, or every class, is in every set.
#'
#' @param x A classifier's past predictions: a numeric vector for two classes, or a matrix or data
#'   frame with a column for each class.
#' @param y The classes that occurred: a vector with one for each prediction.
#' @param newdata New predictions, of the same kind as `x`.
#' @param ... Must be empty.
#' @param level A number strictly between 0 and 1: how often a set should hold the true class.
#' @param classwise A flag: make the guarantee for the rows of each class, and not only overall? It
#'   protects rare classes, and survives a change in the classes' shares, but sets are larger.
#' @param weights A numeric vector of whole numbers: how many rows each stands for. `NULL` means 1.
#' @inheritParams recalibrate
#' @return A logical matrix with a row for each of `newdata` and a named column for each class. A
#'   row that is missing in `newdata` is `NA`.
#' @references Sadinle, M., Lei, J. and Wasserman, L. (2019). Least ambiguous set-valued classifiers
#'   with bounded error levels. *Journal of the American Statistical Association*, 114, 223-234.
#' @examples
#' part <- rep(1:3, 50)
#' centres <- tapply(iris$Sepal.Length[part == 1], iris$Species[part == 1], mean)
#' scores <- -outer(iris$Sepal.Length, centres, "-")^2
#'
#' sets <- label_sets(scores[part == 2, ], iris$Species[part == 2], scores[part == 3, ],
#'   input = "score"
#' )
#' head(sets)
#' table(size = rowSums(sets))
#' mean(sets[cbind(1:50, iris$Species[part == 3])])
#' @export
label_sets <- function(x, y, newdata, ..., data = NULL, level = 0.9, classwise = FALSE,
                       weights = NULL, na.rm = FALSE, event = NULL, input = NULL,
                       weight_type = NULL) {
  check_no_dots(...)
  level <- check_levels(level, "level")
  if (length(level) != 1L) abort("`level` must be one number, but it has ", length(level), ".")
  check_flag(classwise, "classwise")
  if (missing(newdata)) abort("`newdata` is missing: give the predictions that need sets.")
  given <- read_call(environment(), parent.frame())
  data <- read_given(given, read_set_rows, na.rm)
  newdata <- new_predictions(newdata, data, parent.frame(), given$source, given[["model"]])
  new <- kind_read_new(data, newdata)
  labels <- column_labels(newdata, data$spec) %||% binary_labels(data$spec)
  if (!is.matrix(new)) data$y <- data$y + 1L
  limits <- conformal_limits(data, labels$classes, level, classwise)
  sets <- conformity(new, data$spec$input) >= rep(limits, each = NROW(new))
  sets[missing_rows(new), ] <- NA
  dimnames(sets) <- list(if (is.matrix(newdata)) rownames(newdata), labels$classes)
  sets[, labels$columns, drop = FALSE]
}

read_set_rows <- function(x, y, about, na.rm) {
  if (!"input" %in% kind_traits(find_kind(x, y, about))$arguments) {
    abort("`x` must be a classifier's predictions. For intervals of numbers, see `confint()`.")
  }
  weights <- read_weights(about, NROW(y))
  whole <- all(is_whole(weights$weights %||% 1), na.rm = TRUE)
  if (!whole || identical(weights$weighting, "sampling")) {
    abort("`weights` must be whole counts of rows: sampling weights would void the guarantee.")
  }
  read_data(x, y, replace(about, "weight_type", "frequency"), na.rm)
}

# The `classes` in the order of conformity(), and the `columns` that put them in the user's order.
column_labels <- function(newdata, spec) {
  if (is.null(spec$classes)) return(NULL)
  places <- match_columns(drop_label_column(new_class_shape(newdata, spec)), spec)
  inner <- if (has_two_columns(spec)) c(3L - spec$column, spec$column) else seq_along(places)
  list(classes = spec$classes[inner], columns = order(places[inner]))
}

binary_labels <- function(spec) {
  classes <- binary_classes(spec)
  inner <- c(3L - classes$event, classes$event)
  list(classes = classes$labels[inner], columns = order(inner))
}

# For each class, the least conformity that puts it in a set.
conformal_limits <- function(data, classes, level, classwise) {
  truth <- true_class(conformity(data$x, data$spec$input), data$y)
  strata <- if (classwise) rows_by_index(data$y, length(classes)) else list(seq_along(truth))
  counts <- row_weights(data)
  limits <- vapply(strata, function(rows) conformal_limit(truth[rows], counts[rows], level), 1)
  if (anyNA(limits)) warn_full_sets(level, if (classwise) classes[is.na(limits)])
  rep_len(replace(limits, is.na(limits), -Inf), length(classes))
}

warn_full_sets <- function(level, classes) {
  fault <- if (is.null(classes)) {
    ". `x` has fewer, so every set holds every class"
  } else {
    paste0(" of it. `y` has fewer of ", show_values(classes), ", so every set holds those")
  }
  warn(
    "At this `level`, ruling a class out takes at least ",
    count_of(ceiling(level / (1 - level) - 1e-9), "row"), fault,
    ". Use more rows, or a lower `level`."
  )
}

# NA if the rows are too few. A new value that only rounding keeps below the limit ties with it.
conformal_limit <- function(values, counts, level) {
  rank <- floor((1 - level) * (sum(counts) + 1) + 1e-9)
  if (rank < 1 || !length(values)) return(NA_real_)
  sorted <- order(values)
  limit <- values[sorted][[min(sum(cumsum(round(counts[sorted])) < rank) + 1L, length(values))]]
  limit - 2 * rounding_error(limit)
}
