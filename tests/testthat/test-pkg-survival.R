skip_if_not_installed("survival")

# Models find these by name.
Surv <- survival::Surv # nolint: object_name_linter.
strata <- survival::strata
pspline <- survival::pspline

# The label `g` changes the shape of the curve, and `exposure` multiplies the hazard.
simulated_times <- function(n, shaped = TRUE) {
  rows <- simulated_predictors(n)
  shape <- if (shaped) c(a = 0.8, b = 1, c = 2)[rows$g] else 1
  rows$y <- (rexp(n) / (exp(rows$x) * rows$exposure))^(1 / shape)
  leaves <- rexp(n, 0.2)
  cbind(rows, time = pmin(rows$y, leaves), status = rows$y <= leaves)
}

test_that("Cox models conform, with strata and an offset", {
  set.seed(1)
  train <- simulated_times(1500L)
  model <- survival::coxph(Surv(time, status) ~ x + strata(g) + offset(log(exposure)), train)
  # At one of its times, a row's curve is survfit()'s.
  last <- vapply(split(train$time, train$g), function(t) max(t[t < 0.4]), 1)
  shown <- NULL
  expect_conforming_adapter(
    function(rows) {
      shown <<- rows
      as_predictive(model, rows)
    },
    simulated_times(1000L), levels = c(0.05, 0.25, 0.5), slack = 0.03,
    summary = function(x) {
      force(x)
      ppredictive(last[shown$g], x)
    },
    own = function(rows) 1 - summary(survival::survfit(model, rows), times = 0.4)$surv
  )
  train$x <- rev(train$x)
  expect_error(as_predictive(model, train), "model = TRUE", class = "recalibrate_error")
})

test_that("Cox curves are survfit()'s, whatever the terms", {
  lung <- transform(survival::lung, site = c("North", "Far South")[sex], old = as.numeric(age > 63))
  lung$w <- 1 + lung$age %% 3
  new <- lung[c(1:3, 7:8), ]
  formulas <- list(
    ~ 1, ~ age + ordered(sex) + strata(old), ~ pspline(age, df = 2), ~ age * strata(sex),
    ~ age + strata(site, old), ~ age + strata(site) + strata(old)
  )
  for (formula in formulas) {
    model <- survival::coxph(update(formula, Surv(time, status) ~ .), lung, weights = w)
    theirs <- as_predictive(survival::survfit(model, lung, se.fit = FALSE))
    theirs <- rep_len(ppredictive(300, theirs), nrow(lung))[c(1:3, 7:8)]
    expect_equal(ppredictive(300, as_predictive(model, new)), theirs)
    expect_equal(ppredictive(300, as_predictive(model, new[1L, ])), theirs[[1L]])
  }
  only <- as_predictive(
    survival::coxph(Surv(time, status) ~ strata(sex), lung, ties = "breslow"), new[4L, ]
  )
  women <- survival::survfit(Surv(time, status) ~ 1, lung[lung$sex == 2, ])
  expect_equal(ppredictive(women$time, only), -expm1(-women$cumhaz))
  expect_error(
    as_predictive(model, transform(new, site = "West")), "West", class = "recalibrate_error"
  )
})

test_that("Cox curves share their baseline, before and after a repair", {
  set.seed(2)
  rows <- simulated_times(3000L)
  curves <- as_predictive(survival::coxph(Surv(time, status) ~ x, rows), rows)
  repaired <- predict(recalibrate(curves, Surv(rows$time, rows$status), "cox"), curves)
  expect_lt(object.size(curves), 60 * 3000)
  expect_lt(object.size(repaired), 80 * 3000)
})

test_that("Kaplan-Meier curves go to the rows of their strata", {
  fit <- survival::survfit(Surv(time, status) ~ sex + I(age > 60), survival::lung)
  curves <- as_predictive(fit)
  expect_named(curves, names(fit$strata))
  first <- fit$time[cumsum(fit$strata) - 5L]
  expect_equal(ppredictive(first, curves), 1 - fit$surv[cumsum(fit$strata) - 5L])
  new <- data.frame(sex = c(2, NA, 1), age = c(70, 70, 50))
  expect_equal(ppredictive(200, as_predictive(fit, new)), ppredictive(200, curves)[c(4L, NA, 1L)])
  expect_error(
    as_predictive(fit, data.frame(sex = 3, age = 1)), "never saw", class = "recalibrate_error"
  )
  causes <- survival::survfit(y ~ 1, progression_study())
  expect_error(as_predictive(causes), "horizon", class = "recalibrate_error")
})

