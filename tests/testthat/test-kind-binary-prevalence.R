# Log odds `z` of a rare event, with as many controls as cases in `sampled`.
case_control <- function(n) {
  z <- rnorm(n, -3.5, 1.2)
  y <- rbinom(n, 1, plogis(z))
  list(z = z, y = y, sampled = c(which(y == 1), sample(which(y == 0), sum(y))))
}

test_that("a balanced sample gives the population's risks, however the model was trained", {
  set.seed(1)
  rows <- case_control(40000)
  for (p in list(plogis(rows$z), plogis(rows$z + 3))) {
    for (method in c("intercept", "platt", "beta", "isotonic", "spline", "auto")) {
      fit <- recalibrate(p[rows$sampled], rows$y[rows$sampled], method, prevalence = mean(rows$y))
      expect_lt(mean(abs(predict(fit, p) - plogis(rows$z))), 0.008, label = method)
    }
  }
  expect_equal(nobs(fit), length(rows$sampled))
  expect_output(print(fit), "event rate of 4.93%")
})

test_that("the rate is met exactly, over all groups together, and counts are rows", {
  fit <- recalibrate(rep(0.5, 8), y8, "intercept", prevalence = 0.1)
  expect_equal(predict(fit, 0.5), 0.1)
  # The odds of 1 to 3 and 3 to 1 are each divided by 9.
  grouped <- quietly(recalibrate(rep(0.5, 8), y8, "intercept", prevalence = 0.1, by = p8))
  expect_equal(predict(grouped, c(0.5, 0.5), by = c(0.1, 0.9)), c(1 / 28, 1 / 4))
  counted <- recalibrate(
    p8, y8, "platt", prevalence = 0.1, weights = 1:8, weight_type = "frequency"
  )
  repeated <- recalibrate(rep(p8, 1:8), rep(y8, 1:8), "platt", prevalence = 0.1)
  expect_equal(counted$models, repeated$models)
})

test_that("standard errors take the rate as known", {
  set.seed(2)
  fits <- replicate(150, {
    y <- rep(0:1, 100)
    fit <- recalibrate(rnorm(200, y), y, "platt", input = "score", prevalence = 0.05)
    c(coef(fit), fit$models[[1]]$se)
  })
  expect_equal(unname(rowMeans(fits[3:4, ]) / apply(fits[1:2, ], 1, sd)), c(1, 1), tolerance = 0.15)
})

test_that("`prevalence` is refused where it is no rate, or means nothing", {
  for (bad in list(0, 5, NA, c(0.1, 0.2), "0.1")) {
    expect_refusal(recalibrate(p8, y8, prevalence = bad), "`prevalence` must be one number")
  }
  expect_refusal(recalibrate(p8, y8, "none", prevalence = 0.1), "Unused")
  expect_refusal(recalibrate(pit_values(p8), prevalence = 0.1), "Unused")
})

test_that("methods for columns keep both of two columns, with or without an `event`", {
  x <- cbind(`0` = 1 - p8, `1` = p8)
  for (method in c("vector", "matrix")) {
    expect_identical(coef(recalibrate(x, y8, method, event = 1)), coef(recalibrate(x, y8, method)))
  }
})
