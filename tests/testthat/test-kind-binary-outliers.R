test_that("one far score that is right changes little, and draws no warning", {
  set.seed(1)
  z <- rnorm(2000, 0, 1.5)
  y <- rbinom(2000, 1, plogis(z))
  for (method in c(binary_names, "intercept", "auto")) {
    without <- predict(recalibrate(2 * z, y, method, input = "score"), 2 * z)
    for (far in c(1e6, -1e300)) {
      fit <- expect_silent(recalibrate(c(2 * z, far), c(y, far > 0), method, input = "score"))
      expect_lt(abs(log_loss(predict(fit, 2 * z), y) - log_loss(without, y)), 0.002, label = method)
    }
  }
  auto <- summary(recalibrate(c(2 * z, 1e6), c(y, 1), input = "score"))$candidates
  expect_lt(auto$log_score[auto$method == "platt"], min(auto$log_score) + 0.002)
  textbook <- suppressWarnings(glm(c(y, 1) ~ c(z, 1e6), binomial))
  fit <- recalibrate(c(z, 1e6), c(y, 1), "platt", input = "score", shrink = FALSE)
  expect_equal(unname(coef(fit)), unname(coef(textbook)), tolerance = 1e-5)
})

test_that("far scores that are not all right get a warning where they can decide the fit", {
  set.seed(2)
  z <- rnorm(5000)
  y <- c(rbinom(5000, 1, plogis(z)), 0, 1)
  for (method in c("platt", "temperature", "beta")) {
    expect_caution(recalibrate(c(z, -999, -999), y, method, input = "score"), "such as -999")
  }
  expect_silent(recalibrate(c(z, -999, -999), y, "isotonic", input = "score"))
})

test_that("one far row of logits changes little", {
  set.seed(3)
  sample <- multiclass_sample(600)
  loss <- function(z, y, method) {
    log_loss(predict(recalibrate(z, y, method, input = "score"), sample$z), sample$y)
  }
  for (method in c(multiclass_names, "auto")) {
    with_far <- loss(rbind(sample$z, c(1e6, 0, -1e6)), c(as.character(sample$y), "a"), method)
    expect_lt(abs(with_far - loss(sample$z, sample$y, method)), 0.005, label = method)
  }
  wrong <- loss(rbind(sample$z, c(1e6, 0, 0)), c(as.character(sample$y), "b"), "temperature")
  expect_lt(wrong - loss(sample$z, sample$y, "temperature"), 0.02)
})
