# Imputed data sets from mice, as one long table.

#' @export
as_rows.mids <- function(x) {
  need_package("mice")
  rows <- mice::complete(x, "long")
  structure(rows[setdiff(names(rows), c(".imp", ".id"))], imputation = rows$.imp)
}
