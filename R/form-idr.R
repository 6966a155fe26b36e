# The form of IDR's forecasts: steps on past outcomes. See src/idr.h.

idr_table <- function(form) {
  form$spec[c("thresholds", "starts", "knots", "chances")]
}

idr_kernel <- function(operation, form, rows, x) {
  if (operation == "log_density") return(form_log_mass(form, rows, x))
  .Call(ffi_idr, operations[[operation]], idr_table(form), form$data$centre[rows], x)
}

idr_form <- function() {
  c(kernel_operations(idr_kernel), list(
    breaks = function(form, rows) {
      over_columns(form_z, form, rows, shared_breaks(rows, form$spec$thresholds))
    },
    area = function(form, rows, y, lower, upper, squared) {
      .Call(ffi_idr_area, idr_table(form), form$data$centre[rows], y, lower, upper, squared)
    },
    traits = function(form) c(atoms = TRUE, sampled = TRUE)
  ))
}

# The forecasts at centres spread over those that the fit saw.
typical_idr <- function(form, count) {
  form$data$centre <- stats::quantile(unique(form$spec$knots), stats::ppoints(count), names = FALSE)
  form
}

# The outcomes that were common in training, such as dry days, for every IDR within `form`. The fit
# keeps no counts, but the mean of its forecasts is the distribution of its outcomes.
idr_atoms <- function(form) {
  if (form$kind != "idr") return(unlist(lapply(form$parts, idr_atoms)))
  thresholds <- form$spec$thresholds
  rows <- seq_len(64L)
  z <- over_columns(form_z, typical_idr(form, 64L), rows, shared_breaks(rows, thresholds))
  mass <- diff(c(0, colMeans(stats::pnorm(z))))
  # Against the third largest, so that a floor and a ceiling may both stand out.
  usual <- c(sort(mass, decreasing = TRUE), 0, 0)[[3L]]
  thresholds[mass > max(3 * usual, 0.03)]
}

# The form with every IDR in it as quantiles that have no steps. At the ends of the fitted range a
# forecast may rest on one outcome, so its tails are at least half as wide as a typical one's.
untie_idr <- function(form) {
  form$parts[] <- lapply(form$parts, untie_idr)
  if (form$kind != "idr") return(form)
  z <- c(-3.2, -2.8, -2.4, stats::qnorm(seq_len(59L) / 60), 2.4, 2.8, 3.2)
  typical <- form_grid(typical_idr(form, 64L), seq_len(64L), c(-1.5, 1.5))
  least_slope <- mean(typical[, 2L] - typical[, 1L]) / 3 / 2
  if (least_slope == 0) least_slope <- diff(range(form$spec$thresholds)) / 100
  steps <- form_grid(form, seq_len(form_size(form)), z)
  new_quantiles_form(.Call(ffi_untie_quantiles, steps, z, least_slope), stats::pnorm(z), "idr")
}
