risk_sample <- function(n, centre = -1) {
  z <- rnorm(n, centre, 1.3)
  list(z = z, p = plogis(z), y = rbinom(n, 1, plogis(0.7 * z - 0.3)))
}

lowess_measures <- function(p, y) {
  gaps <- abs(approx(lowess(p, y, iter = 0), xout = p, ties = mean)$y - p)
  c(mean(gaps), quantile(gaps, c(0.5, 0.9), names = FALSE))
}

limits_of <- function(report, measure, ...) {
  unlist(confint(report, measure, ...)[c("lower", "upper")], use.names = FALSE)
}

test_that("the measures of risk are those of glm() and lowess()", {
  set.seed(1)
  for (n in c(30L, 800L, 20000L)) {
    s <- risk_sample(n)
    report <- calibration_report(s$p, s$y)
    expect_equal(c(report$events, report$expected), c(sum(s$y), sum(s$p)))
    expect_equal(report$oe_ratio, sum(s$y) / sum(s$p))
    expect_equal(report$citl, coef(glm(s$y ~ 1, binomial, offset = s$z))[[1L]], tolerance = 1e-6)
    smooth <- c(report$ici, report$e50, report$e90)
    expect_equal(smooth, lowess_measures(s$p, s$y), tolerance = if (n > 1000L) 5e-3 else 1e-6)
  }
  tied <- clamp(round(s$p[1:500], 1L), 0.05, 0.95)
  report <- calibration_report(tied, s$y[1:500])
  expect_equal(c(report$ici, report$e50, report$e90), lowess_measures(tied, s$y[1:500]))
})

test_that("the intervals are the sandwich's and DeLong's, alone, in clusters and under weights", {
  set.seed(2)
  s <- risk_sample(300L)
  sandwich <- function(weights, unit) {
    model <- suppressWarnings(glm(s$y ~ s$z, binomial, weights = weights, epsilon = 1e-14))
    sums <- rowsum(model.matrix(model) * weights * (s$y - fitted(model)), unit)
    count <- sum(weights)^2 / sum(rowsum(weights, unit)^2)
    variance <- crossprod(sums %*% vcov(model))[[2L, 2L]] * count / (count - 1)
    if (all(weights == 1)) variance <- max(variance, vcov(model)[[2L, 2L]])
    coef(model)[[2L]] + qt(c(0.05, 0.95), count - 1) * sqrt(variance)
  }
  slope <- function(...) limits_of(calibration_report(s$p, s$y, ...), "slope", level = 0.9)
  weights <- runif(300L, 0.2, 3)
  cluster <- rep(1:20, 15L)
  expect_equal(slope(), sandwich(rep(1, 300L), 1:300), tolerance = 1e-5)
  expect_equal(slope(cluster = cluster), sandwich(rep(1, 300L), cluster), tolerance = 1e-5)
  expect_equal(slope(weights = weights), sandwich(weights, 1:300), tolerance = 1e-5)

  report <- calibration_report(s$p, s$y)
  wins <- outer(s$p[s$y == 1], s$p[s$y == 0], ">")
  se <- sqrt(var(rowMeans(wins)) / nrow(wins) + var(colMeans(wins)) / ncol(wins))
  margin <- c(-1.96, 1.96) * se / (report$auc * (1 - report$auc))
  expect_equal(limits_of(report, "auc"), plogis(qlogis(report$auc) + margin), tolerance = 1e-3)
  se <- sd(s$y - report$oe_ratio * s$p) * sqrt(300) / sum(s$y)
  expect_equal(limits_of(report, "oe_ratio"), report$oe_ratio * exp(qt(c(0.025, 0.975), 299) * se))
  model <- glm(s$y ~ 1, binomial, offset = s$z)
  se <- sd(s$y - fitted(model)) * sqrt(300) * vcov(model)[[1L]]
  expect_equal(limits_of(report, "citl"), report$citl + c(-1.968, 1.968) * se, tolerance = 1e-3)
})

test_that("the ICI's interval can hold 0, and is the usual one far from it", {
  set.seed(3)
  p <- runif(2000L, 0.3, 0.6)
  expect_identical(limits_of(calibration_report(p, runif(2000L) < p), "ici")[[1L]], 0)
  y <- runif(2000L) < p + 0.2
  expect_equal(
    limits_of(calibration_report(p, y), "ici"), t.test(y - p)$conf.int[1:2], tolerance = 0.02
  )
})

test_that("the smooth curve's band covers, and allows for clusters and the scale of weights", {
  set.seed(4)
  at <- c(0.2, 0.5, 0.8)
  cluster <- rep(1:30, 10L)
  held <- replicate(60L, {
    p <- round(runif(300L), 2L)
    y <- runif(30L)[cluster] < p
    vapply(list(list(), list(cluster = cluster)), function(about) {
      band <- smooth_calibration(read_data(p, y, about), at)
      mean(band$lower <= at & at <= band$upper)
    }, 1)
  })
  expect_lt(mean(held[1L, ]), 0.87)
  expect_gt(mean(held[2L, ]), 0.9)
  s <- risk_sample(200L)
  curve <- function(scale) {
    about <- list(weights = scale * (1 + s$y), weight_type = "sampling")
    smooth_calibration(read_data(s$p, s$y, about), at)
  }
  expect_equal(curve(1), curve(1000))
})

test_that("rows that decide little give NA, not an error", {
  none <- calibration_report(rep(0.1, 50L), rep(0, 50L))
  expect_equal(limits_of(none, "oe_ratio"), poisson.test(0, 5)$conf.int[1:2])
  expect_identical(c(none$citl, none$slope, none$auc), rep(NA_real_, 3L))
  flat <- calibration_report(rep(0.2, 40L), rep(0:1, 20L))
  expect_equal(c(flat$citl, flat$ici), c(-qlogis(0.2), 0.3))
  cases <- list(list(0.3, 1), list(0:1, 0:1), list(rep(0, 9L), 1:9 > 7), list(1:9 / 10, 1:9 > 4))
  for (case in cases) {
    report <- calibration_report(case[[1L]], case[[2L]])
    expect_output(expect_no_warning(print(summary(report))), "Observations")
    limits <- confint(report)
    expect_true(
      all(limits$lower <= limits$estimate & limits$estimate <= limits$upper, na.rm = TRUE)
    )
  }
})

test_that("each class is reported as a risk model, whatever the columns' order", {
  set.seed(5)
  s <- multiclass_sample(200L)
  x <- list(raw = s$p, right = s$truth[, rev(colnames(s$truth))])
  report <- calibration_report(x, s$y, classwise = TRUE)
  alone <- calibration_report(lapply(x, function(p) p[, "b"]), s$y == "b")
  rows <- report[report$class == "b", ]
  expect_equal(as.list(rows)[names(alone)], as.list(alone)[names(alone)])
  expect_equal(confint(rows)[-2L], confint(alone))
})
