test_that("empty bins are no error", {
  for (type in c("width", "count", "isotonic")) {
    curve <- calibration_curve(p8, y8, type = type)
    expect_equal(curve$predicted, c(0.1, 0.9))
    expect_equal(curve$observed, c(0.25, 0.75))
    expect_equal(curve$n, c(4, 4))
    expect_true(all(curve$lower <= curve$predicted & curve$predicted <= curve$upper))
  }
})

test_that("each type of curve matches an independent version", {
  set.seed(1)
  sample <- binary_sample(200)
  p <- sort(sample$p)
  y <- sample$y[order(sample$p)]
  expect_equal(calibration_curve(sample$p, sample$y)$observed, isoreg(y)$yf)
  count <- calibration_curve(sample$p, sample$y, type = "count", bins = 4)
  expect_equal(count$observed, colMeans(matrix(y, 50)))
  expect_equal(count$upper, qbinom(1 - (1 - 0.95^0.25) / 2, 50, count$predicted) / 50)
  width <- calibration_curve(sample$p, sample$y, type = "width", bins = 5)
  expect_equal(width$predicted, as.vector(tapply(p, floor(5 * p), mean)))
  expect_refusal(calibration_curve(p, y, type = "loess"), "`type`")
})

test_that("a calibrated forecast's isotonic curve stays in its band about 95% of the time", {
  set.seed(2)
  p <- sort(rbeta(200, 1, 3))
  band <- calibration_curve(p, rbinom(200, 1, p))
  curves <- replicate(1000, pav(rbinom(200, 1, p)))
  inside <- colSums(curves < band$lower | curves > band$upper) == 0
  expect_equal(mean(inside), 0.95, tolerance = 0.03)
})

test_that("multiclass curves show the top label or each class", {
  set.seed(3)
  sample <- multiclass_sample(100)
  top <- calibration_curve(apply(sample$p, 1, max), max.col(sample$p) == as.integer(sample$y))
  expect_equal(calibration_curve(sample$p, sample$y)$observed, top$observed)
  each <- calibration_curve(sample$p, sample$y, classwise = TRUE)
  alone <- calibration_curve(sample$p[, "b"], sample$y == "b")
  expect_equal(each$observed[each$class == "b"], alone$observed)
})

test_that("curves and fits draw, and leave par() as it was", {
  set.seed(4)
  pdf(NULL)
  on.exit(dev.off())
  layout <- par("mfrow", "mar")
  binary <- binary_sample(100)
  multiclass <- multiclass_sample(100)
  drawn <- list(
    calibration_curve(binary[c("p", "truth")], binary$y, by = rep(1:2, 50)),
    calibration_curve(multiclass$p, multiclass$y, type = "count", classwise = TRUE),
    recalibrate(binary$p, binary$y, "isotonic"),
    recalibrate(qlogis(binary$p), binary$y, "platt", input = "score", by = rep(1:2, 50)),
    recalibrate(multiclass$p, multiclass$y, "temperature")
  )
  for (x in drawn) expect_identical(expect_silent(plot(x)), x)
  expect_identical(par("mfrow", "mar"), layout)
  expect_refusal(plot(drawn[[3]], "pit"), "`which`")
})

test_that("a fit's summary has the errors before and after", {
  set.seed(5)
  sample <- binary_sample(200)
  fit <- recalibrate(sample$p, sample$y, "beta")
  errors <- summary(fit)$errors
  expect_equal(errors$before, calibration_error(sample$p, sample$y))
  expect_equal(errors$after, calibration_error(predict(fit, sample$p), sample$y))
})
