# A form is many forecasts of one kind, as a plain list:
#
#   kind   its name: form_kind() finds the functions that describe it
#   data   vectors and matrices with an element or a row for each forecast
#   spec   what all the forecasts share
#   parts  the forms that it is made from, row by row
#
# A kind supplies these, where `rows` and `y` or `z` pair up and are never missing or empty:
#
#   z(form, rows, y, left)      qnorm(P(Y <= y)), or with `left` qnorm(P(Y < y))
#   quantile(form, rows, z)     the smallest y that reaches z; the support's ends at infinite z
#   log_density(form, rows, y)  at an atom, the log of its probability
#   format(form, rows, digits)  a string for each row, unless it is a repair: see describe_form()
#
# and, if it has them:
#
#   traits(form)                the flags of form_traits() that it sets
#   breaks(form, rows)          a matrix with a row for each of `rows`: z where the quantile bends
#   common_breaks(form)         a vector of further such z that all rows have, which cost far less
#   grid(form, rows, z)         a matrix of every row's quantiles at increasing z, for integrals
#   mean(form, rows)            a closed form, or NULL
#   crps(form, rows, y)         likewise, with NA in the rows that it leaves to the integral
#   area(form, rows, y, lower, upper, squared)   both closed forms, within bounds: see area_mean()

new_form <- function(kind, data = list(), spec = list(), parts = list()) {
  list(kind = kind, data = data, spec = spec, parts = parts)
}

form_kind <- function(form) {
  switch(form$kind,
    family = family_form, quantiles = quantiles_form, weighted = weighted_form, idr = idr_form,
    survival = survival_form, mapped = mapped_form, blend = blend_form, bounded = bounded_form,
    rounded = rounded_form, unrounded = unrounded_form, linked = linked_form,
    transformed = transformed_form, cox = cox_form, pool = pool_form, tabulated = tabulated_form,
    abort_damaged()
  )()
}

# What the C kernels are asked for. Only families give the `cdf` itself, and the `crps`.
operations <- c(z = 1L, z_left = 2L, quantile = 3L, log_density = 4L, cdf = 5L, crps = 6L)

# The three evaluations of a kind whose `kernel(operation, form, rows, x)` does them all.
kernel_operations <- function(kernel) {
  list(
    z = function(form, rows, y, left) kernel(if (left) "z_left" else "z", form, rows, y),
    quantile = function(form, rows, z) kernel("quantile", form, rows, z),
    log_density = smoothed(function(form, rows, y) kernel("log_density", form, rows, y))
  )
}

form_z <- function(form, rows, y, left = FALSE) {
  if (length(rows)) form_kind(form)$z(form, rows, y, left) else numeric()
}

form_quantile <- function(form, rows, z) {
  if (length(rows)) form_kind(form)$quantile(form, rows, z) else numeric()
}

form_log_density <- function(form, rows, y) {
  if (length(rows)) form_kind(form)$log_density(join_steps(form), rows, y) else numeric()
}

# The quantiles at levels that the user gave as plain probabilities of the lower tail (`side` 1) or
# the upper (-1). Those near 1 may have been rounded by 2^-54, which must not reach the next count.
stated_quantile <- function(form, rows, z, side) {
  if (side != 0 && form_traits(form)[["counts"]]) {
    near <- which(side * z > 3 & is.finite(z))
    z[near] <- -side * stats::qnorm(stats::pnorm(-side * z[near]) + side * 0.6 * 2^-53)
  }
  form_quantile(form, rows, z)
}

# What the kind's optional function `name` gives, or NULL.
ask_form <- function(form, name, ...) {
  own <- form_kind(form)[[name]]
  if (!is.null(own)) own(form, ...)
}

form_grid <- function(form, rows, z) {
  ask_form(form, "grid", rows, z) %||%
    over_columns(form_quantile, form, rows, shared_breaks(rows, z))
}

row_breaks <- function(form, rows) {
  ask_form(form, "breaks", rows) %||% shared_breaks(rows, numeric())
}

common_breaks <- function(form) {
  ask_form(form, "common_breaks") %||% numeric()
}

form_breaks <- function(form, rows) {
  cbind(shared_breaks(rows, thin_breaks(common_breaks(form))), row_breaks(form, rows))
}

has_kind <- function(form, kinds) {
  form$kind %in% kinds || any(vapply(form$parts, has_kind, NA, kinds))
}

form_format <- function(form, rows, digits) {
  form_kind(form)$format(form, rows, digits)
}

# `atoms`: single values may have probability. `counts`: only whole numbers do. `sampled`: the shape
# between and beyond some given values is the package's guess. Unless its kind says otherwise, a
# form is of counts if all its parts are, and has the other two if any part has.
form_traits <- function(form) {
  traits <- c(atoms = FALSE, counts = length(form$parts) > 0L, sampled = FALSE)
  for (part in form$parts) {
    its <- form_traits(part)
    traits <- replace(traits | its, "counts", traits[["counts"]] && its[["counts"]])
  }
  own <- ask_form(form, "traits")
  replace(traits, names(own), own)
}

# The log probability of y itself, from the distribution function on either side of it.
form_log_mass <- function(form, rows, y) {
  log_between(form_z(form, rows, y, left = TRUE), form_z(form, rows, y))
}

# The same `z` as breaks of every row.
shared_breaks <- function(rows, z) {
  `dim<-`(rep.int(z, rep.int(length(rows), length(z))), c(length(rows), length(z)))
}

# `fn(form, rows, x)` for a matrix `x` with a row for each of `rows`.
over_columns <- function(fn, form, rows, x, ...) {
  matrix(fn(form, rep(rows, ncol(x)), as.vector(x), ...), nrow(x), ncol(x))
}

form_size <- function(form) {
  if (length(form$data)) NROW(form$data[[1L]]) else form_size(form$parts[[1L]])
}

slice_form <- function(form, rows) {
  form$data[] <- lapply(form$data, slice, rows)
  form$parts[] <- lapply(form$parts, slice_form, rows)
  form
}

# Joins forms that are identical but for their rows.
bind_forms <- function(forms) {
  form <- forms[[1L]]
  if (length(forms) == 1L) return(form)
  gather <- function(field, i) lapply(forms, function(other) other[[field]][[i]])
  form$data[] <- lapply(seq_along(form$data), function(i) {
    do.call(if (is.matrix(form$data[[i]])) rbind else c, gather("data", i))
  })
  form$parts[] <- lapply(seq_along(form$parts), function(i) bind_forms(gather("parts", i)))
  form
}

# Every column of numbers in the form and its parts.
form_columns <- function(form) {
  own <- lapply(form$data, function(x) if (is.matrix(x)) asplit(x, 2L) else list(x))
  unlist(c(own, lapply(form$parts, form_columns)), recursive = FALSE, use.names = FALSE)
}

is_online <- function(form) {
  isTRUE(form$spec[["online"]])
}
