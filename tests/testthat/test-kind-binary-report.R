test_that("the binned error matches values worked out on paper", {
  expect_equal(calibration_error(c(0.92, 1), c(1, 0)), 0.46)
  expect_equal(calibration_error(p8, y8), 0.15)
  expect_equal(calibration_error(p8, y8, norm = "squared"), 0.0225)
  expect_equal(calibration_error(p8, y8, bins = 1), 0)
  expect_equal(calibration_error(qlogis(p8), y8, input = "score"), 0.15)
  # 0.29 * 100 rounds to just under 29.
  expect_equal(calibration_error(c(0.285, 0.29), 0:1, bins = 100, norm = "max"), 0.71)
  p <- rbind(c(a = 0.7, b = 0.2, c = 0.1), c(0.1, 0.75, 0.15), c(0.3, 0.3, 0.4))
  expect_equal(calibration_error(p, c("a", "a", "c")), (2 * 0.225 + 0.6) / 3)
  expect_refusal(calibration_error(p8, y8, bins = 0), "`bins`")
})

test_that("the report's measures match independent versions", {
  set.seed(1)
  sample <- binary_sample(300)
  p <- clamp(round(sample$p, 2), 0.01, 0.99)
  y <- sample$y
  report <- calibration_report(p, y)
  fitted <- slow_pav(y, p)
  expect_equal(report$log_score, log_loss(p, y))
  expect_equal(report$brier, mean((p - y)^2))
  expect_equal(report$miscalibration, mean((p - y)^2) - mean((fitted - y)^2))
  expect_equal(report$brier, report$miscalibration - report$discrimination + report$uncertainty)
  expect_equal(report$auc, mean(sign(outer(p[y == 1], p[y == 0], "-")) + 1) / 2)
  line <- unname(coef(glm(y ~ qlogis(p), binomial)))
  expect_equal(c(report$intercept, report$slope), line, tolerance = 1e-6)
  null_errors <- replicate(300, calibration_error(p, rbinom(300, 1, p)))
  expect_equal(report$error_floor / mean(null_errors), 1, tolerance = 0.05)

  weights <- rpois(300, 2)
  rows <- rep(1:300, weights)
  expect_equal(
    calibration_report(p, y, weights = weights, weight_type = "frequency"),
    calibration_report(p[rows], y[rows])
  )
  two <- calibration_report(cbind(`1` = p, `0` = 1 - p), y, event = 1)
  expect_equal(two[c("auc", "intercept", "slope")], report[c("auc", "intercept", "slope")])
})

test_that("the multiclass scores match independent versions", {
  set.seed(2)
  sample <- multiclass_sample(400)
  report <- calibration_report(sample$p, sample$y)
  expect_equal(report$log_score, log_loss(sample$p, sample$y))
  expect_equal(report$brier, sum((sample$p - outer(sample$y, levels(sample$y), "=="))^2) / 400)
  expect_equal(report$brier, report$miscalibration - report$discrimination + report$uncertainty)
  expect_equal(calibration_report(sample$z, sample$y, input = "score"), report)
  expect_identical(report$fault, "overconfident")
  shifted <- replace(sample$y, sample$y == "c" & runif(400) < 0.5, "a")
  expect_match(calibration_report(sample$truth, shifted)$fault, "biased (down for \"a|up for \"c)")
})

test_that("the fault is named", {
  set.seed(3)
  z <- rnorm(3000, 0, 1.5)
  y <- rbinom(3000, 1, plogis(z))
  scores <- list(
    `nothing detectable` = z, `biased up` = z + 1, `biased down` = z - 1, overconfident = 2 * z,
    underconfident = z / 2, `runs the wrong way` = -z
  )
  expect_identical(calibration_report(scores, y, input = "score")$fault, names(scores))
  impossible <- calibration_report(rep(0:1, each = 20), rep(0:1, c(19, 21)))
  expect_identical(impossible$log_score, Inf)
  expect_lt(impossible$p_value, 0.001)
  expect_identical(calibration_report(0:1, 0:1)$p_value, 1)
})

test_that("the test holds its size, and with `cluster` also on dependent rows", {
  skip_on_cran()
  set.seed(4)
  cluster <- rep(1:20, 10L)
  rejects <- replicate(60, {
    p <- runif(200)
    shared <- pnorm(sqrt(0.5) * (rnorm(20)[cluster] + rnorm(200))) < p
    quietly(c(
      alone = calibration_report(p, runif(200) < p)$p_value,
      ignored = calibration_report(p, shared)$p_value,
      clustered = calibration_report(p, shared, cluster = cluster)$p_value
    )) < 0.05
  })
  expect_true(all(rowSums(rejects)[c("alone", "clustered")] <= 7))
  expect_gt(sum(rejects["ignored", ]), 10)
})

test_that("binomial draws have the right distribution", {
  for (case in list(c(1, 0.3), c(40, 0.9), c(1e6, 2e-6), c(300, 0.2))) {
    counts <- draw_binomials(case[1], case[2], 20000L)
    at <- sort(unique(as.vector(counts)))
    expect_lt(max(abs(ecdf(counts)(at) - pbinom(at, case[1], case[2]))), 0.012)
  }
})
