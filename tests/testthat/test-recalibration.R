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

test_that("groups that are sketched in batches get the same sketches", {
  skip_if_not_installed("survival")
  set.seed(1)
  rows <- censored_rows(1500L)
  by <- sample(rep(1:5, 300L))
  risk <- ppredictive(0.5, rows$forecast)
  classes <- cbind(a = risk, b = (1 - risk) / 2, c = (1 - risk) / 2)
  cases <- list(
    list(rows$forecast, rows$time, "affine"), list(rows$forecast, rows$y, "cox"),
    list(risk, rows$time < 0.5, "auto"), list(risk, rows$y, "platt", horizon = 0.5),
    list(classes, ifelse(rows$time < 0.5, "a", c("b", "c")), "temperature")
  )
  for (case in cases) {
    fit <- do.call(recalibrate, c(case, list(by = by)))
    data <- read_data(case[[1L]], case[[2L]], c(case[-(1:3)], list(by = by)))
    expect_equal(sketch_fit(fit, data, 500), sketch_fit(fit, data))
  }
})
