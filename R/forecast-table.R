#' Forecasts from a hub's long table, and back
#'
#' Forecast hubs publish a row for each quantile. `forecast_table()` makes that a row for each
#' forecast, and `tidy()` gives the long table back.
#'
#' A forecast is a set of rows that agree in all the other columns. Levels may be text, and may
#' differ between forecasts. If there is a column `output_type`, only its `"quantile"` rows are
#' read. scoringutils' tables of quantiles are known by their columns `predicted` and
#' `quantile_level`.
#'
#' @section Dates:
#' For `issued` give the day on which a forecast was made, and for `known` the day on which its
#' outcome was first published, not the day that the outcome is about. A nowcast, or a forecast at
#' horizon 0 or -1, is about a week that has begun or passed, and its outcome still comes after it
#' was made. For FluSight, forecasts are due 3 days before `reference_date`, and outcomes appear
#' about 4 days after `target_end_date`.
#'
#' @param data A data frame with a row for each quantile.
#' @param value,level Strings: the columns that hold the quantiles and their levels.
#' @param ... `lower`, `upper` and `discrete`, as for [predictive_quantiles()].
#' @param models A string: the column that names the models, such as `"model_id"`. The result then
#'   has a row for each target and a column of forecasts for each model, which `y ~ .` finds.
#' @param x A `forecast_table`. Its column `forecast` is used if it has one, and otherwise all its
#'   models.
#' @param probs A numeric vector of levels. By default each forecast's own, or else the 23 that hubs
#'   ask for.
#' @return A data frame of class `forecast_table`: the other columns, once for each forecast, and
#'   the [predictive] column `forecast`. `tidy()` gives a tibble with the columns of `data`.
#' @seealso `vignette("time")`
#' @examples
#' long <- expand.grid(output_type_id = c("0.1", "0.5", "0.9"), week = 1:2, model = c("a", "b"))
#' long$value <- c(1, 2, 4) * long$week + (long$model == "b")
#' forecast_table(long)
#' wide <- forecast_table(long, models = "model")
#' wide$forecast <- predictive_pool(wide[c("a", "b")])
#' if (requireNamespace("generics", quietly = TRUE)) generics::tidy(wide)
#' @export
forecast_table <- function(data, value = "value", level = "output_type_id", ..., models = NULL) {
  if (missing(data) || !is.data.frame(data)) abort("`data` must be a data frame.")
  data <- list2DF(as.list(data))
  scored <- all(c("predicted", "quantile_level") %in% names(data))
  if (scored && missing(value)) value <- "predicted"
  if (scored && missing(level)) level <- "quantile_level"
  columns <- check_long_columns(list(value = value, level = level, models = models), data)
  if (!is.null(data[["output_type"]])) data <- slice(data, data$output_type %in% "quantile")
  if (!nrow(data)) abort("`data` has no rows of quantiles.")
  keys <- data[setdiff(names(data), c(value, level))]
  ids <- key_ids(keys)
  table <- slice(keys, !duplicated(ids))
  name <- function(id) paste0("[", encodeString(group_titles(slice(table, id))), "]")
  numbers <- Map(long_numbers, data[c(value, level)], c(value, level), list(ids), list(name))
  forecasts <- long_forecasts(numbers[[1L]], numbers[[2L]], ids, name, ...)
  table <- if (is.null(models)) {
    with_columns(table, list(forecast = forecasts))
  } else {
    spread_models(table, forecasts, models)
  }
  structure(table, class = c("forecast_table", "data.frame"), long = columns)
}

check_long_columns <- function(columns, data) {
  columns <- Filter(Negate(is.null), columns)
  for (arg in names(columns)) {
    if (!is.character(columns[[arg]]) || length(columns[[arg]]) != 1L) {
      abort("`", arg, "` must be the name of one column.")
    }
  }
  absent <- setdiff(unlist(columns), names(data))
  if (length(absent)) abort_no_columns(absent, data, "`data` has")
  columns
}

# 1, 2, ... for the distinct rows of `keys`, in order of appearance. NA is a value like any other.
key_ids <- function(keys) {
  if (!length(keys)) return(rep(1L, nrow(keys)))
  ids <- dense_ranks(unname(lapply(keys, first_occurrence)))
  match(ids, unique(ids))
}

with_columns <- function(table, columns) {
  clash <- intersect(names(table), names(columns))
  if (length(clash)) {
    abort("`data` has a column ", show_names(clash), ", a name that the result needs. Rename it.")
  }
  list2DF(c(as.list(table), columns))
}

