# The form of a forecast of a time after Cox recalibration. Its cumulative hazard is
# exp(level) G(t)^shape, with `level` and `shape` in `data`.
#
# G is the original's cumulative hazard, guarded against outcomes that it calls impossible: up to
# the last of `spec$times` it is capped, and mixed with a little of the average curve, whose
# cumulative hazard at those times is `spec$floor`. After that the original's hazard carries on.

floor_share <- 0.01

# A survival of 1e-13: one row that outlives it counts as 30 events too few, and no more.
hazard_cap <- 30

floor_hazard <- function(spec, t) {
  stats::approx(c(0, spec$times), c(0, spec$floor), t, rule = 2L, ties = "ordered")$y
}

floor_end <- function(spec) {
  spec$times[[length(spec$times)]]
}

guarded_hazard <- function(base, rows, t, left = FALSE, spec) {
  end <- floor_end(spec)
  own <- form_hazard(base, rows, pmin.int(t, end), left)
  guarded <- (1 - floor_share) * pmin.int(own, hazard_cap) + floor_share * floor_hazard(spec, t)
  late <- which(t > end)
  if (!length(late)) return(guarded)
  since <- form_hazard(base, rows[late], t[late], left) - own[late]
  replace(guarded, late, guarded[late] + (1 - floor_share) * replace(since, own[late] == Inf, Inf))
}

cox_form <- function() {
  c(hazard_operations(cox_hazard, cox_time, cox_rate), list(
    breaks = function(form, rows) {
      times <- shared_breaks(rows, form$spec$times)
      cbind(over_columns(form_z, form, rows, times), cox_base_breaks(form, rows))
    },
    mean = function(form, rows) {
      whole <- form_end(form, rows) == Inf
      if (all(whole)) return(NULL)
      replace(
        rep(NA_real_, length(rows)), whole, if (any(whole)) form_mean(form, rows[whole]) else 0
      )
    },
    format = format_curve("cox")
  ))
}

cox_base_breaks <- function(form, rows) {
  base <- form$parts[[1L]]
  z <- form_breaks(base, rows)
  known <- which(!is.na(z))
  at <- rows[row(z)[known]]
  replace(z, known, form_z(form, at, form_quantile(base, at, z[known])))
}

cox_hazard <- function(form, rows, t, left = FALSE) {
  guarded <- guarded_hazard(form$parts[[1L]], rows, t, left, form$spec)
  exp(form$data$level[rows] + form$data$shape[rows] * log(guarded))
}

cox_rate <- function(form, rows, t) {
  base <- form$parts[[1L]]
  spec <- form$spec
  own <- form_hazard(base, rows, t)
  rate <- exp(form_log_density(base, rows, t) + own)
  early <- t <= floor_end(spec)
  rate[which(own == Inf | (early & own > hazard_cap))] <- 0
  slopes <- c(0, diff(c(0, spec$floor)) / diff(c(0, spec$times)), 0)
  floor <- slopes[findInterval(t, c(0, spec$times), left.open = TRUE) + 1L]
  rate <- (1 - floor_share) * rate + floor_share * floor
  shape <- form$data$shape[rows]
  power <- guarded_hazard(base, rows, t, FALSE, spec)^(shape - 1)
  replace(exp(form$data$level[rows]) * shape * power * rate, rate %in% 0, 0)
}

cox_time <- function(form, rows, hazard) {
  base <- form$parts[[1L]]
  spec <- form$spec
  wanted <- exp((log(hazard) - form$data$level[rows]) / form$data$shape[rows])
  end <- pmin(form_end(base, rows), floor_end(spec))
  at_end <- guarded_hazard(base, rows, end, FALSE, spec)
  late <- wanted * (1 - 1e-11) > at_end
  # Before time 0 and after the floor's end, only the original's hazard moves.
  own <- wanted / (1 - floor_share)
  own[late] <- ((wanted - at_end) / (1 - floor_share) + form_hazard(base, rows, end))[late]
  t <- form_quantile(base, rows, z_from_hazard(own))
  t[late] <- pmax(t, end)[late]
  t[wanted == 0] <- pmin(t, 0)[wanted == 0]
  open <- which(!late & wanted > 0 & !t <= 0 | !late & is.na(t))
  replace(t, open, solve_guarded(base, rows[open], wanted[open], end[open], spec))
}

# G is a mean of two cumulative hazards, so it reaches `wanted` no sooner than the first of them.
solve_guarded <- function(base, rows, wanted, end, spec) {
  if (!length(rows)) return(numeric())
  own <- function(hazard) form_quantile(base, rows, z_from_hazard(hazard))
  floor <- stats::approx(c(0, spec$floor), c(0, spec$times), wanted, rule = 2L, ties = "ordered")$y
  low <- pmax(pmin(own(wanted), floor, end, na.rm = TRUE) * (1 - 1e-9), 1e-300)
  high <- pmin(own(wanted / (1 - floor_share)), end, na.rm = TRUE)
  high <- pmax(ifelse(wanted > (1 - floor_share) * hazard_cap, end, high), low)
  excess <- function(at, log_t) {
    guarded_hazard(base, rows[at], pmin(exp(log_t), high[at]), FALSE, spec) - wanted[at]
  }
  t <- exp(find_roots(excess, log(low), log(high)))
  # At an atom the root is the step itself.
  ifelse(t > high * (1 - 1e-11), high, t)
}
