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
    models <- lapply(
      data$spec$each_class, function(rows) fit_binary(rows, quick, TRUE, rows$classes)$model
    )
    c(data$tempered[c("link", "slope")], list(models = models))
  }
  apply <- function(model, x) {
    apply_each_class(model$models, apply_softmax_temperature(model, x), method$apply)
  }
  candidate(fit, apply, most_classes = most_binary_fits)
}

most_binary_fits <- 100L

# Tempered rows, with the binary rows of `each_class` that those candidates share.
with_each_class <- function(data) {
  if (ncol(data$x) > most_binary_fits) return(data)
  rows <- data[names(data) %in% c("y", "weights")]
  rows[c("x", "spec")] <- list(
    softmax(data$tempered$logits, data$tempered$slope), list(input = "prob")
  )
  rows <- merge_tied_rows(rows)
  data$spec$each_class <- lapply(seq_len(ncol(rows$x)), function(class) {
    with_classes(merge_easy_rows(one_against_rest(rows, class)))
  })
  data
}

# Among many classes most rows plainly belong to another. Those need only this many bins.
easy_bins <- 60L

merge_easy_rows <- function(data) {
  weights <- row_weights(data)
  share <- weighted_mean(data$y, data$weights)
  if (share > 0.1 || length(weights) < 10L * easy_bins) return(data)
  easy <- !data$y & data$x < weighted_quantile(data$x, weights, 1 - max(5 * share, 0.02))
  if (!any(easy)) return(data)
  rows <- list(x = data$x[easy], y = data$y[easy], weights = weights[easy])
  table <- bin_table(rows, rank_bins(rows, easy_bins))
  list(
    x = c(data$x[!easy], table$mean), y = c(data$y[!easy], logical(length(table$n))),
    weights = c(weights[!easy], table$n), spec = data$spec
  )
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
