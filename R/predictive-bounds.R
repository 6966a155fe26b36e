# Bounds and whole numbers, as forms that wrap any other.

# What the constructors share: recycles `data` and the bounds to one length, sets missing rows
# aside, and makes the form with `build(data)`.
new_forecasts <- function(data, build, lower, upper, discrete = FALSE) {
  bounds <- list(lower = as_numbers(lower, "lower"), upper = as_numbers(upper, "upper"))
  check_parameter(bounds$lower[bounds$lower != -Inf], "lower", parameter("real"))
  check_parameter(bounds$upper[bounds$upper != Inf], "upper", parameter("real"))
  unbounded <- identical(bounds, list(lower = -Inf, upper = Inf))
  data <- recycle_rows(c(data, if (!unbounded) bounds))
  refuse_values(data$lower, data$lower > data$upper, "lower", "at most `upper`")
  missing <- Reduce(`|`, lapply(Filter(anyNA, data), missing_rows), FALSE)
  if (any(missing)) data <- lapply(data, slice, !missing)
  form <- build(data)
  if (check_flag(discrete, "discrete") || form_traits(form)[["counts"]]) {
    for (arg in names(bounds)) {
      refuse_values(bounds[[arg]], bounds[[arg]] != round(bounds[[arg]]), arg, "whole for counts")
    }
  }
  predictive_from_form(constrain_form(form, data$lower, data$upper, discrete), missing)
}

recycle_rows <- function(data) {
  sizes <- vapply(data, NROW, 1L)
  n <- unique(sizes[sizes != 1L])
  if (length(n) > 1L) {
    long <- sizes[sizes != 1L]
    abort(
      "Each argument must have length 1 or the same length, but ",
      paste0("`", names(long), "` has ", long, collapse = " and "), "."
    )
  }
  if (length(n)) data[sizes == 1L] <- lapply(data[sizes == 1L], slice, rep(1L, n))
  data
}

constrain_form <- function(form, lower, upper, counts) {
  if (counts) form <- new_form("rounded", parts = list(form))
  if (!any(is.finite(lower)) && !any(is.finite(upper))) return(form)
  new_form("bounded", list(lower = lower, upper = upper), parts = list(form))
}

# The ends of each row's support, and whether it holds whole numbers only.
form_limits <- function(form, rows = seq_len(form_size(form))) {
  list(
    lower = form_quantile(form, rows, rep(-Inf, length(rows))),
    upper = form_quantile(form, rows, rep(Inf, length(rows))),
    counts = form_traits(form)[["counts"]]
  )
}

bounded_form <- function() {
  list(
    z = function(form, rows, y, left) {
      z <- form_z(form$parts[[1L]], rows, y, left)
      lower <- form$data$lower[rows]
      upper <- form$data$upper[rows]
      z[if (left) y <= lower else y < lower] <- -Inf
      z[if (left) y > upper else y >= upper] <- Inf
      z
    },
    quantile = function(form, rows, z) {
      clamp(form_quantile(form$parts[[1L]], rows, z), form$data$lower[rows], form$data$upper[rows])
    },
    log_density = function(form, rows, y) {
      density <- form_log_density(form$parts[[1L]], rows, y)
      lower <- form$data$lower[rows]
      upper <- form$data$upper[rows]
      density[y < lower | y > upper] <- -Inf
      edge <- which(y == lower | y == upper)
      mass <- form_log_mass(form, rows[edge], y[edge])
      # A bound with nothing beyond it changes nothing.
      replace(density, edge[mass > -Inf], mass[mass > -Inf])
    },
    breaks = function(form, rows) {
      bounds <- cbind(form$data$lower[rows], form$data$upper[rows])
      cbind(
        form_breaks(form$parts[[1L]], rows), over_columns(form_z, form$parts[[1L]], rows, bounds)
      )
    },
    traits = function(form) c(atoms = TRUE),
    format = function(form, rows, digits) {
      bounds <- lapply(form$data, function(x) format_number(x[rows], digits))
      paste0(
        form_format(form$parts[[1L]], rows, digits), "[", bounds$lower, ", ", bounds$upper, "]"
      )
    }
  )
}

# The count k takes the probability of (k - 0.5, k + 0.5].
rounded_form <- function() {
  list(
    z = function(form, rows, y, left) {
      form_z(form$parts[[1L]], rows, if (left) ceiling(y) - 0.5 else floor(y) + 0.5)
    },
    quantile = function(form, rows, z) {
      # As in src/normal_scale.h: a level that rose by rounding must not reach the next count.
      z <- ifelse(is.finite(z), z - 1e-11 * (1 + abs(z)), z)
      ceiling(form_quantile(form$parts[[1L]], rows, z) - 0.5) + 0
    },
    log_density = form_log_mass,
    breaks = function(form, rows) form_breaks(form$parts[[1L]], rows),
    traits = function(form) c(atoms = TRUE, counts = TRUE),
    format = function(form, rows, digits) {
      paste0("round(", form_format(form$parts[[1L]], rows, digits), ")")
    }
  )
}

spread_counts <- function(form) {
  if (form_traits(form)[["counts"]]) new_form("unrounded", parts = list(form)) else form
}

# The reverse of rounding: the count k is spread evenly over (k - 0.5, k + 0.5]. As a part of a
# blend it has no steps, which makes the blend's distribution function quick to find. The blend is
# rounded again, so no density or format is ever asked of it.
unrounded_form <- function() {
  list(
    z = function(form, rows, y, left) {
      counts <- form$parts[[1L]]
      k <- ceiling(y - 0.5)
      share <- replace(y - k + 0.5, is.infinite(y), 1)
      z_within(form_z(counts, rows, k, left = TRUE), form_z(counts, rows, k), share)
    },
    quantile = function(form, rows, z) {
      counts <- form$parts[[1L]]
      k <- form_quantile(counts, rows, z)
      from <- form_z(counts, rows, k, left = TRUE)
      share <- pmin(exp(log_between(from, z) - log_between(from, form_z(counts, rows, k))), 1)
      k + replace(share - 0.5, is.na(share) | is.infinite(z), 0)
    },
    breaks = function(form, rows) shared_breaks(rows, numeric()),
    traits = function(form) c(atoms = FALSE, counts = FALSE)
  )
}
