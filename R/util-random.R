# The private generator: the same numbers every time, and R's own generator is left alone.

# The same n numbers in (0, 1) for the same `stream`.
private_uniform <- function(n, stream = 0L) {
  .Call(ffi_private_uniform, as.double(n), as.double(stream))
}

# A matrix with a row for each `size` and `p`, and a column for each draw.
draw_binomials <- function(size, p, draws, stream = 4L) {
  .Call(ffi_draw_binomials, round(size), as.double(p), draws, stream)
}
