# Bounds, as a form that wraps any other, and the constructors' last steps.

# What the constructors share: recycles `data` and the bounds to one length, sets missing rows
# aside, and makes the form with `build(data)`. Rows that differ in `data$block` are built apart.
new_forecasts <- function(data, build, lower, upper, discrete = FALSE) {
  bounds <- list(lower = as_numbers(lower, "lower"), upper = as_numbers(upper, "upper"))
  check_parameter(bounds$lower[bounds$lower != -Inf], "lower", parameter("real"))
  check_parameter(bounds$upper[bounds$upper != Inf], "upper", parameter("real"))
  unbounded <- identical(bounds, list(lower = -Inf, upper = Inf))
  data <- recycle_rows(c(data, if (!unbounded) bounds))
  refuse_values(data$lower, data$lower > data$upper, "lower", "at most `upper`")
  missing <- Reduce(`|`, lapply(Filter(anyNA, data), missing_rows), FALSE)
  if (any(missing)) data <- lapply(data, slice, !missing)
  constrained <- function(data) {
    form <- build(data)
    if (check_flag(discrete, "discrete") || form_traits(form)[["counts"]]) {
      check_whole_bounds(bounds)
    }
    constrain_form(form, data$lower, data$upper, discrete)
  }
  blocks <- unique(data[["block"]])
  if (length(blocks) < 2L) return(predictive_from_form(constrained(data), missing))
  members <- unname(split(seq_along(data$block), match(data$block, blocks)))
  positions <- order(unlist(members))
  if (any(missing)) positions <- positions[replace(cumsum(!missing), missing, NA)]
  new_predictive(lapply(members, function(rows) constrained(lapply(data, slice, rows))), positions)
}

check_whole_bounds <- function(bounds) {
  for (arg in names(bounds)) {
    refuse_values(bounds[[arg]], bounds[[arg]] != round(bounds[[arg]]), arg, "whole for counts")
  }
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

# Is there any probability beyond the bounds?
censors <- function(form, rows) {
  below <- form_z(form$parts[[1L]], rows, form$data$lower[rows], left = TRUE)
  !isTRUE(all(below == -Inf) && all(form_z(form$parts[[1L]], rows, form$data$upper[rows]) == Inf))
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
    log_density = smoothed(bounded_log_density),
    breaks = function(form, rows) {
      bounds <- cbind(form$data$lower[rows], form$data$upper[rows])
      cbind(
        row_breaks(form$parts[[1L]], rows), over_columns(form_z, form$parts[[1L]], rows, bounds)
      )
    },
    common_breaks = function(form) common_breaks(form$parts[[1L]]),
    grid = function(form, rows, z) {
      quantiles <- form_grid(form$parts[[1L]], rows, z)
      .Call(ffi_clamp_rows, quantiles, form$data$lower[rows], form$data$upper[rows])
    },
    mean = function(form, rows) {
      if (!censors(form, rows)) return(form_mean(form$parts[[1L]], rows))
      area_mean(form$parts[[1L]], rows, form$data$lower[rows], form$data$upper[rows])
    },
    crps = function(form, rows, y) {
      if (!censors(form, rows)) return(form_crps(form$parts[[1L]], rows, y))
      area_crps(form$parts[[1L]], rows, y, form$data$lower[rows], form$data$upper[rows])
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

bounded_log_density <- function(form, rows, y) {
  density <- form_log_density(form$parts[[1L]], rows, y)
  lower <- form$data$lower[rows]
  upper <- form$data$upper[rows]
  density[y < lower | y > upper] <- -Inf
  edge <- which(y == lower | y == upper)
  mass <- form_log_mass(form, rows[edge], y[edge])
  # A bound with nothing beyond it changes nothing.
  replace(density, edge[mass > -Inf], mass[mass > -Inf])
}
