# Classed conditions. Messages are pasted, never formatted, so users' text stays text.

abort <- function(..., class = NULL) {
  stop(errorCondition(paste0(...), class = c(class, "recalibrate_error")))
}

warn <- function(...) {
  warning(warningCondition(paste0(...), class = "recalibrate_warning"))
}

# The first few of `values`, for a message.
show_values <- function(values, most = 5L) {
  first <- values[seq_len(min(length(values), most))]
  shown <- if (is.numeric(first)) {
    vapply(unclass(first), format, "", digits = 7L)
  } else {
    quoted <- encodeString(as.character(first), quote = "\"")
    ifelse(nchar(quoted) > 60L, paste0(substr(quoted, 1L, 56L), "...\""), quoted)
  }
  more <- if (length(values) > most) paste0(" and ", show_count(length(values) - most), " more")
  paste0(paste(shown, collapse = ", "), more)
}

show_names <- function(names) {
  paste0("`", encodeString(names), "`", collapse = ", ")
}

show_count <- function(n) {
  if (n >= 1e15) format(n) else prettyNum(format(n, scientific = FALSE), big.mark = ",")
}

# "1 row", "2,000 rows".
count_of <- function(n, noun, plural = paste0(noun, "s")) {
  paste(show_count(n), if (n == 1) noun else plural)
}

show_type <- function(x) {
  if (is.null(x)) "NULL" else paste0("an object of class ", show_values(class(x)[[1L]]))
}

# Also called from C, when an object is not as the package made it.
abort_damaged <- function() {
  abort("A forecast or fit has been changed or damaged since it was made. Make it again.")
}

# Forecasts that are compared on the same rows would each repeat a warning about those rows.
once_each <- function(code) {
  seen <- character()
  withCallingHandlers(code, recalibrate_warning = function(warning) {
    if (conditionMessage(warning) %in% seen) invokeRestart("muffleWarning")
    seen <<- c(seen, conditionMessage(warning))
  })
}

try_fit <- function(code) {
  tryCatch(code, recalibrate_error = function(error) NULL)
}
