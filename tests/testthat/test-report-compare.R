test_that("differences in AUC and net benefit are DeLong's and the formula's", {
  set.seed(1)
  z <- rnorm(300L)
  y <- as.integer(runif(300L) < plogis(z))
  x <- list(a = round(plogis(z + rnorm(300L)), 1L), b = plogis(z))
  report <- calibration_report(x, y, threshold = 0.3)
  benefit <- function(p) (p >= 0.3) * (y - (1 - y) * 3 / 7)
  expect_equal(report$net_benefit, c(mean(benefit(x$a)), mean(benefit(x$b))))
  expect_equal(report$net_benefit_se[[2L]], sd(benefit(x$b) - benefit(x$a)) / sqrt(300))
  expect_equal(report$auc_diff[[2L]], diff(report$auc))
  expect_equal(report$scaled_brier, 1 - report$brier / (mean(y) * (1 - mean(y))))
  skip_if_not_installed("pROC")
  curves <- lapply(x, function(p) pROC::roc(y, p, quiet = TRUE))
  peer <- pROC::roc.test(curves$b, curves$a, method = "delong")
  expect_equal(report$auc_diff[[2L]] / report$auc_se[[2L]], peer$statistic[[1L]], tolerance = 0.005)
})

test_that("a decision curve is the net benefit at each threshold, also at a horizon", {
  p <- c(0.1, 0.2, 0.2, 0.6, 0.9)
  y <- c(0, 1, 0, 0, 1)
  curve <- calibration_curve(p, y, type = "decision", thresholds = c(0.5, 0.2))
  expect_named(curve, c("threshold", "net_benefit", "treat_all", "lower", "upper"))
  expect_equal(curve$net_benefit, c(2 - 2 / 4, 1 - 1) / 5)
  expect_equal(curve$treat_all, c(2 - 3 / 4, 2 - 3) / 5)
  expect_length(drawn(plot(curve))$lines, 2L)
  expect_refusal(calibration_curve(p, y, thresholds = 0.2), "decision")
  skip_if_not_installed("survival")
  set.seed(2)
  rate <- exp(rnorm(6000L) - 1)
  time <- rexp(6000L, rate)
  end <- rexp(6000L, rate)
  decide <- function(y, ...) {
    calibration_curve(pexp(1, rate), y, type = "decision", thresholds = 1:4 / 10, ...)
  }
  censored <- decide(survival::Surv(pmin(time, end), time <= end), horizon = 1)
  expect_equal(censored$net_benefit, decide(time <= 1)$net_benefit, tolerance = 0.05)
})

test_that("each forecast of a list is judged on its own rows, and ranked on shared ones", {
  set.seed(3)
  y <- rnorm(90L)
  levels <- c(0.1, 0.5, 0.9)
  x <- lapply(c(a = 0, b = 0.5, c = 1), function(shift) {
    predictive_quantiles(matrix(shift + qnorm(levels), 90L, 3L, byrow = TRUE), levels)
  })
  x$a[1:10] <- NA
  x$c[61:90] <- NA
  report <- calibration_report(x, y, na.rm = TRUE)
  wis <- sapply(c(0, 0.5, 1), function(shift) {
    rowMeans(2 * outer(y, 1:3, function(y, j) {
      miss <- y - shift - qnorm(levels[j])
      miss * (levels[j] - (miss < 0))
    }))
  })
  wis[1:10, 1L] <- wis[61:90, 3L] <- NA
  ratio <- Vectorize(function(i, j) {
    shared <- !is.na(wis[, i] + wis[, j])
    mean(wis[shared, i]) / mean(wis[shared, j])
  })
  expect_equal(report$n, c(80, 90, 60))
  expect_equal(report$wis, colMeans(wis, na.rm = TRUE))
  expect_equal(report$wis_diff, colMeans(wis - wis[, 1L], na.rm = TRUE))
  expect_equal(report$relative_skill, exp(rowMeans(log(outer(1:3, 1:3, ratio)))))
  expect_match(printed(report), "up to 30 rows with missing values were left out")
  # The first forecast has no rows in group 1, so nothing is compared with it there.
  grouped <- calibration_report(x, y, by = ceiling(1:90 / 10), na.rm = TRUE)
  expect_equal(
    grouped$wis_diff[grouped$forecast == "b"][1:2], c(NA, mean(wis[11:20, 2L] - wis[11:20, 1L]))
  )
})

test_that("forecasts of a number have the measures and the curve of their means", {
  set.seed(4)
  m <- rnorm(200L, 5)
  y <- 0.7 * m + rnorm(200L)
  report <- calibration_report(predictive("norm", mean = m), y)
  expect_equal(report$slope, coef(lm(y ~ m))[["m"]])
  expect_equal(c(report$bias, report$rmse), c(mean(m - y), sqrt(mean((m - y)^2))))
  expect_equal(report$r_squared, 1 - sum((m - y)^2) / sum((y - mean(y))^2))
  curve <- calibration_curve(m, y, type = "smooth")
  expect_equal(curve$observed, lowess(m, y, iter = 0L)$y, tolerance = 1e-6)
  expect_identical(calibration_report(predictive("t", df = 1, location = m), y)$rmse, NA_real_)
})

test_that("an ordered outcome is judged at each cut", {
  set.seed(5)
  sample <- multiclass_sample(300L)
  y <- ordered(sample$y, rev(colnames(sample$truth)))
  report <- calibration_report(sample$truth, y, cumulative = TRUE)
  expect_identical(report$class, paste(">=", levels(y)[-1L]))
  higher <- 1 - sample$truth[, levels(y)[[1L]]]
  expect_equal(report$slope[[1L]], calibration_report(higher, y > levels(y)[[1L]])$slope)
  expect_setequal(calibration_curve(sample$truth, y, cumulative = TRUE)$class, report$class)
  expect_refusal(calibration_report(sample$truth, sample$y, cumulative = TRUE), "ordered")
})
