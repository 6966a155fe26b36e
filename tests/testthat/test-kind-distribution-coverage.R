test_that("the curve is the share of outcomes inside each central interval", {
  set.seed(1)
  y <- rnorm(300, 0.3, 1.4)
  weights <- rpois(300, 2) + 1
  curve <- calibration_curve(
    standard_normal(300L), y, type = "coverage", weights = weights, weight_type = "frequency"
  )
  expect_identical(curve$predicted, 1:99 / 100)
  inside <- function(level) weighted.mean(abs(y) < qnorm(0.5 + level / 2), weights)
  expect_equal(curve$observed, vapply(curve$predicted, inside, 1))
  expect_lt(curve$observed[[90L]], curve$lower[[90L]])
  picture <- drawn(plot(curve))
  expect_equal(picture$lines[[1L]]$xy$y, curve$observed)
  expect_match(picture$titles[[1L]]$xlab, "Stated coverage")
})

test_that("quantile forecasts are judged at their own intervals", {
  set.seed(2)
  y <- rnorm(200)
  quantiles <- function(levels) {
    predictive_quantiles(matrix(qnorm(levels), 200, length(levels), TRUE), levels)
  }
  curve <- calibration_curve(quantiles(c(0.05, 0.25, 0.5, 0.6, 0.75, 0.95)), y, type = "coverage")
  expect_identical(curve$predicted, c(0.5, 0.9))
  expect_equal(curve$observed, c(mean(abs(y) < qnorm(0.75)), mean(abs(y) < qnorm(0.95))))
  mixed <- c(quantiles(c(0.05, 0.5, 0.95))[1:100], quantiles(c(0.1, 0.5, 0.9))[1:100])
  curve <- calibration_curve(mixed, y, type = "coverage", cluster = rep(1:20, 10))
  expect_equal(
    curve$observed, c(mean(abs(y[101:200]) < qnorm(0.9)), mean(abs(y[1:100]) < qnorm(0.95)))
  )
  expect_refusal(
    calibration_curve(quantiles(c(0.1, 0.5, 0.7)), y, type = "coverage"), "central interval"
  )
})

test_that("the band holds right forecasts of counts, and widens for clusters whose spread varies", {
  skip_on_cran()
  set.seed(3)
  leaves <- function(...) {
    curve <- calibration_curve(..., type = "coverage", points = 20)
    any(curve$observed < curve$lower | curve$observed > curve$upper)
  }
  counts <- predictive("pois", lambda = rep(2, 200))
  expect_lt(mean(replicate(60, leaves(counts, rpois(200, 2)))), 0.15)
  cluster <- rep(1:30, 20L)
  outside <- replicate(40, {
    reach <- pnorm((rnorm(30)[cluster] + rnorm(600)) / sqrt(2))
    pits <- pit_values(0.5 + sample(c(-0.5, 0.5), 600, TRUE) * reach)
    c(quietly(leaves(pits)), leaves(pits, cluster = cluster))
  })
  expect_gt(mean(outside[1L, ]), 0.4)
  expect_lt(mean(outside[2L, ]), 0.15)
})
