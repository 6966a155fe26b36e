# Checks of single arguments. Each returns the clean value or raises a recalibrate_error.

# Rows are indexed by R's ordinary integers.
max_rows <- .Machine$integer.max

# The one column of a matrix or data frame; anything else as it is.
drop_to_vector <- function(x) {
  if (is.data.frame(x) && length(x) == 1L) x[[1L]] else x
}

check_numeric_type <- function(x, arg) {
  if (is.character(x) || is.factor(x)) {
    text <- as.character(x)[!is.na(x)]
    odd <- text[!grepl("^[-+0-9.eE]+$", text, useBytes = TRUE)]
    abort(
      "`", arg, "` must be numeric, but it is ", if (is.factor(x)) "a factor" else "text",
      if (length(text)) paste0(", such as ", show_values(c(odd, text)[[1L]])),
      ". Convert it to numbers, minding decimal commas and units."
    )
  }
  # A column with no values is read in as logical.
  all_missing <- is.logical(x) && all(is.na(x))
  if (!(is.numeric(x) || all_missing) || inherits(x, "predictive")) {
    abort("`", arg, "` must be numeric, not ", show_type(x), ".")
  }
}

# A plain double vector, which may hold NA and Inf. One that is plain already is not copied.
as_numbers <- function(x, arg) {
  if (missing(x)) abort("`", arg, "` is missing: give a numeric vector.")
  x <- drop_to_vector(x)
  check_numeric_type(x, arg)
  if (length(x) > max_rows) {
    abort("`", arg, "` has more than ", show_count(max_rows), " values, which is the limit.")
  }
  if (length(x) != NROW(x)) {
    abort("`", arg, "` must be a vector, but it is ", paste(dim(x), collapse = " by "), ".")
  }
  bare_numbers(x)
}

# A class may have its own codes for missing values, as SPSS's labelled numbers do.
bare_numbers <- function(x) {
  if (!is.object(x)) return(as.double(x))
  if (inherits(x, "integer64")) need_package("bit64")
  numbers <- as.double(x)
  missing <- which(is.na(x) & !is.na(numbers))
  if (length(missing)) numbers[missing] <- NA_real_
  numbers
}

# A double matrix from a matrix or a data frame of numeric columns. Keeps column names only.
as_number_matrix <- function(x, arg) {
  if (is.data.frame(x)) {
    columns <- Map(as_numbers, x, sprintf("%s$%s", arg, encodeString(names(x))))
    values <- as.double(unlist(columns, use.names = FALSE))
    return(matrix(values, nrow(x), length(x), dimnames = list(NULL, names(x))))
  }
  check_numeric_type(x, arg)
  if (!is.matrix(x)) abort("`", arg, "` must be a matrix or a data frame, not ", show_type(x), ".")
  if (is.double(x) && !is.object(x) && is.null(rownames(x))) return(x)
  matrix(bare_numbers(x), nrow(x), ncol(x), dimnames = list(NULL, colnames(x)))
}

# One pass over doubles: the `min` and `max` of those that are not missing.
scan_numbers <- function(x) {
  .Call(ffi_scan_numbers, x)
}

# Refuses the values that `bad` marks; NA in `bad` passes.
refuse_values <- function(x, bad, arg, rule, advice = NULL) {
  at <- which(bad)
  if (length(at)) {
    abort(
      "`", arg, "` must be ", rule, ", but ", count_of(length(at), "value is", "values are"),
      " not: ", show_values(x[at], 3L), " (first in row ", (at[[1L]] - 1L) %% NROW(x) + 1L, ").",
      if (!is.null(advice)) " ", advice
    )
  }
  invisible(x)
}

check_finite <- function(x, arg) {
  scan <- scan_numbers(x)
  if (scan$min == -Inf || scan$max == Inf) refuse_values(x, is.infinite(x), arg, "finite")
  invisible(x)
}

