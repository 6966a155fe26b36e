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
kind_curve.binary <- function(data, type = curve_types, bins = 10L, classwise = FALSE,
                              thresholds = NULL, ...) {
  data <- as_probabilities(data)
  if (!check_flag(classwise, "classwise")) return(reliability_curve(data, type, bins, thresholds))
  kind_curve.multiclass(as_two_classes(data), type, bins, TRUE, thresholds = thresholds)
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

# The two `labels` in the outcome's own order, and the `event`'s place among them.
binary_classes <- function(spec) {
  if (has_two_columns(spec)) return(list(labels = spec$classes, event = spec$column))
  pair <- Find(function(pair) spec$event %in% pair, list(c("0", "1"), c("FALSE", "TRUE")))
  labels <- spec[["labels"]] %||% pair
  # Fits of formats 1 and 2 kept only the event's label.
  event <- gsub("^\"|\"$", "", spec$event)
  if (is.null(labels)) return(list(labels = c(paste("not", event), event), event = 2L))
  shown <- if (is.null(spec[["labels"]])) labels else encodeString(labels, quote = "\"")
  list(labels = labels, event = match(spec$event, shown))
}

#' @export
kind_chances.binary <- function(fit, x) {
  classes <- binary_classes(fit$spec)
  `colnames<-`(both_columns(x, list(column = classes$event)), classes$labels)
}

#' @export
kind_from_chances.binary <- function(fit, chances) {
  unname(chances[, binary_classes(fit$spec)$event])
}

#' @export
kind_classes.binary <- function(data) {
  event <- binary_classes(data$spec)$event
  c(3L - event, event)[data$y + 1L]
}
