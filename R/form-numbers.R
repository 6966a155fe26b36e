# Base R's generics that would take a forecast vector's codes for numbers.

abort_not_numbers <- function() {
  abort("Forecasts are not numbers. Take their `mean()` or `quantile()` first.")
}

#' @export
is.numeric.predictive <- function(x) {
  FALSE
}

#' @export
is.finite.predictive <- function(x) {
  !is.na(x)
}

#' @export
is.infinite.predictive <- function(x) {
  is.na(x) & FALSE
}

#' @export
Summary.predictive <- function(..., na.rm = FALSE) {
  abort_not_numbers()
}

#' @export
Complex.predictive <- function(z) {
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
as.logical.predictive <- function(x, ...) {
  abort_not_numbers()
}

#' @export
as.complex.predictive <- function(x, ...) {
  abort_not_numbers()
}

#' @export
diff.predictive <- function(x, ...) {
  abort_not_numbers()
}

#' @export
xtfrm.predictive <- function(x) {
  abort_not_numbers()
}

# matrix(), array() and outer() come this way.
#' @export
as.vector.predictive <- function(x, mode = "any") {
  if (identical(mode, "list")) return(as.list(x))
  if (identical(mode, "character")) as.character(x) else abort_not_numbers()
}

#' @export
cbind.predictive <- function(..., deparse.level = 1) { # nolint: object_name_linter.
  table_method("cbind", list(...))(...)
}

#' @export
rbind.predictive <- function(..., deparse.level = 1) { # nolint: object_name_linter.
  table_method("rbind", list(...))(...)
}

# R calls the method of the first argument that has one, even if a data frame follows it.
table_method <- function(generic, arguments) {
  table <- Find(is.data.frame, arguments) %||% abort(
    "Forecasts are not numbers, so `", generic, "()` cannot make a matrix of them. Join them with ",
    "`c()`, put them in a `data.frame()`, or take their `mean()` or `quantile()` first."
  )
  unlist(lapply(class(table), utils::getS3method, f = generic, optional = TRUE))[[1L]]
}
