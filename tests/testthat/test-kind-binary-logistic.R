test_that("Platt and temperature match values worked out on paper", {
  platt <- plain_fit(p8, y8, "platt")
  expect_equal(coef(platt), c(intercept = 0, slope = 0.5))
  expect_equal(predict(platt, 0.99), 0.9086748, tolerance = 1e-7)
  expect_equal(coef(plain_fit(p8, y8, "temperature")), c(temperature = 2))
  # The targets are 1/6 and 5/6.
  expect_equal(predict(quietly(recalibrate(p8, y8, "platt")), c(0.1, 0.9)), c(1, 2) / 3)
})

test_that("the scores' scale and offset do not matter", {
  for (x in list(c(-1e9, 1e9), 1e12 + 0:1, c(-1e308, 1e308), c(1e-200, 2e-200), c(0, 1e308))) {
    for (method in c("platt", "beta", "isotonic", "spline")) {
      fit <- plain_fit(rep(x, each = 4), y8, method, input = "score")
      expect_equal(predict(fit, x), c(0.25, 0.75), tolerance = 1e-6)
    }
  }
})

test_that("probabilities of exactly 0 and 1 give a finite fit", {
  for (method in binary_names) {
    fit <- plain_fit(rep(c(0, 1), each = 4), y8, method)
    expect_equal(predict(fit, c(0, 1)), c(0.25, 0.75), tolerance = 1e-6)
    expect_true(all(is.finite(coef(fit))))
    expect_true(all(diff(predict(fit, c(0, 0.01, 0.02, 0.99, 1))) > 0))
  }
})

test_that("a constant prediction gives the base rate", {
  for (method in setdiff(binary_names, "temperature")) {
    fit <- plain_fit(rep(0.6, 4), c(1, 0, 0, 0), method)
    expect_equal(predict(fit, c(0, 0.6, 1)), rep(0.25, 3))
    expect_false(anyNA(coef(fit)))
  }
  expect_equal(coef(plain_fit(rep(0.5, 4), c(1, 0, 0, 0), "temperature")), c(temperature = 1))
})

test_that("separable classes are safe by default, and warned of otherwise", {
  p <- 1:20 / 21
  for (method in c("platt", "temperature", "beta", "spline")) {
    fit <- expect_silent(recalibrate(p, p > 0.5, method))
    expect_true(all(is.finite(coef(fit))))
    expect_true(all(abs(predict(fit, p) - 0.5) < 0.499))
    expect_caution(recalibrate(p, p > 0.5, method, shrink = FALSE), "separate")
  }
})

test_that("scores that run the wrong way draw a warning, and only Platt follows them", {
  x <- rep(p8, 2)
  y <- rep(1 - y8, 2)
  expect_caution(fit <- recalibrate(x, y, "platt", shrink = FALSE), "`event`.*sign")
  expect_equal(coef(fit)[["slope"]], -0.5)
  for (method in setdiff(binary_names, "platt")) {
    expect_caution(fit <- recalibrate(x, y, method), "wrong way")
    expect_equal(predict(fit, c(0.1, 0.9)), c(0.5, 0.5))
  }
  expect_caution(recalibrate(x, y), "wrong way")
})

test_that("the fits agree with glm(), also where they sum by quadrature", {
  set.seed(1)
  exact <- function(formula) unname(coef(glm(formula, binomial, control = list(epsilon = 1e-13))))
  for (n in c(300, 25000)) {
    with(binary_sample(n, -1), {
      z <- qlogis(p)
      fitted <- function(x, method, ...) unname(coef(plain_fit(x, y, method, ...)))
      expect_equal(fitted(p, "platt"), exact(y ~ z), tolerance = 1e-7)
      expect_equal(fitted(9 * p, "platt", input = "score"), exact(y ~ I(9 * p)), tolerance = 1e-7)
      expect_equal(1 / fitted(p, "temperature"), exact(y ~ 0 + z), tolerance = 1e-7)
      expect_equal(fitted(p, "beta"), exact(y ~ log(p) + I(-log1p(-p))), tolerance = 1e-7)
    })
  }
})

test_that("quadrature agrees with the sum over rows, on awkward predictions too", {
  set.seed(3)
  n <- many_rows + 500L
  z <- rnorm(n, -1, 2)
  y <- rbinom(n, 1, plogis(z))
  weights <- 1 + rexp(n)
  sets <- list(
    prob = plogis(z / 100), prob = plogis(12 * z), prob = round(plogis(z), 1),
    prob = plogis(3 * z + 20), prob = plogis(z / 2), score = exp(z), score = 1e6 + z
  )
  for (i in seq_along(sets)) {
    data <- read_data(sets[[i]], y, list(weights = weights, input = names(sets)[i]))
    problem <- logistic_problem(data, TRUE, tally_classes(data))
    fast <- straight_logistic(problem, FALSE)
    plain <- straight_logistic(problem[names(problem) != "nodes"], FALSE)
    expect_equal(fast$theta, plain$theta, tolerance = 1e-7)
  }
})

test_that("beta drops a slope that would be negative", {
  set.seed(2)
  p <- runif(2000)
  y <- rbinom(2000, 1, 0.15 + 2 * (p - 0.35)^2)
  best <- unname(coef(glm(y ~ I(-log1p(-p)), binomial)))
  expect_equal(unname(coef(plain_fit(p, y, "beta"))), c(best[1], 0, best[2]), tolerance = 1e-6)
})

test_that("the vectorised log and exp agree with R's", {
  p <- c(5e-324, 10^-seq(307, 1, length.out = 500), 1:999 / 1000, 1 - 2^-(1:53))
  expect_lt(max(abs(link_logits(c(0, 0, 1e3), p) - log(p) + log1p(-p)) / (1 - log(p))), 1e-14)
  z <- -seq(0, 680, length.out = 2000)
  expect_lt(max(abs(softmax(cbind(0, z))[, 2] / plogis(z) - 1)), 1e-14)
})
