# A forecast's density, distribution function, quantiles, mean and CRPS describe one distribution.
# Each function here takes one forecast, and is TRUE if they agree.

has <- function(x, trait) asNamespace("recalibrate")$has_trait(x, trait)

# "conformal" on 60 rows has infinite quantiles beyond these levels.
inner_levels <- function(n) stats::runif(n, 0.02, 0.98)

spread_of <- function(x) max(diff(qpredictive(c(0.02, 0.98), x)), 1e-3)

is_conformal <- function(x) startsWith(format(x), "conformal")

# Just below `y`, by far less than any gap between two atoms.
below <- function(y, x) y - 1e-8 * spread_of(x)

quantiles_invert_p <- function(x) {
  u <- if (is_conformal(x)) inner_levels(20L) else stats::runif(20L)
  y <- qpredictive(u, x)
  p <- ppredictive(y, x)
  all(
    p >= u - 1e-7, ppredictive(below(y, x), x) <= u + 1e-7,
    abs(ppredictive(y, x, lower.tail = FALSE) + p - 1) < 1e-12,
    same_numbers(qpredictive(log1p(-u), x, lower.tail = FALSE, log.p = TRUE), y, 1e-7),
    # Below the median, "conformal" takes the far side of each step.
    !has(x, "counts") || is_conformal(x) || all(qpredictive(p, x) == round(y) | p == 1)
  )
}

density_matches_p <- function(x) {
  if (has(x, "sampled") || "blend" %in% form_kinds(attr(x, "blocks"))) {
    if (!has(x, "counts")) return(density_roughly_matches_p(x))
  }
  y <- qpredictive(inner_levels(20L), x)
  p <- ppredictive(y, x)
  jump <- p - ppredictive(below(y, x), x)
  step <- 1e-7 * spread_of(x)
  # At a kink the density is one of the two slopes.
  slopes <- cbind(p - ppredictive(y - step, x), ppredictive(y + step, x) - p) / step
  # A very steep piece looks like a small atom, so only a large jump rules out the slopes.
  expected <- cbind(slopes, ifelse(jump > 1e-6, jump, slopes[, 1L]))
  expected[jump > 1e-4, ] <- jump[jump > 1e-4]
  all(apply(abs(dpredictive(y, x) / expected - 1), 1L, min) < 1e-2)
}

# A smoothed density still puts about the right probability on the body of the forecast.
density_roughly_matches_p <- function(x) {
  ends <- qpredictive(c(0.1, 0.9), x)
  values <- unique(qpredictive(seq(0.1, 0.9, length.out = 400L), x))
  jumps <- ppredictive(values, x) - ppredictive(below(values, x), x)
  atoms <- jumps > 1e-6 & abs(dpredictive(values, x) / jumps - 1) < 1e-3
  grid <- ends[[1L]] + diff(ends) * stats::ppoints(400L)
  smooth <- if (diff(ends) > 0) mean(dpredictive(grid, x)) * diff(ends) else 0
  abs(smooth + sum(jumps[atoms]) - diff(ppredictive(c(below(ends[[1L]], x), ends[[2L]]), x))) < 0.25
}

# Quantiles at close levels, with the probability that each stands for.
quantile_grid <- function(x) {
  z <- seq(-7, 7, length.out = 2001L)
  list(z = z, y = qpredictive(stats::pnorm(z), x), weight = stats::dnorm(z) / sum(stats::dnorm(z)))
}

mean_and_crps_match_q <- function(x) {
  grid <- quantile_grid(x)
  allowed <- 3e-3 * spread_of(x)
  # The grid cannot judge a tail that still counts at its end.
  if (sum((abs(grid$y) * grid$weight)[abs(grid$z) > 5]) > allowed / 10) return(TRUE)
  y <- qpredictive(stats::runif(1L, 0.05, 0.95), x)
  crps <- 2 * sum(grid$weight * (grid$y - y) * ((grid$y > y) - stats::pnorm(grid$z)))
  means <- c(mean(x), sum(grid$weight * grid$y))
  kinds <- form_kinds(attr(x, "blocks"))
  # An exponential of a t has no mean, however tame it looks.
  if (is.infinite(means[[1L]]) && "transformed" %in% kinds) return(TRUE)
  # The mean of transformed quantiles has tails of its own.
  redrawn <- all(c("transformed", "quantiles") %in% kinds)
  all(abs(c(if (!redrawn) diff(means), proper_score(x, y, "crps") - crps)) <= allowed)
}

transforms_move_quantiles <- function(x) {
  scale <- spread_of(x) + abs(stats::median(x))
  fn <- pick(
    function(v) 3 - v / 7, function(v) exp(v / scale), function(v) 0.5^(v / scale),
    function(v) (2 * v)^3, function(v) 1 / (1 + exp(v / scale))
  )
  u <- inner_levels(10L)
  y <- qpredictive(u, x)
  rises <- fn(scale) > fn(0)
  chance <- if (rises) ppredictive(y, x) else 1 - ppredictive(below(y, x), x)
  same_numbers(qpredictive(if (rises) u else 1 - u, fn(x)), fn(y), 1e-7) &&
    same_numbers(ppredictive(fn(y), fn(x)), chance, 1e-5)
}

neighbours_change_nothing <- function(x) {
  odd <- pick(predictive("norm", mean = 1e300), NA, x + 1e12, predictive("pois", lambda = 1e15))
  numbers <- function(x) {
    cbind(stats::quantile(x, c(0.1, 0.6)), ppredictive(4, x), dpredictive(4, x), mean(x))
  }
  same_numbers(numbers(c(x, odd, x))[c(1L, 3L), ], numbers(x)[c(1L, 1L), ], 1e-9)
}

agreements <- c(
  "quantiles_invert_p", "density_matches_p", "mean_and_crps_match_q", "transforms_move_quantiles",
  "neighbours_change_nothing"
)

check_agreement <- function(x) {
  if (is.null(x)) return()
  x <- pick_from(x)
  kinds <- paste(unique(form_kinds(attr(x, "blocks"))), collapse = " of ")
  for (agreement in agreements) check(agreement, list(x), paste("fails for", kinds), isTRUE)
}

# A report's scores are the means of those of its rows.
scores_match_report <- function(case) {
  report <- call_on("calibration_report", case)
  rules <- c(crps = "crps", log_score = "log", brier = "brier")
  rules <- rules[names(rules) %in% names(report)]
  means <- vapply(rules, function(rule) mean(call_on("proper_score", case, rule = rule)), 1)
  same_numbers(means, unlist(report[names(rules)]))
}

agreement_episode <- function() {
  case <- with_method(ordinary_case("distribution"))
  check_agreement(
    if (chance(0.2)) case$rows$x else attempt("repaired_rows", list(case), spoiling = 0)
  )
  if (chance(0.7)) return()
  case <- ordinary_case()
  check("scores_match_report", list(case), paste("fails for", case$task), isTRUE)
}
