# Faults that `make fuzz` found.

test_that("subsetting does not seal a damaged forecast afresh", {
  x <- predictive("norm", mean = 1:3)
  attr(x, "blocks")[[1L]]$data$sd <- c(1, -1, 1)
  expect_refusal(x[2L], "damaged")
  expect_refusal(x[[2L]], "damaged")
  expect_refusal(rep(x, 2L), "damaged")
  skip_if_not_installed("vctrs")
  expect_refusal(vctrs::vec_slice(x, 2L), "damaged")
  expect_refusal(vctrs::vec_unique(x), "damaged")
})

test_that("forecasts whose codes were changed do not pass through untouched", {
  x <- predictive("norm", mean = 1:20)
  fit <- recalibrate(x, 1:20 + 0.5, "none")
  shifted <- structure(unclass(x) + 100i, class = "predictive")
  expect_refusal(predict(fit, shifted), "changed")
  expect_refusal(as_predictive(shifted), "changed")
})

test_that("damaged PITs are refused", {
  pits <- pit_values(predictive("pois", lambda = 2), 0:2)
  expect_refusal(format(structure(pits, z = c("a", "b", "c"))), "damaged")
  expect_refusal(structure(pits, upper = 1)[1L], "damaged")
  expect_refusal(recalibrate(structure(c(0.5, 2), class = "pit_values")), "between 0 and 1")
})

test_that("a bad index or column name is the package's own error", {
  x <- predictive("norm")
  expect_refusal(x[[2L]], "Cannot index")
  expect_no_warning(expect_refusal(rep(x, "a"), "Cannot index or repeat"))
  expect_refusal(as.data.frame(x, nm = c("a", "b")), "`nm`")
})

test_that("an edited curve or report is drawn, printed or refused", {
  p <- 1:40 / 41
  y <- rep(0:1, 20L)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  curve <- calibration_curve(p, y)
  expect_refusal(plot(replace(curve, "observed", "a")), "`observed` must be numeric")
  expect_refusal(plot(replace(curve, "n", "a")), "`n` must be numeric")
  expect_refusal(plot(replace(curve, "predicted", NA_real_)), "no point")
  report <- calibration_report(p, y)
  expect_refusal(print(report, digits = NA), "`digits`")
  expect_output(print(replace(report, "p_value", "small")), "small")
})

test_that("a bound far out still makes a heavy tail's mean finite", {
  # For a Cauchy held within [0, b], the mean is (log(b) + 1) / pi, up to terms in 1 / b^2.
  held <- predictive("t", df = 1, lower = 0, upper = 1e200)
  expect_equal(mean(held), (log(1e200) + 1) / pi, tolerance = 1e-3)
  expect_identical(mean(predictive("t", df = 1, upper = 1e200)), -Inf)
})

test_that("far tails of betas and counts with a huge parameter are exact", {
  # With a second shape of 2, the distribution function is x^a (1 + a (1 - x)).
  x <- 1 - 2^-(30:37)
  beta <- predictive("beta", shape1 = 1e15, shape2 = 2)
  expected <- 1e15 * log(x) + log1p(1e15 * (1 - x))
  expect_equal(ppredictive(x, beta, log.p = TRUE), expected, tolerance = 1e-12)
  # With a size of 1, the negative binomial is geometric.
  geometric <- predictive("nbinom", size = 1, mu = 1e12)
  expect_equal(
    ppredictive(1e15, geometric, lower.tail = FALSE, log.p = TRUE), -(1e15 + 1) * log1p(1e-12),
    tolerance = 1e-12
  )
  binomial <- predictive("binom", size = 1e12, prob = 1e-9)
  terms <- stats::dbinom(0:5, 1e12, 1e-9, log = TRUE)
  expect_equal(
    ppredictive(5, binomial, log.p = TRUE), terms[[6L]] + log(sum(exp(terms - terms[[6L]]))),
    tolerance = 1e-12
  )
})

test_that("a spline with a vanishing slope keeps the ends of the support", {
  # A slope of exp(-800) is 0, and infinity times that has no value.
  flat <- recalibrate(pit_values(1:50 / 51), method = "spline")$models[[1L]]$map
  flat$theta[-1L] <- -800
  expect_identical(map_forward(flat, c(-Inf, Inf)), c(-Inf, Inf))
})

test_that("a model's own warnings come back classed", {
  model <- stats::lm(dist ~ log(speed), cars)
  expect_caution(as_predictive(model, data.frame(speed = -1)), "NaNs produced")
})

test_that("augment() takes a matrix that was kept as it is", {
  skip_if_not_installed("generics")
  p <- cbind(a = 1:20 / 21, b = 20:1 / 21)
  fit <- recalibrate(p, rep(c("a", "b"), 10L), "none")
  expect_identical(generics::augment(fit, I(p)), generics::augment(fit, p))
})

test_that("an impossible outcome scores Inf, however small its weight", {
  x <- predictive("exp", rate = rep(1, 3L))
  report <- quietly(calibration_report(x, c(-1, 1, 2), weights = c(5e-324, 1e15, 1e15)))
  expect_identical(report$log_score, Inf)
})

test_that("a count without a twin in distributional has a variance", {
  skip_if_not_installed("distributional")
  capped <- as_distributional(predictive("pois", lambda = 4, upper = 100))
  expect_equal(distributional::variance(capped), 4, tolerance = 1e-4)
})
