# Forecast vectors as text.

#' @export
format.predictive <- function(x, ..., digits = NULL) {
  check_predictive(x, "x")
  digits <- check_count(digits %||% 3L, "digits", 1L, 22L)
  text <- rep("NA", length(x))
  for (piece in forecast_pieces(x)) text[piece$at] <- describe_form(piece$form, piece$rows, digits)
  stats::setNames(text, names(x))
}

# The normal scores of the median and of the ends of the central 90% interval.
described_levels <- stats::qnorm(c(0.5, 0.05, 0.95))

# The parameters inside a repaired forecast are those from before the repair, so they are not shown.
describe_form <- function(form, rows, digits) {
  repair <- repair_name(form)
  if (is.null(repair)) return(form_format(form, rows, digits))
  values <- over_columns(known_quantile, form, rows, shared_breaks(rows, described_levels))
  text <- array(format_known(values, digits), dim(values))
  paste0(repair, "(median ", text[, 1L], ", 90% ", text[, 2L], " to ", text[, 3L], ")")
}

format_known <- function(values, digits) {
  known <- !is.na(values)
  replace(rep("NA", length(values)), known, format_number(values[known], digits))
}

# The last repair that made the form, or NULL.
repair_name <- function(form) {
  if (is_online(form)) return("online")
  switch(form$kind,
    mapped = form$spec$map$kind,
    linked = "emos",
    pool = "pool",
    idr = , blend = if (is.null(form$spec[["members"]])) form$kind else "pool",
    unlist(lapply(form$parts, repair_name))[1L]
  )
}

# write.table() quotes only columns that are text already, so this text holds no separator.
#' @export
as.character.predictive <- function(x, ...) {
  text <- gsub(" ([-+*/=]) ", "\\1", unname(format(x)))
  replace(chartr(" ", "_", gsub(", ", "|", text, fixed = TRUE)), is.na(x), NA)
}

#' @export
print.predictive <- function(x, ..., digits = NULL, max = 20L) {
  forecast_positions(check_predictive(x, "x"))
  print_vector(x, digits, max)
}

print_vector <- function(x, digits, max) {
  writeLines(paste0("<", class(x)[[1L]], "[", length(x), "]>"))
  shown <- min(length(x), check_count(max, "max", 0L))
  if (shown) print(format(x[seq_len(shown)], digits = digits), quote = FALSE)
  if (length(x) > shown) writeLines(paste("... and", show_count(length(x) - shown), "more"))
  invisible(x)
}

#' @importFrom utils str
#' @export
str.predictive <- function(object, ...) {
  shown <- paste(format(utils::head(object, 2L)), collapse = " ")
  writeLines(
    paste0(" predictive [1:", length(object), "] ", shown, if (length(object) > 2L) " ...")
  )
}

# Programs index the result by these names; people read what format() and print() make of it.
#' @export
summary.predictive <- function(object, ...) {
  values <- quantile_matrix(check_predictive(object, "object"), described_levels, known_quantile)
  medians <- summary(values[, 1L], ...)
  names(medians)[1:6] <- paste(c("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."), "median")
  values <- cbind(values[, c(2L, 1L, 3L), drop = FALSE], values[, 3L] - values[, 2L])
  spread <- t(vapply(1:4, function(k) five_numbers(values[!is.na(object), k]), numeric(5L)))
  dimnames(spread) <- list(
    c("5% quantile", "Median", "95% quantile", "Width of 90% interval"),
    c("Min.", "1st Qu.", "Median", "3rd Qu.", "Max.")
  )
  structure(
    medians, spread = spread, n = length(object), missing = sum(is.na(object)),
    class = c("summary_predictive", class(medians))
  )
}

# A quantile that a survival curve never reaches is unknown, but above those that are reached.
five_numbers <- function(values) {
  numbers <- stats::quantile(replace(values, is.na(values), Inf), names = FALSE)
  if (anyNA(values)) replace(numbers, numbers == Inf, NA) else numbers
}

# A column of summary() of a data frame.
#' @export
format.summary_predictive <- function(x, ..., digits = NULL) {
  spread <- attr(x, "spread")
  values <- c(spread["Median", c("Min.", "Median", "Max.")], spread[[4L, "Median"]])
  names(values) <- c("Lowest median", "Typical median", "Highest median", "Typical 90% width")
  c(format(values, digits = digits %||% 4L), if (attr(x, "missing")) c("NA's" = attr(x, "missing")))
}

#' @export
print.summary_predictive <- function(x, ..., digits = NULL) {
  missing <- attr(x, "missing")
  writeLines(paste0(
    count_of(attr(x, "n"), "forecast"), if (missing) paste0(" (", show_count(missing), " missing)"),
    ". Each line shows how one feature varies among them."
  ))
  print(attr(x, "spread"), digits = digits %||% 4L)
  invisible(x)
}
