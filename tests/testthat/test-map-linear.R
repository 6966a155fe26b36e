test_that("the linear map joins its knots, with slope 1 beyond them", {
  map <- list(kind = "linear", old = c(0, 1, 5), new = c(-1, 1, 2))
  z <- c(-Inf, -2, 0.25, 1, 3, 7, Inf)
  new <- c(-Inf, -3, -0.5, 1, 1.5, 4, Inf)
  expect_equal(map_forward(map, z), new)
  expect_equal(map_kind(map)$inverse(map, new), z)
  expect_equal(
    map_kind(map)$log_ratio(map, c(-2, 0.25, 3)),
    log(c(1, 2, 0.25) * dnorm(c(-3, -0.5, 1.5)) / dnorm(c(-2, 0.25, 3)))
  )
})

test_that("either set of knots may vary by row", {
  rows <- rbind(c(0, 2), c(1, 5))
  expect_equal(map_forward(list(kind = "linear", old = rows, new = c(0, 1)), c(1, 2)), c(0.5, 0.25))
  expect_equal(map_forward(list(kind = "linear", old = c(0, 1), new = rows), c(0.5, 0.5)), c(1, 3))
})
