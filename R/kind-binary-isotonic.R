# Isotonic regression of the outcomes on the predictions. A model is the points of a broken line.

# The blocks of the fit: `low`, `high` and `mean` of x, weight `n` and `events`.
isotonic_blocks <- function(data) {
  .Call(ffi_isotonic_blocks, data$x, data$y, data$weights)
}

fit_binary_isotonic <- function(data, shrink, classes) {
  blocks <- isotonic_blocks(data)
  if (shrink) centred_steps(blocks) else plain_steps(blocks)
}

plain_steps <- function(blocks) {
  distinct_knots(rbind(blocks$low, blocks$high), rep(blocks$events / blocks$n, each = 2L))
}

distinct_knots <- function(knots, values) {
  kept <- !duplicated(as.vector(knots))
  list(knots = knots[kept], values = cummax(values[kept]))
}

# Half an event joins the first block and half a non-event the last, which keeps the fit off 0 and
# 1. A line through the blocks' centres then rises strictly.
centred_steps <- function(blocks) {
  last <- length(blocks$n)
  half <- function(at) 0.5 * (seq_len(last) == at)
  n <- blocks$n + half(1L) + half(last)
  rates <- .Call(ffi_pav, (blocks$events + half(1L)) / n, n)
  pooled <- cumsum(c(TRUE, diff(rates) > 0))
  rows <- list(x = blocks$mean, y = integer(last), weights = blocks$n)
  centres <- bin_table(rows, pooled)$mean
  values <- inside_unit(rates[!duplicated(pooled)])
  if (length(centres) == 1L) return(list(knots = centres, values = values))
  ends <- c(blocks$low[[1L]], blocks$high[[last]])
  first <- end_value(ends[[1L]], centres, values, 0)
  final <- end_value(ends[[2L]], rev(centres), rev(values), 1)
  distinct_knots(c(ends[[1L]], centres, ends[[2L]]), inside_unit(c(first, values, final)))
}

# The line's value at the end `x` of the data: it keeps its slope, but goes at most a third of the
# way on to `limit`.
end_value <- function(x, centres, values, limit) {
  if (x == centres[[1L]]) return(values[[1L]])
  reach <- (x / 2 - centres[[1L]] / 2) / (centres[[1L]] / 2 - centres[[2L]] / 2)
  change <- min(abs(reach * diff(values[1:2])), abs(limit - values[[1L]]) / 3, na.rm = TRUE)
  values[[1L]] + sign(limit - 0.5) * change
}

apply_binary_isotonic <- function(model, x) {
  .Call(ffi_join_points, model$knots, model$values, x)
}
