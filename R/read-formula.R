# Formulas, and arguments that name columns. A term is a column's name, as a string, or a call.

# The `x` (a named list of predictions or models) and `y` of a formula.
read_formula <- function(way) {
  formula <- way$x
  right <- formula[[length(formula)]]
  outcome <- if (length(formula) == 3L) as_terms(list(formula[[2L]]))
  y <- if (!is.null(outcome)) term_value(outcome[[1L]], way$rows, way$env)
  terms <- if (identical(right, quote(.))) dot_terms(way$rows) else as_terms(added_terms(right))
  if (anyDuplicated(names(terms))) {
    abort("The formula has ", show_names(names(terms)[anyDuplicated(names(terms))]), " twice.")
  }
  x <- lapply(terms, prediction_value, way$rows, way$env)
  list(
    x = x, y = y, outcome = names(outcome), taken = term_columns(c(outcome, terms)),
    terms = lapply(terms, with_constants, way$rows, way$env)
  )
}

# Only `+` separates forecasts. Other operators are arithmetic, so `y ~ 1 - p` means what it says.
added_terms <- function(code) {
  if (!is_call_to(code, "+") || length(code) != 3L) return(list(code))
  c(added_terms(code[[2L]]), list(code[[3L]]))
}

is_call_to <- function(code, names) {
  is.call(code) && is.name(code[[1L]]) && as.character(code[[1L]]) %in% names
}

as_terms <- function(codes) {
  terms <- lapply(codes, function(code) if (is.name(code)) as.character(code) else code)
  label <- function(term) if (is.character(term)) term[[1L]] else deparse1(term)
  stats::setNames(terms, vapply(terms, label, ""))
}

column_terms <- function(names) {
  as.list(stats::setNames(nm = names))
}

term_columns <- function(terms) {
  columns <- lapply(terms, function(term) if (is.character(term)) term else free_variables(term))
  unique(unlist(columns, use.names = FALSE))
}

# Like all.vars(), without the names that are not looked up: fields, and those in a formula.
free_variables <- function(code) {
  if (is.name(code)) return(setdiff(as.character(code), ""))
  if (!is.call(code) || is_call_to(code, c("~", "::", ":::", "function"))) return(character())
  parts <- if (is_call_to(code, c("$", "@"))) as.list(code)[2L] else as.list(code)[-1L]
  as.character(unique(unlist(lapply(parts, free_variables))))
}

# What `.` stands for: tidymodels' predictions, or else the columns of forecasts.
dot_terms <- function(rows) {
  names <- pred_columns(rows)
  if (length(names) > 1L) return(list(.pred = names))
  if (!length(names)) names <- names(Filter(function(x) inherits(x, "predictive"), rows))
  if (!length(names)) {
    abort(
      "`.` stands for columns of forecasts, or those whose names start with `.pred`, and the data ",
      "have none. Name the predictions, as in `y ~ p` or `y ~ cbind(a, b, c)`."
    )
  }
  column_terms(names)
}

# As in lm(), a name that is no column of `rows` is looked for in `env`.
term_value <- function(term, rows, env) {
  used <- term_columns(list(term))
  twice <- intersect(used, names(rows)[duplicated(names(rows))])
  if (length(twice)) abort("The data have more than one column ", show_names(twice), ".")
  if (is.character(term) && all(term %in% names(rows))) {
    return(if (length(term) > 1L) rows[term] else rows[[match(term, names(rows))]])
  }
  if (is.character(term) && !nzchar(term[[1L]])) abort("A column's name cannot be empty.")
  code <- if (is.character(term)) as.name(term[[1L]]) else term
  columns <- as.list(rows)[intersect(used, names(rows))]
  with_column_errors(eval(code, columns, env), code, rows, env)
}

with_column_errors <- function(value, code, rows, env) {
  fail <- function(error = NULL) {
    is_absent <- function(name) is.function(get0(name, env, ifnotfound = identity))
    absent <- Filter(is_absent, setdiff(free_variables(code), names(rows)))
    if (length(absent)) abort_no_columns(absent, rows)
    cause <- if (is.null(error)) "it is a function." else conditionMessage(error)
    abort("Cannot compute ", show_names(deparse1(code)), " from the data: ", cause)
  }
  value <- tryCatch(value, error = fail)
  if (is.function(value)) fail()
  value
}

abort_no_columns <- function(absent, rows, what = "The data have") {
  if (is.null(rows)) abort("Cannot find ", show_names(absent), ". Give the data frame as `data`.")
  columns <- show_values(names(rows), 12L)
  abort(what, " no column ", show_names(absent), ". The columns are ", columns, ".")
}

