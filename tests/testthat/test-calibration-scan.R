test_that("the scan names the place and the fault", {
  set.seed(1)
  covariates <- data.frame(flat = 1, sex = rep(c("f", "m"), 200L), age = rep(1:8 * 10, each = 50L))
  covariates <- covariates[sample(400L), ]
  old <- covariates$age > 60
  finding <- function(x, y) unname(unlist(calibration_scan(x, y, covariates)[1L, 1:4]))
  x <- standard_normal()
  expect_identical(
    finding(x, rnorm(400, sd = 1 + 2 * old)), c("age", "70 to 80", "100", "too narrow")
  )
  expect_identical(
    finding(x, rnorm(400, sd = 1 - 0.7 * old)), c("age", "70 to 80", "100", "too wide")
  )
  # Each sex differs from the other, and only one from what was stated.
  for (sex in c("f", "m")) {
    off <- covariates$sex == sex
    expect_identical(finding(x, rnorm(400, -off)), c("sex", sex, "200", "too high"))
    expect_identical(
      finding(rep(0.2, 400), runif(400) < 0.2 + 0.4 * off), c("sex", sex, "200", "too low")
    )
  }
  counts <- rpois(400, 1 + 2 * old)
  expect_identical(
    finding(predictive("pois", lambda = 1), counts), c("age", "70 to 80", "100", "too low")
  )
})

test_that("one comparison of events has the p-value of Fisher's test", {
  group <- rep(c("a", "b"), each = 40L)
  y <- rep(c(1, 0, 1, 0), c(10L, 30L, 18L, 22L))
  scan <- calibration_scan(rep(0.3, 80L), y, data.frame(group))
  expect_lt(abs(scan$p_value - fisher.test(group, y)$p.value), 0.025)
  table <- data.frame(group = c("a", "a", "b", "b"))
  counted <- calibration_scan(
    rep(0.3, 4L), c(1, 0, 1, 0), table, weights = c(10, 30, 18, 22), weight_type = "frequency"
  )
  expect_equal(counted, scan)
})

test_that("a fault that is the same everywhere, or a cluster's luck, raises few alarms", {
  skip_on_cran()
  set.seed(2)
  alarms <- replicate(15L, {
    cluster <- sample(30L, 240L, TRUE)
    covariates <- data.frame(size = runif(30L)[cluster])
    alarm <- function(y, ...) {
      calibration_scan(standard_normal(), y, covariates, ...)$p_value <= 0.05
    }
    y <- rnorm(30L)[cluster] + rnorm(240L, sd = 0.5)
    c(global = alarm(rnorm(240L, 1, 2)), clustered = alarm(y, cluster = cluster), naive = alarm(y))
  })
  expect_lte(max(rowSums(alarms)[c("global", "clustered")]), 3L)
  expect_gte(sum(alarms["naive", ]), 10L)
})

test_that("a real fault shows through clusters, dates and weights; too few units are refused", {
  set.seed(3)
  case <- growing_noise(600L)
  seed <- .Random.seed
  expect_lt(scan_case(case, cluster = rep(1:40, 15L))$p_value, 0.01)
  expect_lt(scan_case(case, issued = 1:600, known = 2:601)$p_value, 0.01)
  expect_lt(scan_case(case, weights = 1:600 / 7)$p_value, 0.01)
  expect_identical(.Random.seed, seed)
  expect_refusal(scan_case(case, cluster = rep(1:6, 100L)), "6 clusters, and a scan needs 16")
  expect_refusal(scan_case(case, issued = 1:600, known = 51:650), "span too little time")
  expect_refusal(calibration_scan(case$x, case$y), "`covariates` is missing")
  expect_refusal(
    calibration_scan(case$x, case$y, data.frame(a = rep(1, 600L))), "no range or level"
  )
  expect_refusal(scan_case(replace(case, "x", list(predictive("point", location = 0)))), "point")
})

test_that("a scan prints and plots, whole or in part", {
  set.seed(4)
  case <- growing_noise(300L)
  case$covariates[c("flat", "day", "sex")] <- list(1, .Date(sample(300L)), rep(c("f", "m"), 150L))
  scan <- scan_case(case)
  expect_named(scan, c("covariate", "where", "n", "fault", "p_value"))
  expect_output(print(scan), "age [0-9.]+ to [0-9.]+: too .*90% interval.*compare in: flat")
  expect_output(print(scan[3L, ]), "No range or level")
  expect_output(print(scan[c("covariate", "n")]), "covariate +n")
  expect_plots(plot(scan[4:1, ], which = c("age", "day", "sex")))
  expect_refusal(plot(scan, which = "flat"), "`which` must be one of")
  grouped <- calibration_scan(list(a = case$x), case$y, case$covariates[1L], by = rep(1:2, 150L))
  expect_output(print(grouped), "[a, 2] age", fixed = TRUE)
  skip_if_not_installed("ggplot2")
  plot <- ggplot2::autoplot(scan, which = c("age", "sex"))
  expect_identical(nrow(ggplot2::ggplot_build(plot)$layout$layout), 2L)
})

test_that("censored times and missing covariates are refused by name", {
  covariates <- data.frame(age = 1:100, dose = c(NA, 2:100))
  expect_refusal(calibration_scan(standard_normal(100L), numeric(100L), covariates), "in `dose`")
  skip_if_not_installed("survival")
  expect_refusal(calibration_scan(ppoints(100L), survival::Surv(1:100), covariates), "censored")
})