# Values that stray by less than `slack` are moved back.
check_unit_interval <- function(x, arg, advice = NULL, slack = 0) {
  scan <- scan_numbers(x)
  if (scan$min < 0 || scan$max > 1) {
    if (max(-scan$min, scan$max - 1) < slack) return(invisible(clamp(x, 0, 1)))
    if (scan$min >= 0 && scan$max <= 100) {
      advice <- paste(c("If they are percentages, divide by 100.", advice), collapse = " ")
    }
    refuse_values(x, x < 0 | x > 1, arg, "between 0 and 1", advice)
  }
  invisible(x)
}

# Probability levels: at least one, none missing, all strictly inside (0, 1).
check_levels <- function(x, arg) {
  x <- check_unit_interval(as_numbers(x, arg), arg)
  if (!length(x)) abort("`", arg, "` must hold at least one level.")
  refuse_values(x, is.na(x) | x == 0 | x == 1, arg, "strictly between 0 and 1")
  refuse_values(x, duplicated(x), arg, "distinct")
}

check_flag <- function(x, arg) {
  if (!isTRUE(x) && !isFALSE(x)) abort("`", arg, "` must be TRUE or FALSE.")
  isTRUE(x)
}

is_number <- function(x) {
  is.numeric(x) && !is.object(x) && length(x) == 1L && !is.na(x)
}

check_count <- function(x, arg, min = 1L, max = max_rows) {
  if (missing(x) || !is_number(x) || !all(x == trunc(x), x >= min, x <= max)) {
    abort("`", arg, "` must be one whole number from ", min, " to ", show_count(max), ".")
  }
  as.integer(x)
}

# One of `choices`; the whole vector, as in a default, means the first.
check_choice <- function(x, choices, arg) {
  if (identical(x, choices)) return(choices[[1L]])
  if (length(x) != 1L) {
    abort("`", arg, "` must be one of ", show_values(choices, 20L), ".")
  }
  check_choices(x, choices, arg)
}

check_choices <- function(x, choices, arg) {
  if (!is.character(x) || !length(x) || !all(x %in% choices)) {
    given <- if (is.character(x) && length(x)) show_values(setdiff(x, choices)) else show_type(x)
    abort("`", arg, "` must be one of ", show_values(choices, 20L), ", not ", given, ".")
  }
  choices[match(unique(x), choices)]
}

check_same_rows <- function(rows, n, arg, other = "x") {
  if (rows != n) {
    abort(
      "`", arg, "` and `", other, "` must have the same length, but `", other, "` has ",
      show_count(n), " and `", arg, "` has ", show_count(rows), "."
    )
  }
}

# The arguments caught by `...`, each of which must be named, once, from `allowed`.
check_options <- function(options, allowed = character(), advice = NULL) {
  given <- if (is.null(names(options))) character(length(options)) else names(options)
  unused <- given[!given %in% allowed | duplicated(given)]
  if (length(unused)) {
    abort(
      if (all(nzchar(unused))) paste("Unused argument:", show_names(unused)),
      if (!all(nzchar(unused))) "Unused argument without a name: options in `...` must be named",
      ". ",
      if (length(allowed)) paste0("The further options here are ", show_names(allowed), "."),
      if (!length(allowed)) advice %||% "There are no further options here."
    )
  }
  options
}

check_no_dots <- function(...) {
  check_options(list(...))
  invisible()
}

# A function's options are its arguments after the first.
option_names <- function(fn) {
  names(formals(fn))[-1L]
}

# Like do.call(), but `data` stays out of the call, where a traceback would print all of it.
call_with_options <- function(fn, data, options) {
  do.call(function(...) fn(data, ...), options, quote = TRUE)
}

`%||%` <- function(x, default) { # nolint: object_name_linter.
  if (is.null(x)) default else x
}

check_confidence <- function(level) {
  if (!is_number(level) || level <= 0 || level >= 1) {
    abort("`level` must be one number between 0 and 1, such as 0.95.")
  }
  as.double(level)
}

# Loading also registers the package's methods, which a model read from a file needs.
need_package <- function(package) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort("This needs the package ", package, ". Install it first.")
  }
}
