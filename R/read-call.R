# The one reader of a verb's call. Vectors, a formula or a model become those of the vector call:
#
#   x, y     the predictions, or a named list of them, and the outcomes
#   about    the row arguments (see design-rows.R), and `imputation` and `series`
#   source   how to find the same in new rows: see read-new.R
#   model    the model that made the predictions, if one did; for a list, a list
#   labels   what the user called `x` and `y`, for messages
#   variable what the user called a bare `by`, for titles

# `frame` is the verb's environment, and `caller` the one that it was called from.
read_call <- function(frame, caller) {
  is_given <- function(arg) arg %in% names(frame) && !eval(call("missing", as.name(arg)), frame)
  if (!is_given("x")) abort("`x` is missing: give the predictions, a formula or a model.")
  way <- find_way(frame, Filter(is_given, c("y", "data")), caller)
  args <- Filter(is_given, union(row_arguments, names(column_arguments)))
  about <- mget(setdiff(args, names(column_arguments)), frame)
  given <- read_predictions(way, about[["event"]])
  about$event <- given$event
  taken <- c(given$taken, way$groups)
  for (arg in intersect(names(column_arguments), args)) {
    found <- read_argument(arg, frame, way, taken)
    about[[arg]] <- found$value
    given$source[[arg]] <- found$terms
    taken <- c(taken, term_columns(found$terms))
  }
  given$about <- Filter(Negate(is.null), about)
  given$variable <- by_variable(substitute(by, frame), about[["by"]])
  if ("by" %in% names(frame)) given <- with_data_groups(given, way)
  with_points(with_resampling(with_own_imputations(given, way, names(frame)), way$rows))
}

# Sorts out which argument holds the `rows`, and which the formula or model, as `x`. Without rows,
# `x` and `y` are those of the vector call.
find_way <- function(frame, given, caller) {
  x <- as_rows(frame$x)
  data <- if ("data" %in% given) frame$data
  if (!is.null(data)) return(way_with_rows(check_beside_data(x, given), data, caller))
  if (is_tidy_predictions(x)) return(tidy_way(x, frame, "y" %in% given, caller))
  y <- if ("y" %in% given) second_argument(x, frame)
  if (is.data.frame(x) && needs_rows(y)) return(way_with_rows(y, x, caller))
  if (needs_rows(x)) way_with_rows(x, y, caller) else list(x = x, y = y)
}

check_beside_data <- function(x, given) {
  if (needs_rows(x) && !"y" %in% given) return(x)
  abort(
    "`data` goes with a formula or a model in `x`, as in `y ~ p, data = d`. Leave out `y`, ",
    "and name the arguments that follow."
  )
}

# Other packages' containers of rows, as a data frame; anything else as it is.
as_rows <- function(x) UseMethod("as_rows")

#' @export
as_rows.default <- function(x) x

# `d |> recalibrate(p, y)` is a natural mistake.
second_argument <- function(x, frame) {
  if (!is.data.frame(x)) return(frame$y)
  columns <- intersect(free_variables(substitute(y, frame)), names(x))
  if (!length(columns)) return(frame$y)
  tryCatch(frame$y, error = function(error) {
    abort(
      "`x` is a data frame with the column ", show_names(columns[[1L]]), ". Say which columns ",
      "are what with a formula: `outcome ~ prediction`."
    )
  })
}

needs_rows <- function(x) {
  inherits(x, "formula") || is_model(x) || (is_forecast_list(x) && any(vapply(x, is_model, NA)))
}

way_with_rows <- function(x, rows, caller) {
  is_formula <- inherits(x, "formula")
  rows <- as_rows(rows)
  if (!is.data.frame(rows) && !(is_formula && is.null(rows))) {
    abort(
      if (is_formula) "A formula" else paste0("A model (`x` is ", show_type(x), ")"),
      " needs a data frame beside it, not ", show_type(rows), ": give the rows with their outcomes."
    )
  }
  list(
    x = x, rows = if (!is.null(rows)) as.data.frame(rows),
    env = (if (is_formula) environment(x)) %||% caller, imputation = attr(rows, "imputation"),
    groups = if (inherits(rows, "grouped_df")) setdiff(names(attr(rows, "groups")), ".rows")
  )
}

