test_that("the isotonic map joins the PAV fit of i / (n + 1)", {
  set.seed(1)
  u <- sort(c(round(runif(30, 0.1, 0.9), 1), runif(20)))
  fitted <- pav(seq_along(u) / 51, u)
  fit <- recalibrate(pit_values(sample(u)), method = "isotonic")
  new <- c(0, 1e-9, runif(50), u, 1)
  expected <- approx(c(0, u, 1), c(0, fitted, 1), new, ties = mean)$y
  expect_equal(as.numeric(predict(fit, pit_values(new))), expected)
})

test_that("the isotonic map of counts gives their frequencies, and leaves no gap", {
  y <- rep(c(0, 1, 3), c(50, 30, 20))
  x <- predictive("pois", lambda = 2)
  new <- predict(recalibrate(x, y, "isotonic"), x)
  expect_equal(dpredictive(0:3, new), c(50.5, 30, 0.5, 20) / 101.5)
  expect_gt(dpredictive(30, new), 0)
})

test_that("isotonic recalibration mends the coverage of Ames's linear model", {
  ames <- shared_forecasts("ames_lm")
  x <- lapply(
    ames, function(rows) predictive("t", df = rows$df, location = rows$mean, scale = rows$scale)
  )
  new <- lapply(c(isotonic = "isotonic", spline = "spline"), function(method) {
    predict(recalibrate(x$cal, ames$cal$y, method), x$test)
  })
  report <- quietly(calibration_report(c(list(raw = x$test), new), ames$test$y))
  expect_equal(report$coverage_50[[1L]], 0.61, tolerance = 0.01)
  expect_lt(abs(report$coverage_50[[2L]] - 0.5), 0.04)
  expect_equal(report$crps[[1L]], 19472, tolerance = 1e-4)
  expect_lt(report$log_score[[3L]], 11.85)
  expect_lt(report$crps[[3L]], 19300)
})

test_that("the affine map is the normal maximum likelihood fit", {
  set.seed(2)
  y <- rnorm(200, 1, 2)
  expected <- c(shift = mean(y), stretch = sqrt(mean((y - mean(y))^2)))
  fit <- recalibrate(standard_normal(), y, "affine")
  expect_equal(coef(fit), expected)
  expect_equal(
    dpredictive(3, predict(fit, standard_normal())), dnorm(3, expected[[1L]], expected[[2L]])
  )
  tobit <- optim(c(1, 2), control = list(reltol = 1e-14), function(p) {
    -sum(ifelse(y > 0, dnorm(y, p[[1L]], p[[2L]], TRUE), pnorm(0, p[[1L]], p[[2L]], log.p = TRUE)))
  })
  censored <- recalibrate(predictive("norm", lower = 0), pmax(y, 0), "affine")
  expect_equal(unname(coef(censored)), tobit$par, tolerance = 1e-5)
})

test_that("the spline's derivatives are those of its loss", {
  knots <- c(-2, -0.5, 0, 1, 3)
  theta <- c(0.1, -0.4, 0.2, 0.2001, -0.3, -1)
  lower <- c(-3, -1, 0.5, 4, -Inf, -1, 2)
  upper <- c(-3, -1, 0.5, 4, -0.2, 2, Inf)
  loss <- function(theta) spline_loss(knots, theta, lower, upper, as.double(1:7))
  expect_derivatives(loss, theta)
})

test_that("the spline comes close to the true density, in tens of numbers", {
  set.seed(3)
  truth <- predictive("norm", mean = c(-1.5, 1.5), sd = 0.5, mixing = c(0.5, 0.5))
  fit <- recalibrate(standard_normal(), rpredictive(4000, truth), "spline")
  test <- qpredictive(ppoints(2000), truth)
  new <- predict(fit, standard_normal())
  expect_lt(mean(dpredictive(test, truth, log = TRUE) - dpredictive(test, new, log = TRUE)), 0.01)
  knots <- fit$models[[1L]]$map$knots
  expect_equal(dpredictive(knots - 1e-9, new), dpredictive(knots + 1e-9, new), tolerance = 1e-6)
  expect_lt(object.size(recalibrate(pit_values(runif(5e4)), method = "spline")), 10000)
})

test_that("on few rows the spline is nearly affine, and on too few it refuses", {
  set.seed(4)
  y <- rt(10, 3)
  quantiles <- lapply(c("affine", "spline"), function(method) {
    quantile(predict(recalibrate(standard_normal(), y, method), standard_normal()))
  })
  expect_equal(quantiles[[2L]], quantiles[[1L]], tolerance = 0.15)
  expect_refusal(recalibrate(standard_normal(), 1:3, "spline"), "at least 5")
  expect_refusal(recalibrate(standard_normal(), rep(1, 20), "affine"), "all alike")
  for (method in c("temperature", "isotonic", "conformal")) {
    new <- predict(recalibrate(standard_normal(), 0.3, method), standard_normal())
    expect_lt(abs(median(new)), 3)
  }
})

