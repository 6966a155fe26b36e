test_that("calibration_error() has a row for each forecast and group", {
  set.seed(1)
  p <- runif(200)
  y <- runif(200) < p
  site <- rep(c("b", "a"), 100)
  errors <- calibration_error(list(raw = p, low = p^2), y, by = data.frame(site))
  expect_identical(class(errors), "data.frame")
  expect_named(errors, c("forecast", "site", "error"))
  expect_identical(errors$site, c("a", "b", "a", "b"))
  expect_identical(errors$error[[3L]], calibration_error(p[site == "a"]^2, y[site == "a"]))
})
