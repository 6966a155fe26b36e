# Base R's vector generics, for forecast vectors.

#' @export
`[.predictive` <- function(x, i, ..., drop = FALSE) {
  if (...length()) abort("A forecast vector has one dimension: index it as `x[i]`.")
  if (missing(i)) x else forecasts_at(x, with_index_errors(.subset(x, i)))
}

with_index_errors <- function(code) {
  refuse <- function(condition) {
    abort("Cannot index or repeat the vector like this: ", conditionMessage(condition), ".")
  }
  tryCatch(code, simpleError = refuse, subscriptOutOfBoundsError = refuse)
}

#' @export
`[[.predictive` <- function(x, i, ...) {
  forecasts_at(x, with_index_errors(.subset2(x, i)))
}

# What replacing `x[i]` by a value of length `size` does, as indices into c(x, value).
replacement_index <- function(x, i, size) {
  index <- stats::setNames(seq_along(x), names(x))
  if (missing(i)) i <- seq_along(x)
  wanted <- length(with_index_errors(index[i]))
  if (size != 1L && size != wanted) {
    abort("The replacement must have length 1 or ", wanted, ", not ", size, ".")
  }
  with_index_errors(index[i] <- length(x) + seq_len(size))
  index
}

#' @export
`[<-.predictive` <- function(x, i, value) {
  index <- replacement_index(x, i, length(value))
  `names<-`(c(x, value)[index], names(index))
}

#' @export
`[[<-.predictive` <- function(x, i, value) {
  if (length(i) != 1L) abort("`[[<-` replaces one element; use `[<-` for more.")
  x[i] <- value
  x
}

#' @export
`length<-.predictive` <- function(x, value) {
  x[seq_len(check_count(value, "value", 0L))]
}

is_all_na <- function(x) {
  is.logical(x) && all(is.na(x))
}

#' @export
c.predictive <- function(..., recursive = FALSE, use.names = TRUE) {
  vectors <- lapply(Filter(Negate(is.null), list(...)), function(x) {
    if (is_all_na(x)) return(new_predictive(list(), rep(NA_integer_, length(x))))
    if (!inherits(x, "predictive")) abort("Forecasts cannot be joined with ", show_type(x), ".")
    check_predictive(x, "x")
  })
  blocks <- lapply(unname(vectors), forecast_blocks)
  starts <- cumsum(c(0L, vapply(blocks, function(forms) sum(block_sizes(forms)), 1L)))
  positions <- unlist(use.names = use.names, Map(
    function(x, start) stats::setNames(forecast_positions(x) + start, names(x)),
    vectors, starts[seq_along(vectors)]
  ))
  `names<-`(compact_forecasts(do.call(c, blocks), unname(positions)), names(positions))
}

#' @export
rep.predictive <- function(x, ...) {
  x[with_index_errors(suppressWarnings(rep(seq_along(x), ...)))]
}

#' @export
as.list.predictive <- function(x, ...) {
  stats::setNames(lapply(seq_along(x), function(i) x[[i]]), names(x))
}

#' @export
as.data.frame.predictive <- function(x, row.names = NULL, optional = FALSE, ...,
                                     nm = deparse1(substitute(x))) {
  one_column(x, row.names, optional, ..., nm = nm)
}

one_column <- function(x, row.names, optional, ..., nm) {
  if (!is.character(nm) || length(nm) != 1L) abort("`nm` must be a string: the column's name.")
  as.data.frame.vector(x, row.names, optional, ..., nm = nm)
}

#' @export
duplicated.predictive <- function(x, incomparables = FALSE, ...) {
  duplicated(forecast_keys(x), incomparables, ...)
}

#' @export
unique.predictive <- function(x, incomparables = FALSE, ...) {
  unname(x[!duplicated(x, incomparables, ...)])
}

#' @export
anyNA.predictive <- function(x, recursive = FALSE) {
  anyNA(unclass(x))
}

#' @export
is.numeric.predictive <- function(x) {
  FALSE
}

abort_not_numbers <- function() {
  abort("Forecasts are not numbers. Take their `mean()` or `quantile()` first.")
}

#' @export
Ops.predictive <- function(e1, e2) {
  abort_not_numbers()
}

#' @export
Math.predictive <- function(x, ...) {
  abort_not_numbers()
}

#' @export
Summary.predictive <- function(..., na.rm = FALSE) {
  abort_not_numbers()
}

#' @export
as.double.predictive <- function(x, ...) {
  abort_not_numbers()
}

#' @export
as.integer.predictive <- function(x, ...) {
  abort_not_numbers()
}

#' @export
xtfrm.predictive <- function(x) {
  abort_not_numbers()
}

#' @export
format.predictive <- function(x, ..., digits = NULL) {
  check_predictive(x, "x")
  digits <- check_count(digits %||% 3L, "digits", 1L, 22L)
  text <- rep("NA", length(x))
  for (piece in forecast_pieces(x)) text[piece$at] <- form_format(piece$form, piece$rows, digits)
  stats::setNames(text, names(x))
}

#' @export
as.character.predictive <- function(x, ...) {
  replace(unname(format(x)), is.na(x), NA)
}

#' @export
print.predictive <- function(x, ..., digits = NULL, max = 20L) {
  print_vector(check_predictive(x, "x"), digits, max)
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

#' @export
summary.predictive <- function(object, ...) {
  medians <- summary(qpredictive(0.5, object), ...)
  names(medians)[1:6] <- paste(c("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."), "median")
  medians
}
