# Reading `covariates`. Each column becomes doubles, dates, times, or a factor.

# The cost of a fit grows with the square of their number, and what it finds does not.
max_covariates <- 50L

read_covariates <- function(covariates, n, other = "x") {
  columns <- as.list(as_covariate_frame(covariates))
  check_same_rows(nrow(covariates), n, "covariates", other)
  names <- names(columns)
  if (!length(columns) || is.null(names) || any(is.na(names) | names == "" | duplicated(names))) {
    abort("`covariates` must have at least one column, and a distinct name for each.")
  }
  if (length(columns) > max_covariates) {
    abort(
      "`covariates` has ", count_of(length(columns), "column"), ", and the limit is ",
      max_covariates, ". Keep the likeliest, or give their first principal components."
    )
  }
  if (other == "x") Map(check_not_number_text, columns, covariate_arg(names))
  list2DF(Map(read_covariate, columns, covariate_arg(names)), n)
}

# One stray entry makes read.csv() read a column of numbers as text. Codes such as "007" are labels.
check_not_number_text <- function(x, arg) {
  if (!is.character(x)) return(invisible())
  text <- trimws(unique(x[!is.na(x)]))
  numbers <- grepl("^[-+]?(0|[1-9][0-9]*)?([.,][0-9]+)?$", text, useBytes = TRUE) & nzchar(text)
  if (sum(numbers) > 10L && mean(numbers) > 0.8) {
    abort(
      "`", arg, "` holds numbers as text",
      if (!all(numbers)) paste0(", beside ", show_values(text[!numbers], 3L)),
      ". Convert it with `as.numeric()` or, if they are codes for groups, `factor()`."
    )
  }
}

as_covariate_frame <- function(covariates) {
  if (is.matrix(covariates) && !is.null(colnames(covariates))) {
    return(as.data.frame(unclass(covariates)))
  }
  if (!is.data.frame(covariates)) {
    abort(
      "`covariates` must be a data frame, not ", show_type(covariates),
      ". For one covariate, write `data.frame(age = age)`."
    )
  }
  covariates
}

covariate_arg <- function(name) {
  paste0("covariates$", encodeString(name))
}

read_covariate <- function(x, arg) {
  if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
  plain <- typeof(x) %in% c("logical", "integer", "double", "character")
  if (!plain || length(x) != NROW(x)) {
    abort(
      "`", arg, "` must be a vector of numbers, flags, dates, factor levels or text, not ",
      show_type(x), ". Leave that column out."
    )
  }
  labels <- is.factor(x) || is.character(x) || is.logical(x)
  if (labels) read_levels(x, arg) else read_quantities(x, arg)
}

read_quantities <- function(x, arg) {
  if (inherits(x, "Date")) return(.Date(as.double(x)))
  if (inherits(x, "POSIXct")) return(.POSIXct(as.double(x), attr(x, "tzone")))
  if (inherits(x, "difftime")) return(as.double(x, units = "days"))
  as_numbers(if (inherits(x, "integer64")) x else unclass(x), arg)
}

# Text that is all dates is what read.csv() makes of a column of them.
read_levels <- function(x, arg) {
  text <- as.character(x)
  given <- setdiff(unique(text), c(NA, ""))
  if (length(given) && all(grepl("^[0-9]{4}-[0-9]{2}-[0-9]{2}", given, useBytes = TRUE))) {
    times <- try_fit(parse_times(text, arg))
    if (!is.null(times)) return(times)
  }
  ids <- label_ids(if (is.factor(x) && !anyNA(levels(x))) x else text)
  levels <- text[match(seq_len(max(ids, 0L, na.rm = TRUE)), ids)]
  structure(ids, levels = enc2utf8(levels), class = "factor")
}

covariate_kind <- function(x) {
  if (is.factor(x)) return("levels")
  if (inherits(x, "Date")) "dates" else if (inherits(x, "POSIXct")) "times" else "numbers"
}

seconds_a_day <- 86400

