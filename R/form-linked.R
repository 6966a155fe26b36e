# The form origin + unit * sinh(v), for v from a Student t.
#
# The exponential of a t has no mean, and absurd upper quantiles. So beyond a knee, `link_reach`
# past the t's location (or past zero), sinh gives way to its tangent.

link_reach <- 3

link_knees <- function(form, rows) {
  location <- clamp(form$parts[[1L]]$data$location[rows], -300, 300)
  list(lower = pmin(location, 0) - link_reach, upper = pmax(location, 0) + link_reach)
}

unlink_values <- function(form, rows, v) {
  knees <- link_knees(form, rows)
  form$spec$origin + form$spec$unit * .Call(ffi_sinh_between, v, knees$lower, knees$upper)
}

# `v`, and the `slope` of y in it.
link_values <- function(form, rows, y) {
  knees <- link_knees(form, rows)
  x <- (y - form$spec$origin) / form$spec$unit
  v <- asinh(x)
  held <- clamp(v, knees$lower, knees$upper)
  list(
    v = ifelse(held == v, v, held + (x - sinh(held)) / cosh(held)),
    slope = form$spec$unit * cosh(held)
  )
}

linked_form <- function() {
  list(
    z = function(form, rows, y, left) form_z(form$parts[[1L]], rows, link_values(form, rows, y)$v),
    quantile = function(form, rows, z) {
      unlink_values(form, rows, form_quantile(form$parts[[1L]], rows, z))
    },
    grid = function(form, rows, z) unlink_values(form, rows, form_grid(form$parts[[1L]], rows, z)),
    log_density = function(form, rows, y) {
      linked <- link_values(form, rows, y)
      form_log_density(form$parts[[1L]], rows, linked$v) - log(linked$slope)
    },
    breaks = function(form, rows) {
      over_columns(form_z, form$parts[[1L]], rows, do.call(cbind, link_knees(form, rows)))
    }
  )
}
