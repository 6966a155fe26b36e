# Temperature scaling: R(u) = u^T. See src/map_temperature.h.

max_log_temperature <- log(1e6)

# The most levels for anything but calibration_error(), which takes any grid in one pass.
max_points <- 1000L

fit_temperature_map <- function(data, objective = c("calibration", "likelihood", "paper"),
                                points = 100) {
  objective <- check_choice(objective, c("calibration", "likelihood", "paper"), "objective")
  points <- check_count(points, "points", 2L, max_points)
  data <- with_scores(data)
  loss_on <- function(data) temperature_loss(data, objective, even_levels(points))
  log_t <- if (objective == "calibration" && is.null(data$upper)) {
    pits <- tally_values(data$z, data$weights)
    .Call(ffi_temperature_best_step, pits$value, pits$cumulative, points, max_log_temperature)
  } else if (objective == "likelihood") {
    likeliest_log_temperature(censor_pits(data))
  } else {
    minimise_log_temperature(loss_on(data))
  }
  if (abs(log_t) > max_log_temperature - 1e-3) {
    log_t <- sign(log_t) * max_log_temperature
    warn("The temperature ran to its limit: these forecasts are too far off for it. Try \"auto\".")
  }
  grid <- seq(min(log_t, 0) - 1, max(log_t, 0) + 1, length.out = 61L)
  list(
    map = list(kind = "temperature", temperature = exp(log_t)), objective = objective,
    profile = list(
      temperature = exp(grid), loss = vapply(grid, loss_on(thin_rows(data, sketch_rows)), 1)
    )
  )
}

# The objective as a function of log T.
temperature_loss <- function(data, objective, levels) {
  if (objective == "paper") {
    observed <- pit_cdf(data, levels)
    return(function(log_t) mean((observed^exp(log_t) - levels)^2))
  }
  if (objective == "likelihood") {
    pits <- censor_pits(data)
    return(function(log_t) {
      map <- list(kind = "temperature", temperature = exp(log_t))
      -weighted_mean(map_log_gain(map, pits$z, pits$upper), pits$weights)
    })
  }
  log_lower <- log_pnorm(data$z)
  log_upper <- if (!is.null(data$upper)) log_pnorm(data$upper)
  function(log_t) {
    upper <- if (!is.null(log_upper)) exp(exp(log_t) * log_upper)
    mean((interval_cdf(exp(exp(log_t) * log_lower), upper, data$weights, levels) - levels)^2)
  }
}

log_pnorm <- function(z) {
  stats::pnorm(z, log.p = TRUE)
}

# A grid, nearest T = 1 first, finds the right valley, and optimize() its floor.
minimise_log_temperature <- function(loss) {
  grid <- sinh(seq(-1, 1, length.out = 41L) * asinh(4 * max_log_temperature)) / 4
  losses <- vapply(grid, loss, 1)
  best <- order(signif(losses, 12L), abs(grid))[[1L]]
  refined <- stats::optimize(loss, grid[clamp(best + c(-1L, 1L), 1L, length(grid))], tol = 1e-9)
  if (refined$objective < losses[[best]] * (1 - 1e-12)) refined$minimum else grid[[best]]
}

# T = -n / sum(log u) for exact PITs. An interval adds a term, and the root stays unique.
likeliest_log_temperature <- function(pits) {
  log_upper <- log_pnorm(pits$upper %||% pits$z)
  mean_log <- weighted_mean(log_upper, pits$weights)
  if (is.null(pits$upper)) return(-log(abs(mean_log)))
  widths <- ifelse(pits$z < pits$upper, log_upper - log_pnorm(pits$z), 0)
  score <- function(log_t) {
    x <- clamp(exp(log_t) * widths, 1e-300, 700)
    exp(log_t) * mean_log + weighted_mean(ifelse(x < 700, x / expm1(x), 0), pits$weights)
  }
  ends <- c(-1, 1) * max_log_temperature
  signs <- sign(vapply(ends, score, 1))
  if (sum(signs) != 0) return(sign(sum(signs)) * Inf)
  if (signs[[1L]] == 0) 0 else stats::uniroot(score, ends, tol = 1e-12)$root
}

temperature_method <- function() {
  map_method(
    fit_temperature_map, "each PIT raised to a power",
    coef = function(model) c(temperature = model$map$temperature),
    describe = function(model) paste0("Objective: \"", model$objective, "\""),
    takes = "any weights"
  )
}
