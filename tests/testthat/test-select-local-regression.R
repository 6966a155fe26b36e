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

test_that("the stored coefficients give what the regression fitted", {
  set.seed(1)
  columns <- list(a = rexp(80), b = factor(sample(3, 80, TRUE)), c = rbinom(80, 1, 0.3) + 0)
  weights <- runif(80, 1, 2)
  local <- list(terms = make_terms(columns, weights))
  places <- find_places(local$terms, columns)
  local$joint <- make_joint(local$terms, places, weights)
  design <- local_design(local, places, weights)
  beta <- matrix(rnorm(2L * ncol(design$x)), ncol = 2L)
  local[c("coefficients", "limits")] <- list(design$to_basis(beta), cbind(c(-99, 99), c(-99, 99)))
  expect_equal(local_effects(local, places), design$x %*% beta)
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