# cbind() would turn a factor into its codes, so the columns are checked before it sees them.
prediction_value <- function(term, rows, env) {
  if (is.character(term) && length(term) > 1L) {
    for (name in term) check_number_column(rows[[name]], name)
  } else if (is_call_to(term, "cbind")) {
    for (name in intersect(vapply(as.list(term)[-1L], deparse1, ""), names(rows))) {
      check_number_column(rows[[name]], name)
    }
  }
  value <- term_value(term, rows, env)
  if (is_model(value)) return(value)
  if (inherits(value, "AsIs")) class(value) <- setdiff(oldClass(value), "AsIs")
  check_number_column(value, names(as_terms(list(term))))
  own_forecasts(value)
}

check_number_column <- function(values, name, role = "predictions") {
  if (!is.character(values) && !is.factor(values) && !is.logical(values)) return(invisible())
  text <- as.character(values[!is.na(values)])
  if (!length(text)) return(invisible())
  odd <- text[is.na(suppressWarnings(as.double(text)))]
  abort(
    show_names(name), " must hold the ", role, " as numbers, but it has ",
    if (is.logical(values)) "flags" else if (is.factor(values)) "labels" else "text", ", such as ",
    show_values(c(odd, text)[[1L]]), ". Use another column, or convert this one.",
    if (role == "predictions") " The formula is `outcome ~ prediction`."
  )
}

check_outcome_column <- function(y, name, predictions) {
  if (any(vapply(predictions, inherits, NA, "predictive"))) check_number_column(y, name, "outcomes")
}

# A fit keeps no environment, so constants from outside the data go into the term itself.
with_constants <- function(term, rows, env) {
  if (!is.call(term) || is.null(rows)) return(term)
  outside <- mget(
    setdiff(free_variables(term), names(rows)), env, ifnotfound = list(NULL), inherits = TRUE
  )
  is_constant <- function(x) !is.null(x) && is.atomic(x) && NROW(x) != nrow(rows)
  do.call(substitute, list(term, Filter(is_constant, outside)))
}

# The `value` of one of `column_arguments`, and its `terms` if it came from the data. A `.` in a
# formula stands for the columns that are not `taken`.
read_argument <- function(arg, frame, way, taken) {
  rows <- way$rows
  env <- way$env
  code <- do.call(substitute, list(as.name(arg), frame))
  several <- column_arguments[[arg]]
  if (any(free_variables(code) %in% names(rows))) {
    parts <- if (several && is_call_to(code, "c")) as.list(code)[-1L] else list(code)
    terms <- as_terms(unname(parts))
  } else {
    # The argument's own promise knows where it was written, whatever wrappers it came through.
    value <- if (is.null(rows)) frame[[arg]] else with_column_errors(frame[[arg]], code, rows, env)
    if (inherits(value, "formula")) env <- environment(value)
    if (arg == "censoring" && inherits(value, "formula")) {
      return(list(value = censoring_frame(value, rows)))
    }
    terms <- named_terms(value, arg, rows, taken)
    if (is.null(terms)) return(list(value = value))
  }
  values <- lapply(terms, term_value, rows, env)
  if (arg == "weights") check_number_column(values[[1L]], names(terms)[[1L]], "weights")
  plain <- !any(vapply(values, has_group_columns, NA))
  list(
    value = argument_value(values, arg), terms = if (plain) lapply(terms, with_constants, rows, env)
  )
}

# The terms of a one-sided formula, or of columns' names as strings; NULL for any other value.
named_terms <- function(value, arg, rows, taken) {
  if (is.character(value)) return(string_terms(value, rows))
  if (!inherits(value, "formula")) return(NULL)
  if (length(value) != 2L) abort("A formula in `", arg, "` has no left side: write `~ a + b`.")
  if (!column_arguments[[arg]]) return(as_terms(list(value[[2L]])))
  others <- setdiff(names(rows), c(taken, ""))
  terms <- with_column_errors(
    stats::terms(value, data = list2DF(lapply(column_terms(others), function(name) NA))),
    value, rows, environment(value)
  )
  if (!length(labels(terms))) abort("The formula in `", arg, "` names no column.")
  as_terms(as.list(attr(terms, "variables"))[-1L][rowSums(attr(terms, "factors")) > 0])
}

# Strings are the names of columns, unless there is one for each row.
string_terms <- function(value, rows) {
  if (!length(value) || length(value) >= NROW(rows)) return(NULL)
  absent <- setdiff(value, names(rows))
  if (!length(absent)) return(column_terms(value))
  if (length(absent) < max(length(value), 2L)) abort_no_columns(absent, rows)
}

argument_value <- function(values, arg) {
  if (length(values) == 1L && (!column_arguments[[arg]] || has_group_columns(values[[1L]]))) {
    return(values[[1L]])
  }
  if (!column_arguments[[arg]]) {
    abort("`", arg, "` must be one column, not ", show_names(names(values)), ".")
  }
  sizes <- vapply(values, NROW, 1)
  if (any(sizes != sizes[[1L]])) {
    abort("The columns of `", arg, "`, ", show_names(names(values)), ", differ in length.")
  }
  structure(values, class = "data.frame", row.names = .set_row_names(as.integer(sizes[[1L]])))
}
