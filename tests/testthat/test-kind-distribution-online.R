test_that("every form gives an ordinary forecast vector", {
  set.seed(1)
  for (case in example_forms(120L)) {
    for (track in c(FALSE, TRUE)) {
      x <- run_online(case$x, case$y, track = track)[c(1L, 30L, 120L)]
      expect_identical(unserialize(serialize(x, NULL)), x)
      expect_identical(quantile(x, 0:1), quantile(case$x[c(1L, 30L, 120L)], 0:1))
      q <- quantile(x, 1:999 / 1000)
      expect_true(all(q[, -1L] >= q[, -999L]))
      expect_equal(mean(x), unname(rowMeans(q)), tolerance = 0.02)
      expect_true(all(ppredictive(q[, 700L], x) > 0.7 - 1e-6))
      expect_true(all(ppredictive(q[, 700L] - 1e-3, x) < 0.7))
      if (case$counts) expect_equal(sum(dpredictive(0:2000, x[3L])), 1, tolerance = 1e-6)
    }
  }
})

test_that("the density is the slope of the distribution function", {
  set.seed(2)
  x <- run_online(predictive("gamma", shape = rep(3, 200L)), rgamma(200L, 20), track = TRUE)
  x <- x[c(5L, 20L, 200L)]
  y <- qpredictive(0.37, x)
  slope <- (ppredictive(y + 1e-5, x) - ppredictive(y - 1e-5, x)) / 2e-5
  expect_equal(dpredictive(y, x), slope, tolerance = 1e-5)
})

test_that("a right forecast is left nearly alone, atoms and all", {
  set.seed(3)
  m <- rnorm(1000L)
  y <- pmax(m + rnorm(1000L), 0)
  raw <- predictive("norm", mean = m, lower = 0)
  x <- run_online(raw, y)
  expect_lt(online_loss(x, y) / online_loss(raw, y), 1.005)
  expect_lt(mean(abs(ppredictive(0, x) - ppredictive(0, raw))), 0.01)
})

test_that("after a break, the loss and the width come near the truth's", {
  set.seed(4)
  late <- 401:700
  for (fault in list(c(0, 3), c(0, 0.3), c(2, 1))) {
    y <- c(rnorm(200L), rnorm(500L, fault[[1L]], fault[[2L]]))
    x <- run_online(predictive("norm", mean = numeric(700L)), y, steps = 2)
    truth <- predictive("norm", mean = rep(fault[[1L]], 700L), sd = fault[[2L]])
    expect_lt(online_loss(x, y, late) / online_loss(truth, y, late), 1.06)
    width <- mean(quantile(x[late], c(0.1, 0.9)) %*% c(-1, 1))
    expect_equal(width, 2 * qnorm(0.9) * fault[[2L]], tolerance = 0.25)
  }
})

test_that("a bias far beyond the forecast's spread is mended", {
  set.seed(4)
  y <- c(rnorm(200L), rnorm(200L, 30))
  x <- run_online(predictive("norm", mean = 0), y)
  expect_lt(mean(abs(qpredictive(0.5, x[261:400]) - 30)), 1.5)
})

test_that("each series gets its own repair, whatever its scale", {
  set.seed(5)
  scale <- rep(c(1e-6, 1e6), 200L)
  bias <- rep(c(-2, 2), 200L)
  date <- rep(1:200, each = 2L)
  raw <- predictive("norm", mean = 0, sd = scale)
  x <- recalibrate_online(raw, scale * rnorm(400L, bias), date, date + 1, series = scale)
  expect_equal(qpredictive(0.5, x[399:400]) / scale[1:2], c(-2, 2), tolerance = 0.15)
})

test_that("the outcome's unit does not matter", {
  quantiles <- lapply(c(1, 2^-300, 2^300), function(unit) {
    set.seed(6)
    case <- example_forms(100L, unit)$rain
    quantile(run_online(case$x, case$y + unit * (case$y > 0))) / unit
  })
  expect_equal(quantiles[[2L]], quantiles[[1L]])
  expect_equal(quantiles[[3L]], quantiles[[1L]])
})

test_that("rounding error between experts that agree does not move their weights", {
  set.seed(1)
  for (i in 1:10) {
    m <- runif(30L, 2, 8)
    y <- m + rnorm(30L, 1, 2)
    quantiles <- function(unit) {
      quantile(run_online(predictive("norm", mean = unit * m, sd = unit), unit * y)) / unit
    }
    expect_equal(quantiles(1e-6), quantiles(1), tolerance = 1e-6)
  }
})

test_that("an ensemble that is never dry learns the chance of a dry day", {
  set.seed(7)
  m <- rexp(1500L)
  draws <- m * matrix(runif(1500L * 10L, 0.9, 1.1), 1500L)
  y <- pmax(2 * m - 1.5 + rnorm(1500L), 0)
  x <- run_online(predictive_draws(draws, lower = 0), y)[1001:1500]
  expect_lt(mean(abs(ppredictive(0, x) - pnorm(1.5 - 2 * m[1001:1500]))), 0.06)
})

