test_that("counting on an even grid agrees with ecdf(), on and beside the levels", {
  set.seed(1)
  for (points in c(1, 2, 3, 7, 49, 100, 997)) {
    levels <- seq_len(points) / points
    u <- pmin(c(0, 5e-324, levels %o% c(1, 1 - 2^-53, 1 + 2^-52), stats::runif(300)), 1)
    expect_identical(interval_cdf(u, NULL, NULL, levels), stats::ecdf(u)(levels))
  }
  expect_identical(interval_cdf(u, NULL, NULL, c(0.1, 0.8)), stats::ecdf(u)(c(0.1, 0.8)))
})

test_that("a tally agrees with sums by value", {
  set.seed(2)
  values <- c(-Inf, Inf, Inf, round(stats::rnorm(200), 1))
  weights <- stats::runif(203)
  expected <- list(value = sort(unique(values)), cumulative = cumsum(rowsum(weights, values)))
  expect_equal(tally_values(values, weights), expected)
})

test_that("maps with many knots give the same values on many PITs as on few", {
  set.seed(3)
  u <- pit_values(c(NA, 0, 1, stats::runif(60000)))
  for (method in c("isotonic", "conformal")) {
    fit <- recalibrate(pit_values(stats::runif(60000)^2), method = method)
    expect_identical(predict(fit, u)[1:500], predict(fit, u[1:500]))
  }
})

test_that("clamp() keeps a matrix's shape, and recycles as pmin() does", {
  x <- matrix(c(NA, 1:5), 2L, dimnames = list(NULL, letters[1:3]))
  expect_identical(clamp(x, c(2, 3), 4), pmin(pmax(x, c(2, 3)), 4))
  expect_identical(clamp(0, 1:2, 5), c(1, 2))
})

test_that("censoring moves only PITs of 0 or 1 and very narrow intervals", {
  censored <- function(z, upper = NULL) censor_pits(list(x = z, z = z, upper = upper))
  expect_equal(
    censored(c(-Inf, 0, 2, 1e200))[c("z", "upper", "range")],
    list(z = c(-Inf, 0, 2, 2), upper = c(qnorm(0.2), 0, 2, Inf), range = c(qnorm(0.2), 2))
  )
  open_ended <- censored(c(-1e200, 1), c(-3, 1e200))
  expect_identical(open_ended[1:2], list(z = c(-Inf, 1), upper = c(-3, Inf)))
  expect_identical(censored(c(0, 1), c(1e-9, 1))[1:2], list(z = c(0, 1), upper = NULL))
})

test_that("fits that work through the rows in chunks equal fits to counts of those rows", {
  set.seed(4)
  rows <- sample(40L, 51000L, replace = TRUE)
  x <- predictive("pois", lambda = 1:40 / 4)
  y <- stats::rnbinom(40L, mu = 1:40 / 4, size = 3)
  whole <- recalibrate(x[rows], y[rows], "spline")
  counted <- recalibrate(x, y, "spline", weights = tabulate(rows), weight_type = "frequency")
  expect_equal(whole$models, counted$models, tolerance = 1e-6)
})

test_that("a normal forecast's features are those that its deciles give", {
  direct <- forecast_features(predictive("norm", mean = c(-3, 0, 50), sd = c(0.1, 1, 7)))
  by_deciles <- predictive("t", df = Inf, location = c(-3, 0, 50), scale = c(0.1, 1, 7))
  expect_equal(direct, forecast_features(by_deciles), tolerance = 1e-12)
})

test_that("EMOS in chunks of rows equals EMOS on counts of those rows", {
  set.seed(5)
  rows <- sample(60L, 51000L, replace = TRUE)
  x <- predictive("norm", mean = 1:60, sd = stats::runif(60L, 1, 2))
  y <- stats::rnorm(60L, 0.7 * 1:60, 3)
  counted <- with_features(
    read_data(x, y, list(weights = tabulate(rows), weight_type = "frequency"))
  )
  emos <- fit_emos(counted)$emos
  whole <- with_features(read_data(x[rows], y[rows]))
  refitted <- emos_fitter(emos, whole)(emos$theta + 0.01, emos$df)
  expect_equal(refitted$theta, emos$theta, tolerance = 1e-6)
})

test_that("sums by group agree with rowsum(), and are 0 for a group without rows", {
  set.seed(4)
  data <- list(x = 1:50, by = sample(c(1L, 2L, 4L), 50L, TRUE), spec = list(groups = cbind(1:5)))
  x <- cbind(stats::rnorm(50L), 1:50)
  expected <- matrix(0, 5L, 2L)
  expected[c(1L, 2L, 4L), ] <- rowsum(x, data$by)
  expect_equal(group_sums(x, data), expected)
  expect_equal(group_sums(1:50, data), expected[, 2L, drop = FALSE])
  expect_identical(group_weights(data), drop(group_sums(row_weights(data), data)))
})
