test_that("tied x pool their weights, in any row order", {
  expect_equal(pav(c(1, 1, 0, 0), c(0.2, 0.2, 0.2, 0.6)), rep(0.5, 4))
  x <- c(0.3, 0.3, 0.7, 0.7)
  y <- c(0, 1, 1, 1)
  for (rows in list(1:4, 4:1, c(2, 4, 1, 3))) {
    expect_identical(pav(y[rows], x[rows]), c(0.5, 0.5, 1, 1)[rows])
  }
})

test_that("small cases match values worked out on paper", {
  expect_equal(pav(c(1, 0, 1), c(0.2, 0.5, 0.8), weights = c(1, 3, 2)), c(0.25, 0.25, 1))
  expect_equal(pav(c(0, 0, 1, 0, 1, 1), c(1, 2, 3, 7, 8, 9) / 10), c(0, 0, 0.5, 0.5, 1, 1))
  expect_equal(pav(c(4, 2, 3, 1), decreasing = TRUE), c(4, 2.5, 2.5, 1))
  expect_identical(pav(numeric()), numeric())
  expect_identical(pav(numeric(), numeric(), weights = numeric()), numeric())
  expect_identical(pav(c(a = TRUE, b = FALSE)), c(0.5, 0.5))
  expect_identical(pav(matrix(2:1), data.frame(x = 1:2)), c(1.5, 1.5))
})

test_that("rows of weight 0 change nothing, and get a neighbour's value", {
  y <- c(9, 9, 3, -5, 50, 1, 4, -9)
  weights <- c(0, 0, 1, 0, 0, 1, 2, 0)
  expect_equal(pav(y, weights = weights), c(2, 2, 2, 2, 2, 2, 4, 4))
  expect_equal(pav(y, c(1, 1, 2, 3, 3, 4, 5, 5), weights = weights), c(2, 2, 2, 2, 2, 2, 4, 4))
})

test_that("any finite doubles are safe", {
  small <- c(-1e10, 1e-7, 2e-7, 3e-7)
  expect_identical(pav(small), small)
  expect_equal(pav(c(-1e300, 3e-300, 1e-300))[2:3] * 1e300, c(2, 2))
  top <- .Machine$double.xmax
  expect_identical(pav(rep(top, 700), weights = rep(1e15, 700)), rep(top, 700))
  expect_equal(pav(c(top, top, -top)), rep(top / 3, 3))
  expect_equal(pav(c(3e-300, 1e-300), weights = c(5e-324, 5e-324)) * 1e300, c(2, 2))
  expect_equal(pav(c(1e10, 1e-7), weights = c(1e-30, 1)) * 1e7, c(1, 1))
  expect_identical(pav(rep(0.1, 2000)), rep(0.1, 2000))
})

test_that("a million values in the worst orders are fitted exactly", {
  n <- 1e6
  expect_true(identical(pav(1:n), as.double(1:n)))
  expect_equal(range(pav(n:1)), rep((n + 1) / 2, 2))
  expect_equal(range(pav(n:1, rep(1, n))), rep((n + 1) / 2, 2))
  expect_equal(range(pav(c(2:n, -n^2))), rep((n * (n + 1) / 2 - 1 - n^2) / n, 2))
})

test_that("random cases match a slow version and isoreg()", {
  set.seed(1)
  for (i in 1:30) {
    n <- sample(60, 1)
    x <- sample(25, n, replace = TRUE)
    y <- rnorm(n) + x / 10
    weights <- rexp(n)
    expect_equal(pav(y, x, weights = weights), slow_pav(y, x, weights))
  }
  y <- rnorm(3000) + 1:3000 / 500
  expect_equal(pav(y), isoreg(y)$yf)
})

test_that("the sweeps agree with the plain stack, which takes over on huge values", {
  set.seed(2)
  n <- 20000
  for (y in list(rbinom(n, 1, 1:n / n), rnorm(n) + 1:n / 50, rnorm(n) + pmax(1:n, 9000))) {
    for (weights in list(NULL, rexp(n))) {
      expect_equal(pav(y, weights = weights), pav(y * 2^1005, weights = weights) / 2^1005)
    }
  }
})

test_that("bad input is refused by name", {
  expect_refusal(pav(), "`y` is missing")
  expect_refusal(pav(c(1, NA)), "`y` must be finite")
  expect_refusal(pav(c(1, Inf)), "`y` must be finite")
  expect_refusal(pav(c("0,73", "1")), "`y`.*0,73")
  expect_refusal(pav(1:2, c(1, NaN)), "`x` must be finite")
  expect_refusal(pav(1:2, 1:3), "`y` has 2 and `x` has 3")
  for (weights in list(c(1, -1), 1, c(1, NA), c(1, Inf), c(0, 0))) {
    expect_refusal(pav(1:2, weights = weights), "`weights`")
  }
  expect_refusal(pav(1:2, decreasing = NA), "`decreasing`")
  expect_refusal(pav(1:2, w = 1:2), "Unused argument")
})