# Other types of output make a hub's columns text.
long_numbers <- function(x, column, ids, name) {
  numbers <- suppressWarnings(as.double(if (is.factor(x)) as.character(x) else x))
  odd <- which(!is.finite(numbers))
  if (length(odd)) {
    abort(
      show_names(column), " must hold finite numbers, but has ", show_values(x[odd[[1L]]]),
      " in the forecast ", name(ids[[odd[[1L]]]]), ". Leave out the rows that are not quantiles."
    )
  }
  numbers
}

long_forecasts <- function(values, levels, ids, name, ...) {
  levels <- round(levels, 10L)
  sorted <- order(ids, levels, method = "radix")
  ids <- ids[sorted]
  levels <- levels[sorted]
  values <- values[sorted]
  refuse <- function(bad, fault, advice) {
    at <- which(bad)
    if (!length(at)) return(invisible())
    others <- length(unique(ids[at])) - 1L
    abort(
      "The forecast ", name(ids[[at[[1L]]]]), " ", fault, " ", show_values(levels[[at[[1L]]]]),
      if (others) paste0(", and ", count_of(others, "other has", "others have"), " that fault"),
      ". ", advice
    )
  }
  same <- c(FALSE, diff(ids) == 0L)
  refuse(levels <= 0 | levels >= 1, "has the level", "Levels must lie strictly between 0 and 1.")
  repeated <- same & c(NA, diff(levels)) == 0
  refuse(repeated, "repeats the level", "Is a column that tells forecasts apart missing?")
  crossed <- same & c(NA, diff(values)) < 0
  refuse(crossed, "has quantiles that cross at level", "Mend it, or leave it out.")
  alone <- tabulate(ids)[ids] < 2L
  refuse(alone, "has only the level", "Leave out any column that varies within a forecast.")
  codes <- match(levels, unique(levels))
  shapes <- vapply(split(codes, ids), paste, "", collapse = " ", USE.NAMES = FALSE)
  shape <- match(shapes, unique(shapes))
  pieces <- lapply(rows_by_index(shape[ids], max(shape)), function(at) {
    probs <- unique(levels[at])
    predictive_quantiles(matrix(values[at], ncol = length(probs), byrow = TRUE), probs, ...)
  })
  combine_rows(pieces, rows_by_index(shape, max(shape)), length(shape))
}

spread_models <- function(table, forecasts, models) {
  names <- label_text(table[[models]])
  if (anyNA(names) || !all(nzchar(names))) abort(show_names(models), " has blank or missing names.")
  keys <- table[names(table) != models]
  ids <- key_ids(keys)
  columns <- lapply(split(seq_along(ids), in_order(names)), function(at) {
    forecasts[at[match(seq_len(max(ids)), ids[at])]]
  })
  with_columns(slice(keys, !duplicated(ids)), columns)
}

#' @rdname forecast_table
#' @exportS3Method generics::tidy
tidy.forecast_table <- function(x, probs = NULL, ...) {
  check_no_dots(...)
  long <- utils::modifyList(
    list(value = "value", level = "output_type_id", models = "model_id"), as.list(attr(x, "long"))
  )
  held <- vapply(x, inherits, NA, "predictive")
  if (!any(held)) abort("`x` has no column of forecasts.")
  used <- if (isTRUE(held["forecast"])) "forecast" else names(x)[held]
  tables <- lapply(used, function(name) {
    quantiles <- long_quantiles(x[[name]], probs)
    c(
      if (name != "forecast") stats::setNames(list(rep(name, nrow(quantiles))), long$models),
      lapply(as.list(x)[!held], slice, quantiles$row),
      stats::setNames(quantiles[c("level", "value")], c(long$level, long$value))
    )
  })
  plain_tibble(stack_tables(tables))
}

long_quantiles <- function(x, probs) {
  if (!is.null(probs)) probs <- sort(check_levels(probs, "probs"))
  none <- list(row = integer(), level = numeric(), value = numeric())
  table <- stack_tables(c(list(none), lapply(forecast_pieces(x), function(piece) {
    levels <- probs %||% given_levels(piece$form)
    if (!length(levels)) levels <- auto_levels
    list(
      row = rep(piece$at, length(levels)), level = rep(levels, each = length(piece$at)),
      value = as.vector(quantile.predictive(x[piece$at], levels))
    )
  })))
  slice(table, order(table$row, table$level))
}
