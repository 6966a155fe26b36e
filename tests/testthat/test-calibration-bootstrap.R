logistic <- function(train, test) {
  predict(glm(case ~ age + parity + induced + spontaneous, binomial, train), test, "response")
}

test_that("optimism is that of the obvious loop", {
  set.seed(1)
  result <- calibration_bootstrap(infert, logistic, case, times = 5L)
  expect_named(result, c("measure", "apparent", "optimism", "corrected"))
  set.seed(1)
  gaps <- replicate(5L, {
    own <- infert[sample.int(nrow(infert), replace = TRUE), ]
    measures <- function(rows) {
      p <- logistic(own, rows)
      c(mean((p - rows$case)^2), coef(glm(rows$case ~ qlogis(p), binomial))[[2L]])
    }
    measures(own) - measures(infert)
  })
  rows <- match(c("brier", "slope"), result$measure)
  expect_equal(result$optimism[rows], rowMeans(gaps), tolerance = 1e-5)
  expect_equal(result$corrected, result$apparent - result$optimism)
  expect_equal(result$apparent[rows[[2L]]], 1, tolerance = 1e-6)
})

test_that("failed resamples are counted, and clusters stay whole", {
  calls <- 0L
  flaky <- function(train, test) {
    calls <<- calls + 1L
    if (calls %% 4L == 0L) stop("no convergence")
    stopifnot(all(table(train$stratum) %% table(infert$stratum)[names(table(train$stratum))] == 0L))
    logistic(train, test)
  }
  set.seed(2)
  expect_warning(
    result <- calibration_bootstrap(infert, flaky, "case", cluster = stratum, times = 8L),
    "2 of 8 resamples failed.*no convergence"
  )
  expect_identical(attr(result, "failed"), 2L)
  expect_refusal(calibration_bootstrap(infert, logistic, case, weights = parity), "frequencies")
  expect_refusal(calibration_bootstrap(infert, logistic, kase), "no column `kase`")
})

test_that("censored times and numbers are validated too", {
  skip_if_not_installed("survival")
  set.seed(3)
  cox <- function(train, test) {
    as_predictive(survival::coxph(survival::Surv(time, status) ~ karno + age + trt, train), test)
  }
  rows <- survival::veteran
  result <- calibration_bootstrap(
    rows, cox, survival::Surv(time, status), horizon = 90, times = 20L
  )
  expect_gt(result$optimism[result$measure == "auc"], 0)
  linear <- function(train, test) predict(lm(mpg ~ ., train), test)
  result <- calibration_bootstrap(mtcars, linear, mpg, times = 20L)
  expect_lt(result$optimism[result$measure == "rmse"], -0.5)
})
