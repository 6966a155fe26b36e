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
    x = 1:6, y = c(1, 1, NA, 1, 1, 1), issued = c(3, 1, 2, 1, 7, 9), known = c(4, 3, 3, 7, 8, 10)
  )
  schedule <- online_schedule(data, list())
  expect_identical(schedule$issue, c(2L, 4L, 3L, 1L, 5L, 6L))
  # Rows 2 and 1 wait for row 4, and row 3 never gets an outcome.
  expect_identical(schedule$absorb, c(2L, 4L, 1L, 5L))
  expect_identical(schedule$batch_end, 2:4)
  expect_identical(schedule$ready, c(0L, 0L, 0L, 0L, 2L, 3L))
  expect_identical(schedule$overlap[schedule$absorb], c(2L, 3L, 1L, 1L))
  expect_identical(uninformed_rows(schedule), c(2L, 4L, 3L, 1L))
})

test_that("an outcome serves from the first time that few of those before it are lacking", {
  set.seed(5)
  issued <- sort(sample(80L, 300L, TRUE))
  known <- issued + rgeom(300L, 0.2) + 1L
  slow <- vapply(1:300, function(i) {
    serves <- function(now) {
      dates <- unique(issued[issued >= issued[[i]] & issued <= now])
      before <- outer(issued, dates, `<=`)
      any(colSums(before & known > now) <= sqrt(colSums(before)) / 4)
    }
    Find(serves, known[[i]]:max(known))
  }, 1L)
  expect_identical(usable_times(issued, known, rep(1L, 300L), rep(1 / 4, 300L)), slow)
})

test_that("events that are reported early, or late, do no harm, and a fault is still mended", {
  set.seed(6)
  issued <- sample(1500L, 6000L, TRUE)
  truth <- plogis(rnorm(6000L, -2.3, 0.8))
  y <- rbinom(6000L, 1L, truth)
  loss <- function(p) -mean((truth * log(p) + (1 - truth) * log(1 - p))[issued > 1200])
  for (wait in list(ifelse(y == 1, sample(365L, 6000L, TRUE), 365), ifelse(y == 1, 100, 2))) {
    expect_lt(mean(abs(recalibrate_online(truth, y, issued, issued + wait) - truth)), 0.005)
    wrong <- plogis(qlogis(truth) + 1)
    excess <- loss(recalibrate_online(wrong, y, issued, issued + wait)) - loss(truth)
    expect_lt(excess, (loss(wrong) - loss(truth)) / 2)
  }
})

test_that("waiting times are unharmed, mended and tracked, though the short ones come first", {
  set.seed(7)
  issued <- rep(1:400, each = 5L)
  y <- rlnorm(2000L, 1.5, 0.7)
  late <- 1001:2000
  truth <- predictive("lnorm", meanlog = rep(1.5, 2000L), sdlog = 0.7)
  repair <- function(x, ...) recalibrate_online(x, y, issued, issued + y, ...)
  expect_lt(online_loss(repair(truth), y) / online_loss(truth, y), 1.005)
  expect_lt(online_loss(repair(2 * truth), y, late) / online_loss(truth, y, late), 1.02)
  expect_equal(mean(ppredictive(qpredictive(0.5, repair(truth, track = TRUE)), truth)), 0.5,
               tolerance = 0.05)
})

test_that("a few outcomes that never come stop nothing, and many must be given dates", {
  set.seed(8)
  x <- predictive("norm", mean = numeric(300L))
  y <- rnorm(300L, 2)
  without <- function(lost, due = NA) {
    recalibrate_online(x, replace(y, lost, NA), 1:300, replace(2:301, lost, due))[300L]
  }
  expect_equal(mean(without(c(2L, 150L))), 2, tolerance = 0.15)
  lost <- 1:29 * 10L
  expect_error(without(lost), "both NA in 29 old rows", class = "recalibrate_error")
  expect_equal(mean(without(lost, lost + 1L)), 2, tolerance = 0.15)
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
    which(is.na(recalibrate_online(c(x, x[1L]), 1:4, c(1, 2, NA, 4), 2:5, na.rm = TRUE))), 2:3
  )
  refused <- function(code, message) expect_error(code, message, class = "recalibrate_error")
  refused(recalibrate_online(x, 1:3, c(1, 2, NA), 2:4), "`issued` has missing")
  refused(recalibrate_online(x, 1:3, 1:3, c(NA, 3, 4)), "`known` has missing")
  refused(recalibrate_online(x, 1:3, 1:3), "Give both")
  refused(recalibrate_online(x, 1:3, 1:3, 1:3), "later than")
  refused(recalibrate_online(x, 1:3, c(1, 1, 1), 2:4), "a single date")
  refused(run_online(x, 1:3, series = 1:2), "`series` and `x`")
  refused(run_online(x, 1:3, series = c(NA, 1, 1)), "`series` has missing")
  refused(run_online(x, 1:3, track = NA), "`track`")
  refused(run_online(x, 1:3, rate = 0.1), "Unused")
  refused(run_online(x[2L], 1), "no usable rows")
  refused(run_online(c(0.2, 0.4), 0:1, track = TRUE), "classifier")
})
