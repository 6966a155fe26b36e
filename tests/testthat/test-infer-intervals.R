compared_report <- function(...) {
  set.seed(1)
  y <- rnorm(240L, sd = 1.5)
  x <- list(raw = standard_normal(240L), wide = predictive("norm", sd = rep(1.5, 240L)))
  list(report = calibration_report(x, y, ...), y = y)
}

test_that("coverage has Wilson's interval, and a difference in score the paired t's", {
  made <- compared_report()
  limits <- confint(made$report, c("log_score_diff", "coverage_90"), level = 0.8)
  expect_identical(limits$forecast, c("raw", "wide", "wide"))
  expect_named(limits, c("forecast", "measure", "estimate", "lower", "upper", "se"))
  wilson <- prop.test(sum(abs(made$y) < qnorm(0.95)), 240L, conf.level = 0.8, correct = FALSE)
  expect_equal(c(limits$lower[[1L]], limits$upper[[1L]]), wilson$conf.int[1:2], tolerance = 1e-3)
  changes <- dnorm(made$y, log = TRUE) - dnorm(made$y, sd = 1.5, log = TRUE)
  expect_equal(
    c(limits$lower[[2L]], limits$upper[[2L]]), t.test(changes, conf.level = 0.8)$conf.int[1:2]
  )
  all_in <- confint(calibration_report(standard_normal(), rep(0, 100L)), "coverage_90")
  expect_equal(c(all_in$lower, all_in$upper), c(100 / (100 + qt(0.975, 99)^2), 1))
})

test_that("intervals survive saving, sorting, subsetting and renaming", {
  report <- compared_report(by = data.frame(site = rep(c("a", "b", "c"), 80L)))$report
  whole <- confint(report)
  file <- tempfile()
  saveRDS(report[c(5L, 1L), ], file)
  part <- readRDS(file)
  key <- paste(whole$forecast, whole$site)
  expect_equal(
    confint(part), rbind(whole[key == "wide b", ], whole[key == "raw a", ]), ignore_attr = TRUE
  )
  part$site <- toupper(part$site)
  expect_identical(unique(confint(part)$site), c("B", "A"))
  expect_identical(nrow(confint(report[0L, ])), 0L)
})

test_that("a report holds no copy of the rows", {
  size <- function(n) length(serialize(calibration_report(1:n / (n + 1), 1:n %% 2L), NULL))
  expect_lt(size(20000L), size(100L) + 100L)
})

test_that("a changed report, and bad arguments, are refused", {
  report <- compared_report()$report
  expect_refusal(confint(report[c("n", "crps")]), "columns unchanged")
  expect_refusal(confint(replace(report, "crps", 1)), "columns unchanged")
  expect_refusal(confint(report, level = 95), "`level`")
  expect_refusal(confint(report, "auc"), "`parm`.*coverage_50")
  expect_refusal(summary(report, levl = 0.9), "`levl`")
})

test_that("dates give `p_anytime`, and too few of them no intervals", {
  expect_lt(compared_report(issued = 1:240, known = 2:241)$report$p_anytime[[1L]], 0.01)
  expect_caution(report <- compared_report(issued = 1:240, known = 101:340)$report, "Not tested")
  expect_true(all(is.na(confint(report)$lower)))
})

test_that("PITs, which have no scores, are compared under any design", {
  pits <- pit_values(1:30 / 31)
  report <- calibration_report(
    list(a = pits, b = pits), weights = rep(1:2, 15L), weight_type = "frequency",
    cluster = rep(1:15, 2L)
  )
  expect_identical(report$crps_se, c(NA_real_, NA_real_))
  expect_output(print(report), "b  No fault found")
})

test_that("limits stay within what a measure can be, and need a few events", {
  y <- c(numeric(19L), 500)
  limits <- confint(calibration_report(standard_normal(20L), y), c("crps", "log_score"))
  expect_identical(limits$lower[[1L]], 0)
  expect_lt(limits$lower[[2L]], 0)
  rare <- calibration_report(seq(0.001, 0.05, length.out = 200L), seq_len(200L) %% 70L == 0L)
  expect_identical(is.na(confint(rare, c("oe_ratio", "ici"))$upper), c(FALSE, TRUE))
})
