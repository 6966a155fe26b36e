temperature_of <- function(u, ...) {
  coef(quietly(recalibrate(pit_values(u), method = "temperature", ...)))[["temperature"]]
}

test_that("the likelihood has its closed form", {
  fit <- quietly(
    recalibrate(pit_values(c(0.25, 0.5, 0.125)), method = "temperature", objective = "likelihood")
  )
  temperature <- coef(fit)[["temperature"]]
  expect_equal(temperature, 0.7213475, tolerance = 1e-7)
  new <- predict(fit, standard_normal())
  a <- c(0.01, 0.5, 0.9)
  expect_equal(qpredictive(a, new), qnorm(a^(1 / temperature)))
  expect_equal(dpredictive(1, new), temperature * pnorm(1)^(temperature - 1) * dnorm(1))
  expect_equal(ppredictive(50, new, FALSE, TRUE), log(temperature) + pnorm(-50, log.p = TRUE))
})

test_that("two objectives find the temperature, and the paper's finds its reciprocal", {
  set.seed(1)
  for (needed in c(0.5, 0.8, 1.25, 2)) {
    u <- runif(1e5)^(1 / needed)
    expect_equal(temperature_of(u), needed, tolerance = 0.02)
    expect_equal(temperature_of(u, objective = "likelihood"), needed, tolerance = 0.02)
    expect_equal(temperature_of(u, objective = "paper"), 1 / needed, tolerance = 0.02)
  }
})

test_that("the calibration objective finds the best step, nearest 1 among ties", {
  set.seed(2)
  for (case in 1:25) {
    points <- sample(c(2, 5, 20), 1L)
    u <- rbeta(sample(c(1, 3, 10, 40), 1L), runif(1, 0.5, 3), runif(1, 0.5, 3))
    if (case %% 3L == 0L) u <- ceiling(u * 7) / 7.3
    weights <- sample(3L, length(u), TRUE)
    edges <- c(1e-6, sort(unique(outer(log(seq_len(points - 1) / points), log(u), `/`))), 1e6)
    errors <- vapply(
      sqrt(edges[-1L] * edges[-length(edges)]), function(t) oracle_eq3(u^t, points, weights), 1
    )
    best <- which(errors < min(errors) + 1e-14)
    nearest <- pmin(pmax(1, edges[best]), edges[best + 1L])
    found <- temperature_of(u, points = points, weights = weights)
    expect_equal(oracle_eq3(u^found, points, weights), min(errors))
    expect_equal(abs(log(found)), min(abs(log(nearest))), tolerance = 1e-5)
  }
  expect_identical(temperature_of(1:100 / 100), 1)
})

test_that("counts use their intervals", {
  set.seed(3)
  y <- rpois(300, 3)
  x <- predictive("pois", lambda = 2)
  loss <- function(t) -sum(log(ppois(y, 2)^t - ppois(y - 1, 2)^t))
  fit <- recalibrate(x, y, "temperature", objective = "likelihood")
  expect_equal(coef(fit)[[1L]], optimize(loss, c(0.1, 9), tol = 1e-9)$minimum, tolerance = 1e-6)
  error <- function(t) oracle_eq3(ppois(y - 1, 2)^t, upper = ppois(y, 2)^t)
  fit <- recalibrate(x, y, "temperature")
  expect_equal(coef(fit)[[1L]], optimize(error, c(1, 5), tol = 1e-7)$minimum, tolerance = 1e-4)
})

test_that("a PIT of 0 is censored, and a hopeless fit warns", {
  u <- c(0, 1e-4, ppoints(20))
  expect_equal(temperature_of(u, objective = "likelihood"), -21 / sum(log(c(1e-4, u[-1L]))))
  expect_caution(
    recalibrate(standard_normal(), 20:40, "temperature", objective = "likelihood"), "limit"
  )
})
