test_that("\"intercept\" is logistic regression with an offset", {
  set.seed(1)
  for (n in c(40, 30000)) {
    sample <- binary_sample(n, -1)
    weights <- rpois(n, 2) + 1
    fit <- recalibrate(sample$p, sample$y, "intercept", weights = weights)
    peer <- glm(sample$y ~ 1, binomial, weights = weights, offset = qlogis(sample$p))
    expect_equal(coef(fit), c(intercept = coef(peer)[[1]]), tolerance = 1e-6)
    expect_equal(predict(fit, sample$p), unname(fitted(peer)), tolerance = 1e-6)
  }
})

test_that("\"intercept\" finds a shift of any size, and separated classes are no trouble", {
  for (centre in c(-1e6, -40, 0, 800)) {
    fit <- recalibrate(centre + c(-1, -1, 1, 1), c(0, 0, 1, 1), "intercept", input = "score")
    expect_equal(coef(fit), c(intercept = -centre))
  }
  expect_silent(recalibrate(c(0.1, 0.2, 0.8), c(0, 0, 1), "intercept", shrink = FALSE))
  fit <- recalibrate(c(-1e308, 0, 0, 1e308), c(0, 0, 1, 1), "intercept", input = "score")
  expect_equal(predict(fit, 0), 0.5)
})

test_that("\"auto\" leans on \"intercept\" where only the level is off", {
  set.seed(2)
  z <- rnorm(3000, -1, 1.5)
  candidates <- summary(recalibrate(plogis(z + 1), rbinom(3000, 1, plogis(z))))$candidates
  expect_identical(candidates$method[which.min(candidates$log_score)], "intercept")
})

errors_of <- function(fit) {
  fit_method(fit)$se(fit$models[[1]])
}

test_that("standard errors are those of glm()", {
  set.seed(3)
  for (n in c(200, 30000)) {
    sample <- binary_sample(n, -1)
    z <- qlogis(sample$p)
    weights <- rpois(n, 2) + 1
    peer <- function(formula) {
      unname(sqrt(diag(vcov(glm(formula, binomial, weights = weights, epsilon = 1e-13)))))
    }
    ours <- function(...) {
      unname(
        errors_of(recalibrate(..., y = sample$y, weights = weights, weight_type = "frequency"))
      )
    }
    expect_equal(ours(sample$p, "platt", shrink = FALSE), peer(sample$y ~ z), tolerance = 1e-5)
    shrunk <- ours(z + 7, "platt", input = "score")
    expect_equal(shrunk / peer(sample$y ~ I(z + 7)), c(1, 1), tolerance = 0.02)
    expect_equal(ours(sample$p, "intercept"), peer(sample$y ~ offset(z)), tolerance = 1e-5)
  }
  expect_identical(errors_of(recalibrate(rep(0.3, 8), y8, "platt"))[["slope"]], NA_real_)
  saved <- readRDS(test_path("fixtures", "format-1.rds"))$fits$binary.platt$fit
  expect_null(errors_of(check_fit(saved)))
})

test_that("sampling weights, clusters and dates get the sandwich estimate", {
  set.seed(4)
  sample <- binary_sample(400)
  design <- cbind(1, qlogis(sample$p))
  sandwich <- function(weights, ids) {
    p <- fitted(glm(sample$y ~ design - 1, quasibinomial, weights = weights))
    bread <- solve(crossprod(design * sqrt(weights * p * (1 - p))))
    unname(sqrt(colSums((rowsum(weights * (sample$y - p) * design, ids) %*% bread)^2)))
  }
  ours <- function(...) unname(errors_of(plain_fit(sample$p, sample$y, "platt", ...)))
  weights <- rexp(400)
  expect_equal(
    ours(weights = 50 * weights, weight_type = "sampling"), sandwich(weights, 1:400),
    tolerance = 0.005
  )
  ids <- rep(1:20, each = 20)
  expect_equal(ours(cluster = ids), sandwich(rep(1, 400), ids) * sqrt(20 / 19), tolerance = 1e-4)
  # Blocks of dates are clusters, but for the variance that is lost where two blocks meet.
  ratio <- ours(issued = 1:400, known = 1:400 + 5) / ours(cluster = ids)
  expect_true(all(ratio > 1 & ratio < 1.15))
})

test_that("the print says whether Platt's method was shrunk", {
  expect_output(print(recalibrate(p8, y8, "platt")), "Platt's targets")
  expect_false(any(grepl("targets", capture.output(plain_fit(p8, y8, "platt")))))
})