# `x`, `y` and the `event`; with rows, also the columns that these have `taken`.
read_predictions <- function(way, event) {
  if (is.null(way$env)) {
    listed <- is_forecast_list(way$x) && !is_nested_survival(way$x)
    x <- if (listed) lapply(way$x, own_forecasts) else own_forecasts(way$x)
    return(list(x = x, y = way$y, event = event))
  }
  given <- if (inherits(way$x, "formula")) read_formula(way) else read_models(way)
  names <- names(given$x)
  made <- Map(run_if_model, given$x, names, MoreArgs = list(way$rows, given$y, event))
  field <- function(name) lapply(made, `[[`, name)
  events <- unique(unlist(field("event")))
  if (length(events) > 1L) {
    abort("The predictions are about different classes, ", show_values(events), ". Give `event`.")
  }
  check_outcome_column(given$y, given$outcome, field("x"))
  sources <- lapply(stats::setNames(nm = names), function(name) {
    if (is.null(made[[name]]$model)) list(x = given$terms[name]) else made[[name]]$source
  })
  single <- length(made) == 1L && !is_forecast_list(way$x)
  unwrap <- function(x) if (single) x[[1L]] else x
  list(
    x = unwrap(field("x")), y = given$y, event = event %||% events, model = unwrap(field("model")),
    source = if (single) sources[[1L]] else list(members = sources), taken = given$taken,
    labels = list(x = names, y = given$outcome), classes = any(unlist(field("classes")))
  )
}

# Other packages' forecasts as this one's; anything else as it is.
own_forecasts <- function(x) {
  one <- drop_to_vector(x)
  if (is_other_forecast(one) || is_nested_survival(one)) as_predictive(one) else x
}

is_other_forecast <- function(x) {
  inherits(x, c("distribution", "draws", "rvar", "forecast", "quantile_pred", "survfitcox"))
}

# dplyr's groups come before those of `by`.
with_data_groups <- function(given, way) {
  if (!length(way$groups)) return(given)
  by <- given$about$by
  if (!is.null(by) && !has_group_columns(by)) by <- list(group = by)
  own <- as.list(way$rows)[way$groups]
  given$about$by <- list2DF(c(own, setdiff_named(as.list(by), own)))
  given$source$by <- c(column_terms(way$groups), given$source$by)[names(given$about$by)]
  if (anyNA(names(given$source$by))) given$source$by <- NULL
  given
}

# Rows that come from imputed data sets say which is which.
with_own_imputations <- function(given, way, args) {
  if (is.null(way$imputation)) return(check_unstacked(given, way$rows[[".imp"]]))
  if (!"imputation" %in% args) {
    abort("The data are several imputed sets, which this function cannot pool. Give one at a time.")
  }
  given$about$imputation <- way$imputation
  given
}

# mice's long format counts each patient several times, unless the call tells the `sets` apart.
check_unstacked <- function(given, sets) {
  if (length(unique(sets)) < 2L || !is.null(given$about[["imputation"]])) return(given)
  by <- given$about[["by"]]
  if (any(vapply(if (is.list(by)) by else list(by), identical, NA, sets))) return(given)
  abort(
    "The column `.imp` shows that the data are several imputed sets, stacked. Give ",
    "`imputation = .imp` where the function takes it, or one set at a time."
  )
}

# Plain numbers beside an outcome of many values are point predictions.
with_points <- function(given) {
  y <- drop_to_vector(given$y)
  if (!may_be_quantities(y, given)) return(given)
  listed <- is_forecast_list(given$x)
  x <- lapply(if (listed) given$x else list(given$x), drop_to_vector)
  plain <- vapply(x, is_plain_numbers, NA)
  if (!any(plain) || !are_quantities(y, x[plain])) return(given)
  x[plain] <- lapply(x[plain], point_forecasts)
  given$x <- if (listed) x else x[[1L]]
  given$source$points <- TRUE
  given
}

# Not if the call speaks of classes, or the outcome's own class decides the kind.
may_be_quantities <- function(y, given) {
  for_classes <- isTRUE(given$classes) || any(c("event", "input") %in% names(given$about))
  kind <- function(x) find_kind(x, y, given$about)
  !for_classes && is_plain_numbers(y) && !(is.object(y) && kind(0) == kind(point_forecasts(0)))
}

is_plain_numbers <- function(x) {
  is.numeric(x) && NCOL(x) == 1L && length(x) == NROW(x) &&
    !inherits(x, c("predictive", "pit_values", "Surv"))
}

# A few codes beside what could be probabilities are more likely classes with a stray label.
are_quantities <- function(y, predictions) {
  if (!is.object(y) && .Call(ffi_is_zero_one, y)) return(FALSE)
  count <- length(unique(y[!is.na(y)]))
  could_be_chances <- function(x) all(x >= 0 & x <= 1, na.rm = TRUE)
  count > 10L || (count > 3L && !all(vapply(predictions, could_be_chances, NA)))
}

# Runs one of the readers of rows. Its errors speak of `x` and `y`, so they get the columns' names.
read_given <- function(given, reader, ...) {
  read <- function() reader(given$x, given$y, given$about, ...)
  labels <- Filter(length, given$labels)
  if (!length(labels)) return(read())
  withCallingHandlers(read(), recalibrate_error = function(error) {
    meanings <- paste0("`", names(labels), "` is ", vapply(labels, show_names, ""))
    abort(conditionMessage(error), " (Here ", paste(meanings, collapse = ", and "), ".)")
  })
}
