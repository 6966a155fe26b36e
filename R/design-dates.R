# `issued` and `known`: reading them, and cutting dated rows into runs.

read_dates <- function(about, n) {
  given <- c("issued", "known") %in% names(about)
  if (!any(given)) return(NULL)
  if (!all(given)) {
    abort(
      "`", c("issued", "known")[!given], "` is missing: give both `issued`, when each forecast ",
      "was made, and `known`, when its outcome became known."
    )
  }
  times <- Map(read_times, about[c("issued", "known")], c("issued", "known"), n)
  kinds <- vapply(times, `[[`, "", "kind")
  if (kinds[[1L]] != kinds[[2L]]) {
    abort(
      "`issued` holds ", kinds[[1L]], " and `known` holds ", kinds[[2L]],
      ". Convert one, so that both are of one kind."
    )
  }
  dates <- lapply(times, `[[`, "values")
  early <- which(dates$known <= dates$issued)
  if (length(early)) {
    abort(
      "`known` must be later than `issued`, but in ", count_of(length(early), "row"),
      " it is not (first in row ", early[[1L]], "). An outcome may serve the forecasts issued at ",
      "its `known`, so for one that comes later the same day, add 1."
    )
  }
  check_several_dates(dates$issued)
  dates
}

check_several_dates <- function(issued) {
  range <- scan_numbers(issued)
  if (range$min == range$max && sum(!is.na(issued)) > 1L) {
    abort(
      "`issued` holds a single date, which cannot show whether an error lasts. Add forecasts from ",
      "more dates. Rows that share no shock, such as patients, need no `issued` and `known`."
    )
  }
}

# As numbers, the step from 20191231 to 20200101 would be 8,870 days.
check_not_packed_dates <- function(values, arg) {
  range <- scan_numbers(values)
  if (range$min < 19000101 || range$max > 21001231 || range$min > range$max) return(invisible())
  distinct <- unique(values[!is.na(values)])
  if (!anyNA(as.Date(sprintf("%.15g", distinct), "%Y%m%d"))) {
    abort(
      "`", arg, "` holds dates written as numbers, such as ", sprintf("%.0f", distinct[[1L]]),
      ". Convert them with `as.Date(as.character(", arg, "), \"%Y%m%d\")`."
    )
  }
}

# The `values` as plain numbers (days for dates, seconds for times), and their `kind`.
read_times <- function(x, arg, n) {
  x <- drop_to_vector(x)
  if (is.character(x) || is.factor(x)) x <- parse_times(trimws(x), arg)
  if (inherits(x, "POSIXlt")) x <- as.POSIXct(x)
  kinds <- c(Date = "dates", POSIXct = "times of day", yearmon = "months", yearqtr = "quarters")
  kind <- kinds[inherits(x, names(kinds), which = TRUE) > 0L]
  values <- check_finite(as_numbers(if (length(kind)) as.vector(unclass(x)) else x, arg), arg)
  check_same_rows(length(values), n, arg)
  if (!length(kind)) check_not_packed_dates(values, arg)
  list(values = values, kind = c(kind, "numbers")[[1L]])
}

# Only the international order of year, month and day is beyond doubt.
parse_times <- function(text, arg) {
  text[text %in% ""] <- NA
  distinct <- unique(text)
  pattern <- paste0(
    "^[0-9]{4}-[0-9]{2}-[0-9]{2}",
    "([ T][0-9]{2}:[0-9]{2}(:[0-9.]+)?(Z|[+-][0-9]{2}(:?[0-9]{2})?)?)?$"
  )
  plain <- replace(distinct, !grepl(pattern, distinct, useBytes = TRUE), NA)
  times <- if (all(nchar(plain) == 10L, na.rm = TRUE)) {
    as.Date(plain, "%Y-%m-%d")
  } else {
    clock <- ifelse(nchar(plain) == 10L, "0:0", substring(plain, 12L))
    zone <- substr(paste0(gsub("^[0-9:.]*Z?|:", "", clock), "00"), 1L, 5L)
    clock <- sub("^([0-9]+:[0-9]+)$", "\\1:0", sub("[Z+-].*", "", clock))
    text_in_zone <- paste(substr(plain, 1L, 10L), clock, replace(zone, zone %in% "00", "+0000"))
    as.POSIXct(text_in_zone, "UTC", "%Y-%m-%d %H:%M:%OS %z")
  }
  times <- times[match(text, distinct)]
  refuse_values(
    text, is.na(times) & !is.na(text), arg, "dates written as in 2024-01-31",
    "Convert them with `as.Date()` and their `format`."
  )
  times
}

# For each row, which of `count` runs of equally many dates it is in.
date_runs <- function(issued, count) {
  dates <- sort(unique(issued))
  as.integer(ceiling(match(issued, dates) * min(count / length(dates), 1) - 1e-9))
}
