test_that("the link is sinh between its knees, and the tangent beyond", {
  set.seed(1)
  location <- c(-2, 0.5, 4)
  t <- forecast_blocks(predictive("t", df = 5, location = location))[[1L]]
  form <- new_form("linked", spec = list(origin = 0, unit = 2), parts = list(t))
  v <- cbind(1e-12, matrix(runif(90L, -9, 9), 3L))
  held <- pmin(pmax(v, pmin(location, 0) - 3), pmax(location, 0) + 3)
  expected <- 2 * (sinh(held) + cosh(held) * (v - held))
  expect_equal(unlink_values(form, 1:3, v) / expected, v / v, tolerance = 1e-14)
  expect_identical(unlink_values(form, 1:3, c(-Inf, 0, Inf)), c(-Inf, 0, Inf))
})
