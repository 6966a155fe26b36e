test_that("PITs are kept exactly, and intervals by their ends", {
  u <- c(0, 1e-300, 0.1, 1 - 1e-16, 1, NA)
  expect_identical(as.numeric(pit_values(u)), u)
  pit <- pit_values(predictive("pois", lambda = 2), 1)
  expect_identical(format(pit, digits = 7), "[0.1353353, 0.4060058]")
  expect_equal(as.numeric(pit), (0.1353353 + 0.4060058) / 2, tolerance = 1e-6)
  expect_output(print(pit), "<pit_values[1]>", fixed = TRUE)
})

test_that("PITs that round to 1 keep their tail through indexing and joining", {
  y <- c(-3, 0, 9, 20, 40)
  pits <- pit_values(standard_normal(), y)
  joined <- c(rev(pits), rep(pit_values(0.5), 2))
  joined[6:7] <- pits[1:2]
  joined[[7]] <- pits[4]
  expect_equal(coef(quietly(recalibrate(joined, method = "affine")))[["shift"]], mean(c(y, -3, 20)))
  expect_identical(data.frame(pit = pits)[2:3, ], pits[2:3])
  expect_identical(
    format(c(pit_values(0.5), pit_values(predictive("binom", size = 1, prob = 0.5), 1))),
    c("0.5", "[0.5, 1]")
  )
})

test_that("arithmetic on PITs gives plain numbers", {
  pits <- pit_values(c(0.25, 1))
  expect_identical(1 - pits, c(0.75, 0))
  expect_identical(sqrt(pits), c(0.5, 1))
  expect_identical(qnorm(pits)[1], qnorm(0.25))
  expect_output(print(qnorm(pits)), "-0.67")
  expect_identical(format(qnorm(pits)), format(qnorm(c(0.25, 1))))
  expect_identical(summary(c(pits, NA)), summary(c(0.25, 1, NA)))
})

test_that("bad PITs are counted", {
  expect_refusal(pit_values(c(-0.1, 0.5, 1.2)), "2 values are not")
  expect_refusal(pit_values(0.5, 1), "leave `y` out")
  expect_refusal(pit_values(standard_normal()), "`y` is missing")
  expect_refusal(pit_values(standard_normal(3L), 1:2), "3 and `y` has 2")
  expect_caution(pit_values(predictive("pois", lambda = 2), c(-1, -2, 2)), "2 outcomes")
  expect_refusal(pit_values(predictive("pois", lambda = 2), 0.5), "whole")
})

test_that("Eq. 3 agrees with the definition", {
  expect_identical(calibration_error(pit_values(1:100 / 100)), 0)
  expect_identical(calibration_error(standard_normal(), c(qnorm(1:99 / 100), 9)), 0)
  expect_equal(calibration_error(pit_values(c(0.1, 0.2)), points = 2), 0.125)
  expect_equal(calibration_error(pit_values(c(0.1, 0.2)), points = 2, norm = "absolute"), 0.25)
  expect_equal(calibration_error(pit_values(c(0.1, 0.2)), points = 2, norm = "max"), 0.5)
  set.seed(1)
  for (points in c(1, 7, 10, 49, 100)) {
    grid <- 0:points / points
    u <- c(runif(50), grid, grid * (1 - 2^-52), pmin(grid * (1 + 2^-52), 1))
    weights <- rpois(length(u), 3)
    expect_equal(calibration_error(pit_values(u), points = points), oracle_eq3(u, points))
    expect_equal(
      calibration_error(pit_values(u), points = points, weights = weights),
      oracle_eq3(u, points, weights)
    )
  }
  lambda <- c(rexp(200, 0.2), 1e6)
  y <- rpois(201, lambda * 1.001)
  expect_equal(
    calibration_error(predictive("pois", lambda = lambda), y),
    oracle_eq3(ppois(y - 1, lambda), upper = ppois(y, lambda))
  )
})
