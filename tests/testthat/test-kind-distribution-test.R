test_that("each row is judged only at its own levels", {
  y <- qlnorm(ppoints(2000))
  exact <- function(levels) rep(predictive_quantiles(qlnorm(levels), levels), 2000L)
  x <- c(exact(c(0.025, 0.5, 0.975)), exact(c(0.05, 0.25, 0.5, 0.75, 0.95)))
  set.seed(1)
  mixed <- sample(4000L)
  x <- x[mixed]
  y <- c(y, y)[mixed]
  report <- calibration_report(x, y)
  expect_gt(report$p_value, 0.9)
  expect_lt(report$error, 1e-12)
  levels <- c(0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975)
  rows <- ifelse(levels == 0.5, 4000, 2000)
  expect_equal(report$error_floor, mean(levels * (1 - levels) / rows))
  expect_equal(calibration_curve(x, y)$observed, levels)
  expect_lt(calibration_report(x, 1.2 * y)$p_value, 0.001)
  expect_lt(calibration_error(-x, -y), 1e-12)
  expect_gt(calibration_error(x, y, points = 100), 1e-3)
})

test_that("the test holds its size on ensembles of many sizes beside a family", {
  skip_on_cran()
  set.seed(2)
  p_values <- replicate(40L, {
    draws <- lapply(c(2L, 3L, 9L), function(m) predictive_draws(matrix(rexp(60L * m), 60L)))
    x <- do.call(c, c(draws, list(predictive("exp", rate = rep(1, 20)))))
    calibration_test(test_design(read_data(x, rexp(200)), NULL))$p_value
  })
  expect_gt(ks.test(p_values, "punif")$p.value, 0.01)
})

test_that("the null covariance under sampling weights is that of the weighted gaps", {
  set.seed(3)
  draw <- function(n) {
    u <- runif(n)
    chance <- ifelse(u > 0.8, 1, 0.1)
    kept <- runif(n) < chance
    read_data(pit_values(u[kept]), NULL, list(weights = 1 / chance[kept], weight_type = "sampling"))
  }
  curves <- replicate(400L, pit_cdf(draw(3000), c(0.2, 0.8)))
  design <- test_design(draw(3000), 10)
  expect_equal(
    diag(design$covariance)[c(2L, 8L)] / design$n / apply(curves, 1L, var), c(1, 1),
    tolerance = 0.15
  )
})

test_that("the atoms of a blend of counts are where its distribution function puts them", {
  levels <- 1:99 / 100
  for (size in c(3, 300)) {
    counts <- forecast_blocks(predictive("nbinom", mu = size * 1:5 / 3, size = 4))[[1L]]
    wide <- forecast_blocks(predictive("logis", location = size * 1:5 / 3, scale = size / 2))[[1L]]
    blend <- new_blend_form(list(spread_counts(counts), wide), c(0.6, 0.4))
    form <- constrain_form(blend, rep(0, 5L), rep(Inf, 5L), TRUE)
    x <- rep(predictive_from_form(form, FALSE), 99L)
    k <- qpredictive(rep(levels, each = 5L), x)
    ends <- atom_ends(form, 1:5, levels)
    errors <- abs(c(ends$from - ppredictive(k - 1, x), ends$to - ppredictive(k, x)))
    # At a bend, such as the bound's, a line between two levels can be off by part of their gap.
    expect_lt(max(errors), 0.01)
    expect_lt(mean(errors), 5e-4)
  }
})
