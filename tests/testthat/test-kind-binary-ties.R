test_that("predictions that differ only by rounding are one prediction, to every method", {
  y <- rep(c(0, 1, 0, 1), c(50, 50, 30, 70))
  pairs <- list(
    c(0.7 + 0.1, 0.8), c(0.7 - 0.2, 0.5), c(1 - 0.9999, 1e-4), c(1 / 3, 1 - 2 / 3),
    c(0.7 + 0.2 + 0.1, 1), c(1, 1 + 2^-52), c(signif(2 / 7, 15), 2 / 7)
  )
  for (pair in pairs) {
    x <- rep(pair, each = 100)
    for (method in c("isotonic", "platt", "beta", "spline", "auto")) {
      tied <- predict(recalibrate(rep(pair[[2L]], 200), y, method), pair[c(2, 2)])
      expect_equal(predict(recalibrate(x, y, method), pair), tied, tolerance = 1e-6)
    }
    expect_identical(calibration_report(x, y)$auc, 0.5)
    expect_equal(pav(y, x), rep(0.6, 200))
  }
  expect_identical(
    calibration_curve(rep(pairs[[1]], each = 1e4), rep(y, each = 100))$predicted, 0.8
  )
})

test_that("tiny probabilities, those near 1 and huge scores keep their differences", {
  y <- rep(c(0, 1, 0, 1), c(50, 50, 30, 70))
  for (pair in list(c(1e-20, 2e-20), 1 - c(2e-15, 1e-15), 0.8 + c(0, 1e-12))) {
    expect_equal(predict(plain_fit(rep(pair, each = 100), y, "isotonic"), pair), c(0.5, 0.7))
  }
  set.seed(1)
  scores <- 1e13 + rnorm(500)
  expect_identical(merge_near_ties(scores), scores)
})

test_that("a prediction a rounding short of a bin's edge is in that bin", {
  x <- c(1 - 0.9, 0.15, 0.099999, 0.7 - 0.4, 0.35)
  expect_identical(calibration_curve(x, c(0, 1, 0, 1, 0), type = "width")$n, c(1, 2, 2))
})

test_that("the order of rounded columns does not matter", {
  set.seed(2)
  sample <- multiclass_sample(1500, letters[1:12])
  p <- round(sample$p, 2)
  for (method in c("isotonic", "spline")) {
    reversed <- recalibrate(p[, 12:1], sample$y, method)
    expect_equal(
      predict(reversed, p), predict(recalibrate(p, sample$y, method), p), tolerance = 1e-7
    )
  }
  expect_equal(calibration_curve(p[, 12:1], sample$y), calibration_curve(p, sample$y))
})
