test_that("\"intercept\" is logistic regression with an offset", {
  set.seed(1)
  for (n in c(40, 30000)) {
    sample <- binary_sample(n, -1)
    weights <- rpois(n, 2) + 1
    fit <- recalibrate(sample$p, sample$y, "intercept", weights = weights)
    peer <- glm(sample$y ~ 1, binomial, weights = weights, offset = qlogis(sample$p))
    expect_equal(coef(fit), c(intercept = coef(peer)[[1]]), tolerance = 1e-6)
    expect_equal(predict(fit, sample$p), unname(fitted(peer)), tolerance = 1e-6)
  }
})

test_that("\"intercept\" finds a shift of any size, and separated classes are no trouble", {
  for (centre in c(-1e6, -40, 0, 800)) {
    fit <- recalibrate(centre + c(-1, -1, 1, 1), c(0, 0, 1, 1), "intercept", input = "score")
    expect_equal(coef(fit), c(intercept = -centre))
  }
  expect_silent(recalibrate(c(0.1, 0.2, 0.8), c(0, 0, 1), "intercept", shrink = FALSE))
  fit <- recalibrate(c(-1e308, 0, 0, 1e308), c(0, 0, 1, 1), "intercept", input = "score")
  expect_equal(predict(fit, 0), 0.5)
})

test_that("\"auto\" leans on \"intercept\" where only the level is off", {
  set.seed(2)
  z <- rnorm(3000, -1, 1.5)
  candidates <- summary(recalibrate(plogis(z + 1), rbinom(3000, 1, plogis(z))))$candidates
  expect_identical(candidates$method[which.min(candidates$log_score)], "intercept")
})
