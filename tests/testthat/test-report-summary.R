test_that("the words say what is wrong, by how much, and whether a repair helped", {
  x <- list(raw = standard_normal(1000L), repaired = predictive("norm", sd = rep(1.25, 1000L)))
  y <- even_normals(1000L, 1.25)
  text <- printed(calibration_report(x, y))
  expect_match(text, "raw Overconfident: 90% intervals cover 81% (p < 0.001)", fixed = TRUE)
  expect_match(text, "repaired No fault found (p = 1.00), and it predicts better", fixed = TRUE)
  expect_match(printed(summary(calibration_report(rev(x), y))), "worse than repaired")
  expect_no_match(printed(calibration_report(x, even_normals(1000L, 1.115))), "it predicts")
  low <- printed(calibration_report(x$raw, even_normals(1000L) + 1))
  expect_match(low, "Too low: 16% of outcomes fall below the median")
})

test_that("a verdict says when a fault is slight, and when the rows are too few to clear", {
  slight <- calibration_report(standard_normal(), even_normals(50000L, 1.03))
  expect_match(printed(slight), "Overconfident, but only slightly: 90% intervals cover 89.0%")
  expect_no_match(printed(calibration_report(standard_normal(), even_normals(500L, 1.3))), "slight")
  expect_match(printed(calibration_report(standard_normal(), even_normals(15L))), "too few rows")
  expect_no_match(printed(calibration_report(standard_normal(), even_normals(900L))), "too few")
})

test_that("a risk model's faults point the right way", {
  set.seed(1)
  z <- rnorm(2000L, -1)
  y <- runif(2000L) < plogis(z)
  words <- function(z) printed(summary(calibration_report(plogis(z), y)))
  ratio <- sum(y) / sum(plogis(z + 1))
  expect_match(words(z + 1), sprintf("expected events was %.2f .*were too high", ratio))
  expect_match(words(z - 1), "were too low")
  expect_match(words(2 * z + 1), "slope 0[.][45].*overconfident")
  expect_match(words(z / 2 - 0.5), "underconfident")
  expect_match(words(-z), "were reversed")
  two <- calibration_report(cbind(no = plogis(-z), yes = plogis(z)), ifelse(y, "yes", "no"))
  expect_match(printed(two), "the risk of \"yes\"")
})

test_that("counts, quantiles and too few dates are explained", {
  counts <- calibration_report(predictive("pois", lambda = 2), qpois(ppoints(200L), 2))
  expect_match(printed(counts), "50% or more")
  levels <- c(0.05, 0.5, 0.95)
  x <- predictive_quantiles(qnorm(levels), levels)
  expect_match(
    printed(calibration_report(x, even_normals(99L))), "of the 50% intervals are interpolated"
  )
  expect_no_match(printed(calibration_report(x, even_normals(99L), levels = 0.9)), "interpolated")
  untested <- quietly(calibration_report(x, even_normals(20L), issued = 1:20, known = 11:30))
  expect_match(printed(untested), "Not tested: a test needs 6 independent dates")
})

test_that("groups are named by their variable, and fifty take a few lines", {
  site <- rep(1:50, each = 40L)
  set.seed(1)
  y <- c(replicate(50L, sample(even_normals(40L)))) * ifelse(site == 7L, 3, 1)
  x <- list(raw = standard_normal(2000L), wide = predictive("norm", sd = rep(2, 2000L)))
  report <- calibration_report(x, y, by = data.frame(site), points = 10L)
  expect_lt(length(capture.output(print(report))), 35L)
  text <- printed(summary(report))
  expect_match(text, "For raw, 1 of 50 groups showed a fault.*was site = 7 \\(overconfident")
  expect_match(text, "CRPS was clearly better than that of raw in 1 group")
  expect_named(summary(report[report$site < 3L, ]), c(
    "Measure", "site = 1, raw", "site = 1, wide", "site = 2, raw", "site = 2, wide"
  ))
  report$site <- paste(strrep("long ", 12L), report$site)
  for (rows in list(1:2, 1:5, 1:12)) expect_match(printed(report[rows, ]), "site = long")
})

test_that("a summary knits to a table and sentences, in which names stay text", {
  skip_if_not_installed("knitr")
  x <- stats::setNames(list(1:40 / 41, 40:1 / 41), c("a|b", "*c*"))
  report <- calibration_report(x, rep(0:1, 20L))
  summary <- summary(report, level = 0.9)
  limits <- confint(report, "oe_ratio", level = 0.9)[1L, c("estimate", "lower", "upper")]
  cell <- do.call(sprintf, c("%.2f (%.2f to %.2f)", unname(limits)))
  expect_identical(summary[["a|b"]][summary$Measure == "Observed / expected"], cell)
  text <- knitr::knit_print(summary)
  expect_match(text, "| Measure | a\\|b | \\*c\\* |", fixed = TRUE)
  expect_match(text, "\n\nBrackets hold 90% confidence intervals.*\n\nCalibration of.*For a")
  expect_length(knitr::kable(summary), nrow(summary) + 2L)
})

test_that("words and titles name a bare `by` by its variable, and its column stays `group`", {
  set.seed(1)
  rows <- data.frame(y = rnorm(100L), ward = 1:2)
  report <- calibration_report(standard_normal(), rows$y, by = rows$ward)
  expect_equal(report$group, 1:2)
  expect_output(print(report[2L, ]), "ward = 2  No fault")
  expect_output(
    print(calibration_report(standard_normal(), rows$y, by = rows$ward + 0)), "group = 1"
  )
  curve <- with(rows, calibration_curve(standard_normal(), y, by = ward))
  expect_named(curve_panels(curve), c("ward = 1", "ward = 2"))
})

words_of <- function(report) paste(attr(summary(report), "sentences"), collapse = " ")

test_that("too few clusters are not passed off as a clean test", {
  set.seed(21)
  p <- runif(600L, 0.4, 0.9)
  y <- runif(600L) < p - 0.3
  few <- quietly(calibration_report(p, y, cluster = rep(1:4, 150L)))
  expect_match(words_of(few), "not tested.*have 4")
  expect_match(words_of(calibration_report(p, y, cluster = rep(1:12, 50L))), "were too high")
})

test_that("a note about one group names it, and weighted events say that they are", {
  set.seed(22)
  p <- c(0, runif(199L))
  y <- c(TRUE, runif(199L) < p[-1L])
  site <- rep(c("a", "b"), each = 100L)
  expect_match(words_of(calibration_report(p, y, by = site)), "For site = a: The log loss is inf")
  sampled <- calibration_report(p, y, weights = runif(200L), weight_type = "sampling")
  expect_true("Events, weighted" %in% summary(sampled)$Measure)
})

test_that("a fault that has passed is still told", {
  set.seed(23)
  y <- rnorm(1000L, c(rep(c(2, -2), each = 20L), numeric(960L)))
  report <- calibration_report(standard_normal(1000L), y, issued = 0:999, known = 1:1000)
  expect_gt(report$p_value, 0.05)
  expect_match(words_of(report), "anytime-valid test found it")
  expect_no_match(printed(report), "No fault")
})