test_that("survreg models conform, and have predict()'s quantiles in every distribution", {
  set.seed(3)
  train <- simulated_times(1500L, shaped = FALSE)
  model <- survival::survreg(Surv(time, status) ~ x + g + offset(-log(exposure)), train)
  expect_conforming_adapter(
    function(rows) as_predictive(model, rows), simulated_times(1000L, shaped = FALSE),
    summary = median,
    own = function(rows) {
      scale <- exp(model.matrix(~ x + factor(g, letters[1:3]), rows) %*% coef(model))
      scale / rows$exposure * log(2)^model$scale
    }
  )
  train <- simulated_times(200L)
  for (dist in c("weibull", "lognormal", "loglogistic", "gaussian", "logistic", "t", "extreme")) {
    model <- survival::survreg(Surv(time, status) ~ x + strata(g), train, dist = dist)
    theirs <- predict(model, type = "quantile", p = c(0.1, 0.7))[1:9, ]
    expect_equal(quantiles_of(as_predictive(model, train[1:9, ]), c(0.1, 0.7)), unname(theirs))
  }
})

test_that("survival forests conform", {
  skip_if_not_installed("ranger")
  set.seed(4)
  train <- transform(simulated_times(500L, shaped = FALSE), time = ceiling(time * 50) / 50)
  model <- ranger::ranger(
    Surv(time, status) ~ x + exposure, train, num.trees = 30L, min.node.size = 60L, num.threads = 1L
  )
  expect_conforming_adapter(
    function(rows) as_predictive(model, rows), simulated_times(500L, shaped = FALSE),
    levels = c(0.25, 0.5), slack = 0.05,
    summary = function(x) ppredictive(ranger::timepoints(model)[[20L]], x),
    own = function(rows) 1 - predict(model, rows)$survival[, 20L]
  )
})

test_that("a model's curves are its own steps, at any time and in any unit", {
  lung <- transform(survival::lung, entry = pmin(age, time - 1), months = floor(time / 30))
  new <- lung[2L, ]
  cox <- function(formula, ...) survival::coxph(formula, lung, model = TRUE, ...)
  models <- list(
    survival::survfit(Surv(time, status) ~ 1, survival::aml, subset = x == "Nonmaintained"),
    survival::survfit(Surv(time, status) ~ 1, lung, start.time = 365),
    survival::survfit0(survival::survfit(Surv(months, status) ~ 1, lung)),
    cox(Surv(time, status) ~ age), cox(Surv(months, status) ~ age),
    cox(Surv(entry, time, status) ~ age, ties = "breslow")
  )
  for (model in models) {
    is_cox <- inherits(model, "coxph")
    x <- if (is_cox) as_predictive(model, new) else as_predictive(model)
    own <- if (is_cox) survival::survfit(model, new) else model
    curve <- stepfun(own$time, c(1, own$surv))
    times <- c(own$time, own$time - 0.5, max(own$time) * ppoints(20L))
    expect_equal(ppredictive(times, x, lower.tail = FALSE), curve(times))
    expect_equal(ppredictive(times / 365.25, x / 365.25, lower.tail = FALSE), curve(times))
    levels <- c(0.113, 0.41, 0.77)
    expect_equal(qpredictive(levels, x), c(quantile(own, levels, FALSE)), ignore_attr = TRUE)
    between <- quantile(own$time, c(0.3, 0.6), names = FALSE) + 0.25
    expect_true(all(is.finite(proper_score(x, Surv(between), "log"))))
    expect_equal(dpredictive(between / 7, x / 7), 7 * dpredictive(between, x))
  }
  expect_equal(mean(as_predictive(models[[1L]])), summary(models[[1L]])$table[["rmean"]])
  expect_equal(dpredictive(300, as_predictive(models[[2L]])), 0)
})

test_that("a stratum of one row has its curve", {
  model <- survival::coxph(Surv(time, status) ~ age + strata(ph.ecog), survival::lung)
  new <- data.frame(age = 60, ph.ecog = 0:3)
  own <- summary(survival::survfit(model, new), times = 118)$surv
  expect_equal(ppredictive(118, as_predictive(model, new), lower.tail = FALSE), own)
})

test_that("an extreme value model of long times has predict()'s quantiles", {
  model <- survival::survreg(Surv(time, status) ~ age, survival::lung, dist = "extreme")
  own <- predict(model, type = "quantile", p = c(0.1, 0.99))[1:3, ]
  expect_equal(quantiles_of(as_predictive(model, survival::lung[1:3, ]), c(0.1, 0.99)), unname(own))
})

test_that("frailties are refused, however few their groups", {
  frailty <- survival::frailty
  for (formula in c(~ age + frailty(inst), ~ age + frailty(ph.ecog))) {
    model <- survival::coxph(update(formula, Surv(time, status) ~ .), survival::lung)
    expect_error(as_predictive(model, survival::lung[1L, ]), "frailty", class = "recalibrate_error")
  }
})