# Dates and times are both in days, so that either may stand for the other.
covariate_numbers <- function(x) {
  clamp(as.double(x) / if (inherits(x, "POSIXct")) seconds_a_day else 1, -max_value, max_value)
}

# Such numbers as text, with enough digits to tell them apart.
format_covariate <- function(values, kind) {
  if (kind == "levels") return(values)
  if (kind == "dates") return(format(.Date(values)))
  if (kind == "times") return(format(.POSIXct(round(values * seconds_a_day), "UTC"), usetz = TRUE))
  for (digits in 3:15) {
    text <- format_number(values, digits)
    if (!anyDuplicated(text[!duplicated(values)])) break
  }
  text
}

# The fit's covariates, which are `names`, among the columns of new ones.
read_new_covariates <- function(covariates, names, n) {
  if (is.null(names)) {
    if (!is.null(covariates)) abort("`covariates` is not used: this fit was made without them.")
    return(NULL)
  }
  if (is.null(covariates)) {
    abort("`covariates` is missing: give a data frame with the fit's ", show_names(names), ".")
  }
  columns <- as.list(as_covariate_frame(covariates))
  absent <- setdiff(names, names(columns))
  if (length(absent)) {
    abort("`covariates` must have the fit's columns, but it lacks ", show_names(absent), ".")
  }
  columns <- columns[names(columns) %in% names]
  read_covariates(list2DF(columns, nrow(covariates)), n, "newdata")[names]
}

# A level with fewer rows says next to nothing of its own.
min_level_rows <- 3

# Looks for columns that come in by mistake with a whole table: the outcome, and ids.
check_covariates <- function(data) {
  names <- names(data$covariates)
  outcome <- vapply(data$covariates, is_outcome, NA, data$y)
  if (any(outcome)) {
    abort(
      "`covariates` holds the outcome itself, in ", show_names(names[outcome]), ". Leave out ",
      "whatever is not known when the prediction is made."
    )
  }
  ids <- vapply(data$covariates, function(x) {
    is.factor(x) && nlevels(x) > 10L && max(rowsum(row_weights(data), x)) < min_level_rows
  }, NA)
  if (any(ids)) {
    warn(
      "`covariates` has about a level a row in ", show_names(names[ids]), ", which can tell ",
      "nothing. Leave out ids, and convert numbers and dates that were read as text."
    )
  }
}

# A binary outcome may be coded with any two values.
is_outcome <- function(x, y) {
  if (length(y) < 20L || all(y == y[[1L]])) return(FALSE)
  x <- as.double(x)
  all(x == y) || (length(unique(y)) == 2L && identical(match(x, x), match(y, y)))
}

# Rarer levels share the average effect.
max_levels <- 100L

# A last NA stands for all other levels, if the rows have any.
common_levels <- function(x, weights) {
  sizes <- rowsum(weights, as.integer(x))
  levels <- levels(x)[as.integer(rownames(sizes))]
  common <- sizes >= min_level_rows & rank(-sizes, ties.method = "first") <= max_levels
  c(levels[common], if (!all(common)) NA_character_)
}

level_places <- function(term, x) {
  distinct <- unique(x)
  # A flag may come back from a file or a database as 0 and 1, or the reverse.
  as_digit <- function(text) c("0", "1", text)[match(text, c("FALSE", "TRUE", text))]
  places <- match(label_text(distinct), term$values, 0L)
  if (all(term$values %in% c("FALSE", "TRUE", "0", "1", NA)) && !any(places > 0L)) {
    places <- match(as_digit(label_text(distinct)), as_digit(term$values), 0L)
  }
  if (anyNA(term$values)) places[places == 0L] <- length(term$values)
  if (any(places == 0L)) {
    warn(
      "`", covariate_arg(term$name), "` has ", count_of(sum(places == 0L), "level"),
      " that the fit never saw: ", show_values(label_text(distinct)[places == 0L]),
      ". Those rows get the average of the levels' effects."
    )
  }
  places[match(x, distinct)]
}
