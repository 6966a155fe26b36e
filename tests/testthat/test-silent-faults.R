# Ordinary inputs that could give a plausible wrong answer.

test_that("uniform PITs do not hide a wrong slope", {
  set.seed(1)
  m <- rnorm(1000L)
  report <- calibration_report(predictive("norm", mean = m), 0.5 * m + rnorm(1000L, 0, sqrt(0.75)))
  expect_identical(report$fault, "too extreme")
  expect_match(printed(report), "the calibration slope is 0[.][45]")
})

test_that("transformed draws have the mean of the transformed draws", {
  set.seed(2)
  draws <- matrix(rnorm(20000L, 0, 1.5), 200L)
  expect_equal(
    mean(exp(predictive_draws(draws))), mean(predictive_draws(exp(draws))), tolerance = 0.1
  )
})

test_that("rates that went through a file score as their counts", {
  set.seed(3)
  mu <- runif(500L, 2, 20)
  people <- round(runif(500L, 1000, 9000))
  counts <- rpois(500L, mu)
  rates <- 1000 * predictive("pois", lambda = mu) / people
  expected <- calibration_report(predictive("pois", lambda = mu), counts)
  for (digits in c(14L, 4L)) {
    report <- calibration_report(rates, round(1000 * counts / people, digits))
    expect_equal(c(report$log_score, report$error), c(expected$log_score, expected$error))
  }
})

test_that("what a forecast never stated is NA", {
  x <- quietly(predictive_quantiles(qnorm(c(0.9, 0.95, 0.99)), c(0.9, 0.95, 0.99)))
  expect_identical(proper_score(x, 0, "crps"), NA_real_)
  expect_gt(proper_score(x, 0, "wis"), 0)
})

test_that("logits that are ten times too large are overconfident", {
  set.seed(4)
  sample <- multiclass_sample(1000L)
  expect_match(
    calibration_report(10 * log(sample$truth), sample$y, input = "score")$fault, "^overconfident"
  )
})

test_that("labels and rounding do not get data refused", {
  y <- structure(c(0, 1, 1, 0, 1), label = "Died", class = c("labelled", "numeric"))
  expect_equal(proper_score(1:5 / 6, y, "brier"), (1:5 / 6 - c(0, 1, 1, 0, 1))^2)
  expect_equal(ppredictive(1:2, predictive_survival(c(1 + 1.2e-7, 0.5), 1:2)), c(0, 0.5))
  expect_caution(risen <- predictive_survival(c(0.9, 0.903, 0.5), 1:3), "risen by 0.003")
  expect_equal(ppredictive(1:3, risen), c(0.1, 0.1, 0.5))
  expect_refusal(
    calibration_report(1:5 / 6, y, issued = 20200101:20200105, known = 20200102:20200106), "as.Date"
  )
})

test_that("an online result has coefficients, and a scan is tidy", {
  set.seed(5)
  y <- rnorm(300L, 1)
  online <- coef(recalibrate_online(standard_normal(300L), y, 1:300, 2:301))
  expect_equal(online$shift[c(1L, 300L)], c(0, 1), tolerance = 0.25)
  skip_if_not_installed("generics")
  scan <- calibration_scan(standard_normal(), y, data.frame(u = runif(300L)))
  expect_identical(generics::tidy(scan)$p_value, scan$p_value)
})
