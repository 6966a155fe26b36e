medians <- function(fit, covariates) {
  unname(
    drop(quantile(predict(fit, standard_normal(nrow(covariates)), covariates = covariates), 0.5))
  )
}

test_that("new values get the nearest effect, and missing ones give missing rows", {
  set.seed(1)
  day <- as.Date("2024-01-01") + 1:200
  rows <- sample(200L)
  y <- rnorm(200, rows / 50)
  fit <- recalibrate(
    standard_normal(), y, "local", covariates = data.frame(day = format(day[rows]))
  )
  new <- day[[1L]] + c(0, -9999, 100, 199, Inf, NA)
  result <- medians(fit, data.frame(other = 1, day = new))
  expect_identical(result[c(2L, 5L, 6L)], c(result[c(1L, 4L)], NA))
  expect_equal(result[c(1L, 3L, 4L)], c(0, 2, 4), tolerance = 0.2)
  expect_equal(medians(fit, data.frame(day = as.POSIXct(new[[3L]]))), result[[3L]])
  expect_identical(medians(fit, data.frame(day = NA)), NA_real_)
  expect_length(predict(fit, standard_normal(0L), covariates = data.frame(day = day[0L])), 0L)
  expect_output(print(fit), "at 2024-01-0")
  expect_refusal(medians(fit, data.frame(day = 3)), "must hold dates")
  expect_refusal(medians(fit, data.frame(Day = 3)), "lacks `day`")
  expect_refusal(predict(fit, standard_normal()), "`covariates` is missing")
})

test_that("levels match by value, and unseen ones get the average", {
  set.seed(2)
  site <- rep(c(1, 2, 3), 50L)
  fit <- recalibrate(
    standard_normal(), rnorm(150, site, 0.3), "local", covariates = data.frame(site = factor(site))
  )
  expected <- medians(fit, data.frame(site = c("1", "3")))
  expect_equal(expected, c(1, 3), tolerance = 0.1)
  expect_identical(medians(fit, data.frame(site = factor(c(1, 3), 3:1))), expected)
  expect_identical(medians(fit, data.frame(site = c(1L, 3L))), expected)
  expect_warning(unseen <- medians(fit, data.frame(site = "9")), "never saw: \"9\"")
  expect_equal(unseen, 2, tolerance = 0.1)
})

test_that("constants and ids change nothing, and the outcome is noticed", {
  set.seed(3)
  case <- growing_noise(60L)
  expected <- medians(fit_case(case, "local"), case$covariates)
  case$covariates[c("constant", "id")] <- list(1, paste0("row", 1:60))
  expect_warning(fit <- fit_case(case, "local"), "a level a row in `id`")
  expect_identical(medians(fit, case$covariates), expected)
  case$covariates <- case$covariates["constant"]
  expect_refusal(fit_case(case, "local"), "`covariates` that vary")
  expect_output(print(fit_case(case)), "vary too little")
  case$covariates <- data.frame(y = case$y)
  expect_refusal(scan_case(case), "the outcome itself, in `y`")
  expect_refusal(fit_case(case), "the outcome itself, in `y`")
})

test_that("unusable covariates are refused", {
  p <- 1:60 / 61
  y <- rep(0:1, 30L)
  refuses <- function(covariates, message, ...) {
    expect_refusal(recalibrate(p, y, ..., covariates = covariates), message)
  }
  refuses(p, "must be a data frame")
  refuses(data.frame(a = 1:3), "same length")
  refuses(data.frame(a = p, a = p, check.names = FALSE), "distinct name")
  refuses(as.data.frame(diag(60L)), "the limit is 50")
  refuses(data.frame(a = I(as.list(p))), "covariates\\$a` must be a vector")
  refuses(data.frame(a = c(NA, p[-1L])), "missing values in 1 row")
  refuses(NULL, "needs `covariates`", "local")
  refuses(data.frame(a = p), "takes no `covariates`.*\"local\"", "platt")
  classes <- cbind(a = p, b = (1 - p) / 2, c = (1 - p) / 2)
  labels <- rep(colnames(classes), 20L)
  expect_refusal(recalibrate(classes, labels, covariates = data.frame(p)), "takes no `covariates`")
  expect_refusal(calibration_scan(classes, labels, data.frame(p)), "not for a multiclass")
})

test_that("a flag keeps its effect as 0 and 1, and numbers that were read as text are refused", {
  set.seed(4)
  flag <- runif(400L) < 0.5
  y <- rnorm(400L, 2 * flag)
  median_at <- function(fitted, new) {
    fit <- recalibrate(standard_normal(400L), y, covariates = data.frame(flag = fitted))
    median(predict(fit, standard_normal(2L), covariates = data.frame(flag = new)))
  }
  expect_equal(median_at(flag, c(FALSE, TRUE)), c(0, 2), tolerance = 0.1)
  expect_identical(median_at(flag, 0:1), median_at(flag, c(FALSE, TRUE)))
  expect_identical(median_at(1 * flag, c(FALSE, TRUE)), median_at(1 * flag, 0:1))
  ages <- data.frame(age = c("unknown", sample(18:90, 399L, TRUE)))
  expect_refusal(recalibrate(standard_normal(400L), y, covariates = ages), "as text.*\"unknown\"")
})
