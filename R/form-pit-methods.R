# Base R's vector generics, for PITs.

#' @export
`[.pit_values` <- function(x, i, ..., drop = FALSE) {
  if (missing(i)) return(x)
  check_pit_storage(x)
  if (is.character(i)) i <- match(i, names(x))
  u <- with_index_errors(.subset(x, i))
  if (are_probabilities(u)) new_pits(u, attr(x, "z")[i], attr(x, "upper")[i]) else u
}

# qnorm() and its like keep the class on results that are no longer PITs. Those act as numbers.
are_probabilities <- function(x) {
  scan <- scan_numbers(x)
  scan$min >= 0 && scan$max <= 1
}

#' @export
`[<-.pit_values` <- function(x, i, value) {
  index <- replacement_index(x, i, length(value))
  `names<-`(c(x, value)[index], names(index))
}

#' @export
`[[<-.pit_values` <- function(x, i, value) {
  `[[<-.predictive`(x, i, value)
}

#' @export
c.pit_values <- function(..., recursive = FALSE, use.names = TRUE) {
  vectors <- lapply(Filter(Negate(is.null), list(...)), function(x) check_pits(as_pits(x)))
  u <- unlist(lapply(vectors, function(x) .subset(x, seq_along(x))), use.names = use.names)
  has <- function(field) any(lengths(lapply(vectors, attr, field)) > 0L)
  if (!has("z")) return(new_pits(u))
  pits <- lapply(unname(vectors), pit_scores)
  upper <- if (has("upper")) unlist(lapply(pits, function(pit) pit$upper %||% pit$z))
  new_pits(u, unlist(lapply(pits, `[[`, "z")), upper)
}

#' @export
rep.pit_values <- function(x, ...) {
  rep.predictive(x, ...)
}

#' @export
anyNA.pit_values <- function(x, recursive = FALSE) {
  anyNA(unclass(x))
}

#' @export
as.data.frame.pit_values <- function(x, row.names = NULL, optional = FALSE, ...,
                                     nm = deparse1(substitute(x))) {
  one_column(x, row.names, optional, ..., nm = nm)
}

plain_numbers <- function(x) {
  if (inherits(x, "pit_values")) stats::setNames(as.double(x), names(x)) else x
}

# Arithmetic gives plain numbers, since its results are no longer these PITs.
#' @export
Ops.pit_values <- function(e1, e2) {
  e1 <- plain_numbers(e1)
  if (!missing(e2)) e2 <- plain_numbers(e2)
  NextMethod()
}

#' @export
Math.pit_values <- function(x, ...) {
  x <- plain_numbers(x)
  NextMethod()
}

#' @export
format.pit_values <- function(x, ..., digits = NULL) {
  if (!are_probabilities(check_pit_storage(x))) return(format(plain_numbers(x)))
  check_pits(x)
  digits <- check_count(digits %||% 4L, "digits", 1L, 22L)
  text <- sprintf("%.*g", digits, as.double(x))
  spread <- which(attr(x, "z") < attr(x, "upper"))
  ends <- lapply(pit_scores(x[spread]), function(z) stats::pnorm(as.double(z)))
  text[spread] <- sprintf("[%.*g, %.*g]", digits, ends$z, digits, ends$upper)
  stats::setNames(text, names(x))
}

#' @export
print.pit_values <- function(x, ..., digits = NULL, max = 20L) {
  if (are_probabilities(check_pit_storage(x))) return(print_vector(x, digits, max))
  print(plain_numbers(x))
  invisible(x)
}

#' @export
summary.pit_values <- function(object, ...) {
  summary(plain_numbers(check_pit_storage(object)), ...)
}
