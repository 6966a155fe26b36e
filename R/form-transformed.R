# The form of a monotone function of a forecast.
#
# `spec$steps` names the functions of R/form-steps.R that are applied in turn, and the matrix
# `data$numbers` has a column for each, such as what is added. For each step, `spec$falls` says
# whether it is decreasing, and `spec$counts` whether its result is whole. A further function adds a
# step, so the one part is always the original.

transformed_form <- function() {
  list(
    z = function(form, rows, y, left) {
      v <- original_values(form, rows, y)
      turn(form, form_z(form$parts[[1L]], rows, v, xor(left, is_decreasing(form))))
    },
    quantile = transformed_quantile, log_density = transformed_log_density,
    breaks = function(form, rows) {
      base <- form$parts[[1L]]
      # Most of an exponential's mean can lie far out in the tail.
      reach <- if (has_exponential(form)) last_edge else body_edge(FALSE)
      steps <- if (form_traits(base)[["counts"]]) count_breaks(base, rows, reach)
      turn(form, cbind(row_breaks(base, rows), steps))
    },
    common_breaks = function(form) turn(form, common_breaks(form$parts[[1L]])),
    grid = transformed_grid, mean = transformed_mean, crps = transformed_crps,
    traits = function(form) c(counts = all(form$spec$counts)),
    format = function(form, rows, digits) {
      text <- form_format(form$parts[[1L]], rows, digits)
      for (k in seq_along(form$spec$steps)) {
        step <- form_step(form, rows, k)
        nested <- k > 1L && step$infix && form_step(form, rows, k - 1L)$infix
        if (nested && form$spec$steps[[k]] != "add") text <- paste0("(", text, ")")
        text <- step$format(text, format_number(step$a, digits))
      }
      text
    }
  )
}

is_decreasing <- function(form) {
  sum(form$spec$falls) %% 2L == 1L
}

has_exponential <- function(form) {
  any(lengths(lapply(transform_steps[form$spec[["steps"]]], `[[`, "rate")) > 0L)
}

# A decreasing function swaps the tails.
turn <- function(form, z) {
  if (is_decreasing(form)) -z else z
}

# The functions of step `k`, with its number `a` for each of `rows`.
form_step <- function(form, rows, k = length(form$spec$steps)) {
  c(transform_steps[[form$spec$steps[[k]]]], list(a = form$data$numbers[rows, k]))
}

# `falls` is about the new step alone, and `counts` about the result.
add_step <- function(form, name, a, falls, counts) {
  if (form$kind != "transformed") form <- new_form("transformed", parts = list(form))
  spec <- form$spec
  last <- spec[["steps"]][length(spec[["steps"]])]
  if (length(last) && identical(transform_steps[[name]][["undoes"]], last)) return(drop_step(form))
  form$data <- list(numbers = unname(cbind(form$data[["numbers"]], a)))
  form$spec <- list(
    steps = c(spec[["steps"]], name), falls = c(spec[["falls"]], falls),
    counts = c(spec[["counts"]], counts)
  )
  form
}

drop_step <- function(form) {
  last <- length(form$spec$steps)
  if (last == 1L) return(form$parts[[1L]])
  form$data$numbers <- form$data$numbers[, -last, drop = FALSE]
  form$spec <- lapply(form$spec, `[`, -last)
  form
}

transformed_quantile <- function(form, rows, z) {
  base <- form$parts[[1L]]
  v <- if (is_decreasing(form)) upper_quantile(base, rows, -z) else form_quantile(base, rows, z)
  apply_steps(form, rows, v, is.finite(z))
}

transformed_grid <- function(form, rows, z) {
  if (!all(is.finite(z)) || form_traits(form$parts[[1L]])[["counts"]]) return(NULL)
  columns <- if (is_decreasing(form)) rev(seq_along(z)) else seq_along(z)
  v <- form_grid(form$parts[[1L]], rows, turn(form, z)[columns])[, columns]
  matrix(apply_steps(form, rep(rows, length(z)), as.vector(v)), length(rows))
}

apply_steps <- function(form, rows, v, finite = TRUE) {
  for (k in seq_along(form$spec$steps)) {
    step <- form_step(form, rows, k)
    v <- step$forward(v, step$a, finite)
  }
  # Adding 0 turns -0 into 0.
  if (all(form$spec$counts)) round(v) + 0 else v + 0
}

# The largest y whose chance of being undercut is at most pnorm(z). It differs from the quantile
# only where that leaps a gap at z.
upper_quantile <- function(form, rows, z) {
  traits <- form_traits(form)
  if (!traits[["atoms"]]) return(form_quantile(form, rows, z))
  # Ten times the allowance for rounding in src/normal_scale.h.
  nudge <- replace(1e-10 * (1 + abs(z)), is.infinite(z), 0)
  upper <- form_quantile(form, rows, z + nudge)
  if (traits[["counts"]]) return(upper)
  y <- form_quantile(form, rows, z)
  at <- which(upper > y)
  leaps <- at[form_z(form, rows[at], upper[at], left = TRUE) < z[at] + nudge[at] / 2]
  replace(y, leaps, upper[leaps])
}

