standard_normal <- function(n = 1L) predictive("norm", mean = rep(0, n), sd = 1)

map_methods <- c("temperature", "isotonic", "affine", "spline", "conformal")

# One of every form, with outcomes that are too high and too spread out for it. Values are in
# multiples of `unit`; forms with no units ignore it.
example_forms <- function(n = 150L, unit = 1) {
  centre <- stats::runif(n, 2, 8)
  y <- unit * (centre + stats::rnorm(n, 0.5, 1.5))
  draws <- unit * (centre + matrix(stats::rnorm(n * 8L), n))
  levels <- c(0.05, 0.25, 0.5, 0.75, 0.95)
  counts <- stats::rnbinom(n, size = 4, mu = centre)
  case <- function(x, y) list(x = x, y = y, counts = identical(y, counts))
  list(
    normal = case(predictive("norm", mean = unit * centre, sd = unit), y),
    gamma = case(predictive("gamma", shape = 3 * centre, scale = unit / 3), abs(y)),
    mixture = case(
      predictive(
        "logis", location = unit * cbind(centre - 1, centre + 1), scale = unit / 3,
        mixing = c(0.4, 0.6)
      ),
      y
    ),
    censored = case(
      predictive(
        "t", df = 6, location = unit * centre, scale = unit, lower = 3 * unit, upper = 9 * unit
      ),
      pmin(pmax(y, 3 * unit), 9 * unit)
    ),
    poisson = case(predictive("pois", lambda = centre), counts),
    quantiles = case(
      predictive_quantiles(unit * outer(centre, stats::qnorm(levels), `+`), levels), y
    ),
    rain = case(predictive_draws(draws - 4 * unit, lower = 0), pmax(y - 4 * unit, 0)),
    count_draws = case(
      predictive_draws(matrix(stats::rpois(n * 8L, centre), n), lower = 0, discrete = TRUE), counts
    )
  )
}

# Slow and obvious versions, to test against.

oracle_eq3 <- function(u, points = 100, weights = rep(1, length(u)), upper = u) {
  levels <- seq_len(points) / points
  observed <- vapply(levels, function(p) {
    below <- ifelse(upper > u, pmin(pmax((p - u) / (upper - u), 0), 1), u <= p)
    sum(weights * below) / sum(weights)
  }, 1)
  mean((observed - levels)^2)
}

oracle_crps <- function(x, y, from, to) {
  squares <- function(from, to, lower_tail) {
    square <- function(t) ppredictive(t, x, lower.tail = lower_tail)^2
    stats::integrate(square, from, to, subdivisions = 2000L, rel.tol = 1e-7)$value
  }
  squares(from, y, TRUE) + squares(y, to, FALSE)
}

crps_of <- function(x, y) quietly(calibration_report(x, y))$crps

# Draws on a null device, and checks that the plot drew something and left par() as it was.
expect_plots <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  settings <- c("mfrow", "mar", "mgp", "cex", "mex", "oma", "las")
  before <- graphics::par(settings)
  force(code)
  testthat::expect_equal(graphics::par(settings), before)
  testthat::expect_gt(length(grDevices::recordPlot()[[1L]]), 5L)
}

# Checks an objective's gradient and Hessian against central differences.
expect_derivatives <- function(objective, theta) {
  differences <- function(part) {
    sapply(seq_along(theta), function(i) {
      step <- 1e-6 * (seq_along(theta) == i)
      (objective(theta + step)[[part]] - objective(theta - step)[[part]]) / 2e-6
    })
  }
  testthat::expect_equal(objective(theta)$gradient, differences("value"), tolerance = 1e-6)
  testthat::expect_equal(objective(theta)$hessian, differences("gradient"), tolerance = 1e-6)
}
