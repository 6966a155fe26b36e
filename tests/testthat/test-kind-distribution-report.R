test_that("the report's columns are what they say", {
  set.seed(1)
  y <- rnorm(200, sd = 1.5)
  report <- calibration_report(standard_normal(), y, levels = c(0.5, 0.975))
  expect_s3_class(report, "data.frame")
  expect_named(report, c(
    "n", "error", "error_floor", "p_value", "log_score", "crps", "coverage_50", "width_50",
    "coverage_97.5", "width_97.5", "fault", "slope", "bias", "rmse", "r_squared"
  ))
  expect_equal(report$error, oracle_eq3(pnorm(y)))
  expect_equal(report$error_floor, (1 - 1e-4) / 6 / 200)
  expect_equal(report$log_score, -mean(dnorm(y, log = TRUE)))
  expect_equal(report$coverage_50, mean(abs(y) <= qnorm(0.75)))
  expect_equal(report$width_50, 2 * qnorm(0.75))
  expect_output(print(report), "Overconfident.*Coverage of 50%")
  expect_output(print(report[c("n", "error")]), "n +error")
  from_pits <- calibration_report(pit_values(pnorm(y)))
  expect_equal(
    from_pits[c("error", "p_value", "coverage_50")], report[c("error", "p_value", "coverage_50")]
  )
  expect_identical(from_pits$crps, NA_real_)
})

test_that("faults are named", {
  z <- qnorm(ppoints(1000))
  outcomes <- list(
    `nothing detectable` = z, `too narrow` = 1.5 * z, `too wide` = z / 1.5, `biased down` = z + 0.5,
    `biased up` = z - 0.5, `biased up and too narrow` = 2 * z - 1, `biased down` = z + 30,
    `wrong shape` = z + 0.3 * sin(4 * z) * 0.8
  )
  faults <- vapply(outcomes, function(y) calibration_report(standard_normal(), y)$fault, "")
  expect_identical(unname(faults), names(outcomes))
})

test_that("a list is compared with its first forecast, on the rows that they share", {
  set.seed(2)
  y <- rnorm(101)
  x <- list(a = standard_normal(101L), b = predictive("norm", sd = c(rep(2, 100), NA)))
  report <- calibration_report(x, y, na.rm = TRUE)
  differences <- (dnorm(y, log = TRUE) - dnorm(y, sd = 2, log = TRUE))[1:100]
  expect_identical(report$n, c(101, 100))
  expect_equal(report$log_score_diff, c(0, mean(differences)))
  expect_equal(report$log_score_se, c(0, sd(differences) / 10))
  date <- c(rep(1:10, each = 10), 1)
  clustered <- calibration_report(x, y, na.rm = TRUE, cluster = date)
  expect_equal(clustered$log_score_se[[2L]], sd(tapply(differences, date[1:100], mean)) / sqrt(10))
  expect_refusal(calibration_report(unname(x), y), "distinct name")
  expect_refusal(calibration_report(list(a = x$a, b = runif(101)), y > 0), "numeric|mixes")
})

test_that("groups are reported as if alone, and weights as repeats", {
  set.seed(3)
  y <- rpois(80, 2)
  x <- predictive("pois", lambda = runif(80, 1, 3))
  group <- rep(c("b", "a"), 40)
  report <- calibration_report(x, y, by = data.frame(site = group))
  expect_identical(report$site, c("a", "b"))
  expect_equal(
    unlist(report[2L, 2:11]), unlist(calibration_report(x[group == "b"], y[group == "b"])[1:10])
  )
  weights <- rep(0:3, 20)
  rows <- rep(1:80, weights)
  expect_equal(
    calibration_report(x, y, weights = weights, weight_type = "frequency"),
    calibration_report(x[rows], y[rows])
  )
  expect_plots(plot(calibration_curve(x, y, by = group), difference = TRUE))
  expect_refusal(calibration_report(x, y, by = data.frame(n = group)), "Rename")
})

test_that("the saddlepoint tail agrees with the chi-squared", {
  for (observed in c(1, 5, 11.07, 30)) {
    expect_equal(
      chisq_sum_test(observed, diag(5)) / pchisq(observed, 5, lower.tail = FALSE), 1,
      tolerance = 0.02
    )
  }
})

test_that("the floor for counts is the exact mean error of right forecasts", {
  x <- predictive("pois", lambda = 0.7)
  errors <- vapply(0:15, function(y) calibration_error(x, y), 1)
  expect_equal(calibration_report(x, rep(0:1, 25))$error_floor, sum(dpois(0:15, 0.7) * errors) / 50)
})

test_that("the test holds its size where the continuous null is wrong", {
  skip_on_cran()
  set.seed(4)
  p_value <- function(x, y, ...) {
    points <- if (!any(has_trait(x, "sampled"))) 20
    calibration_test(test_design(read_data(x, y, list(...)), points))$p_value
  }
  date <- rep(1:20, each = 5L)
  p_values <- replicate(150L, {
    draws <- matrix(rpois(600, 1), 100L)
    c(
      p_value(predictive("pois", lambda = 0.5), rpois(100, 0.5)),
      p_value(predictive_draws(draws[, -1L], discrete = TRUE), draws[, 1L]),
      p_value(standard_normal(), (rnorm(20)[date] + rnorm(100)) / sqrt(2), cluster = date)
    )
  })
  # The share below 0.25 has a standard error of 0.035.
  expect_lt(max(abs(rowMeans(p_values < 0.25) - 0.25)), 0.1)
})

test_that("quantiles are judged at their own levels, whatever lies between", {
  levels <- c(0.1, 0.5, 0.9)
  x <- predictive_quantiles(qlnorm(levels, sdlog = 2), levels)
  y <- qlnorm(ppoints(5000), sdlog = 2)
  expect_gt(calibration_report(x, y)$p_value, 0.9)
  expect_equal(calibration_curve(x, y)$observed, levels)
  expect_lt(calibration_report(x, 2 * y)$p_value, 0.001)
})

test_that("the band holds 95% of calibrated curves", {
  set.seed(5)
  for (n in c(40L, 1000L)) {
    curve <- calibration_curve(pit_values(runif(n)))
    left <- replicate(4000L, {
      observed <- cumsum(rmultinom(1L, n, rep(1, 100L))) / n
      any(observed < curve$lower | observed > curve$upper)
    })
    expect_lt(abs(mean(left) - 0.05), 0.02)
  }
})

test_that("the floor follows the norm, and many clusters are as good as none", {
  set.seed(6)
  u <- pit_values(runif(1000))
  # The mean of the Kolmogorov distribution, less a little for the grid.
  expect_equal(
    calibration_report(u, norm = "max")$error_floor * sqrt(1000), 0.87 - 0.06, tolerance = 0.03
  )
  expect_equal(
    calibration_report(u, norm = "absolute")$error_floor * sqrt(1000), sqrt(pi / 32),
    tolerance = 0.03
  )
  expect_equal(
    calibration_report(u, cluster = 1:1000)$p_value, calibration_report(u)$p_value, tolerance = 0.1
  )
})
