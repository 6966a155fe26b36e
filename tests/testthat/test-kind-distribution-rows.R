odd_rows_case <- function() {
  set.seed(2)
  m <- runif(300, 1, 10)
  list(m = m, y = 1.2 * m + rnorm(300, 0, 1.5), new = c(2, 9))
}

test_that("a code for a missing value is named, and left out of every fit that it would spoil", {
  case <- odd_rows_case()
  forms <- list(
    function(m) predictive("norm", mean = m), function(m) predictive("t", df = 4, location = m),
    function(m) predictive_draws(outer(m, qnorm(1:9 / 10), `+`))
  )
  for (form in forms) {
    for (method in c("auto", "emos", "affine", "spline", "idr")) {
      clean <- recalibrate(form(case$m[-7L]), case$y[-7L], method)
      expect_caution(
        fit <- recalibrate(form(case$m), replace(case$y, 7L, 9.97e36), method), "row 7,"
      )
      expect_identical(predict(fit, form(case$new)), predict(clean, form(case$new)))
    }
  }
  x <- predictive("norm", mean = case$m)
  coded <- replace(case$y, c(1L, 2:20 * 10L), c(NA, rep(-9999, 19L)))
  expect_caution(recalibrate(x, coded, "emos", na.rm = TRUE), "rows 20, 30, .* 14 more")
  tiny <- predictive("norm", mean = case$m, sd = replace(rep(1, 300), 3L, 1e-9))
  expect_caution(recalibrate(tiny, case$y, "affine"), "row 3,")
  # Ranks are safe, and the guarantee needs every row.
  expect_identical(nobs(recalibrate(x, replace(case$y, 7L, 9.97e36), "conformal")), 300)
})

test_that("rare large claims among zeros, and a small group in other units, are not odd rows", {
  set.seed(1)
  claims <- rbinom(500, 1, 0.03) * rlnorm(500, 9)
  expect_identical(
    nobs(recalibrate(predictive("point", location = runif(500)), claims, "idr")), 500
  )
  group <- rep(c("small", "large"), c(995, 5))
  y <- rnorm(1000, sd = ifelse(group == "small", 1, 1e5))
  expect_identical(nobs(recalibrate(standard_normal(), y, by = group)), 1000)
})

test_that("one forecast far from all others leaves their repair alone", {
  case <- odd_rows_case()
  forms <- list(
    function(m) predictive("point", location = m),
    function(m) predictive_quantiles(outer(m, c(-1, 0, 1), `+`), c(0.1, 0.5, 0.9)),
    function(m) predictive("norm", mean = m, sd = m / 10)
  )
  for (form in forms) {
    clean <- quantile(predict(recalibrate(form(case$m), case$y), form(case$new)))
    for (far in list(c(1e6, 1.1e6), c(1e6, 1e6), c(400, 440))) {
      fit <- quietly(recalibrate(form(c(case$m, far[[1L]])), c(case$y, far[[2L]])))
      expect_equal(quantile(predict(fit, form(case$new))), clean, tolerance = 0.03)
    }
  }
})

test_that("counts must be whole, but for their last digits", {
  x <- predictive("pois", lambda = 2)
  expect_refusal(recalibrate(x, 0:29 + 0.5), "must be whole, as `x` forecasts counts")
  y <- rep(0:5, 5L)
  expect_identical(recalibrate(x, y * 0.1 * 3 / 0.3, "affine"), recalibrate(x, y, "affine"))
})

test_that("a map that stretches draws far beyond every outcome says so", {
  set.seed(2)
  x <- predictive_draws(matrix(rbinom(3000, 1, 0.05) * rexp(3000), 300), lower = 0)
  y <- rbinom(300, 1, 0.2) * rexp(300)
  for (method in c("spline", "affine")) {
    expect_match(capture_warnings(recalibrate(x, y, method)), "\"emos\" or \"idr\"", all = FALSE)
  }
  expect_lt(max(quantile(predict(quietly(recalibrate(x, y)), x), 0.95)), 2 * max(y))
})