undo_steps <- function(form, rows, y) {
  for (k in rev(seq_along(form$spec$steps))) {
    step <- form_step(form, rows, k)
    y <- step$inverse(y, step$a)
  }
  y
}

# The original's values that become `y`. Rounding must not move an outcome off its atom, as
# exp(log(5)) or 0.3 / 0.1 would, so an atom within rounding error of a value takes its place.
original_values <- function(form, rows, y) {
  base <- form$parts[[1L]]
  v <- undo_steps(form, rows, y)
  traits <- form_traits(base)
  if (!traits[["atoms"]]) return(v)
  range <- rounding_range(form, rows, y)
  atom <- if (traits[["counts"]]) round(v) else atom_within(base, rows, range)
  near <- which(atom >= range$low & atom <= range$high)
  replace(v, near, atom[near])
}

# The original's values that might become `y`, if each step is off by a few of its last bits.
rounding_range <- function(form, rows, y) {
  widen <- function(a, b) {
    shift <- function(v, side) v * (1 + side * sign(v) * 4 * .Machine$double.eps)
    list(low = shift(pmin(a, b), -1), high = shift(pmax(a, b), 1))
  }
  range <- widen(y, y)
  for (k in rev(seq_along(form$spec$steps))) {
    step <- form_step(form, rows, k)
    range <- widen(step$inverse(range$low, step$a), step$inverse(range$high, step$a))
  }
  range
}

# The median of the probability within `range`, where there is more than a density would put there.
atom_within <- function(form, rows, range) {
  below <- form_z(form, rows, range$low, left = TRUE)
  above <- form_z(form, rows, range$high)
  at <- which(above - below > 1e-9)
  atoms <- form_quantile(form, rows[at], z_midway(below[at], above[at]))
  replace(rep(NA_real_, length(rows)), at, atoms)
}

transformed_log_density <- function(form, rows, y) {
  base <- form$parts[[1L]]
  v <- original_values(form, rows, y)
  density <- form_log_density(base, rows, v)
  traits <- form_traits(base)
  if (traits[["counts"]]) return(density)
  log_slope <- 0
  for (k in rev(seq_along(form$spec$steps))) {
    step <- form_step(form, rows, k)
    y <- step$inverse(y, step$a)
    log_slope <- log_slope + step$log_slope(y, step$a)
  }
  # An atom keeps its probability.
  stretched <- density > -Inf & !is.na(density)
  if (traits[["atoms"]]) {
    stretched <- stretched & !(abs(density - form_log_mass(base, rows, v)) < 1e-6) %in% TRUE
  }
  density[stretched] <- (density - log_slope)[stretched]
  replace(density, is.nan(density), -Inf)
}

transformed_mean <- function(form, rows) {
  step <- form_step(form, rows)
  if (is.null(step[["rate"]]) && !step$linear) {
    v <- form_quantile(form$parts[[1L]], rows, numeric(length(rows)))
    median <- apply_steps(form, rows, v)
    means <- median + sum_steps(form, rows, median, FALSE, v)
    return(if (length(means) && all(is.finite(means))) means)
  }
  earlier <- drop_step(slice_form(form, rows))
  if (step$linear) return(step$forward(form_mean(earlier, seq_along(rows)), step$a))
  # The exponential of a t has no mean, but with many degrees of freedom that shows only far beyond
  # the integral's last edge. A tail's log probability is about -z^2 / 2.
  rate <- step$rate(step$a)
  far <- 1e4
  infinite <- rate * form_quantile(earlier, seq_along(rows), sign(rate) * far) > far^2 / 2
  infinite <- infinite %in% TRUE
  if (!any(infinite)) return(NULL)
  means <- rep(Inf, length(rows))
  if (!all(infinite)) means[!infinite] <- form_mean(form, rows[!infinite])
  means
}

transformed_crps <- function(form, rows, y) {
  step <- form_step(form, rows)
  if (!step$linear) return(sum_steps(form, rows, y, TRUE, undo_steps(form, rows, y)))
  v <- step$inverse(y, step$a)
  if (!all(abs(v) <= max_value)) return(NULL)
  exp(step$log_slope(v, step$a)) * form_crps(drop_step(slice_form(form, rows)), seq_along(rows), v)
}

# As integrate_form() if the original is of counts, or NULL. `origin` comes from the original's `v`.
sum_steps <- function(form, rows, origin, pinball, v) {
  base <- form$parts[[1L]]
  if (!form_traits(base)[["counts"]]) return(NULL)
  sum_count_function(base, rows, origin, pinball, v, function(rows, k) apply_steps(form, rows, k))
}
