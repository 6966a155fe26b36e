# After the default repair, 90% means 90%.

test_that("intervals cover from few rows, for points and for forecasts that are too narrow", {
  skip_on_cran()
  set.seed(1)
  coverage <- function(n, state, sd) {
    mean(replicate(25L, {
      m <- rnorm(n)
      fit <- recalibrate(state(m), rnorm(n, m, sd))
      true_coverage(predict(fit, state(c(-1, 0, 1))), function(q) pnorm(q, c(-1, 0, 1), sd))
    }))
  }
  normal <- function(m) predictive("norm", mean = m)
  expect_equal(coverage(30L, points_at, 1), 0.9, tolerance = 0.03)
  expect_equal(coverage(15L, points_at, 1), 0.9, tolerance = 0.04)
  expect_equal(coverage(100L, normal, 1.5), 0.9, tolerance = 0.02)
  expect_equal(coverage(1000L, normal, 1.15), 0.9, tolerance = 0.01)
})

test_that("skewed errors keep their shape at the end of the range, and a curved bias is mended", {
  set.seed(3)
  m <- runif(1000L, 1, 10)
  fit <- recalibrate(points_at(m), m + rexp(1000L) - 1)
  expect_equal(
    c(quantile(predict(fit, points_at(10.1)), c(0.05, 0.95))), c(9.15, 12.1), tolerance = 0.02
  )
  draw <- function() {
    transform(data.frame(x = runif(2000L, -3, 3)), y = tanh(2 * x) + rnorm(2000L, 0, 0.1))
  }
  model <- lm(y ~ x, draw())
  new <- draw()
  expect_lt(mean(proper_score(predict(recalibrate(model, draw()), new), new$y, "crps")), 0.06)
  expect_refusal(recalibrate(pit_values(runif(99L)), candidates = "idr"), "cannot be fitted")
})

test_that("limits respect a bound that the outcomes show, once and online", {
  set.seed(4)
  m <- runif(300L, 1, 10)
  for (y in list(m * rlnorm(300L, -0.32, 0.8), rpois(300L, m / 3))) {
    expect_gte(min(quantile(predict(recalibrate(points_at(m), y), points_at(m)), 0.01)), 0)
    online <- recalibrate_online(points_at(m), y, 1:300, 2:301)
    expect_gte(min(quantile(online[150:300], 0.01)), 0)
  }
  right <- recalibrate_online(predictive("norm", mean = m - 1), rnorm(300L, m - 1), 1:300, 2:301)
  expect_identical(max(quantile(right, 0)), -Inf)
})

test_that("forests of an outcome that is mostly zero come to no harm on few rows", {
  set.seed(5)
  draw <- function(size) {
    (runif(length(size)) < plogis(size - 1.5)) * rlnorm(length(size), 6 + size / 2, 1.5)
  }
  rows <- function(n) {
    size <- rnorm(n)
    list(
      x = predictive_quantiles(
        t(apply(replicate(200L, draw(size)), 1L, quantile, hub_levels)), hub_levels
      ), y = draw(size)
    )
  }
  new <- rows(500L)
  loss <- function(x) mean(proper_score(x, new$y, "wis", probs = hub_levels))
  ratios <- replicate(
    8L, with(rows(80L), loss(predict(quietly(recalibrate(x, y)), new$x)) / loss(new$x))
  )
  expect_lt(max(ratios), 1.1)
})

test_that("a right and very accurate classifier is left alone", {
  skip_on_cran()
  set.seed(6)
  tiny <- replicate(20L, {
    y <- rbinom(100L, 1L, 0.5)
    predict(recalibrate(plogis(6 * rnorm(100L, 6 * (y - 0.5))), y), 1e-6)
  })
  expect_gte(mean(tiny < 2e-6), 0.85)
})

test_that("online intervals cover on a real hub", {
  rows <- shared_hub("flusight_models")
  rows <- rows[rows$model == "FluSight-ensemble", ]
  online <- recalibrate_online(y ~ x, rows, issued, known, series = location, by = horizon)
  expect_gte(
    calibration_report(online, rows$y, issued = rows$issued, known = rows$known)$coverage_90, 0.87
  )
})

test_that("a fit says what it bought", {
  set.seed(7)
  fit <- recalibrate(standard_normal(400L), rnorm(400L, 0, 2))
  expect_match(printed(fit), "coverage of 90% intervals: [56].% before, (89|9[0-2])% after")
})
