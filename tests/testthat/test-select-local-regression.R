test_that("the scores are the derivatives of the logistic log likelihood", {
  lower <- c(-1, 0.5, -Inf, 2, -Inf, 0.7)
  upper <- c(2, 0.6, 1, Inf, Inf, 0.7)
  likelihood <- function(shift, log_scale) {
    scale <- exp(log_scale)
    mass <- plogis(upper, shift, scale) - plogis(lower, shift, scale)
    log(ifelse(lower == upper, dlogis(lower, shift, scale), mass))
  }
  slope <- function(a, b) (likelihood(a, b) - likelihood(-a, -b)) / 2e-6
  expect_equal(location_scores(lower, upper)$score, slope(1e-6, 0), tolerance = 1e-6)
  expect_equal(scale_scores(lower, upper), slope(0, 1e-6), tolerance = 1e-6)
})

# Terms of each kind, with some rows in no level, beside their whole matrix `x`.
example_design <- function(n = 150L) {
  columns <- list(a = rexp(n), b = factor(sample(3, n, TRUE)), c = rbinom(n, 1, 0.3) + 0)
  weights <- runif(n, 1, 2)
  local <- list(terms = make_terms(columns, weights))
  places <- find_places(local$terms, columns)
  places[1:5, 2L] <- 0
  local$joint <- make_joint(local$terms, places, weights)
  local$joint$centres <- local$joint$centres[1:11, ]
  points <- joint_coordinates(local$terms, places)
  distances <- apply(local$joint$centres, 1L, function(centre) colSums((t(points) - centre)^2))
  bases <- lapply(1:3, function(j) term_basis(local$terms[[j]], places[, j]))
  design <- local_design(local, places, weights)
  x <- cbind(1, do.call(cbind, bases), exp(-distances / local$joint$width))[, design$free]
  list(local = local, places = places, weights = weights, design = design, x = x)
}

test_that("products with the regression's matrix are those of the whole matrix", {
  set.seed(1)
  case <- example_design()
  rows <- sample(150L, 140L, TRUE)
  x <- case$x[rows, ]
  weights <- runif(140L)
  beta <- matrix(rnorm(2L * ncol(x)), ncol = 2L)
  expect_equal(design_product(case$design, rows, beta), x %*% beta)
  expect_equal(design_sums(case$design, rows, weights), drop(crossprod(x, weights)))
  expect_equal(design_squares(case$design, rows, weights), crossprod(x, weights * x))
  stored <- list(
    coefficients = basis_coefficients(case$design, beta), limits = cbind(c(-99, 99), c(-99, 99))
  )
  expect_equal(local_effects(c(case$local, stored), case$places), case$x %*% beta)
})

test_that("a step is that of ridge regression on terms with a mean of 0 and a variance of 1", {
  set.seed(1)
  case <- example_design()
  design <- case$design
  x <- standard_columns(design)
  shares <- case$weights / sum(case$weights)
  expect_equal(colSums(shares * x), c(1, 0 * design$term))
  expect_equal(as.vector(rowsum(colSums(shares * x^2)[-1L], design$term)), rep(1, 4L))
  y <- rnorm(150L)
  precision <- runif(ncol(x), 0.5, 20)
  covariance <- solve(crossprod(x) + diag(precision))
  solved <- .Call(ffi_solve_ridge, crossprod(case$x), crossprod(case$x, y), design$root, precision)
  expect_equal(case$x %*% solved$beta, x %*% covariance %*% crossprod(x, y), tolerance = 1e-6)
  expect_equal(solved$variances, diag(covariance), tolerance = 1e-6)
})

test_that("a clear effect on a classifier is that of glm()", {
  set.seed(2)
  case <- missed_smoking(3000L)
  oracle <- glm(case$y ~ qlogis(case$x) + case$covariates$smoker, binomial)
  p <- predict(fit_case(case, "local"), case$x, covariates = case$covariates)
  expect_lt(mean(abs(p - fitted(oracle))), 0.015)
})

test_that("the shift and the stretch are those of mgcv's gaulss()", {
  skip_if_not_installed("mgcv")
  set.seed(3)
  rows <- data.frame(u = runif(1500))
  rows$y <- rnorm(1500, sin(4 * rows$u), 0.5 + rows$u)
  grid <- data.frame(u = 1:9 / 10)
  gam <- mgcv::gam(list(y ~ s(u, k = 6), ~ s(u, k = 4)), mgcv::gaulss(), rows)
  oracle <- predict(gam, grid, type = "response")
  fit <- recalibrate(standard_normal(), rows$y, "local", covariates = rows["u"])
  q <- unname(quantile(predict(fit, standard_normal(9L), covariates = grid), pnorm(-1:1)))
  expect_lt(max(abs(q[, 2L] - oracle[, 1L])), 0.12)
  expect_lt(max(abs((q[, 3L] - q[, 1L]) / 2 * oracle[, 2L] - 1)), 0.12)
})
