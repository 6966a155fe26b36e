test_that("outcomes not yet known never change a forecast, and known ones do", {
  set.seed(1)
  for (case in online_cases()) {
    dates <- random_dates(150L)
    today <- stats::quantile(dates$issued, 0.6, type = 1L)
    unknown <- dates$known > today
    issued <- dates$issued <= today
    before <- online_values(case, dates)
    for (other in list(rev(case$y), case$y[NA_integer_])) {
      changed <- case
      changed$y[unknown] <- rep_len(other, 150L)[unknown]
      after <- online_values(changed, dates)
      expect_identical(after[issued, ], before[issued, ])
      expect_false(identical(after[!issued, ], before[!issued, ]))
    }
  }
})

test_that("neither later forecasts nor the order of the rows change a forecast", {
  set.seed(2)
  for (case in online_cases()) {
    dates <- random_dates(150L)
    dates$series[dates$issued > stats::median(dates$issued) & dates$series == "c"] <- "A new one"
    whole <- online_values(case, dates)
    rows <- sample(which(dates$issued <= stats::quantile(dates$issued, 0.45)))
    expect_identical(online_values(case, dates, rows), whole[rows, , drop = FALSE])
  }
})

test_that("groups share nothing, and series do", {
  set.seed(3)
  for (case in online_cases()[c("normal", "classes")]) {
    dates <- random_dates(150L)
    whole <- online_values(case, dates)
    rows <- which(dates$by == 2L)
    expect_identical(online_values(case, dates, rows), whole[rows, ])
    rows <- which(dates$series == "a")
    expect_false(identical(online_values(case, dates, rows), whole[rows, ]))
  }
})

test_that("an outcome serves the forecasts issued at its `known`, and none before", {
  x <- predictive("norm", mean = c(0, 0, 0, 0))
  result <- recalibrate_online(x, c(3, NA, NA, NA), c(1, 2, 2.5, 3), c(2.5, NA, NA, 9))
  expect_identical(result[1:2], x[1:2])
  expect_true(all(quantile(result[3:4], 0.5) > 0))
  expect_identical(recalibrate_online(c(0, 0.3), c(1, 0), 1:2, 3:4), c(0, 0.3))
  expect_identical(recalibrate_online(x, rep(NA, 4L), 1:4, 2:5), x)
})

test_that("the schedule is the one worked out on paper", {
  data <- list(
    x = 1:5, y = c(1, 1, NA, 1, 1), issued = c(3, 1, 2, 1, 7), known = c(4, 3, 3, 7, 8)
  )
  schedule <- online_schedule(data, list())
  expect_identical(schedule$issue, c(2L, 4L, 3L, 1L, 5L))
  expect_identical(schedule$absorb, c(2L, 1L, 4L))
  expect_identical(schedule$ready, c(0L, 0L, 0L, 1L, 3L))
  expect_identical(schedule$overlap[schedule$absorb], c(2L, 1L, 3L))
  expect_identical(uninformed_rows(schedule), c(2L, 4L, 3L))
})

test_that("dates, times and text give what numbers give", {
  set.seed(4)
  x <- predictive("norm", mean = numeric(40L))
  y <- rnorm(40L, 2)
  day <- as.Date("2024-01-01") + 1:40
  expected <- run_online(x, y, 2)
  for (kind in list(identity, format, as.POSIXct)) {
    expect_identical(recalibrate_online(x, y, kind(day), kind(day + 2)), expected)
  }
  expect_identical(run_online(x[1L], y, 2), expected)
  halves <- data.frame(a = rep(1:2, 20L), b = "same")
  expect_identical(run_online(x, y, series = halves), run_online(x, y, series = halves$a))
})

test_that("missing rows give NA, and bad input a clear error", {
  x <- predictive("norm", mean = c(0, NA, 0))
  expect_identical(is.na(recalibrate_online(x, 1:3, c(1, NA, 3), 2:4)), c(FALSE, TRUE, FALSE))
  expect_identical(
    is.na(recalibrate_online(x, 1:3, c(1, 2, NA), 2:4, na.rm = TRUE)), c(FALSE, TRUE, TRUE)
  )
  refused <- function(code, message) expect_error(code, message, class = "recalibrate_error")
  refused(recalibrate_online(x, 1:3, c(1, 2, NA), 2:4), "`issued` has missing")
  refused(recalibrate_online(x, 1:3, 1:3, c(NA, 3, 4)), "`known` has missing")
  refused(recalibrate_online(x, 1:3, 1:3), "Give both")
  refused(recalibrate_online(x, 1:3, 1:3, 1:3), "later than")
  refused(run_online(x, 1:3, series = 1:2), "`series` and `x`")
  refused(run_online(x, 1:3, series = c(NA, 1, 1)), "`series` has missing")
  refused(run_online(x, 1:3, track = NA), "`track`")
  refused(run_online(x, 1:3, rate = 0.1), "Unused")
  refused(run_online(x[2L], 1), "no usable rows")
  refused(run_online(c(0.2, 0.4), 0:1, track = TRUE), "classifier")
})
