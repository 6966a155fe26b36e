test_that("every binary map rises strictly, stays inside (0, 1) and keeps NA in its row", {
  set.seed(1)
  for (n in c(30, 400)) {
    sample <- binary_sample(n)
    sample$p[1:2] <- c(0, 1e-60)
    sample$y[1:2] <- 0
    grid <- c(0, 1e-60, 1e-30, seq(0.001, max(sample$p), length.out = 300))
    for (method in c(binary_names, "auto")) {
      p <- predict(recalibrate(sample$p, sample$y, method), c(NA, 1, grid))
      expect_identical(is.na(p), c(TRUE, logical(304)))
      expect_true(all(p[-1] > 0 & p[-1] < 1))
      expect_false(is.unsorted(c(p[-(1:2)], p[2])))
      expect_true(all(diff(p[-(1:4)]) > 0))
    }
  }
})

test_that("binary fits treat weights as repeats, ignore row order and survive saving", {
  set.seed(2)
  sample <- binary_sample(150)
  weights <- rpois(150, 2)
  rows <- sample(rep(1:150, weights))
  path <- tempfile()
  seed <- .Random.seed
  for (method in c(binary_names, "auto", "none")) {
    fit <- recalibrate(sample$p, sample$y, method, weights = weights, weight_type = "frequency")
    repeated <- recalibrate(sample$p[rows], sample$y[rows], method)
    expect_equal(predict(fit, sample$p), predict(repeated, sample$p), tolerance = 1e-7)
    saveRDS(fit, path)
    expect_identical(predict(readRDS(path), sample$p), predict(fit, sample$p))
    expect_identical(predict(fit, numeric()), numeric())
  }
  expect_identical(.Random.seed, seed)
})

test_that("multiclass fits do too, and their rows sum to 1", {
  set.seed(3)
  sample <- multiclass_sample(120)
  weights <- rpois(120, 2)
  rows <- sample(rep(1:120, weights))
  path <- tempfile()
  for (method in c(multiclass_names, "auto", "none")) {
    fit <- recalibrate(sample$p, sample$y, method, weights = weights, weight_type = "frequency")
    p <- predict(fit, sample$p)
    expect_equal(rowSums(p), rep(1, 120))
    if (method != "auto") {
      repeated <- recalibrate(sample$p[rows, 3:1], sample$y[rows], method)
      expect_equal(predict(repeated, sample$p), p, tolerance = 1e-6)
    }
    saveRDS(fit, path)
    expect_equal(predict(readRDS(path), rbind(c(NA, 0.5, 0.5), sample$p)), rbind(NA, p))
    expect_identical(dim(predict(fit, sample$p[0, ])), c(0L, 3L))
    expect_equal(predict(fit, sample$p[1, , drop = FALSE]), p[1, , drop = FALSE])
  }
})

test_that("every method mends overconfidence, from probabilities and from scores", {
  set.seed(4)
  past <- binary_sample(1000)
  new <- binary_sample(1000)
  for (method in c(binary_names, "auto")) {
    fit <- recalibrate(qlogis(past$p), past$y, method, input = "score")
    expect_lt(mean(abs(predict(fit, qlogis(new$p)) - new$truth)), 0.06)
  }
  past <- multiclass_sample(1000)
  new <- multiclass_sample(1000)
  for (method in c(multiclass_names, "auto")) {
    error <- mean(abs(predict(recalibrate(past$p, past$y, method), new$p) - new$truth))
    expect_lt(error, mean(abs(new$p - new$truth)) / 2)
  }
})

test_that("the spline follows a shape that Platt cannot, and shrugs off an outlier", {
  set.seed(5)
  z <- rnorm(3000, 0, 1.5)
  y <- rbinom(3000, 1, plogis(z))
  x <- replace(exp(z), which.max(z), 1e12)
  fit <- recalibrate(x, y, "spline", input = "score")
  expect_lt(mean(abs(predict(fit, x) - plogis(z))), 0.02)
  # A few confident misses neither flatten the fit nor pass for the wrong sign.
  fit <- expect_silent(recalibrate(c(z, -1e9, -1e9), c(y, 1, 1), "spline", input = "score"))
  expect_lt(mean(abs(predict(fit, z) - plogis(z))), 0.02)
})

test_that("\"none\" turns scores into probabilities, and leaves probabilities alone", {
  expect_identical(predict(recalibrate(p8, y8, "none"), c(0, 0.3, 1)), c(0, 0.3, 1))
  expect_equal(predict(recalibrate(p8, y8, "none", input = "score"), c(-3, 2)), plogis(c(-3, 2)))
  z <- cbind(a = c(0, 500), b = c(1, 498))
  fit <- recalibrate(z, c("a", "b"), "none", input = "score")
  expect_equal(predict(fit, z), row_softmax(z))
})

test_that("one class is refused by fits and accepted by the diagnostics", {
  for (method in c(binary_names, "auto")) {
    expect_refusal(recalibrate(p8, rep(1, 8), method), "only one class")
  }
  expect_refusal(recalibrate(cbind(a = p8, b = 1 - p8), rep("a", 8)), "only one class")
  expect_equal(calibration_error(p8, rep(1, 8)), 0.5)
  expect_identical(calibration_report(p8, rep("no", 8), event = "yes")$auc, NA_real_)
  expect_equal(calibration_curve(p8, rep(0, 8))$observed, c(0, 0))
})
