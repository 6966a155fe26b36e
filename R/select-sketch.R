# A fit's sketches: what summaries and plots need of rows that the fit does not keep.
#
# A task's sketch(data, after) covers all the groups in `data$by` at once. It gives a list, perhaps
# nested, of matrices with a row for each group, padded with NA. One is `error`: before and after.

# Sketches rest on at most this many rows of each group, and fewer if they are wide.
sketch_rows <- 20000L

sketch_size <- function(data) {
  max(min(sketch_rows, 2e5 %/% NCOL(data$x)), 2000)
}

# Groups are sketched together, which is quick, in batches of about `most` values, which keeps the
# memory small.
sketch_fit <- function(fit, data, most = 5e5) {
  data <- thin_groups(data, sketch_size(data))
  if (NROW(data$x) * NCOL(data$x) <= most) return(sketch_groups(fit, data, apply_fit(fit, data)))
  sizes <- tabulate(data$by, nrow(data$spec$groups))
  batch <- label_ids(cumsum(as.double(sizes)) %/% (most / NCOL(data$x)))
  sketches <- lapply(rows_by_index(batch[data$by], max(batch)), function(rows) {
    part <- take_rows(data, rows)
    after <- apply_fit(fit, part)
    groups <- which(batch == batch[[part$by[[1L]]]])
    part$spec$groups <- take_groups(data$spec$groups, groups)
    part$by <- match(part$by, groups)
    sketch_groups(fit, part, after)
  })
  stack_sketches(sketches, stack_batches)
}

sketch_groups <- function(fit, data, after) {
  weights <- row_weights(data)
  sums <- group_sums(cbind(weights, weights^2), data)
  c(
    kind_sketch(data, after),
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

# The reverse, for a list with each group's sketch; or with `stack_batches`, each batch's.
stack_sketches <- function(sketches, stack = stack_vectors) {
  first <- sketches[[1L]]
  if (!is.list(first)) return(stack(unname(sketches)))
  fields <- stats::setNames(nm = names(first))
  lapply(fields, function(field) stack_sketches(lapply(sketches, `[[`, field), stack))
}

stack_vectors <- function(vectors) {
  width <- max(lengths(vectors))
  do.call(rbind, lapply(vectors, function(x) unname(x)[seq_len(width)]))
}

stack_batches <- function(matrices) {
  width <- max(vapply(matrices, ncol, 1L))
  do.call(rbind, lapply(matrices, function(x) cbind(x, matrix(NA, nrow(x), width - ncol(x)))))
}

stage_labels <- c(before = "Before", after = "After (in-sample)")
