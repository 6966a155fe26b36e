# Two columns: a binary classifier, whose `spec` also has the `classes`, `in_order`
# as for more classes, and the event's `column`.

read_two_columns <- function(x, y, about) {
  data <- read_multiclass(x, y, about)
  # tidymodels takes the first level for the event, and glm() the second.
  first <- !is.null(colnames(x)) && all(startsWith(colnames(x), ".pred_"))
  data$spec$event <- data$spec$event %||% data$spec$classes[[2L - first]]
  spec <- data$spec[c("input", "classes", "in_order")]
  spec$column <- match(data$spec$event, spec$classes)
  spec$event <- encodeString(data$spec$event, quote = "\"")
  list(x = event_column(data$x, spec), y = as.integer(data$y == spec$column), spec = spec)
}

has_two_columns <- function(spec) {
  !is.null(spec[["column"]])
}

# The event's probability or, from two logits, its log odds. Either missing makes the row missing.
event_column <- function(x, spec) {
  other <- x[, 3L - spec$column]
  if (spec$input == "score") return(clamp(x[, spec$column] - other, -1e308, 1e308))
  unname(x[, spec$column] + 0 * other)
}

both_columns <- function(p, spec) {
  unname(if (spec$column == 1L) cbind(p, 1 - p) else cbind(1 - p, p))
}

# The curve for the event or, with `classwise`, for each of two columns.
#' @export
kind_curve.binary <- function(data, type = curve_types, bins = 10L, classwise = FALSE, ...) {
  data <- as_probabilities(data)
  if (!check_flag(classwise, "classwise")) return(reliability_curve(data, type, bins))
  kind_curve.multiclass(as_two_classes(data), type, bins, TRUE)
}

as_two_classes <- function(data) {
  data <- as_probabilities(data)
  if (!has_two_columns(data$spec)) {
    abort("`classwise` needs a column for each class in `x`, which is a vector. Leave it out.")
  }
  data$x <- both_columns(data$x, data$spec)
  data$y <- ifelse(data$y == 1L, data$spec$column, 3L - data$spec$column)
  data
}
