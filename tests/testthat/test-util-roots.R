test_that("roots are those of uniroot(), and a loose search gains by interpolation", {
  set.seed(1)
  targets <- runif(20L, -5, 50)
  fn <- function(at, z) exp(z) + z - targets[at]
  expected <- vapply(1:20, function(i) uniroot(fn, c(-9, 9), at = i, tol = 1e-14)$root, 1)
  ends <- rep(9, 20L)
  expect_equal(find_roots(fn, -ends, ends), expected, tolerance = 1e-12)
  expect_true(all(find_roots(fn, -ends, ends, 1e-4) <= expected))
  expect_equal(find_roots(fn, -ends, ends, 1e-4, interpolate = TRUE), expected, tolerance = 1e-7)
})

test_that("the root is the end of a flat, or the nearer end of a bracket that holds none", {
  fn <- function(at, z) ifelse(z > 3, Inf, floor(z) - 1)
  expect_equal(find_roots(fn, c(-4, -4, 2.5), c(5, 0, 5)), c(2, 0, 2.5), tolerance = 1e-11)
})
