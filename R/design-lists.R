# A named list of forecasts of the same rows.

is_forecast_list <- function(x) {
  is.list(x) && !is.object(x)
}

check_forecast_names <- function(x) {
  names <- names(x)
  if (!length(x) || is.null(names) || any(is.na(names) | names == "" | duplicated(names))) {
    abort("A list in `x` needs a distinct name for each forecast: `list(raw = , fixed = )`.")
  }
  x
}

# A list of `data`, one for each forecast in `x`, on the rows that it has. It has names if `x` is a
# list of forecasts.
read_forecasts <- function(x, y, about, na.rm) {
  forecasts <- if (is_forecast_list(x)) check_forecast_names(x) else list(x)
  sets <- once_each(lapply(forecasts, read_rows, y, about))
  sets <- kind_align(check_comparable(sets))
  rows <- lapply(sets, usable_rows, na.rm)
  empty <- vapply(rows, identical, NA, integer())
  if (any(empty) && !all(empty)) {
    abort("In `x`, ", show_values(names(sets)[empty]), " has no usable rows. Leave it out.")
  }
  once_each(Map(function(data, own) {
    if (length(unique(rows)) > 1L) data$position <- row_positions(data)
    data$spec$left_out <- count_incomplete(data, own)
    keep_rows(data, own)
  }, sets, rows))
}

check_comparable <- function(sets) {
  if (length(unique(lapply(sets, `[[`, "task"))) > 1L) {
    abort("`x` mixes kinds of prediction. Take distributions and classifiers separately.")
  }
  if (length(unique(lapply(sets, function(data) NROW(data$x)))) > 1L) {
    abort("The forecasts in `x` must have the same length, with NA where one has none.")
  }
  sets
}

# How many rows that have weight are not among the usable `rows`; NULL for none.
count_incomplete <- function(data, rows) {
  count <- if (!is.null(rows)) NROW(data$x) - length(rows) - sum(data$weights %in% 0)
  if (isTRUE(count > 0)) count
}

share_rows <- function(sets) {
  length(unique(lapply(sets, `[[`, "position"))) == 1L
}

# `sets` with the dependence that their rows show. Where forecasts share their rows, what one of
# them shows holds for all.
with_shown_dependence <- function(sets) {
  if (!share_rows(sets)) {
    return(lapply(sets, function(data) with_shown_dependence(list(data))[[1L]]))
  }
  check_weight_type(sets[[1L]])
  for (data in sets) {
    shown <- setdiff_named(with_undeclared(data), data)
    if (length(shown)) break
  }
  warn_undeclared(shown)
  lapply(sets, c, shown)
}
