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

#' @rawNamespace if (getRversion() >= "4.2.0") S3method(mtfrm, predictive)
mtfrm.predictive <- function(x) { # nolint: object_name_linter. R 4.1 has no such generic.
  forecast_keys(x)
}

#' @method all.equal predictive
#' @export
all.equal.predictive <- function(target, current, ...) {
  if (!inherits(current, "predictive")) return("current is not a vector of forecasts")
  all.equal(forecast_contents(target), forecast_contents(current), ...)
}

# testthat compares by waldo, which would otherwise ask for the parts of the codes.
#' @exportS3Method waldo::compare_proxy
compare_proxy.predictive <- function(x, path = "x") { # nolint: object_name_linter.
  list(object = forecast_contents(x), path = path)
}

# What the forecasts are, apart from how they are stored.
forecast_contents <- function(x) {
  x <- check_predictive(x, "x")[seq_along(x)]
  list(missing = is.na(x), forecasts = lapply(forecast_pieces(x), function(piece) {
    list(at = piece$at, form = slice_form(piece$form, piece$rows))
  }))
}
