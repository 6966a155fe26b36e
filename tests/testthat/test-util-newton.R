test_that("Newton's step solves a positive system, and goes downhill from a saddle", {
  set.seed(1)
  hessian <- crossprod(matrix(rnorm(40L), 10L))
  gradients <- matrix(rnorm(8L), 4L)
  expect_equal(descent_step(gradients, hessian), -solve(hessian, gradients))
  # The eigenvalues are 3 and -1. With 3 and 1, the same eigenvectors give the second matrix.
  saddle <- matrix(c(1, 2, 2, 1), 2L)
  expect_equal(descent_step(c(1, 5), saddle), -solve(matrix(c(2, 1, 1, 2), 2L), c(1, 5)))
})

test_that("Newton's method finds the floor of Rosenbrock's valley", {
  valley <- function(x) {
    gap <- x[[2L]] - x[[1L]]^2
    list(
      value = 100 * gap^2 + (1 - x[[1L]])^2,
      gradient = c(-400 * x[[1L]] * gap - 2 * (1 - x[[1L]]), 200 * gap),
      hessian = matrix(c(800 * x[[1L]]^2 - 400 * gap + 2, -400 * x[[1L]], -400 * x[[1L]], 200), 2L)
    )
  }
  expect_equal(newton(c(a = -1.2, b = 1), valley)$theta, c(a = 1, b = 1), tolerance = 1e-6)
})

test_that("where no step is allowed, the result is the state at the start", {
  walled <- function(x) {
    if (x == 0) list(value = 2, gradient = 1, hessian = 1, at = x) else list(value = Inf)
  }
  expect_identical(newton(0, walled), c(list(theta = 0), walled(0)))
})
