# The form of IDR's forecasts: steps on past outcomes. See src/idr.h.

idr_kernel <- function(operation, form, rows, x) {
  if (operation == "log_density") return(form_log_mass(form, rows, x))
  idr <- form$spec
  .Call(
    ffi_idr, operations[[operation]], idr$thresholds, idr$starts, idr$knots, idr$chances,
    form$data$centre[rows], x
  )
}

idr_form <- function() {
  c(kernel_operations(idr_kernel), list(
    breaks = function(form, rows) {
      over_columns(form_z, form, rows, shared_breaks(rows, form$spec$thresholds))
    },
    traits = function(form) c(atoms = TRUE, sampled = TRUE),
    format = format_by_median("idr")
  ))
}
