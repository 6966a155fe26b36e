# The errors of right forecasts `steps` ahead of a random walk.
walk_errors <- function(n, steps) diff(cumsum(rnorm(n + steps)), steps) / sqrt(steps)

test_that("numbers, dates, times and their text give the same result", {
  set.seed(1)
  y <- walk_errors(120, 3)
  p_value <- function(issued, known) {
    calibration_report(standard_normal(), y, issued = issued, known = known)$p_value
  }
  expected <- p_value(1:120, 4:123)
  days <- as.Date("2024-01-01") + 0:122
  hours <- as.POSIXct("2024-01-01", "UTC") + 3600 * 0:122
  for (when in list(days, format(days), factor(days), hours, format(hours, "%FT%TZ"))) {
    expect_identical(p_value(when[1:120], when[4:123]), expected)
  }
  expect_refusal(p_value(1:120, NULL), "`known` is missing")
  expect_refusal(p_value(1:120, 1:120), "later than `issued`, but in 120 rows")
  expect_refusal(p_value(days[1:120], 4:123), "dates and `known` holds numbers")
  expect_refusal(p_value(format(days[1:120], "%d/%m/%Y"), days[4:123]), "01/01/2024.*as.Date")
  expect_refusal(p_value(c(NA, 2:120), 4:123), "`issued` has missing values in 1 row")
})

test_that("blocks are four waits long, but no fewer than six", {
  blocks <- function(n, wait) {
    c(independent_units(list(issued = seq_len(n), known = seq_len(n) + wait))$dates)
  }
  expect_equal(blocks(160, 4), rep(1:10, each = 16))
  expect_equal(blocks(60, 4), rep(1:6, each = 10))
  # One-step forecasts do not overlap, and their blocks grow with the series.
  expect_equal(max(blocks(1001, 1)), 40)
})

test_that("dates that span too little time are not tested, and the warning says why", {
  set.seed(2)
  y <- walk_errors(60, 12)
  both <- list(a = standard_normal(60L), b = predictive("norm", sd = rep(2, 60)))
  about <- list(issued = 1:60, known = 13:72)
  expect_caution(report <- do.call(calibration_report, c(list(both, y), about)), "60 are worth 1")
  expect_identical(report$fault, rep("not tested", 2L))
  expect_identical(report$crps_se[[2L]], NA_real_)
  expect_caution(
    curve <- do.call(calibration_curve, c(list(pnorm(y), y > 0), about)), "no .* bands"
  )
  expect_true(all(is.na(curve$lower)))
})

test_that("with dates the test and the band hold their size, and without them they do not", {
  skip_on_cran()
  set.seed(3)
  alarms <- replicate(60L, {
    u <- pit_values(pnorm(walk_errors(200, 4)))
    dated <- test_design(read_data(u, NULL, list(issued = 1:200, known = 5:204)), 20)
    band <- calibration_band(dated)
    c(
      undated = calibration_test(test_design(read_data(u, NULL), 20))$p_value < 0.05,
      test = calibration_test(dated)$p_value < 0.05,
      band = any(dated$observed < band$lower | dated$observed > band$upper)
    )
  })
  expect_gt(sum(alarms["undated", ]), 12L)
  expect_lte(max(rowSums(alarms)[c("test", "band")]), 6L)
  off <- pit_values(pnorm(walk_errors(200, 4) + 1))
  curve <- calibration_curve(off, issued = 1:200, known = 5:204)
  expect_true(any(curve$observed < curve$lower))
})

test_that("rows that err alike draw a warning, unless they are dated or were sorted", {
  set.seed(4)
  centre <- rnorm(300)
  x <- predictive("norm", mean = centre)
  y <- centre + walk_errors(300, 6)
  expect_caution(recalibrate(x, y), "err alike.*`issued`")
  expect_caution(calibration_report(x, y), "err alike")
  expect_caution(calibration_report(x, y, cluster = 1:300), "err alike")
  expect_silent(recalibrate(x, y, issued = 1:300, known = 7:306))
  for (rows in list(sample(300), order(y), order(-centre), order(y - centre))) {
    expect_silent(calibration_curve(x[rows], y[rows]))
  }
})

test_that("times as text may say their offset from UTC", {
  text <- c(
    "2024-01-31T12:00:00Z", "2024-01-31 13:00+01:00", "2024-01-31T06:30:00.0-0530",
    "2024-01-31 14:00:00+02", "2024-01-31 12:00", NA
  )
  noon <- as.double(as.POSIXct("2024-01-31 12:00", "UTC"))
  expect_identical(as.double(parse_times(text, "issued")), c(rep(noon, 5L), NA))
  mixed <- parse_times(c("2024-01-31", text[[1L]]), "issued")
  expect_identical(as.double(mixed), noon - c(43200, 0))
})

test_that("a table that is sorted by something left out draws no warning", {
  set.seed(5)
  left_out <- sort(rnorm(600L))
  y <- (left_out + 2 * rnorm(600L)) / sqrt(5)
  expect_gt(acf(y, plot = FALSE)$acf[[2L]], 0.15)
  expect_silent(calibration_report(standard_normal(600L), y))
})

test_that("shared shocks show through heavy censoring", {
  skip_if_not_installed("survival")
  set.seed(6)
  warned <- replicate(10L, {
    time <- exp(0.8 * walk_errors(400L, 10L) + 0.6 * rnorm(400L))
    leaves <- rexp(400L)
    cause <- factor((time <= leaves) * sample(2L, 400L, TRUE, c(0.25, 0.75)), 0:2)
    y <- survival::Surv(pmin(time, leaves), cause)
    report <- tryCatch(
      calibration_report(rep(0.125, 400L), y, horizon = 1, event = "1"), warning = conditionMessage
    )
    is.character(report) && grepl("err alike", report)
  })
  expect_gte(sum(warned), 8L)
})

test_that("a sound model of a cohort that is sorted by age and sex draws no warning", {
  skip_if_not_installed("survival")
  cohort <- split(survival::flchain, 1:2)
  model <- survival::coxph(
    survival::Surv(futime + 1, death) ~ age + sex + kappa + lambda, cohort[[1L]]
  )
  expect_silent(calibration_report(model, cohort[[2L]], horizon = 3000))
  expect_silent(calibration_report(model, cohort[[2L]], resolution = 1))
})
