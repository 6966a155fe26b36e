# `imputation`: several completed copies of the same rows, in one long table.

# Each row's `set`, and its `patient`, which is its place in that set; NULL without imputations.
read_imputations <- function(given) {
  labels <- given$about[["imputation"]]
  if (is.null(labels)) return(NULL)
  x <- if (is_forecast_list(given$x)) check_forecast_names(given$x)[[1L]] else given$x
  labels <- check_labels(labels, NROW(given$y %||% x), "imputation", "y")
  refuse_values(labels, is.na(labels), "imputation", "known")
  if (NROW(x) != 1L) check_same_rows(NROW(x), length(labels), "x", "imputation")
  set <- label_ids(labels)
  sizes <- tabulate(set)
  if (length(sizes) < 2L) return(NULL)
  if (any(sizes != sizes[[1L]])) {
    abort(
      "Each set of `imputation` must hold the same rows, but their sizes run from ",
      show_count(min(sizes)), " to ", show_count(max(sizes)), "."
    )
  }
  incomplete <- if (NROW(x) > 1L) missing_rows(x) else FALSE
  if (any(incomplete) && all(label_text(labels[incomplete]) == "0")) {
    abort("Set 0 of `imputation` has missing values, as the original data do. Leave its rows out.")
  }
  patient <- replace(set, order(set), rep(seq_len(sizes[[1L]]), length(sizes)))
  list(set = set, patient = patient, count = length(sizes))
}

# The call for each imputed data set.
imputed_sets <- function(given, imputations = read_imputations(given)) {
  if (is.null(imputations)) return(list(given))
  lapply(rows_by_index(imputations$set, imputations$count), take_given, given = given)
}

# The call for one fit to all the sets, in which a patient's rows stay together.
with_patients <- function(given, imputations) {
  if (is.null(imputations)) return(given)
  first <- match(imputations$patient, imputations$patient)
  keys <- function(x) label_keys(if (inherits(x, "Surv")) unclass(x)[, 1L] else drop_to_vector(x))
  differs <- function(x) any(keys(x) != keys(x)[first], na.rm = TRUE)
  y <- drop_to_vector(given$y)
  # Outcomes that were themselves imputed differ in more than their order.
  sorted <- if (!is.null(y) && differs(y)) lapply(split(keys(y), imputations$set), sort)
  if (length(unique(sorted)) == 1L) {
    abort("The sets of `imputation` have their outcomes in different orders. Sort each alike.")
  }
  if (!is.null(given$about[["folds"]]) && differs(given$about$folds)) {
    abort("`folds` must give a patient the same fold in each set of `imputation`.")
  }
  given$about$cluster <- given$about[["cluster"]] %||% imputations$patient
  given
}

# The rows of all `count` sets, with the weight of one.
as_one_set <- function(data, count) {
  if (is.null(count)) return(data)
  if (!is_sampled(data)) data$weights <- row_weights(data) / count
  data$spec$n <- data$spec$n / count
  data$spec$imputations <- count
  data
}

# The `rows` of the call, for a resample or one imputed data set.
take_given <- function(given, rows) {
  take <- function(x) {
    if (is_forecast_list(x)) return(lapply(x, take))
    if (NROW(x) > 1L && !inherits(x, "formula")) slice(x, rows) else x
  }
  columns <- intersect(names(column_arguments), names(given$about))
  given$about[columns] <- lapply(given$about[columns], take)
  given[c("x", "y")] <- lapply(given[c("x", "y")], take)
  given
}
