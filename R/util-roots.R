# The one root finder for many monotone equations at once. See src/roots.h.

# For each i, the last z in [low, high] where the non-decreasing `fn(i, z)` is at most 0, to within
# twice its `tolerance` times 1 + |z|. To `interpolate` gives a nearer z, but on either side.
find_roots <- function(fn, low, high, tolerance = 1e-13, f_low = fn(seq_along(low), low),
                       f_high = fn(seq_along(low), high), interpolate = FALSE) {
  if (!length(low)) return(numeric())
  .Call(ffi_find_roots, fn, low, high, f_low, f_high, rep_len(tolerance, length(low)), interpolate)
}
