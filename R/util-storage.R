# What saved fits and forecasts share: a format number and a checksum.

# Raise this, and migrate in select-migrate.R and forecast_blocks(), when a stored field changes.
storage_format <- 3L

# A whole number below 2^48 that depends on the values and shape of nested lists. It is the same on
# every platform, and ignores the last digits of doubles, so saving as text keeps it.
fingerprint <- function(x) {
  .Call(ffi_fingerprint, x)
}

check_format <- function(format, arg) {
  if (is_number(format) && format > storage_format) {
    abort(
      "`", arg, "` was saved in format ", format, " by a newer version of recalibrate; ",
      "this one reads format ", storage_format, ". Update the package."
    )
  }
}
