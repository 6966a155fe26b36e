# Any forecast of a time, read as its cumulative hazard: H(t) = -log P(T > t).

z_from_hazard <- function(hazard) {
  known <- which(!is.na(hazard))
  replace(hazard, known, -z_from_log(-hazard[known]))
}

hazard_from_z <- function(z) {
  -stats::pnorm(z, lower.tail = FALSE, log.p = TRUE)
}

# The evaluations of a kind of form that is given by its cumulative `hazard(form, rows, t, left)`,
# the inverse `time(form, rows, hazard)` and the slope `rate(form, rows, t)`.
hazard_operations <- function(hazard, time, rate) {
  list(
    hazard = hazard,
    z = function(form, rows, y, left) z_from_hazard(hazard(form, rows, y, left)),
    quantile = function(form, rows, z) time(form, rows, hazard_from_z(z)),
    log_density = function(form, rows, y) {
      built_up <- hazard(form, rows, y, FALSE)
      density <- replace(log(rate(form, rows, y)) - built_up, built_up %in% Inf, -Inf)
      if (!form_traits(form)[["atoms"]]) return(density)
      at <- which(!is.na(built_up))
      mass <- form_log_mass(form, rows[at], y[at])
      replace(density, at[mass > -Inf], mass[mass > -Inf])
    }
  )
}

# What likelihoods and tests of whole curves use, so the steps of estimated curves are joined.
form_hazard <- function(form, rows, t, left = FALSE) {
  form <- join_steps(form)
  own <- form_kind(form)[["hazard"]]
  if (is.null(own)) hazard_from_z(form_z(form, rows, t, left)) else own(form, rows, t, left)
}

# The last time at which each row is known: Inf unless it is made from a curve that ends above 0.
form_end <- function(form, rows, ...) {
  if (form$kind == "survival") {
    last <- length(form$spec$times)
    open <- knot_hazard(form, rows, rep(last, length(rows))) < Inf
    return(ifelse(open, form$spec$times[[last]], Inf))
  }
  if (!is_curve_form(form)) return(rep(Inf, length(rows)))
  end <- do.call(pmin, lapply(form$parts, form_end, rows))
  for (k in seq_along(form$spec[["steps"]])) {
    step <- form_step(form, rows, k)
    end <- step$forward(end, step$a, is.finite(end))
  }
  end
}

is_curve_form <- function(form) {
  has_kind(form, "survival")
}

has_curves <- function(x) {
  inherits(x, "predictive") && any(vapply(forecast_blocks(x), is_curve_form, NA))
}

last_times <- function(x) {
  over_forecasts(x, form_end, 0)
}

# Many curves never reach their median, so those that end show their last survival too.
format_curve <- function(name) {
  function(form, rows, digits) {
    median <- form_quantile(form, rows, numeric(length(rows)))
    end <- form_end(form, rows)
    left <- format_number(100 * exp(-form_hazard(form, rows, pmin(end, max_value))), digits)
    middle <- paste("median", format_number(replace(median, is.na(median), 0), digits))
    paste0(
      name, "(", ifelse(is.na(median), "", middle),
      ifelse(is.na(median) | end == Inf, "", ", "),
      ifelse(end == Inf, "", paste0(left, "% at ", format_number(end, digits))), ")"
    )
  }
}
