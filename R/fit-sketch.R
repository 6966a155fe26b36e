# A fit's sketches: what summaries and plots need of rows that the fit does not keep.
#
# A task's sketch(data, after) covers all the groups in `data$by` at once. It gives a list, perhaps
# nested, of matrices with a row for each group, padded with NA. One is `error`: before and after.

# Sketches rest on at most this many rows of each group, and fewer if they are wide.
sketch_rows <- 20000L

sketch_fit <- function(fit, data) {
  sample <- thin_groups(data, max(min(sketch_rows, 2e5 %/% NCOL(data$x)), 2000))
  weights <- row_weights(sample)
  sums <- group_sums(cbind(weights, weights^2), sample)
  c(
    find_task(fit$task)$sketch(sample, apply_fit(fit, sample)),
    list(
      n = cbind(if (is_sampled(data)) sums[, 1L]^2 / sums[, 2L] else sums[, 1L]),
      # Does a band for independent rows of whole weight apply?
      whole = cbind(rep(!is_sampled(data) && !length(independent_units(data)), nrow(sums)))
    )
  )
}

# Fits to many small groups keep coarser sketches, which is all that their rows can support.
has_small_groups <- function(data) {
  !is.null(data$by) && total_weight(data) < 100 * nrow(data$spec$groups)
}

# One group's sketch, as vectors.
fit_sketch <- function(fit, group) {
  rapply(fit$sketches, function(x) unname(x[group, !is.na(x[group, ])]), how = "list")
}

# The reverse, for a list with each group's sketch.
stack_sketches <- function(sketches) {
  first <- sketches[[1L]]
  if (is.list(first)) {
    fields <- stats::setNames(nm = names(first))
    return(lapply(fields, function(field) stack_sketches(lapply(sketches, `[[`, field))))
  }
  width <- max(lengths(sketches))
  do.call(rbind, lapply(unname(sketches), function(x) unname(x)[seq_len(width)]))
}
