skip_if_not_installed("survival")

test_that("\"cox\" is the Weibull regression that it amounts to", {
  set.seed(1)
  rows <- censored_rows(2000L, shift = 0.4, slope = 0.6, shape = 1)
  fit <- recalibrate(rows$forecast, rows$y, "cox", shrink = FALSE)
  peer <- survival::survreg(rows$y ~ rows$x)
  expect_named(coef(fit), c("intercept", "shape", "slope"))
  # They differ by the 1% of the average curve that is mixed in.
  expect_equal(unname(coef(fit)[2:3]), c(1 / 1.3, -coef(peer)[[2L]]) / peer$scale, tolerance = 0.03)
  theirs <- pweibull(0.5, 1 / peer$scale, exp(peer$linear.predictors))
  expect_equal(ppredictive(0.5, predict(fit, rows$forecast)), theirs, tolerance = 0.01)
})

test_that("the likelihood's derivatives are those of its value, for exact and rounded times", {
  set.seed(2)
  rows <- censored_rows(60L)
  for (about in list(list(), list(resolution = 0.3))) {
    data <- read_data(rows$forecast, rows$y, c(about, list(weights = rep(1:3, 20L))))
    design <- cox_design(data, cox_reference(data))
    theta <- c(0.2, -0.1, 0.3)
    slope <- function(field) {
      sapply(1:3, function(k) {
        step <- 1e-5 * (1:3 == k)
        (cox_loss(theta + step, design)[[field]] - cox_loss(theta - step, design)[[field]]) / 2e-5
      })
    }
    expect_equal(unname(cox_loss(theta, design)$gradient), slope("value"), tolerance = 1e-6)
    expect_equal(cox_loss(theta, design)$hessian, unname(slope("gradient")), tolerance = 1e-6)
  }
})

test_that("a repaired forecast is a distribution, whatever it was made from", {
  set.seed(3)
  rows <- censored_rows(300L, shift = 0.5, slope = 0.5, shape = 1)
  fit <- recalibrate(rows$forecast, rows$y, "cox")
  whole <- predict(
    fit, c(rows$forecast[1:2], predictive("lnorm"), predictive("gamma", shape = 9, rate = 90))
  )
  for (p in c(1e-6, 0.2, 0.9, 1 - 1e-6)) {
    expect_equal(ppredictive(qpredictive(p, whole), whole), rep(p, 4L), tolerance = 1e-8)
  }
  expect_equal(quantiles_of(whole[1L], 0:1), cbind(0, Inf))
  slope <- (ppredictive(0.3 + 1e-6, whole) - ppredictive(0.3 - 1e-6, whole)) / 2e-6
  expect_equal(dpredictive(0.3, whole), slope, tolerance = 1e-5)
  area <- integrate(ppredictive, 0, Inf, dist = whole[1L], lower.tail = FALSE)$value
  expect_equal(mean(whole[1L]), area, tolerance = 1e-3)

  ending <- predict(
    fit, c(predictive_survival(rbind(c(1, 0.7, 0.6), c(0.9, 0.2, 0.1)), 1:3 / 4), NA)
  )
  expect_equal(qpredictive(ppredictive(0.1, ending), ending), c(0.1, 0.1, NA))
  expect_equal(qpredictive(ppredictive(0.75, ending), ending), c(0.75, 0.75, NA))
  expect_true(all(is.na(c(ppredictive(0.8, ending), qpredictive(0.999, ending), mean(ending)))))
  expect_match(format(ending[1L]), "^cox\\(.*% at 0.75\\)$")

  counts <- quantiles_of(predict(fit, predictive("pois", lambda = 3)), 1:9 / 10)
  expect_equal(counts, round(counts))
})

test_that("\"auto\" leaves a right forecast alone, and mends a wrong one", {
  set.seed(4)
  untouched <- replicate(20L, {
    rows <- censored_rows(200L)
    identical(predict(recalibrate(rows$forecast, rows$y), rows$forecast), rows$forecast)
  })
  expect_gte(sum(untouched), 18L)
  past <- censored_rows(1000L, shift = 0.5, slope = 0.6)
  new <- censored_rows(1000L, shift = 0.5, slope = 0.6)
  repaired <- predict(recalibrate(past$forecast, past$y), new$forecast)
  expect_lt(mean(abs(ppredictive(0.5, repaired) - pexp(0.5^1.3, exp(0.5 + 0.6 * new$x)))), 0.025)
})

test_that("rounded times, events at time 0 and impossible events do not bias the fit", {
  set.seed(5)
  rows <- censored_rows(3000L)
  leaves <- ceiling(rows$leaves * 2) / 2
  y <- survival::Surv(ceiling(pmin(rows$time, leaves) * 2) / 2, rows$time <= leaves)
  expect_lt(
    max(abs(coef(recalibrate(rows$forecast, y, "cox", resolution = 0.5)) - c(0, 1, 1))), 0.07
  )
  expect_refusal(recalibrate(rows$forecast, y, "cox"), "resolution = 0.5")

  y <- survival::Surv(c(0, 0, 0.01, rows$y[-(1:3), 1L]), c(1, 0, 1, rows$y[-(1:3), 2L]))
  rows$forecast[3L] <- predictive_survival(c(1, 0), 1:2)
  expect_lt(max(abs(coef(recalibrate(rows$forecast, y, "cox")) - c(0, 1, 1))), 0.07)
})

test_that("weights, groups and clusters count as they should", {
  set.seed(6)
  rows <- censored_rows(300L, shift = 0.4)
  counts <- rep(1:3, 100L)
  copies <- rep(1:300, counts)
  fit <- function(at, ...) coef(recalibrate(rows$forecast[at], rows$y[at], ...))
  expect_equal(fit(1:300, weights = counts, weight_type = "frequency"), fit(copies))
  expect_equal(fit(1:300, weights = rep(50, 300L), weight_type = "sampling"), fit(1:300))
  # Two copies of the rows hold no more evidence than one.
  evidence <- function(at, ...) {
    fit <- recalibrate(rows$forecast[at], rows$y[at], resolution = 1e-6, ...)
    summary(fit)$candidates$log_evidence
  }
  expect_equal(
    evidence(rep(1:300, 2L), cluster = rep(1:300, 2L)), evidence(1:300), tolerance = 0.02
  )

  other <- censored_rows(300L, shift = -0.6)
  group <- rep(c("high", "low"), each = 300L)
  x <- c(rows$forecast, other$forecast)
  grouped <- recalibrate(x, c(rows$y, other$y), by = group)
  expect_lt(max(abs(coef(grouped)[c("high", "low"), "intercept"] - c(0.4, -0.6))), 0.2)
  # Many small groups that are alike all get the pooled fit, or nearly all.
  alike <- recalibrate(other$forecast, other$y, by = rep(1:30, 10L))
  expect_gte(sum(vapply(alike$models, is.null, NA)), 28L)
})
