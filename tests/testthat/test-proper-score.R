test_that("the losses match values worked out on paper", {
  expect_equal(proper_score(c(0.1, 0.8), c(0, 1), "brier"), c(0.01, 0.04))
  expect_equal(proper_score(0, "a", "log", input = "score", event = "a"), log(2))
  expect_equal(proper_score(predictive("norm"), 0, "crps"), (sqrt(2) - 1) / sqrt(pi))
  expect_equal(proper_score(predictive("pois", lambda = 2), 0:1, "log"), c(2, 2 - log(2)))
  x <- predictive_quantiles(c(1, 2, 4), c(0.1, 0.5, 0.9))
  expect_equal(proper_score(x, c(5, 3), "pinball", probs = 0.9), c(0.9, 0.1))
  # Half the median's error, and a tenth of the interval score 3 + 10, over 1.5.
  expect_equal(proper_score(x, 5, "wis"), (1.5 + 1.3) / 1.5)
  p <- cbind(high = 0.5, low = 0.2, mid = 0.3)
  expect_equal(proper_score(p, "mid", "brier"), 0.25 + 0.04 + 0.49)
  expect_equal(proper_score(p, ordered("low", c("low", "mid", "high")), "rps"), 0.64 + 0.25)
  expect_equal(proper_score(p, "low", "rps"), 0.25 + 0.09)
})

test_that("the report's scores are their means", {
  set.seed(1)
  s <- multiclass_sample(100L)
  y <- as.ordered(s$y)
  report <- calibration_report(list(a = s$p, b = s$truth), y)
  means <- function(p) vapply(c("log", "brier", "rps"), function(r) mean(proper_score(p, y, r)), 1)
  expect_equal(unlist(report[1L, c("log_score", "brier", "rps")]), means(s$p), ignore_attr = TRUE)
  expect_equal(report$rps_diff[[2L]], means(s$truth)[["rps"]] - means(s$p)[["rps"]])
  expect_null(calibration_report(s$p, s$y)[["rps"]])
})

test_that("each forecast is scored at its own levels, also once repaired", {
  levels <- list(c(0.1, 0.5, 0.9), c(0.25, 0.75))
  x <- lapply(levels, function(probs) predictive_quantiles(qnorm(probs), probs))
  alone <- unlist(Map(proper_score, x, 1:2, "wis", probs = levels))
  expect_equal(proper_score(do.call(c, x), 1:2, "wis"), alone)
  repaired <- predict(recalibrate(x[[1L]], 2 * qnorm(ppoints(50L)), "affine"), x[[1L]])
  expect_equal(
    proper_score(repaired, 1, "wis"), proper_score(repaired, 1, "wis", probs = levels[[1L]])
  )
})

test_that("missing values keep their place, and bad arguments are refused", {
  expect_equal(proper_score(c(0.5, NA, 0), c(1, 1, 1), "brier", na.rm = TRUE), c(0.25, NA, 1))
  expect_identical(proper_score(NA, 1, "brier", na.rm = TRUE), NA_real_)
  expect_refusal(proper_score(c(0.5, NA), c(1, 1), "brier"), "missing values in 1 row")
  expect_refusal(proper_score(0.5, 1), "`rule` must be one of \"log\"")
  expect_refusal(proper_score(0.5, 1, "crps"), "not \"crps\"")
  expect_refusal(proper_score(predictive("norm"), 1, "wis"), "`probs` is missing")
  expect_refusal(proper_score(predictive("norm"), 1, "crps", probs = 0.5), "Unused argument")
  expect_refusal(proper_score(pit_values(0.5), rule = "log"), "PITs have no score")
})