test_that("continuous maps give densities that integrate to 1, and exact far tails", {
  set.seed(5)
  y <- rt(60, 4) + 0.3
  for (method in setdiff(map_methods, "conformal")) {
    new <- predict(recalibrate(standard_normal(), y, method), standard_normal())
    edges <- c(-Inf, sort(y), Inf)
    masses <- mapply(edges[-62L], edges[-1L], FUN = function(from, to) {
      integrate(dpredictive, from, to, dist = new, rel.tol = 1e-8)$value
    })
    expect_equal(cumsum(masses), ppredictive(edges[-1L], new), tolerance = 1e-7, label = method)
    for (far in c(-1000, -40, -30, 9, 30, 1000)) {
      log_p <- ppredictive(far, new, lower.tail = far < 0, log.p = TRUE)
      expect_equal(
        qpredictive(log_p, new, lower.tail = far < 0, log.p = TRUE), far, tolerance = 1e-10
      )
      expect_true(is.finite(dpredictive(far, new, log = TRUE)))
    }
  }
})

test_that("fits compose, and map PITs as they map forecasts", {
  set.seed(6)
  y <- rpois(100, 4)
  x <- predictive("pois", lambda = rep(3, 100))
  for (method in map_methods) {
    fit <- recalibrate(x, y, method)
    expect_equal(
      as.numeric(predict(fit, pit_values(x, y))),
      as.numeric(quietly(pit_values(predict(fit, x), y)))
    )
  }
  once <- predict(recalibrate(x, y, "affine"), x)
  expect_equal(coef(recalibrate(once, y, "affine")), c(shift = 0, stretch = 1), tolerance = 1e-4)
})

test_that("PITs of 0 and 1 draw one warning, and leave every map finite", {
  u <- pit_values(c(0, 1, 1, ppoints(40)))
  for (method in c("temperature", "isotonic", "affine", "spline", "auto")) {
    warnings <- capture_warnings(fit <- recalibrate(u, method = method))
    expect_length(warnings, 1L)
    expect_match(warnings, "3 outcomes")
    expect_lt(max(abs(quantile(predict(fit, standard_normal()), c(0.01, 0.99)))), 5)
  }
})

test_that("conformal quantiles are the stated order statistics, whatever the rounding", {
  for (n in c(1, 9, 10, 19, 24, 99, 999)) {
    y <- qnorm(ppoints(n))
    new <- predict(quietly(recalibrate(standard_normal(), rev(y), "conformal")), standard_normal())
    percent <- 1:99
    ranks <- ((n + 1) * percent + 99 * (percent >= 50)) %/% 100
    expect_equal(qpredictive(percent / 100, new), c(-Inf, y, Inf)[ranks + 1])
    expect_equal(qpredictive(1 - rev(percent) / 100, new)[-50L], c(-Inf, y, Inf)[ranks + 1][-50L])
  }
  new <- predict(recalibrate(standard_normal(), 1:10, "conformal"), standard_normal())
  expect_identical(qpredictive(0.95, new), Inf)
  expect_equal(dpredictive(c(8, 8.5), new), c(1 / 11, 0))
  expect_identical(mean(new), NaN)
  expect_refusal(recalibrate(standard_normal(), 1:10, "conformal", weights = 1:10 / 3), "whole")
})

test_that("conformal limits cover at least their level, for ties and counts too", {
  set.seed(7)
  cases <- list(
    list(x = predictive("norm", mean = rep(0.1, 20), sd = 0.3), y = round(rexp(20), 1)),
    list(x = predictive("pois", lambda = runif(20, 0.5, 3)), y = rpois(20, 3))
  )
  # Each row in turn is the new one, which is what exchangeability averages over.
  for (case in cases) {
    limits <- t(sapply(1:20, function(i) {
      fit <- recalibrate(case$x[-i], case$y[-i], "conformal")
      quantile(predict(fit, case$x[i]), c(0.1, 0.2, 0.8, 0.9))
    }))
    expect_gte(sum(case$y >= limits[, 1L] & case$y <= limits[, 4L]), 16)
    expect_gte(sum(case$y >= limits[, 2L]), 16)
    expect_gte(sum(case$y <= limits[, 3L]), 16)
  }
})

test_that("conformal on points is split conformal on the residuals", {
  set.seed(20)
  centre <- runif(39, 0, 10)
  y <- centre + rexp(39)
  fit <- recalibrate(predictive("point", location = centre), y, "conformal")
  limits <- quantile(predict(fit, predictive("point", location = 100)), c(0.01, 0.05, 0.95))
  expect_equal(as.vector(limits), c(-Inf, 100 + sort(y - centre)[c(2L, 38L)]))
  expect_refusal(recalibration_table(fit), "no table")
  counts <- predictive("point", location = centre, discrete = TRUE, lower = 0)
  limits <- quantile(
    predict(recalibrate(counts, rpois(39, centre), "conformal"), counts), c(0.1, 0.9)
  )
  expect_true(all(limits == round(limits), limits >= 0))
})

test_that("a map's parameters and a blend's weights may vary by row", {
  normal <- forecast_blocks(predictive("norm", mean = 1:3))[[1L]]
  mapped <- map_form(normal, list(kind = "affine"), list(shift = c(0, 1, 2), stretch = c(1, 2, 3)))
  shares <- c(0.2, 0.5, 0.9)
  x <- predictive_from_form(new_blend_form(list(mapped, normal), cbind(shares, 1 - shares)), FALSE)
  expected <- predictive("norm", mean = 1:3 + shares * 0:2, sd = 1 + shares * 0:2)
  expect_equal(quantile(x[3:1]), quantile(expected[3:1]))
  expect_equal(dpredictive(2, x), dpredictive(2, expected))
  expect_equal(crps_of(x, 1:3), crps_of(expected, 1:3), tolerance = 1e-4)
})
