test_that("a fit says what it does", {
  x <- standard_normal(1000L)
  fit <- recalibrate(x, even_normals(1000L, 1.4) - 2, "affine")
  expect_match(printed(fit), "widens 90% intervals by 40% and lowers the median by 2")
  expect_no_match(printed(recalibrate(x, even_normals(1000L), "none")), "On average")
  grouped <- recalibrate(
    x, even_normals(1000L, 0.5), "affine", by = data.frame(site = rep(1:2, 500L))
  )
  expect_match(printed(grouped), "By site: 1 500 rows.*narrows 90% intervals by [45]")
  p <- rep(c(0.1, 0.9), each = 100L)
  fit <- recalibrate(p, 1:200 %in% 71:170, "platt", shrink = FALSE)
  expect_match(printed(fit), "10% becomes 30%, 90% becomes 70%")
})

test_that("a summary has the coefficients and their standard errors", {
  set.seed(1)
  p <- runif(2000L)
  y <- runif(2000L) < p
  fit <- recalibrate(p, y, "platt", shrink = FALSE)
  expect_identical(summary(fit)$coefficients, coef(fit))
  model <- glm(y ~ qlogis(p), binomial)
  expect_equal(unname(summary(fit)$std_errors), unname(sqrt(diag(vcov(model)))), tolerance = 0.05)
  expect_match(printed(summary(fit)), "estimate std. error intercept")
  grouped <- recalibrate(p, y, "intercept", by = rep(1:2, 1000L))
  expect_match(printed(summary(grouped)), "intercept se(intercept)", fixed = TRUE)
  skip_if_not_installed("generics")
  expect_equal(generics::tidy(grouped)$std.error, c(summary(grouped)$std_errors))
})
