# The record of the rows: `data`, the one shape that methods and diagnostics see.
#
# `data` is a list. These fields are about all the rows:
#
#   task            the name of the kind of prediction
#   spec            what a fit must remember about it
#   weighting       the kind of weights: see design-weights.R
#   memory          how many successive dates are worth one independent date
#   undated         TRUE if the rows' order stands in for dates that were not given
#   repeated        TRUE if outcomes occur in several rows, and nothing says in which
#
# Every other field has one element or matrix row for each row: `x`, `y`, whatever the kind adds,
# and those of these that apply:
#
#   weights         NULL when all are 1
#   by              the row's group, as a row of `spec$groups`
#   cluster, folds  ids from 1
#   issued, known   times, as plain numbers
#   covariates      a data frame
#   position        the row's number in the input, if any rows were left out

# The arguments by which users say how the rows came about.
row_arguments <- c(
  "weights", "weight_type", "by", "cluster", "issued", "known", "covariates", "event", "input",
  "horizon", "resolution", "censored", "censoring"
)

# Those of them that only some tasks read.
kind_arguments <- c("event", "input", "horizon", "resolution", "censored", "censoring")

read_data <- function(x, y, about = list(), na.rm = FALSE) {
  data <- read_rows(x, y, about)
  keep_rows(data, usable_rows(data, na.rm))
}

# Checks types and lengths, and leaves missing values in.
read_rows <- function(x, y, about) {
  name <- find_kind(x, y, about)
  check_kind_arguments(about, name)
  data <- c(kind_read(name, x, y, about), list(task = name))
  n <- NROW(data$x)
  data <- c(data, read_weights(about, n), read_dates(about, n))
  for (arg in intersect(c("cluster", "folds"), names(about))) {
    data[[arg]] <- label_ids(check_labels(about[[arg]], n, arg), by_value = TRUE)
  }
  if (!is.null(about$covariates)) data$covariates <- read_covariates(about$covariates, n)
  if (!is.null(about$by)) {
    groups <- index_groups(read_by(about$by, n))
    data$by <- groups$index
    data$spec$groups <- groups$table
  }
  data
}

check_kind_arguments <- function(about, kind) {
  traits <- kind_traits(kind)
  unused <- setdiff(intersect(names(about), kind_arguments), traits$arguments)
  if (length(unused)) {
    uses <- c(
      event = "classifiers and competing risks", input = "classifiers",
      horizon = "censored times, as in `survival::Surv(time, status)`",
      resolution = "censored times", censored = "censored times", censoring = "censored times"
    )
    abort(
      "`", unused[[1L]], "` is for ", uses[[unused[[1L]]]], ", not for ", traits$title,
      ". Leave it out."
    )
  }
}

row_fields <- function(data) {
  names(data)[!names(data) %in% c("task", "spec", "weighting", "memory", "undated", "repeated")]
}

# The rows of `data` that have weight and are complete; NULL stands for all.
usable_rows <- function(data, na.rm) {
  check_flag(na.rm, "na.rm")
  weights <- data$weights
  weightless <- if (!is.null(weights) && scan_numbers(weights)$min == 0) weights %in% 0 else FALSE
  dropped <- weightless
  for (arg in Filter(function(arg) anyNA(data[[arg]]), row_fields(data))) {
    incomplete <- missing_rows(data[[arg]]) & !weightless
    if (!na.rm && any(incomplete)) refuse_incomplete(data, arg, incomplete)
    dropped <- dropped | incomplete
  }
  if (any(dropped)) which(!dropped)
}

refuse_incomplete <- function(data, arg, incomplete) {
  columns <- if (is.data.frame(data[[arg]])) names(Filter(anyNA, data[[arg]]))
  abort(
    "`", arg, "` has missing values in ", count_of(sum(incomplete), "row"), " (first in row ",
    which(incomplete)[[1L]], ")", if (length(columns)) paste(", in", show_names(columns)), ". ",
    if (arg == "y" && !is.null(data$task)) missing_advice(data),
    "Use `na.rm = TRUE` to leave them out."
  )
}

missing_advice <- function(data) {
  advice <- kind_traits(data)[["missing_advice"]]
  if (!is.null(advice)) paste(advice, "Are they really missing? ")
}

keep_rows <- function(data, rows, scoring = FALSE) {
  if (!is.null(rows)) data <- drop_other_rows(data, rows)
  if (!NROW(data$x)) abort("`x` has no usable rows: it is empty, or all missing or weightless.")
  kind_prepare(settle_weights(data), scoring)
}

# Like take_rows(), but remembers the rows' positions and forgets the groups that are left empty.
drop_other_rows <- function(data, rows) {
  data$position <- row_positions(data)
  data <- take_rows(data, rows)
  if (is.null(data$by)) return(data)
  present <- sort(unique(data$by))
  data$by <- match(data$by, present)
  data$spec$groups <- take_groups(data$spec$groups, present)
  data
}

row_positions <- function(data) {
  data$position %||% seq_len(NROW(data$x))
}

take_rows <- function(data, rows) {
  fields <- row_fields(data)
  data[fields] <- lapply(data[fields], slice, rows)
  data
}

# At most `most` rows that stand for all: a jittered systematic sample, in proportion to weight.
thin_rows <- function(data, most) {
  n <- NROW(data$x)
  if (n <= most) return(data)
  at <- (seq_len(most) - private_uniform(most)) / most
  if (is.null(data$weights)) return(take_rows(data, ceiling(at * n)))
  cumulative <- cumsum(data$weights)
  drawn <- rle(findInterval(at * cumulative[[n]], cumulative, left.open = TRUE) + 1L)
  data <- take_rows(data, drawn$values)
  data$weights <- as.double(drawn$lengths)
  data
}

# At most `most` rows of each group.
thin_groups <- function(data, most) {
  if (all(tabulate(data$by) <= most)) return(data)
  rows <- rows_by_index(data$by, max(data$by))
  kept <- lapply(rows, function(at) thin_rows(list(x = at, weights = data$weights[at]), most))
  data <- take_rows(data, unlist(lapply(kept, `[[`, "x")))
  data$weights <- unlist(lapply(kept, `[[`, "weights"))
  data
}

# The sums of the columns of `x` in each group, as a matrix with a row for each.
group_sums <- function(x, data) {
  if (is.null(data$by)) return(matrix(colSums(as.matrix(x)), 1L))
  sums_by(x, data$by, nrow(data$spec$groups))
}

row_groups <- function(data) {
  data$by %||% rep(1L, NROW(data$x))
}

# The arguments that are looked up in the data first. Those that are TRUE may have several columns.
column_arguments <- c(
  weights = FALSE, cluster = FALSE, issued = FALSE, known = FALSE, imputation = FALSE,
  by = TRUE, series = TRUE, covariates = TRUE, censoring = TRUE
)
