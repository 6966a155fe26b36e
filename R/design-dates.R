# `issued` and `known`: reading them, and cutting dated rows into blocks.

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
  dates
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

# Forecasts err together while their waits overlap. In blocks this many waits long, the overlap at
# the edges is too slight to raise a test's size by more than a point.
block_waits <- 4

# Flipping the signs of fewer blocks cannot give small p-values.
min_blocks <- 8L

# In blocks shorter than about two waits, tests reject right forecasts over 8% of the time.
min_block_waits <- 1.75

# Blocks of issue dates: each row's block in `ids`, and whether the dates are `long` enough to make
# the independent blocks that a test needs. If not, the blocks are fewer.
date_blocks <- function(data) {
  dates <- sort(unique(data$issued))
  # A few outcomes that came in late should not make every block long.
  wait <- stats::quantile(data$known - data$issued, 0.9, names = FALSE, type = 1L)
  step <- if (length(dates) > 1L) stats::median(diff(dates)) else 0
  span <- dates[[length(dates)]] - dates[[1L]] + step
  count <- min(floor(span / (block_waits * wait)), 1e9)
  ids <- floor((data$issued - dates[[1L]] + step / 2) / span * count)
  blocks <- sort(unique(ids))
  if (length(blocks) >= min_blocks) return(list(ids = match(ids, blocks), long = TRUE))
  # Where no waits overlap, even single dates are independent.
  most <- if (wait > step * (1 + 1e-9)) length(dates) * step / (min_block_waits * wait) else Inf
  list(ids = date_runs(data$issued, clamp(floor(most), 2, min_blocks)), long = most >= min_blocks)
}
