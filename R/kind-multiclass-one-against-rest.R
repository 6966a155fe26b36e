# A binary method for each class against the rest, with the results renormalised.

one_against_rest_row <- function(method, name, is_candidate) {
  row <- method_row(
    fit = function(data, shrink = TRUE) {
      check_two_classes(data$y)
      fits <- fit_each_class(data, method, check_flag(shrink, "shrink"))
      reversed <- vapply(fits, `[[`, NA, "reversed")
      if (any(reversed)) warn_reversed_columns(data$spec$classes[reversed])
      warn_binary_faults(fits)
      list(classes = data$spec$classes, models = lapply(fits, `[[`, "model"))
    },
    apply = function(model, x) apply_each_class(model$models, x, method$apply),
    label = paste0(method$label, ", each class against the rest"),
    coef = function(model) class_terms(model, method$coef) %||% numeric(),
    describe = function(model) unique(unlist(lapply(model$models, describe_shrinking))),
    takes = intersect(method$takes, "penalty"),
    candidates = if (is_candidate) stats::setNames(list(each_class_candidate(method)), name)
  )
  if (!is.null(method[["se"]])) row[["se"]] <- function(model) class_terms(model, method[["se"]])
  row
}

# The named numbers that `terms(model)` gives for each class, in one vector; NULL if there are none.
class_terms <- function(model, terms) {
  values <- lapply(model$models, terms)
  if (!all(lengths(values) > 0L)) return(NULL)
  stats::setNames(
    unlist(values), paste0(names(values[[1L]]), ":", rep(model$classes, lengths(values)))
  )
}

# The method after the temperature. A fit for each of more classes takes too long to cross-validate.
each_class_candidate <- function(method) {
  quick <- replace(method, "fit", method["quick_fit"])
  fit <- function(data) {
    model <- data$tempered[c("link", "slope")]
    data$x <- softmax(data$tempered$logits, model$slope)
    data$spec$input <- "prob"
    data <- merge_tied_rows(data)
    c(model, list(models = lapply(fit_each_class(data, quick, TRUE), `[[`, "model")))
  }
  apply <- function(model, x) {
    apply_each_class(model$models, apply_softmax_temperature(model, x), method$apply)
  }
  candidate(fit, apply, most_classes = 100L)
}

fit_each_class <- function(data, method, shrink) {
  lapply(seq_len(ncol(data$x)), function(class) {
    binary <- one_against_rest(data, class)
    classes <- tally_classes(binary)
    # Shrinking leaves a class that never occurs a positive probability.
    fit_binary(binary, method, shrink || any(classes$weight == 0), classes)
  })
}

apply_each_class <- function(models, x, apply) {
  for (class in seq_along(models)) x[, class] <- apply(models[[class]], x[, class])
  sums <- .Call(ffi_row_sums, x)
  # Plain isotonic regression can give 0 to every class.
  x[which(sums == 0), ] <- 1
  sums[which(sums == 0)] <- ncol(x)
  p <- x / sums
  # Rounding must not make a class certain while another is possible.
  certain <- which(p == 1)
  certain <- certain[rowSums(x[(certain - 1) %% nrow(x) + 1, , drop = FALSE] > 0) > 1]
  p[certain] <- 1 - 2^-53
  p
}
