test_that("the spline's posterior mode is that of a plain search over integrated slopes", {
  set.seed(1)
  u <- sort(runif(150L, -2, 2))
  size <- runif(150L, 1, 5)
  events <- size * runif(150L, 0, 2) * plogis(u) / 2
  knots <- c(-1.5, -0.4, 0.3, 1.2)
  area <- function(to, j) {
    hat <- approxfun(knots, diag(4L)[j, ], rule = 2L)
    integrate(hat, 0, to, rel.tol = 1e-9)$value
  }
  basis <- outer(c(knots, u), 1:4, Vectorize(area))
  logits <- function(theta) theta[[1L]] + drop(basis %*% exp(theta[-1L]))
  loss <- function(theta) {
    z <- logits(theta)[-(1:4)]
    sum(size * log1p(exp(z)) - events * z) + sum((theta - 0.1)^2)
  }
  best <- optim(numeric(5L), loss, method = "BFGS", control = list(reltol = 1e-14))
  fit <- .Call(ffi_fit_logit_spline, u, size, events, knots, rep(0.1, 5L), diag(2, 5L), numeric(5L))
  expect_equal(fit$theta, best$par, tolerance = 1e-4)
  expect_equal(fit$value, best$value, tolerance = 1e-6)
  expect_equal(fit$logits, logits(best$par)[1:4], tolerance = 1e-4)
  design <- cbind(1, basis[-(1:4), ] %*% diag(exp(fit$theta[-1L])))
  variance <- size * dlogis(logits(fit$theta)[-(1:4)])
  expect_equal(fit$information, crossprod(design * sqrt(variance)), tolerance = 1e-5)
})