test_that("points get a spread, and counts their dispersion", {
  set.seed(8)
  m <- runif(600L, 5, 20)
  y <- m + rnorm(600L, 1, 2)
  x <- run_online(predictive("point", location = m), y)
  truth <- predictive("norm", mean = m + 1, sd = 2)
  expect_lt(online_loss(x, y, 21:600) / online_loss(truth, y, 21:600), 1.04)
  y <- rnbinom(600L, size = 3, mu = m)
  x <- run_online(predictive("pois", lambda = m), y)
  truth <- predictive("nbinom", size = 3, mu = m)
  expect_lt(online_loss(x, y, 101:600) / online_loss(truth, y, 101:600), 1.04)
  expect_identical(quantile(x), round(quantile(x)))
})

test_that("wild outcomes are soon forgotten", {
  set.seed(9)
  y <- rnorm(400L, 3)
  for (raw in list(predictive("norm", mean = 0), predictive("point", location = 0))) {
    clean <- online_loss(run_online(raw, y), y, 231:400)
    for (at in list(1L, 1:2, 200L, 200:201)) {
      x <- run_online(raw, replace(y, at, 9.97e36))
      expect_lt(online_loss(x, y, 231:400) / clean, 1.05)
    }
  }
})

test_that("outcomes that never vary leave a usable forecast", {
  for (raw in list(predictive("norm", mean = 1), predictive("point", location = 1))) {
    for (y in 0:1) {
      x <- run_online(raw, rep(y, 2000L), track = TRUE)[2000L]
      expect_equal(unname(quantile(x, c(0.25, 0.75))[1L, ]), c(y, y), tolerance = 0.01)
      expect_true(is.finite(mean(x)))
    }
  }
})

test_that("a heavy tail keeps its finite mean", {
  set.seed(10)
  x <- run_online(predictive("t", df = rep(2, 300L)), 20 * rt(300L, 2))
  expect_true(all(is.finite(mean(x[c(30L, 100L, 300L)]))))
})

test_that("the tracker is the recursion in its paper, and its offsets account for the coverage", {
  set.seed(11)
  z <- rnorm(60L, 1)
  schedule <- online_schedule(list(x = z, issued = 1:60, known = 1:60 + 3), list())
  base <- qnorm(tracked_levels)
  moved <- base
  expected <- matrix(base, 60L, 23L, byrow = TRUE)
  for (i in 4:60) {
    moved <- moved + 0.025 * exp(base^2 / 4) * (tracked_levels - (z[i - 3L] <= expected[i - 3L, ]))
    expected[i, ] <- stats::isoreg(moved)$yf
  }
  expect_equal(track_levels(schedule, list(z = z))$old, expected, tolerance = 1e-4)
})

test_that("the tracker holds its coverage when errors flip sign to beat the delay", {
  set.seed(12)
  y <- 2 * (-1)^(1:3000 %/% 4L) + rnorm(3000L, 0, 0.5)
  gap <- function(track) {
    x <- run_online(predictive("norm", mean = 0), y, steps = 4, track = track)
    max(abs(colMeans(y <= quantile(x, tracked_levels)) - tracked_levels))
  }
  expect_lt(gap(TRUE), 0.02)
  expect_gt(gap(FALSE), 0.05)
})

test_that("PITs are recalibrated too", {
  set.seed(13)
  pits <- pit_values(c(pnorm(rnorm(999L, 1, 0.5)), NA))
  for (track in c(FALSE, TRUE)) {
    result <- recalibrate_online(pits, issued = 1:1000, known = 2:1001, track = track)
    expect_s3_class(result, "pit_values")
    expect_identical(which(is.na(result)), 1000L)
    expect_lt(calibration_error(result[101:999], norm = "max"), 0.04)
  }
})

test_that("right quantiles are still right once repaired, at the levels that were stated", {
  set.seed(11)
  n <- 1500L
  probs <- c(0.025, 0.5, 0.975)
  raw <- predictive_quantiles(matrix(qnorm(probs), n, 3L, byrow = TRUE), probs)
  y <- rnorm(n)
  for (track in c(FALSE, TRUE)) {
    repaired <- run_online(raw, y, track = track)
    expect_equal(calibration_curve(repaired, y)$predicted, probs)
    expect_gt(calibration_report(repaired, y)$p_value, 0.05)
  }
  shifted <- run_online(raw, y + 3)
  expect_equal(calibration_curve(shifted, y + 3)$predicted, probs)
  expect_match(format(shifted[n]), "^online[(]median")
})

test_that("a code for missing outcomes gets a warning, and one wild outcome does not", {
  set.seed(12)
  y <- rnorm(300L)
  expect_caution(run_online(standard_normal(300L), replace(y, 1:5 * 50, -9999)), "-9999 in 5 rows")
  expect_silent(run_online(standard_normal(300L), replace(y, 50L, -9999)))
  expect_caution(
    run_online(standard_normal(300L), y, series = rep(c("Oslo", "oslo "), 150L)), "case or spaces"
  )
})
