platt_coef <- function(x, y, ...) coef(plain_fit(x, y, "platt", ...))

test_that("data as people read it in gives the plain vector's fit", {
  expected <- platt_coef(p8, y8)
  for (y in list(as.integer(y8), y8 == 1, setNames(y8, letters[1:8]), matrix(y8), I(y8))) {
    expect_identical(platt_coef(p8, y), expected)
  }
  for (x in list(setNames(p8, letters[1:8]), matrix(p8), data.frame(p = p8), array(p8))) {
    expect_identical(platt_coef(x, data.frame(y8)), expected)
  }
  expect_identical(platt_coef(1:8, y8, input = "score"), platt_coef(1:8 + 0, y8, input = "score"))
})

test_that("`event` picks the class, whatever the levels' order", {
  labels <- ifelse(y8 == 1, "hit", "miss")
  expected <- platt_coef(p8, y8)
  for (y in list(labels, factor(labels), factor(labels, c("other", "miss", "hit")))) {
    expect_identical(platt_coef(p8, y, event = "hit"), expected)
  }
  expect_identical(platt_coef(p8, 1 - y8, event = 0), expected)
  expect_identical(platt_coef(p8, 2 * y8 - 1, event = 1), expected)
  expect_output(print(plain_fit(p8, labels, "platt", event = "hit")), "Event: \"hit\"")
  expect_refusal(recalibrate(p8, labels), "`event` is missing.*\"hit\", \"miss\"")
  expect_refusal(recalibrate(p8, y8 + 1), "`event` is missing")
  expect_refusal(recalibrate(p8, labels, event = "Hit"), "one of the labels")
  expect_refusal(recalibrate(p8, labels, event = c("hit", "miss")), "one label")
})

test_that("stray spellings are never a silent extra class", {
  y <- rep(c("Yes", "yes", "yes ", "no"), 2)
  expect_refusal(recalibrate(p8, y, event = "yes"), "\"Yes\", \"yes\", \"yes \"")
  expect_refusal(recalibrate(p8, rep(c("yes", "yes "), 4), event = "yes"), "case or spaces")
  expect_refusal(calibration_error(p8, rep("Yes", 8), event = "yes"), "case or spaces")
  expect_refusal(recalibrate(cbind(yes = p8, no = 1 - p8), y), "no column.*\"Yes\", \"yes \"")
})

test_that("bad predictions and outcomes are refused by name", {
  expect_refusal(recalibrate(rep("0,73", 8), y8), "`x`.*\"0,73\"")
  expect_refusal(recalibrate(factor(rep("73%", 8)), y8), "`x`.*factor.*\"73%\"")
  expect_refusal(recalibrate(data.frame(a = p8, b = "x"), y8), "`x\\$b`")
  expect_refusal(recalibrate(100 * p8, y8), "divide by 100")
  expect_refusal(recalibrate(qlogis(p8), y8), "input = \"score\"")
  expect_refusal(recalibrate(c(Inf, p8[-1]), y8, input = "score"), "`x` must be finite")
  expect_refusal(recalibrate(p8, y8[-1]), "`x` has 8 and `y` has 7")
  expect_refusal(recalibrate(p8), "`y` is missing")
  expect_refusal(recalibrate(p8, Sys.Date() + y8), "`y` must be")
  expect_refusal(recalibrate(p8, y8, input = "logit"), "`input`")
  expect_refusal(predict(plain_fit(p8, y8, "platt"), 2), "`newdata` must be between 0 and 1")
  for (weights in list(-y8, 1:7, c(NA, 1:7), c(Inf, 1:7))) {
    expect_refusal(recalibrate(p8, y8, weights = weights), "`weights`")
  }
})

test_that("missing values are counted, or left out on request", {
  expect_refusal(recalibrate(c(p8, NA, NaN), c(y8, 1, 0)), "`x` has missing values in 2 rows")
  expect_refusal(recalibrate(p8, addNA(factor(c(NA, y8[-1]))), event = "1"), "`y` has missing")
  expect_identical(platt_coef(c(p8, NA, 0.5), c(y8, 1, NA), na.rm = TRUE), platt_coef(p8, y8))
})

test_that("columns match classes by name, and come back as given", {
  set.seed(1)
  classes <- c("2nd class", "caf\u00e9", "a b")
  sample <- multiclass_sample(60, classes)
  fit <- recalibrate(sample$p, factor(sample$y, c("unused", classes)), "vector")
  expected <- predict(fit, sample$p)
  expect_identical(colnames(expected), classes)
  expect_equal(predict(fit, sample$p[, c(2, 3, 1)]), expected[, c(2, 3, 1)])
  unnamed <- recalibrate(unname(sample$p), sample$y, "vector")
  expect_equal(predict(unnamed, unname(sample$p)), unname(expected))
  expect_equal(predict(fit, as.data.frame(sample$p)[5:6, ]), as.data.frame(expected)[5:6, ])

  expect_refusal(recalibrate(unname(sample$p), as.character(sample$y)), "without names")
  expect_refusal(predict(fit, cbind(sample$p, extra = 0)), "do not match: \"extra\"")
  shuffled <- recalibrate(sample$p[, 3:1], sample$y, "none")
  expect_refusal(predict(shuffled, unname(sample$p)), "named after it")
})

test_that("tidymodels' tibbles go in and come out", {
  skip_if_not_installed("tibble")
  set.seed(2)
  sample <- multiclass_sample(60)
  frame <- function(p) tibble::as_tibble(setNames(data.frame(p), paste0(".pred_", colnames(p))))
  x <- tibble::add_column(frame(sample$p), .pred_class = sample$y, .before = 1)
  expected <- predict(recalibrate(sample$p, sample$y, "beta"), sample$p)
  fit <- recalibrate(x, tibble::tibble(truth = sample$y), "beta")
  expect_equal(predict(fit, x), frame(expected))
  expect_equal(predict(fit, sample$p), expected)
  expect_identical(platt_coef(x[2], sample$y == "a"), platt_coef(x$.pred_a, sample$y == "a"))
  expect_refusal(recalibrate(x[1:2], sample$y), "a column for each class")
})

test_that("rounded class probabilities are renormalised, and rows far from 1 refused", {
  set.seed(3)
  sample <- multiclass_sample(60)
  rounded <- round(sample$p, 2)
  expect_equal(predict(recalibrate(rounded, sample$y, "none"), rounded), rounded / rowSums(rounded))
  expect_refusal(recalibrate(sample$p * 0.8, sample$y), "row 1 sums to 0.8")
})
