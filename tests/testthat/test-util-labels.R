# Which of three groups each of the labels `new` is taken for, by a fit made with the labels `old`.
matched_groups <- function(old, new) {
  events <- rep(1:3 * 5, each = 20) >= rep(1:20, 3)
  fit <- recalibrate(rep(0.5, 60), events, "intercept", by = old[rep(1:3, each = 20)])
  round(4 * predict(fit, rep(0.5, length(new)), by = new))
}

test_that("durations and times are matched by value, whatever their unit, zone or batch", {
  hours <- as.difftime(c(1, 24, 48), units = "hours")
  expect_identical(matched_groups(hours, as.difftime(2:1, units = "days")), c(3, 2))
  expect_identical(matched_groups(hours, as.difftime(60, units = "mins")), 1)
  expect_identical(matched_groups(hours, 24), 2)
  expect_caution(matched_groups(c(1, 24, 48), as.difftime(1, units = "days")), "no unit")
  times <- as.POSIXct("2024-03-01", "UTC") + 3600 * c(0, 5, 24)
  expect_identical(matched_groups(times, structure(times[2], tzone = "America/New_York")), 2)
  expect_identical(matched_groups(times, times[c(3, 1)]), c(3, 1))
  expect_identical(matched_groups(as.POSIXlt(times), as.Date("2024-03-02")), 3)
  expect_identical(matched_groups(times, c("2024-03-01 00:00:00", "2024-03-01 05:00:00")), c(1, 2))
  # The hour that comes twice when the clocks go back.
  twice <- structure(as.POSIXct("2024-10-27", "UTC") + 3600 * 0:2, tzone = "Europe/London")
  expect_identical(matched_groups(twice, twice), c(1, 2, 3))
  skip_if_not_installed("hms")
  expect_identical(matched_groups(hms::hms(hours = c(1, 24, 48)), hours[2:1]), c(2, 1))
  expect_identical(matched_groups(hms::hms(c(1, 1.5, 2)), hms::hms(2)), 3)
})

test_that("long ids keep every digit, and other numbers lose their rounding", {
  ids <- 4e15 + 1:3
  expect_identical(matched_groups(ids, ids[3:1]), c(3, 2, 1))
  expect_identical(matched_groups(ids, "4000000000000002"), 2)
  expect_identical(matched_groups(I(c(0.1, 0.3, 1e5)), c(0.1 + 0.2, 1e5)), c(2, 3))
  expect_identical(label_ids(c(ids[2], NaN, ids[1], -0, 0, NA)), c(3L, NA, 2L, 1L, 1L, NA))
  skip_if_not_installed("bit64")
  long <- bit64::as.integer64(c("-2", "-1", "9007199254740993"))
  expect_identical(matched_groups(long, c(long[3:1], NA)), c(3, 2, 1, NA))
  expect_identical(matched_groups(ids, bit64::as.integer64(ids[2])), 2)
  expect_refusal(matched_groups(long, long[3] - 1L), "never saw")
  expect_identical(
    label_ids(bit64::as.integer64(c(10, NA, 0, -1, 9, -2))), c(5L, NA, 3L, 2L, 4L, 1L)
  )
  counts <- bit64::as.integer64(1:8)
  expect_equal(
    coef(
      recalibrate(p8, bit64::as.integer64(y8), "platt", weights = counts, weight_type = "frequency")
    ),
    coef(recalibrate(p8, y8, "platt", weights = 1:8, weight_type = "frequency"))
  )
})

test_that("a group's variable must be the fit's", {
  site <- rep(1:2, 4)
  fit <- recalibrate(p8, y8, by = data.frame(site))
  expect_refusal(predict(fit, p8, by = data.frame(horizon = site)), "`site`")
  expect_identical(predict(fit, p8, by = site), predict(fit, p8, by = data.frame(site)))
  bare <- recalibrate(p8, y8, by = site)
  expect_identical(predict(bare, p8, by = data.frame(site)), predict(fit, p8, by = site))
})

test_that("labels that look like slips get one warning that lists them", {
  by <- rep(c("North", "north ", "", "South"), 2)
  warnings <- capture_warnings(fit <- recalibrate(p8, y8, by = by))
  expect_length(warnings, 1L)
  expect_match(warnings, "\"North\", \"north \", \"\". Each", fixed = TRUE)
  expect_silent(predict(fit, p8, by = by))
  expect_caution(
    calibration_error(p8, y8, cluster = factor(rep(c("a", "a\u00a0"), 4))), "`cluster`"
  )
  expect_silent(calibration_error(p8, y8, cluster = rep(c("a", "\xff"), 4)))
})

test_that("whatever is.na() calls missing is missing, in every argument", {
  skip_if_not_installed("haven")
  coded <- function(x, code = -99) haven::labelled_spss(c(x, code), na_values = code)
  plain <- list(
    x = qlogis(p8), y = y8, weights = as.double(1:8), cluster = c(1:4, 1:4) + 0, by = rep(1, 8),
    issued = 1:8 + 0, known = 2:9 + 0
  )
  fit <- function(args, ...) {
    args <- c(args, method = "platt", input = "score", weight_type = "frequency", ...)
    coef(quietly(do.call(recalibrate, args)))
  }
  for (arg in names(plain)) {
    args <- lapply(plain, function(x) c(x, x[[1L]]))
    args[[arg]] <- coded(plain[[arg]])
    expect_refusal(fit(args), paste0("`", arg, "` has missing values in 1 row"))
    expect_equal(fit(args, na.rm = TRUE), fit(plain), label = arg)
  }
  answers <- coded(c("no", "yes")[y8 + 1], "refused")
  expect_equal(calibration_error(c(p8, 0.5), answers, event = "yes", na.rm = TRUE), 0.15)
  forecasts <- predictive("norm", mean = coded(1:3 + 0), sd = 1)
  expect_identical(is.na(forecasts), 1:4 == 4)
  expect_refusal(calibration_error(forecasts[c(1:3, 1)], coded(1:3 + 0)), "`y` has missing")
})
